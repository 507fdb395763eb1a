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
pub use interpret::{Host, Interpreter, Sent, Value};
pub use op::{Computed, Op, Real};
pub use stored::{PackedNode, SymbolTable};
pub use tree::{MAX_DEPTH, MAX_NODES, Node, Program, Team, Tree, depths, subtree_len};
pub use vocabulary::{Output, Port, Primitive, Semantics, Sensor, Subject, Type, Vocabulary};
