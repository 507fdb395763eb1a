//! Runs an episode from event to event, skipping the turns in which an agent only walks on or waits.

use evoteam_core::strategy::Courier;
use evoteam_core::{Episode, Interrupt, Metric, Result};

use super::carrier::Carrier;
use super::cave::Cave;
use super::fighter::Fighter;
use super::settings::WumpusSettings;
use super::state::{Activity, CaveState, NEVER};
use super::turn_queue::{QueuedTurn, TurnQueue};

/// Runs one strategy's episodes, one after the other.
pub struct EpisodeRunner<'a> {
    settings: &'a WumpusSettings,
    pub state: CaveState<'a>,
    pub carriers: Vec<Carrier>,
    fighters: Vec<Fighter>,
    /// Each agent's next turn that cannot be skipped.
    queue: TurnQueue,
    /// The step of each agent's next turn in which it may do more than send what it has kept back.
    decisions: Vec<u32>,
    /// All turns before this one have been taken.
    now: QueuedTurn,
}

impl<'a> EpisodeRunner<'a> {
    pub fn new(cave: &'a Cave, settings: &'a WumpusSettings, courier: Courier<usize>) -> Self {
        Self {
            settings,
            state: CaveState::new(cave, courier),
            carriers: vec![Carrier::default(); settings.carriers],
            fighters: vec![Fighter::default(); settings.fighters],
            queue: TurnQueue::default(),
            decisions: Vec::new(),
            now: QueuedTurn::new(1, 0),
        }
    }

    pub fn reset(&mut self, episode: Episode) {
        self.state.placement.draw(self.state.cave, self.settings, episode.layout);
        self.state.reset(episode.seed);
        let carriers = self.carriers.len();
        for (id, carrier) in self.carriers.iter_mut().enumerate() {
            carrier.reset(id, carriers, &mut self.state);
        }
        for (id, fighter) in (carriers..).zip(&mut self.fighters) {
            fighter.reset(id, &mut self.state);
        }
        self.decisions.clear();
        self.decisions.extend((0..self.state.agents.len()).map(|id| if id < carriers { 1 } else { NEVER }));
        self.queue.reset(self.state.agents.len());
        (0..carriers).for_each(|id| self.queue.set(QueuedTurn::new(1, id)));
        self.now = QueuedTurn::new(1, 0);
    }

    /// Runs to the end of a step, or to the last pick-up.
    pub fn run_through(&mut self, last_step: u32, interrupt: &Interrupt) -> Result<()> {
        while self.state.pieces_left > 0 {
            interrupt.check()?;
            let turn = self.queue.first().min(QueuedTurn::new(last_step + 1, 0));
            match self.state.courier.next_arrival() {
                Some(step) if step <= turn.step().min(last_step) => self.now = QueuedTurn::new(step, 0),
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

    fn take(&mut self, turn: QueuedTurn) {
        let step = turn.step();
        let agent = turn.agent();
        let decision = &mut self.decisions[agent];
        if step < *decision {
            self.state.communicate(agent, step, self.state.agents[agent].walk.cell_before(step), 0);
        } else if let Some(fighter) = agent.checked_sub(self.carriers.len()) {
            *decision = self.fighters[fighter].turn(step, &mut self.state);
        } else {
            *decision = self.carriers[agent].turn(step, &mut self.state);
        }
        self.queue.set(QueuedTurn::new(self.state.courier.next_send(agent).unwrap_or(NEVER).min(*decision), agent));
        self.now = QueuedTurn::new(step, agent + 1);
    }

    /// Hands over what has arrived, and wakes those to whom it matters.
    fn deliver(&mut self) {
        while let Some(delivery) = self.state.courier.receive(self.now.step()) {
            let matters = match delivery.to.checked_sub(self.carriers.len()) {
                None => self.carriers[delivery.to].hear(&delivery, &self.state.placement),
                Some(fighter) => self.fighters[fighter].hear(&delivery),
            };
            if matters {
                self.decisions[delivery.to] = self.next_step_of(delivery.to);
                self.queue.set(QueuedTurn::new(self.decisions[delivery.to], delivery.to));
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
        let costs = self.settings;
        let agents = &self.state.agents;
        let (carriers, fighters) = agents.split_at(self.carriers.len());
        let moves = |agent: usize| agents[agent].moves + agents[agent].walk.moves_before(self.next_step_of(agent));
        let energies = agents.iter().enumerate().map(|(agent, activity)| {
            costs.move_cost * f64::from(moves(agent))
                + costs.pickup_cost * f64::from(activity.pickups + activity.failed_pickups)
                + costs.drop_cost * f64::from(activity.drops)
                + costs.shoot_cost * f64::from(activity.kills)
                + costs.message_cost * f64::from(activity.messages)
        });
        let total = |count: fn(&Activity) -> u32| agents.iter().map(|activity| f64::from(count(activity))).sum::<f64>();
        [
            energies.clone().sum(),
            self.time().into(),
            (0..agents.len()).map(|agent| f64::from(moves(agent))).sum(),
            total(|activity| activity.messages),
            variance(energies),
            variance(carriers.iter().map(|activity| activity.pickups.into())),
            variance(fighters.iter().map(|activity| activity.kills.into())),
            f64::from(self.state.searchers.clashes) + total(|activity| activity.failed_pickups),
            self.state.hunters.clashes.into(),
            (self.state.pieces_left == 0).into(),
        ]
    }
}

/// What [`EpisodeRunner::measure`] gives.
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
