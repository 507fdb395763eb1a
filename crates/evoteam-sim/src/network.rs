//! The messages of one episode: facts that a strategy sends, and commands that programs send.

use std::collections::VecDeque;

use super::layout::{POSITION, PRESENT};
use super::{Heard, Layout, Rows};
use evoteam_core::comm::{Fate, Hop, MAILBOX_SLOTS, Radio};
use evoteam_core::lanes::Vec2;
use evoteam_core::strategy::{Courier, States, Strategy};
use evoteam_core::trace::Message;
use evoteam_core::{Error, Result};

/// One episode of a batch, as its agents have reported it.
#[derive(Clone, Copy)]
pub(super) struct Scene<'a> {
    pub layout: &'a Layout,
    pub rows: &'a Rows,
    pub episode: usize,
    pub step: u32,
}

impl Scene<'_> {
    #[inline]
    pub fn get(self, field: usize, agent: usize) -> Option<Vec2<f32>> {
        self.rows.get(field, self.episode, agent)
    }

    #[inline]
    pub fn is_present(self, agent: usize) -> bool {
        self.rows[(PRESENT, self.episode, agent)].x != 0.0
    }

    pub fn agents(self) -> impl Iterator<Item = usize> {
        (0..self.layout.spec.agents).filter(move |&agent| self.is_present(agent))
    }

    /// Agents without a position are all in one place.
    fn distance2(self, a: usize, b: usize) -> f64 {
        let apart = |(a, b): (Vec2<f32>, Vec2<f32>)| f64::from(a.x - b.x).powi(2) + f64::from(a.y - b.y).powi(2);
        self.get(POSITION, a).zip(self.get(POSITION, b)).map_or(0.0, apart)
    }

    fn states(self, agent: usize) -> States {
        let holds = |&field: &usize| self.get(field, agent).is_some_and(|value| value.x != 0.0);
        self.layout.role_of(agent).states.iter().rev().fold(0, |states, field| states << 1 | States::from(holds(field)))
    }

    /// Refuses a report that lacks something that is needed.
    pub fn check(self) -> Result<()> {
        let position = self.layout.channel.range.is_finite().then_some(&POSITION);
        for agent in self.agents() {
            let mut needed = self.layout.role_of(agent).sensors.iter().chain(position);
            if let Some(&field) = needed.find(|&&field| self.get(field, agent).is_none()) {
                let (name, step) = (self.layout.name_of(field), self.step);
                let why = if position == Some(&field) { ", which channel.range needs" } else { "" };
                return Err(Error::Failure(format!("in step {step}, agent {agent} has no `{name}`, or NaN{why}")));
            }
        }
        Ok(())
    }
}

/// What an agent has last heard of a fact.
#[derive(Clone, Copy, Default)]
struct News {
    value: Vec2<f32>,
    /// 0 if it has heard nothing.
    sent: u32,
    from: usize,
}

pub(super) struct Network {
    courier: Courier<Vec2<f32>>,
    /// Agent after agent, one for each fact.
    news: Vec<News>,
    facts: usize,
    /// Each command after its step of arrival and its recipient.
    under_way: VecDeque<(u32, usize, Vec2<f32>)>,
    mailboxes: Vec<VecDeque<Vec2<f32>>>,
    /// The facts that have arrived in this step.
    pub heard: Vec<Heard>,
    pub messages: u64,
}

impl Network {
    pub fn new(layout: &Layout, strategy: &Strategy, seed: u32, record: bool) -> Self {
        let (agents, facts) = (layout.spec.agents, layout.facts.facts.len());
        let mut courier = Courier::new(&layout.facts, strategy, Radio::new(layout.channel, agents, record));
        courier.reset(seed);
        let mailboxes = vec![VecDeque::new(); if layout.declaration.commands { agents } else { 0 }];
        let news = vec![News::default(); agents * facts];
        Self { courier, news, facts, under_way: VecDeque::new(), mailboxes, heard: Vec::new(), messages: 0 }
    }

    /// Starts a step: delivers the commands of earlier ones, and sends and delivers facts.
    pub fn exchange(&mut self, scene: Scene) {
        while let Some((_, to, value)) = self.under_way.pop_front_if(|(arrival, ..)| *arrival < scene.step) {
            if scene.is_present(to) && self.mailboxes[to].len() < MAILBOX_SLOTS {
                self.mailboxes[to].push_back(value);
            }
        }
        if self.facts > 0 {
            self.send_facts(scene);
            self.receive_facts(scene);
        }
    }

    fn send_facts(&mut self, scene: Scene) {
        (0..scene.layout.spec.agents).for_each(|agent| self.courier.set_present(agent, scene.is_present(agent)));
        for agent in scene.agents() {
            for &(fact, field) in &scene.layout.role_of(agent).facts {
                if let Some(value) = scene.get(field, agent) {
                    self.courier.update(agent, fact, value);
                }
            }
            let sent = self.courier.send(agent, scene.step, scene.states(agent), |other| scene.distance2(agent, other));
            self.messages += u64::from(sent);
        }
    }

    /// Of the values that were sent in one step, an agent's sensor keeps the one from the nearest sender.
    fn receive_facts(&mut self, scene: Scene) {
        self.heard.clear();
        while let Some(heard) = self.courier.receive(scene.step) {
            let Heard { sent, from, to, fact, value } = heard;
            if scene.is_present(to) {
                let news = &mut self.news[to * self.facts + fact];
                if sent > news.sent || from == news.from || scene.distance2(to, from) < scene.distance2(to, news.from) {
                    *news = News { value, sent, from };
                }
                self.heard.push(heard);
            }
        }
    }

    /// The last value that an agent has heard, or 0.
    #[inline]
    pub fn value(&self, agent: usize, fact: usize) -> Vec2<f32> {
        self.news[agent * self.facts + fact].value
    }

    /// The step in which that value was sent.
    #[inline]
    pub fn sent(&self, agent: usize, fact: usize) -> Option<u32> {
        Some(self.news[agent * self.facts + fact].sent).filter(|&sent| sent > 0)
    }

    /// Takes an agent's oldest command.
    pub fn read(&mut self, agent: usize) -> Option<Vec2<f32>> {
        self.mailboxes[agent].pop_front()
    }

    /// Sends an agent's commands of this step, each to the agent with that rank in distance, if there is one.
    pub fn post(&mut self, scene: Scene, from: usize, commands: impl Iterator<Item = (usize, Vec2<f32>)>) {
        let others = scene.agents().filter(|&other| other != from);
        let mut others: Vec<(f64, usize)> = others.map(|other| (scene.distance2(from, other), other)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        for (repeat, (rank, value)) in commands.enumerate() {
            let Some(&(distance2, to)) = others.get(rank - 1) else { continue };
            let (topic, repeat) = (self.facts as u16, repeat as u16);
            let hop = Hop { step: scene.step, from: from as u32, to: to as u32, topic, repeat, distance2 };
            let fate = self.courier.radio().send(hop);
            self.messages += u64::from(fate != Fate::Unsent);
            if let Fate::Arrives(arrival) = fate {
                self.under_way.push_back((arrival, to, value));
            }
        }
    }

    pub fn take_log(&mut self) -> Vec<Message> {
        self.courier.radio().take_log()
    }
}
