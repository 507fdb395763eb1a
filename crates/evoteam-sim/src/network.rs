//! The messages of one episode: facts that a strategy sends, and commands that programs send.

use std::collections::VecDeque;

use evoteam_core::comm::{DelayQueue, Fate, Hop, LastHeard, Radio};
use evoteam_core::lanes::Vec2;
use evoteam_core::program::MAILBOX_SLOTS;
use evoteam_core::strategy::{Courier, Delivery, States, Strategy};
use evoteam_core::trace::Message;

use crate::layout::Layout;
use crate::scene::Scene;
use crate::schema::POSITION;

/// A fact that reaches an agent. A number is the `x` of its value.
pub type Heard = Delivery<Vec2<f32>>;

/// What all agents of a batch have last heard: fact after fact, a slot for each row.
#[derive(Default)]
pub(crate) struct Hearsay {
    pub last: LastHeard,
    senders: Vec<u16>,
    rows: usize,
}

impl Hearsay {
    pub fn new(facts: usize, rows: usize) -> Self {
        let mut last = LastHeard::default();
        last.reset(facts * rows);
        Self { last, senders: vec![0; facts * rows], rows }
    }

    #[inline(always)]
    pub fn slot(&self, fact: usize, row: usize) -> usize {
        fact * self.rows + row
    }
}

#[derive(Clone)]
pub(crate) struct Network {
    courier: Courier<Vec2<f32>>,
    sends_facts: bool,
    /// The row of the episode's first agent.
    first: usize,
    /// Where each agent is in this step. Agents without a position are all in one place.
    positions: Vec<Option<Vec2<f32>>>,
    /// Each command with its recipient.
    commands: DelayQueue<(usize, Vec2<f32>)>,
    mailboxes: Vec<VecDeque<Vec2<f32>>>,
    /// The facts that have arrived in this step.
    pub heard: Vec<Heard>,
    pub messages: u64,
}

fn distance2(positions: &[Option<Vec2<f32>>], a: usize, b: usize) -> f64 {
    let apart = |(a, b): (Vec2<f32>, Vec2<f32>)| f64::from(a.x - b.x).powi(2) + f64::from(a.y - b.y).powi(2);
    positions[a].zip(positions[b]).map_or(0.0, apart)
}

impl Network {
    /// A network for the episodes of one design, each of which [starts](Self::start) a copy.
    pub fn new(layout: &Layout, strategy: &Strategy, record: bool) -> Self {
        let agents = layout.agents();
        Self {
            courier: Courier::new(&layout.facts, strategy, Radio::new(layout.channel, agents, record)),
            sends_facts: !strategy.rows().is_empty(),
            first: 0,
            positions: vec![None; agents],
            commands: DelayQueue::default(),
            mailboxes: vec![VecDeque::new(); if layout.declaration.commands { agents } else { 0 }],
            heard: Vec::new(),
            messages: 0,
        }
    }

    pub fn start(&self, episode: usize, seed: u32) -> Self {
        let mut network = Self { first: episode * self.positions.len(), ..self.clone() };
        network.courier.reset(seed);
        network
    }

    /// Starts a step: delivers the commands of earlier ones, and sends and delivers facts.
    pub fn exchange(&mut self, scene: Scene, hearsay: &mut Hearsay) {
        (self.first..).zip(&mut self.positions).for_each(|(row, position)| *position = scene.get(POSITION, row));
        while let Some((to, value)) = self.commands.pop(scene.step - 1) {
            if scene.is_present(self.first + to) && self.mailboxes[to].len() < MAILBOX_SLOTS {
                self.mailboxes[to].push_back(value);
            }
        }
        if self.sends_facts {
            self.send_facts(scene);
            self.receive_facts(scene, hearsay);
        }
    }

    fn send_facts(&mut self, scene: Scene) {
        let agents = (0..self.positions.len()).zip(self.first..);
        agents.clone().for_each(|(agent, row)| self.courier.set_present(agent, scene.is_present(row)));
        for (agent, row) in agents.filter(|&(_, row)| scene.is_present(row)) {
            let role = scene.layout.role_of(agent);
            for &(fact, column) in &role.facts {
                if let Some(value) = scene.get(column, row) {
                    self.courier.update(agent, fact, value);
                }
            }
            let holds = |&column: &usize| scene.get(column, row).is_some_and(|value| value.x != 0.0);
            let states = role.states.iter().rev().fold(0, |states, column| states << 1 | States::from(holds(column)));
            let sent = self.courier.send(agent, scene.step, states, |other| distance2(&self.positions, agent, other));
            self.messages += u64::from(sent);
        }
    }

    /// Of the values that were sent in one step, an agent's sensor keeps the one from the nearest sender.
    fn receive_facts(&mut self, scene: Scene, hearsay: &mut Hearsay) {
        self.heard.clear();
        while let Some(heard) = self.courier.receive(scene.step) {
            let Heard { sent, from, to, fact, value } = heard;
            if scene.is_present(self.first + to) {
                let slot = hearsay.slot(fact, self.first + to);
                let earlier = usize::from(hearsay.senders[slot]);
                let is_nearer = || distance2(&self.positions, to, from) < distance2(&self.positions, to, earlier);
                if sent > hearsay.last.sent(slot) || from == earlier || is_nearer() {
                    hearsay.last.store(slot, value, sent);
                    hearsay.senders[slot] = from as u16;
                }
                self.heard.push(heard);
            }
        }
    }

    /// Takes an agent's oldest command.
    pub fn read(&mut self, agent: usize) -> Option<Vec2<f32>> {
        self.mailboxes[agent].pop_front()
    }

    /// Sends an agent's commands of this step, each to the agent with that rank in distance, if there is one.
    pub fn post(&mut self, scene: Scene, from: usize, commands: impl Iterator<Item = (usize, Vec2<f32>)>) {
        let others = (0..self.positions.len()).filter(|&other| other != from && scene.is_present(self.first + other));
        let mut others: Vec<_> = others.map(|other| (distance2(&self.positions, from, other), other)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (repeat, (rank, value)) in commands.enumerate() {
            let Some(&(distance2, to)) = others.get(rank - 1) else { continue };
            let topic = scene.layout.facts.facts.len() as u16;
            let hop =
                Hop { step: scene.step, from: from as u32, to: to as u32, topic, repeat: repeat as u16, distance2 };
            let fate = self.courier.radio().send(hop);
            self.messages += u64::from(fate != Fate::Unsent);
            if let Fate::Arrives(arrival) = fate {
                self.commands.push(arrival, (to, value));
            }
        }
    }

    pub fn take_log(&mut self) -> Vec<Message> {
        self.courier.radio().take_log()
    }
}
