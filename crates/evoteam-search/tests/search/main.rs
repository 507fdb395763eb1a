//! The searches, on made-up problems.

mod populations;
mod strategies;
