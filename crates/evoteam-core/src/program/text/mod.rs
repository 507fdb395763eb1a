//! Teams as text, in two notations that parse to the same trees: infix after `=`, and the chapter's prefix after `:`.

mod file;
mod infix_builder;
mod infix_parser;
mod infix_printer;
mod layout;
mod prefix_parser;
mod prefix_printer;
mod tokens;
mod words;

pub use layout::{Printed, Span};
