//! The searches, on made-up problems.

mod ladder;
mod populations;
mod selection;
mod strategies;
