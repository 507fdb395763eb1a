//! Making and varying teams of typed trees.

mod breeder;
mod functions;
mod grammar;
mod operators;
mod settings;

pub use breeder::Breeder;
pub use functions::function_set;
pub use grammar::Grammar;
pub use settings::TreeSettings;
