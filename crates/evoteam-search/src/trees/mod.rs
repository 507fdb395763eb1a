//! Making and varying teams of typed trees.

mod breeder;
mod functions;
mod grammar;
mod operators;

pub use breeder::{Breeder, TreeSettings};
pub use functions::function_set;
pub use grammar::Grammar;
