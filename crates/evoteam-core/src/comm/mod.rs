//! The ways in which agents tell each other things.

mod link;
mod mailbox;

pub use link::{Fate, Hop, Link, Radio};
pub use mailbox::{Letter, MAILBOX_SLOTS, Mail, Mailboxes};
