//! The language of team programs: its trees, its text, its compiler and its interpreter.

mod algebra;
mod binding;
mod code;
mod compile;
mod interpret;
pub mod library;
mod op;
mod primitive;
pub(crate) mod record;
mod simplify;
mod stored;
mod text;
mod tree;
mod vocabulary;

pub use binding::{BindingFault, Bindings, Dependencies, bind};
pub use code::{Code, Post};
pub use compile::{Compiler, Dataflow, Definition, TeamCode};
pub use interpret::{Host, Interpreter, Sent, Value};
pub use op::{Computed, Fold, Op, Real};
pub use primitive::{Binder, MAILBOX_SLOTS, Port, Primitive, Reducer, Semantics, Sensor, Subject, Type};
pub use stored::{PackedNode, SymbolTable};
pub use text::{Printed, Span};
pub use tree::{MAX_DEPTH, MAX_NODES, Node, Program, Team, Tree, depths, subtree_len};
pub use vocabulary::{Decoder, Destination, Output, Vocabulary};
