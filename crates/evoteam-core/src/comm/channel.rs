//! The one model of the radio, for commands, requests, deals and facts alike.

use crate::luck::scramble;
use crate::settings::Document;
use crate::trace::Message;
use crate::{Result, settings};

settings! {
    /// The `[channel]` table. By default every message arrives at once.
    #[derive(Copy, PartialEq)]
    pub struct Channel {
        /// The chance that a message is lost. It is paid for all the same.
        loss: f64 = 0.0, in 0.0..=1.0;
        /// The steps that a message is under way.
        delay: u32 = 0, in 0..=100_000;
        /// How far a message carries, in a straight line.
        range: f64 = f64::INFINITY, in 0.0..=f64::INFINITY;
        /// The most messages that an agent sends in a step. The rest are neither sent nor paid for.
        budget: f64 = f64::INFINITY, in 0.0..=f64::INFINITY;
    }
}

impl Channel {
    /// Reads the `[channel]` table.
    pub fn read(document: &mut Document) -> Result<Self> {
        let channel: Self = document.read("channel")?;
        if channel.budget.floor() != channel.budget && document.is_current("channel.budget") {
            let fault =
                "it counts the messages of one step, so it is a whole number; a strategy can send every N steps";
            return Err(document.error("channel.budget", fault));
        }
        Ok(channel)
    }

    /// Whether every message arrives at once.
    pub fn is_perfect(&self) -> bool {
        *self == Self::default()
    }
}

/// One message from one agent to another.
#[derive(Clone, Copy, Debug)]
pub struct Hop {
    /// The step in which it is sent.
    pub step: u32,
    /// The sender.
    pub from: u32,
    /// The recipient.
    pub to: u32,
    /// What it is about: its index in [`Spec::topics`](crate::Spec::topics).
    pub topic: u16,
    /// Tells apart messages that agree in all of the above, so that each has luck of its own.
    pub repeat: u16,
    /// The squared distance between the two.
    pub distance2: f64,
}

/// What becomes of a message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// The sender's budget was spent, so it costs nothing.
    Unsent,
    /// The message is lost: it is paid for, and never arrives.
    Lost,
    /// It arrives in this step.
    Arrives(u32),
}

/// The channel as one episode meets it. A message's luck depends on the episode's seed and its [`Hop`] alone.
#[derive(Clone, Debug)]
pub struct Radio {
    channel: Channel,
    plain: bool,
    luck: u32,
    /// For each agent, the last step in which it sent, and how many messages it sent then.
    spent: Vec<(u32, u32)>,
    log: Option<Vec<Message>>,
}

impl Radio {
    /// A radio for this many agents, which keeps a log if it is to `record`.
    pub fn new(channel: Channel, agents: usize, record: bool) -> Self {
        let plain = channel.is_perfect() && !record;
        Self { channel, plain, luck: 0, spent: vec![(0, 0); agents], log: record.then(Vec::new) }
    }

    /// Starts the episode with this seed.
    pub fn reset(&mut self, seed: u32) {
        // Any odd constant keeps this stream apart from the episode's other luck.
        self.luck = scramble(seed ^ 0x6c69_6e6b);
        self.spent.fill((0, 0));
        self.take_log();
    }

    /// Whether [`send`](Self::send) may be skipped, since every message arrives at once and none is logged.
    #[inline(always)]
    pub fn is_plain(&self) -> bool {
        self.plain
    }

    /// Sends a message. Each agent's messages must come in the order of their steps.
    #[inline]
    pub fn send(&mut self, hop: Hop) -> Fate {
        if self.plain {
            return Fate::Arrives(hop.step);
        }
        let (step, count) = &mut self.spent[hop.from as usize];
        *count = if *step == hop.step { *count + 1 } else { 1 };
        *step = hop.step;
        if f64::from(*count) > self.channel.budget {
            return Fate::Unsent;
        }
        let counters = [hop.step, hop.from << 16 ^ hop.to, u32::from(hop.topic) << 16 | u32::from(hop.repeat)];
        let draw = counters.into_iter().fold(self.luck, |luck, part| scramble(luck.wrapping_add(part)));
        let lost = f64::from(draw) < self.channel.loss * 2_f64.powi(32) || hop.distance2 > self.channel.range.powi(2);
        let arrives = (!lost).then_some(hop.step + self.channel.delay);
        if let Some(log) = &mut self.log {
            log.push(Message { step: hop.step, from: hop.from, to: hop.to, topic: hop.topic, arrives });
        }
        arrives.map_or(Fate::Lost, Fate::Arrives)
    }

    /// The messages that were sent since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.log.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
