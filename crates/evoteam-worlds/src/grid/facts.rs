//! Facts whose values are cells: a strategy's courier in each lane, and what each agent has heard, as sensors.

use std::collections::BTreeSet;

use evoteam_core::comm::{LastHeard, Radio};
use evoteam_core::lanes::{Lanes, Mask, Vec2};
use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Subject, Value, Vocabulary};
use evoteam_core::strategy::{Courier, Facts, States, Strategy};
use evoteam_core::trace::Message;

use super::settings::MAX_STEPS;
use super::vocabulary::{AGE, HEARD};
use super::{Cell, Cells, Grid, GridAgents, GridBatch, offset_sensor};

/// Adds two sensors for each fact. For `prey` they are `HeardPrey`, the way to the cell that was last heard of, and
/// `PreyAge`, whose x is the steps since that was sent. Until anything is heard they are (0, 0) and the step limit.
pub fn add_fact_sensors(vocabulary: &mut Vocabulary, facts: &Facts, grid: &Grid) {
    let limits: BTreeSet<usize> = grid.step_limits().collect();
    let mut about_age = "In x, the steps since that was sent, or STEP_LIMIT if nothing has been heard.".to_owned();
    if limits.len() > 1 {
        about_age += &format!(" That is the limit of the first map; each map has its own, one of {limits:?}.");
    }
    let limit = grid.step_limits().next().unwrap_or_default() as f32;
    for (index, fact) in facts.facts.iter().enumerate() {
        let name = fact.name[..1].to_uppercase() + &fact.name[1..];
        let heard = Semantics::Sense(offset_sensor(Port::new(HEARD, index), 0.0));
        let age = Semantics::Sense(Sensor::new(Port::new(AGE, index), 0.0..=MAX_STEPS as f32));
        let heard = Primitive::on_vectors(format!("Heard{name}"), 0, heard)
            .about("The way to the cell that was last heard of, or (0, 0).");
        let age = Primitive::on_vectors(format!("{name}Age"), 0, age).about(&about_age);
        for sensor in [heard, age.with_constant("STEP_LIMIT", limit)] {
            vocabulary.add(Primitive { subject: Subject::Heard, ..sensor });
        }
    }
}

/// The facts of a batch of episodes.
pub struct SharedFacts<'a> {
    facts: &'a Facts,
    radio: Radio,
    seeds: Vec<u32>,
    /// A courier for each lane, or none if the strategy sends nothing.
    couriers: Vec<Courier<Cell>>,
    /// A slot for each agent, fact and episode, nested in that order.
    heard: LastHeard,
}

impl<'a> SharedFacts<'a> {
    /// The facts of these episodes. Nothing is sent before [`reset`](Self::reset) gives a strategy.
    pub fn new<L>(&GridBatch { grid, spec, episodes, options, .. }: &GridBatch<'a, '_, L>) -> Self {
        let facts = &spec.facts;
        let radio = Radio::new(grid.channel, facts.agents.len(), options.record);
        let seeds = episodes.iter().map(|episode| episode.seed).collect();
        let mut heard = LastHeard::default();
        heard.reset(facts.agents.len() * facts.facts.len() * episodes.len());
        Self { facts, radio, seeds, couriers: Vec::new(), heard }
    }

    /// The slot in `heard` of an agent's fact in the first lane.
    #[inline(always)]
    fn slot(&self, agent: usize, fact: usize) -> usize {
        (agent * self.facts.facts.len() + fact) * self.seeds.len()
    }

    /// Starts the episodes afresh under a strategy.
    #[inline(never)]
    pub fn reset(&mut self, strategy: &Strategy) {
        self.couriers.clear();
        if !strategy.with_defaults(self.facts).rows().is_empty() {
            self.couriers.resize(self.seeds.len(), Courier::new(self.facts, strategy, self.radio.clone()));
        }
        self.couriers.iter_mut().zip(&self.seeds).for_each(|(courier, &seed)| courier.reset(seed));
        self.heard.reset(self.slot(self.facts.agents.len(), 0));
    }

    /// Whether anything can be sent at all.
    #[inline(always)]
    pub fn is_live(&self) -> bool {
        !self.couriers.is_empty()
    }

    /// Starts a turn in some lanes: the agent reports each fact in the lanes where it knows it, and sends what is due.
    /// `states` has the lanes in which it is in each state of its role.
    #[inline(never)]
    pub fn exchange<L: Lanes, T>(
        &mut self,
        agents: &mut GridAgents<L, T>,
        lanes: Mask,
        known: &[(Mask, Cells<L>)],
        states: &[Mask],
    ) {
        let me = agents.me;
        let step = agents.step as u32;
        for lane in lanes {
            let courier = &mut self.couriers[lane];
            for (fact, (_, cells)) in known.iter().enumerate().filter(|(_, (lanes, _))| lanes.has(lane)) {
                courier.update(me, fact, cells.get(lane));
            }
            let states = states.iter().rev().fold(0, |bits, state| bits << 1 | States::from(state.has(lane)));
            let cell_of = |agent: usize| agents.all[agent].cell.get(lane);
            let paid = courier.send(me, step, states, |other| cell_of(me).distance2(cell_of(other)).into());
            agents.messages.set(lane, agents.messages.get(lane).wrapping_add_unsigned(paid));
            while let Some(delivery) = self.couriers[lane].receive(step) {
                let value = Vec2 { x: delivery.value.x.into(), y: delivery.value.y.into() };
                self.heard.store(self.slot(delivery.to, delivery.fact) + lane, value, delivery.sent);
            }
        }
    }

    /// One of the sensors that [`add_fact_sensors`] adds.
    #[inline(always)]
    pub fn sense<L: Lanes, T>(&self, agents: &GridAgents<L, T>, sensor: Port) -> Value<L> {
        let slot = self.slot(agents.me, sensor.index.into());
        if sensor.kind == HEARD {
            let (there, sent) = self.heard.load(agents.lanes, slot);
            let here = agents.current().cell.vector();
            let is_known = !sent.is(0.0);
            return Vec2 { x: (there.x - here.x).only(is_known), y: (there.y - here.y).only(is_known) };
        }
        let age = self.heard.age(agents.lanes, slot, agents.step as u32, agents.steps as u32);
        Vec2 { x: age, y: age.all(0.0) }
    }

    /// What was sent in the first lane since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.couriers.first_mut().map(|courier| courier.radio().take_log()).unwrap_or_default()
    }
}
