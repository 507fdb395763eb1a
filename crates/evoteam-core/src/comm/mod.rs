//! The ways in which agents tell each other things.

mod channel;
mod delay;
mod last_heard;
mod mailbox;

pub use channel::{Channel, Fate, Hop, Radio};
pub use delay::DelayQueue;
pub use last_heard::LastHeard;
pub use mailbox::{Letter, Mail, Mailboxes};
