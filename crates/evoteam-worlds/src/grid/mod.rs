//! What the grid worlds share: maps, movement, turn order, the sensing of other agents and the radio between them.

mod atlas;
mod cells;
mod commands;
mod crowd;
mod floor;
mod map;
pub(crate) mod movingai;
mod news;
mod passages;
mod radio;
mod routes;
mod senses;
mod setup;
mod text;
mod trips;

pub use atlas::{Atlas, Generator, MapFormat};
pub use cells::{Cell, Cells, DIRECTIONS, first_direction, ints};
pub use commands::{COMMAND_TOPICS, Commands};
pub use crowd::{Agent, Crowd};
pub use floor::{Floor, Floors, Window};
pub use map::{Legend, Map, Mark};
pub use news::{News, add_news_sensors};
pub use routes::Routes;
pub use senses::{
    AGE, Address, Addressing, FIRST_OWN_SENSOR, GridSettings, HEARD, MAX_AGENTS, OTHER, add_messages, offset_sensor,
};
pub use setup::Grid;
