//! The one piece of code that applies a strategy.

use std::ops::Range;

use super::{Facts, Kind, Row, States, Strategy, Timing};
use crate::comm::{DelayQueue, Fate, Hop, Radio};

/// The step of something that will not happen.
const NEVER: u32 = u32::MAX;

/// One value that reaches one agent.
#[derive(Clone, Debug, PartialEq)]
pub struct Delivery<V> {
    /// The step in which it was sent.
    pub sent: u32,
    /// The sender.
    pub from: usize,
    /// The recipient.
    pub to: usize,
    /// An index into [`Facts::facts`].
    pub fact: usize,
    /// What the sender produced.
    pub value: V,
}

/// What one agent has for one row.
#[derive(Clone, Debug)]
struct Outbox<V> {
    /// The values that wait for the row's timing.
    news: Vec<V>,
    /// The last value of a single-valued fact that the row has handled. An unchanged value is not sent again.
    settled: Option<V>,
}

/// Applies a strategy, one episode at a time.
///
/// In each step a world first takes what has [arrived](Self::receive). In each agent's turn it reports
/// [updates](Self::update), lets the agent [send](Self::send), and again takes what has arrived. A world that skips
/// steps must not skip those of [`next_send`](Self::next_send) and [`next_arrival`](Self::next_arrival).
#[derive(Clone, Debug)]
pub struct Courier<V> {
    /// The rows that apply, ordered by fact.
    rows: Vec<Row>,
    /// The kind of each fact, and where its rows lie.
    facts: Vec<(Kind, Range<usize>)>,
    /// The agents of each role.
    members: Vec<Vec<usize>>,
    radio: Radio,
    /// Agent after agent, one for each row.
    outboxes: Vec<Outbox<V>>,
    /// For each agent, the first step in which it may have something to send.
    due: Vec<u32>,
    absent: Vec<bool>,
    under_way: DelayQueue<Delivery<V>>,
    /// The squared distance and the number of each recipient of the current row.
    recipients: Vec<(f64, usize)>,
}

impl<V: Clone + PartialEq> Courier<V> {
    /// A courier whose radio is made for the agents of `facts`. [`reset`](Self::reset) starts each episode.
    pub fn new(facts: &Facts, strategy: &Strategy, radio: Radio) -> Self {
        let rows = strategy.with_defaults(facts).rows;
        let start = |fact: usize| rows.partition_point(|row| row.fact < fact);
        Self {
            facts: facts.facts.iter().enumerate().map(|(i, fact)| (fact.kind, start(i)..start(i + 1))).collect(),
            members: (0..facts.roles.len()).map(|role| facts.members(role).collect()).collect(),
            radio,
            outboxes: vec![Outbox { news: Vec::new(), settled: None }; facts.agents.len() * rows.len()],
            due: vec![NEVER; facts.agents.len()],
            absent: vec![false; facts.agents.len()],
            under_way: DelayQueue::default(),
            recipients: Vec::new(),
            rows,
        }
    }

    /// Starts the episode with this seed.
    pub fn reset(&mut self, seed: u32) {
        self.radio.reset(seed);
        for outbox in &mut self.outboxes {
            outbox.news.clear();
            outbox.settled = None;
        }
        self.due.fill(NEVER);
        self.absent.fill(false);
        self.under_way.clear();
    }

    /// The radio, for its log, and for other messages that share the agents' budget.
    pub fn radio(&mut self) -> &mut Radio {
        &mut self.radio
    }

    /// Says whether an agent is there to be sent to. At the start of an episode all are.
    pub fn set_present(&mut self, agent: usize, present: bool) {
        self.absent[agent] = !present;
    }

    #[inline]
    fn outboxes(&mut self, agent: usize, fact: usize) -> &mut [Outbox<V>] {
        &mut self.outboxes[agent * self.rows.len()..][self.facts[fact].1.clone()]
    }

    /// Gives a single-valued fact a starting value that counts as sent.
    pub fn assume(&mut self, agent: usize, fact: usize, value: V) {
        for outbox in self.outboxes(agent, fact) {
            outbox.settled = Some(value.clone());
        }
    }

    /// Reports a value that an agent has produced. A single-valued fact may be reported whether it changed or not.
    #[inline(always)]
    pub fn update(&mut self, agent: usize, fact: usize, value: V) {
        if !self.facts[fact].1.is_empty() {
            self.keep(agent, fact, value);
        }
    }

    fn keep(&mut self, agent: usize, fact: usize, value: V) {
        let (kind, mut is_news) = (self.facts[fact].0, false);
        for outbox in self.outboxes(agent, fact) {
            if kind == Kind::Single {
                outbox.news.clear();
            }
            if outbox.settled.as_ref() != Some(&value) {
                outbox.news.push(value.clone());
                is_news = true;
            }
        }
        if is_news {
            self.due[agent] = 0;
        }
    }

    /// Sends all that is due from an agent, row by row and nearest first, and says how many messages it pays for. Call
    /// it at most once for each agent and step.
    ///
    /// `distance2` gives the squared distance to another agent. Ties go to the lowest number, so a world without
    /// positions gives 0.
    #[inline]
    pub fn send(&mut self, agent: usize, step: u32, states: States, distance2: impl Fn(usize) -> f64) -> u32 {
        if step < self.due[agent] { 0 } else { self.send_due(agent, step, states, &distance2) }
    }

    fn send_due(&mut self, agent: usize, step: u32, states: States, distance2: &impl Fn(usize) -> f64) -> u32 {
        let mut paid = 0;
        self.due[agent] = NEVER;
        for index in 0..self.rows.len() {
            let outbox = agent * self.rows.len() + index;
            if self.outboxes[outbox].news.is_empty() {
                continue;
            }
            let row = self.rows[index];
            match row.timing {
                Timing::Every(steps) if !step.is_multiple_of(steps) => {
                    self.due[agent] = self.due[agent].min(step.next_multiple_of(steps));
                    continue;
                }
                Timing::InState(state) if states >> state & 1 == 0 => {}
                _ => {
                    self.choose_recipients(agent, row, distance2);
                    paid += self.transmit(agent, step, row.fact, outbox);
                }
            }
            let outbox = &mut self.outboxes[outbox];
            match self.facts[row.fact].0 {
                Kind::Single => outbox.settled = outbox.news.pop(),
                Kind::Multi => outbox.news.clear(),
            }
        }
        paid
    }

    fn choose_recipients(&mut self, sender: usize, row: Row, distance2: &impl Fn(usize) -> f64) {
        let others = self.members[row.role].iter().filter(|&&agent| agent != sender && !self.absent[agent]);
        self.recipients.clear();
        self.recipients.extend(others.map(|&agent| (0.0, agent)));
        // Distances can be slow to compute, and are not needed if every recipient hears at once.
        if row.count < self.recipients.len() || !self.radio.is_plain() {
            for (distance, agent) in &mut self.recipients {
                *distance = distance2(*agent);
            }
            put_nearest_first(&mut self.recipients, row.count);
            self.recipients.truncate(row.count);
        }
    }

    /// Sends each recipient one message with all the news in an outbox.
    fn transmit(&mut self, from: usize, step: u32, fact: usize, outbox: usize) -> u32 {
        let mut paid = 0;
        for &(distance2, to) in &self.recipients {
            let hop = Hop { step, from: from as u32, to: to as u32, topic: fact as u16, repeat: 0, distance2 };
            let fate = self.radio.send(hop);
            paid += u32::from(fate != Fate::Unsent);
            if let Fate::Arrives(arrival) = fate {
                for value in &self.outboxes[outbox].news {
                    self.under_way.push(arrival, Delivery { sent: step, from, to, fact, value: value.clone() });
                }
            }
        }
        paid
    }

    /// The next value that has arrived by this step, in the order of sending.
    #[inline]
    pub fn receive(&mut self, step: u32) -> Option<Delivery<V>> {
        self.under_way.pop(step)
    }

    /// After an agent has [sent](Self::send), the next step in which it may send what it has kept back.
    #[inline]
    pub fn next_send(&self, agent: usize) -> Option<u32> {
        Some(self.due[agent]).filter(|&step| step != NEVER)
    }

    /// The step in which the next message arrives.
    #[inline]
    pub fn next_arrival(&self) -> Option<u32> {
        self.under_way.next_arrival()
    }
}

/// Orders at least the first `count` recipients by distance, and then by number.
#[inline]
fn put_nearest_first(recipients: &mut [(f64, usize)], count: usize) {
    // Numbers that are not negative are ordered like their bits.
    let key = |&(distance2, agent): &(f64, usize)| u128::from(distance2.abs().to_bits()) << 64 | agent as u128;
    if count > 4 {
        return recipients.sort_unstable_by_key(key);
    }
    // For a few recipients, a selection sort avoids the mispredicted branches of a general sort.
    for first in 0..count.min(recipients.len()) {
        let rest = recipients.iter().enumerate().skip(first);
        let (_, nearest) = rest.fold((u128::MAX, first), |least, (index, recipient)| {
            std::hint::select_unpredictable(key(recipient) < least.0, (key(recipient), index), least)
        });
        recipients.swap(first, nearest);
    }
}
