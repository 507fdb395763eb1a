//! Runs an episode from event to event, skipping the turns in which an agent only walks on or waits.

use evoteam_core::comm::Radio;
use evoteam_core::strategy::Courier;
use evoteam_core::{Design, Episode, Interrupt, Metric, Result};

use super::Wumpus;
use super::agenda::{Agenda, Turn};
use super::carrier::Carrier;
use super::fighter::Fighter;
use super::scene::{Body, NEVER, Scene};

/// One strategy's episodes, one after the other.
pub struct Hunt<'a> {
    world: &'a Wumpus,
    pub scene: Scene<'a>,
    pub carriers: Vec<Carrier>,
    fighters: Vec<Fighter>,
    /// Each agent's next turn that cannot be skipped.
    agenda: Agenda,
    /// The step of each agent's next turn in which it may do more than send what it has kept back.
    decisions: Vec<u32>,
    /// All turns before this one have been taken.
    now: Turn,
}

impl<'a> Hunt<'a> {
    pub fn new(world: &'a Wumpus, design: &Design, record: bool) -> Self {
        let radio = Radio::new(world.channel, world.spec.agents, record);
        let courier = Courier::new(&world.facts, &design.strategy, radio);
        Self {
            world,
            scene: Scene::new(&world.cave, courier),
            carriers: vec![Carrier::default(); world.settings.carriers],
            fighters: vec![Fighter::default(); world.settings.fighters],
            agenda: Agenda::default(),
            decisions: Vec::new(),
            now: Turn::new(1, 0),
        }
    }

    pub fn reset(&mut self, episode: Episode) {
        self.scene.layout.draw(&self.world.cave, &self.world.settings, episode.layout);
        self.scene.reset(episode.seed);
        let carriers = self.carriers.len();
        for (id, carrier) in self.carriers.iter_mut().enumerate() {
            carrier.reset(id, carriers, &mut self.scene);
        }
        for (id, fighter) in (carriers..).zip(&mut self.fighters) {
            fighter.reset(id, &mut self.scene);
        }
        self.decisions.clear();
        self.decisions.extend((0..self.world.spec.agents).map(|id| if id < carriers { 1 } else { NEVER }));
        self.agenda.reset(self.world.spec.agents);
        (0..carriers).for_each(|id| self.agenda.set(Turn::new(1, id)));
        self.now = Turn::new(1, 0);
    }

    /// Runs to the end of a step, or to the last pick-up.
    pub fn run_through(&mut self, last_step: u32, interrupt: &Interrupt) -> Result<()> {
        while self.scene.pieces_left > 0 {
            interrupt.check()?;
            let turn = self.agenda.first().min(Turn::new(last_step + 1, 0));
            match self.scene.courier.next_arrival() {
                Some(step) if step <= turn.step().min(last_step) => self.now = Turn::new(step, 0),
                _ if turn.step() <= last_step => self.take(turn),
                _ => {
                    self.now = turn;
                    break;
                }
            }
            self.deliver();
        }
        Ok(())
    }

    fn take(&mut self, turn: Turn) {
        let (step, agent) = (turn.step(), turn.agent());
        let decision = &mut self.decisions[agent];
        if step < *decision {
            self.scene.communicate(agent, step, self.scene.bodies[agent].walk.cell_before(step), 0);
        } else if let Some(fighter) = agent.checked_sub(self.carriers.len()) {
            *decision = self.fighters[fighter].turn(step, &mut self.scene);
        } else {
            *decision = self.carriers[agent].turn(step, &mut self.scene);
        }
        self.agenda.set(Turn::new(self.scene.courier.next_send(agent).unwrap_or(NEVER).min(*decision), agent));
        self.now = Turn::new(step, agent + 1);
    }

    /// Hands over what has arrived, and wakes those to whom it matters.
    fn deliver(&mut self) {
        while let Some(news) = self.scene.courier.receive(self.now.step()) {
            let matters = match news.to.checked_sub(self.carriers.len()) {
                None => self.carriers[news.to].hear(&news, &self.scene.layout),
                Some(fighter) => self.fighters[fighter].hear(&news),
            };
            if matters {
                self.decisions[news.to] = self.next_step_of(news.to);
                self.agenda.set(Turn::new(self.decisions[news.to], news.to));
            }
        }
    }

    /// The step of an agent's next turn, skipped or not.
    pub fn next_step_of(&self, agent: usize) -> u32 {
        self.now.step() + u32::from(agent < self.now.agent())
    }

    /// The last step that has begun.
    pub fn time(&self) -> u32 {
        self.next_step_of(0) - 1
    }

    /// The metrics so far, in the order of [`metrics`].
    pub fn measure(&self) -> [f64; 10] {
        let (costs, bodies) = (&self.world.settings, &self.scene.bodies);
        let (carriers, fighters) = bodies.split_at(self.carriers.len());
        let moves = |agent: usize| bodies[agent].moves + bodies[agent].walk.moves_before(self.next_step_of(agent));
        let energies = bodies.iter().enumerate().map(|(agent, body)| {
            costs.move_cost * f64::from(moves(agent))
                + costs.pickup_cost * f64::from(body.pickups + body.failed_pickups)
                + costs.drop_cost * f64::from(body.drops)
                + costs.shoot_cost * f64::from(body.kills)
                + costs.message_cost * f64::from(body.messages)
        });
        let total = |count: fn(&Body) -> u32| bodies.iter().map(|body| f64::from(count(body))).sum::<f64>();
        [
            energies.clone().sum(),
            self.time().into(),
            (0..bodies.len()).map(|agent| f64::from(moves(agent))).sum(),
            total(|body| body.messages),
            variance(energies),
            variance(carriers.iter().map(|body| body.pickups.into())),
            variance(fighters.iter().map(|body| body.kills.into())),
            f64::from(self.scene.searchers.clashes) + total(|body| body.failed_pickups),
            self.scene.hunters.clashes.into(),
            (self.scene.pieces_left == 0).into(),
        ]
    }
}

/// What [`Hunt::measure`] gives.
pub fn metrics() -> Vec<Metric> {
    vec![
        Metric::cost("energy", "the cost of all actions and messages"),
        Metric::cost("time", "steps until the last pick-up, or the cap"),
        Metric::cost("moves", "moves of all agents"),
        Metric::cost("messages", "messages sent, one for each recipient"),
        Metric::cost("energy_variance", "the variance of energy over agents"),
        Metric::cost("carrier_load_variance", "the variance of pieces picked up over carriers"),
        Metric::cost("fighter_load_variance", "the variance of kills over fighters"),
        Metric::cost("carrier_duplication", "shared searches and failed pick-ups"),
        Metric::cost("fighter_duplication", "shared targets"),
        Metric::success("1 if all gold was picked up"),
    ]
}

fn variance(values: impl ExactSizeIterator<Item = f64> + Clone) -> f64 {
    let count = values.len() as f64;
    let mean = values.clone().sum::<f64>() / count;
    values.map(|value| (value - mean).powi(2)).sum::<f64>() / count
}
