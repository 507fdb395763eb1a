//! The searches, on made-up problems.

mod strategies;
