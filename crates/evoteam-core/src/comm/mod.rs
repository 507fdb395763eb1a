//! The ways in which agents tell each other things.

mod mailbox;

pub use mailbox::{Letter, MAILBOX_SLOTS, Mail, Mailboxes};
