//! Facts whose values are cells: a strategy's courier in each lane, and what each agent has heard, as sensors.

use std::collections::BTreeSet;

use evoteam_core::Episode;
use evoteam_core::comm::{Channel, Radio};
use evoteam_core::lanes::{Ints, Lanes, Mask, Vec2};
use evoteam_core::program::{Port, Primitive, Semantics, Sensor, Subject, Value, Vocabulary};
use evoteam_core::strategy::{Courier, Facts, States, Strategy};
use evoteam_core::trace::Message;

use super::senses::{AGE, HEARD, MAX_STEPS};
use super::{Cell, Cells, Crowd, Grid, offset_sensor};

/// Adds two sensors for each fact. For `prey` they are `HeardPrey`, the way to the cell that was last heard of, and
/// `PreyAge`, whose x is the steps since that was sent. Until anything is heard they are (0, 0) and the step limit.
pub fn add_news_sensors(vocabulary: &mut Vocabulary, facts: &Facts, grid: &Grid) {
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

/// The last value of a fact that reached an agent.
#[derive(Clone, Copy)]
struct Heard<L: Lanes> {
    cell: Cells<L>,
    /// The step in which it was sent, or 0 if nothing has been heard.
    sent: Ints<L>,
}

/// The facts of a batch of episodes.
pub struct News<'a, L: Lanes> {
    facts: &'a Facts,
    radio: Radio,
    seeds: Vec<u32>,
    /// One for each lane, or none if the strategy sends nothing.
    couriers: Vec<Courier<Cell>>,
    /// Agent after agent, one for each fact.
    heard: Vec<Heard<L>>,
}

impl<'a, L: Lanes> News<'a, L> {
    /// Nothing is sent until it is given a strategy.
    pub fn new(lanes: L, facts: &'a Facts, channel: Channel, episodes: &[Episode], record: bool) -> Self {
        let nothing = Heard { cell: Cells::splat(lanes, Cell::default()), sent: Ints::splat(lanes, 0) };
        Self {
            facts,
            radio: Radio::new(channel, facts.agents.len(), record),
            seeds: episodes.iter().map(|episode| episode.seed).collect(),
            couriers: Vec::new(),
            heard: vec![nothing; facts.agents.len() * facts.facts.len()],
        }
    }

    /// Starts the episodes afresh under a strategy.
    #[inline(never)]
    pub fn reset(&mut self, strategy: &Strategy) {
        self.couriers.clear();
        if !strategy.with_defaults(self.facts).rows().is_empty() {
            self.couriers.resize(self.seeds.len(), Courier::new(self.facts, strategy, self.radio.clone()));
        }
        self.couriers.iter_mut().zip(&self.seeds).for_each(|(courier, &seed)| courier.reset(seed));
        self.heard.iter_mut().for_each(|heard| heard.sent = heard.sent.all(0));
    }

    /// Whether anything can be sent at all.
    #[inline(always)]
    pub fn is_live(&self) -> bool {
        !self.couriers.is_empty()
    }

    /// Starts a turn in some lanes: the agent reports each fact in the lanes where it knows it, and sends what is due.
    /// `states` has the lanes in which it is in each state of its role.
    #[inline(never)]
    pub fn exchange<T>(&mut self, crowd: &mut Crowd<L, T>, lanes: Mask, known: &[(Mask, Cells<L>)], states: &[Mask]) {
        let (me, step) = (crowd.me, crowd.step as u32);
        for lane in lanes {
            let courier = &mut self.couriers[lane];
            for (fact, (_, cells)) in known.iter().enumerate().filter(|(_, (lanes, _))| lanes.has(lane)) {
                courier.update(me, fact, cells.get(lane));
            }
            let states = states.iter().rev().fold(0, |bits, state| bits << 1 | States::from(state.has(lane)));
            let place = |agent: usize| crowd.agents[agent].cell.get(lane);
            let paid = courier.send(me, step, states, |other| place(me).distance2(place(other)).into());
            crowd.messages.set(lane, crowd.messages.get(lane).wrapping_add_unsigned(paid));
            while let Some(delivery) = courier.receive(step) {
                let heard = &mut self.heard[delivery.to * known.len() + delivery.fact];
                heard.cell.set(lane, delivery.value);
                heard.sent.set(lane, delivery.sent as i32);
            }
        }
    }

    /// One of the sensors that [`add_news_sensors`] adds.
    #[inline(always)]
    pub fn sense<T>(&self, crowd: &Crowd<L, T>, sensor: Port) -> Value<L> {
        let Heard { cell, sent } = self.heard[crowd.me * self.facts.facts.len() + usize::from(sensor.index)];
        if sensor.kind == HEARD {
            return (cell - crowd.agent().cell).only(!sent.is(0)).vector();
        }
        let age =
            Ints::select(sent.is(0), sent.all(crowd.steps as i32), sent.all(crowd.step as i32) - sent).to_floats();
        Vec2 { x: age, y: age.all(0.0) }
    }

    /// What was sent in the first lane since the last call.
    pub fn take_log(&mut self) -> Vec<Message> {
        self.couriers.first_mut().map(|courier| courier.radio().take_log()).unwrap_or_default()
    }
}
