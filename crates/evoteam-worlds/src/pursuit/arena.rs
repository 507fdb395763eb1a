//! The rules of pursuit, in lanes.

use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::strategy::Strategy;
use evoteam_core::trace::{Frame, Look};

use crate::grid::{
    AGE, Cells, DIRECTIONS, FIRST_OWN_SENSOR, GridAgents, GridBatch, GridRules, HEARD, OTHER, SharedFacts,
};

pub const PREY: u16 = FIRST_OWN_SENSOR;
pub const PREY_MARK: char = 'p';

pub const REQUEST: u16 = 0;
const ANSWER: u16 = 1;
pub const TOPICS: &[&str] = &["request", "answer"];

/// The sides of the prey, and so the fewest pursuers.
pub const SIDES: usize = DIRECTIONS.len();

/// A batch of pursuit episodes.
pub struct PursuitArena<'a, L: Lanes> {
    agents: GridAgents<L, ()>,
    prey: Cells<L>,
    prey_start: Cells<L>,
    /// The greatest squared distance that is in sight.
    sight2: Ints<L>,
    running: Mask,
    turns: Ints<L>,
    /// With `world.facts`.
    facts: Option<SharedFacts<'a>>,
    /// For each pursuer, the lanes in which it saw the prey in its last turn.
    saw: Vec<Mask>,
}

/// The rules of pursuit.
pub struct Pursuit {
    pub sight: f64,
}

impl GridRules for Pursuit {
    type Arena<'a, L: Lanes> = PursuitArena<'a, L>;

    fn arena<'a, L: Lanes>(&'a self, batch: &GridBatch<'a, '_, L>) -> Self::Arena<'a, L> {
        let lanes = batch.lanes;
        let agents = GridAgents::new(batch, 1, |_, _| ());
        let prey = Cells::collect(lanes, agents.maps.iter().map(|map| map.marks[0].cell));
        let sight2 = Ints::splat(lanes, (self.sight * self.sight) as i32);
        let facts = batch.spec.has_facts().then(|| SharedFacts::new(batch));
        let saw = vec![Mask::NONE; agents.all.len()];
        let turns = Ints::splat(lanes, 0);
        PursuitArena { agents, prey, prey_start: prey, sight2, running: Mask::NONE, turns, facts, saw }
    }
}

impl<L: Lanes> PursuitArena<'_, L> {
    #[inline(always)]
    fn in_sight(&self, way: Cells<L>) -> Bools<L> {
        self.sight2.at_least(way.length2())
    }

    /// The pursuer whose turn it is tells what its strategy asks for. Facts and states are in the order of their declaration.
    #[inline(always)]
    fn report(&mut self) {
        let here = self.agents.current().cell;
        let sees = self.in_sight(self.prey - here).mask();
        let beside = (self.prey - here).length2().is(1).mask();
        let mut visible = self.turns.all(0);
        for agent in &self.agents.all {
            visible = visible.count(self.in_sight(agent.cell - here));
        }
        let saw = std::mem::replace(&mut self.saw[self.agents.me], sees);
        let states = [sees, !sees, sees & !saw, beside, visible.is(1).mask()];
        if let Some(facts) = &mut self.facts {
            facts.exchange(&mut self.agents, self.running, &[(sees, self.prey), (self.running, here)], &states);
        }
    }

    /// Tests for capture, and then in every second step moves the prey.
    #[inline(always)]
    fn end_step(&mut self) {
        let mut beside = self.turns.all(0);
        for agent in &self.agents.all {
            beside = beside.count((agent.cell - self.prey).length2().is(1));
        }
        self.running &= !beside.is(SIDES as i32).mask();
        if self.agents.step.is_multiple_of(2) {
            self.move_prey();
        }
    }

    /// One step to a uniformly chosen neighbour that is free and has floor on all sides. A captured prey has none.
    #[inline(always)]
    fn move_prey(&mut self) {
        let prey = self.prey;
        let window = self.agents.floors.window(self.prey);
        let mut open = [Bools::from_mask(self.agents.lanes, self.running); SIDES];
        let mut choices = self.turns.all(0);
        for (open, step) in open.iter_mut().zip(DIRECTIONS) {
            let cell = prey + prey.all(step);
            *open = *open & window.exits(cell).is(15) & !self.agents.has_agent(cell);
            choices = choices.count(*open);
        }
        let mut to_pass = ((self.agents.luck_after_all().bits() >> 16) * choices) >> 16;
        for (open, step) in open.into_iter().zip(DIRECTIONS) {
            self.prey = Cells::select(open & to_pass.is(0), prey + prey.all(step), self.prey);
            to_pass = to_pass - to_pass.all(1).only(open);
        }
    }
}

impl<L: Lanes> Arena<L> for PursuitArena<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.agents.reset(team);
        (self.prey, self.running, self.turns) = (self.prey_start, self.agents.used, self.turns.all(0));
    }

    fn adopt(&mut self, strategy: &Strategy) {
        if let Some(facts) = &mut self.facts {
            facts.reset(strategy);
            self.saw.fill(Mask::NONE);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.agents.next(self.running)?;
        if self.facts.as_ref().is_some_and(SharedFacts::is_live) {
            self.report();
        }
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        if let (HEARD | AGE, Some(facts)) = (sensor.kind, &self.facts) {
            return facts.sense(&self.agents, sensor);
        }
        let target = match sensor.kind {
            PREY => self.prey,
            OTHER => self.agents.cell_of(sensor.index),
            _ => return self.agents.sense(sensor),
        };
        let way = target - self.agents.current().cell;
        way.only(self.in_sight(way)).vector()
    }

    /// Runs `Request`. A delayed request has failed, and gets no answer.
    #[inline(always)]
    fn effect(&mut self, request: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let asked = self.agents.addressed(request.index);
        let me = asked.all(self.agents.me as i32);
        let heard = self.agents.transmit(lanes & !asked.equals(me).mask(), &me, &asked, REQUEST);
        if self.agents.delay > 0 {
            return Mask::NONE;
        }
        *out = (self.prey - self.agents.current().cell).vector();
        let sees = self.in_sight(self.prey - self.agents.cell_of(request.index));
        self.agents.transmit(heard & sees.mask(), &asked, &me, ANSWER)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, _: Sent<L>) {
        let turn = Bools::from_mask(self.agents.lanes, self.running);
        self.turns = self.turns.count(turn);
        let target = self.agents.current().cell + self.agents.intend(output, turn);
        self.agents.go(target, self.agents.is_blocked(target) | target.equals(self.prey));
        if self.agents.step_is_over() {
            self.end_step();
        }
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let agents = &self.agents;
        let zero = self.turns.all(0);
        let mut beside = zero;
        let mut progress = zero;
        let mut distances = zero;
        for agent in &agents.all {
            let distance = (self.prey - agent.cell).manhattan();
            let gain = (self.prey_start - agent.start).manhattan() - distance;
            (beside, distances) = (beside.count(distance.is(1)), distances + distance);
            progress = progress + gain.only(!distance.is(1));
        }
        let count = agents.all.len() as f64;
        for lane in agents.used {
            let [beside, progress, distances, turns] =
                [beside.get(lane), progress.get(lane), distances.get(lane), self.turns.get(lane)].map(f64::from);
            let solved = !self.running.has(lane);
            let steps = turns / count;
            let fitness = agents.fitness(if solved { count } else { beside }, solved.then_some(steps), progress);
            results.record(lane, &[fitness, solved.into(), distances / count, steps, turns, agents.messages(lane)]);
        }
    }

    fn step(&self) -> usize {
        self.agents.latest_step()
    }

    fn frame(&mut self) -> Frame {
        let mut frame = self.agents.frame(vec![self.prey.get(0).shape(Look::Threat)]);
        frame.messages.extend(self.facts.iter_mut().flat_map(SharedFacts::take_log));
        frame
    }
}
