//! The built-in worlds against plain references.

mod wumpus;
