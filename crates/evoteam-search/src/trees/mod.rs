//! Making and varying teams of typed trees.

mod breeder;
mod grammar;
mod operators;

pub use breeder::{Breeder, TreeSettings};
pub use grammar::Grammar;
