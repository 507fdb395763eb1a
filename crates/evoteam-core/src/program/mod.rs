//! The language of team programs: its trees, its text, its compiler and its interpreter.

mod code;
mod compile;
mod interpret;
mod op;
mod parse;
mod print;
mod simplify;
mod stored;
mod tree;
mod vocabulary;

pub use code::{Code, Post};
pub use compile::{Compiler, Insight, TeamCode};
pub use interpret::{Machine, Sent, Surroundings, Value};
pub use op::{Op, Outcome, Real};
pub use stored::{PackedNode, SymbolTable};
pub use tree::{MAX_DEPTH, MAX_NODES, Node, Program, Team, Tree, depths, subtree_len};
pub use vocabulary::{Meaning, Output, Port, Primitive, Sensor, Subject, Type, Vocabulary};
