//! What the grid worlds share: maps, movement, turn order and the sensing of other agents.

mod atlas;
mod cells;
mod crowd;
mod floor;
mod map;
mod movingai;
mod senses;

pub use atlas::{Atlas, MapFormat};
pub use cells::{Cell, Cells, DIRECTIONS, ints};
pub use crowd::{Agent, Crowd};
pub use floor::{Floor, Floors, Window};
pub use map::{Legend, Map, Mark};
pub use senses::{Address, Addressing, FIRST_OWN_SENSOR, GridSettings, MAX_AGENTS, spec};
