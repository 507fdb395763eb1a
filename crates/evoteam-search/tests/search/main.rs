//! The searches, on made-up problems.

mod populations;
mod selection;
mod strategies;
