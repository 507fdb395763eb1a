//! The rules of pursuit, in lanes.

use evoteam_core::Episode;
use evoteam_core::RunOptions;
use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::strategy::Strategy;
use evoteam_core::trace::{Frame, Look};

use super::{ANSWER, PREY, Pursuit, REQUEST, SIDES};
use crate::grid::{AGE, Cells, Crowd, DIRECTIONS, HEARD, News, OTHER};

/// A batch of pursuit episodes.
pub struct Hunt<'a, L: Lanes> {
    crowd: Crowd<L, ()>,
    prey: Cells<L>,
    prey_start: Cells<L>,
    /// The greatest squared distance that is in sight.
    sight2: Ints<L>,
    running: Mask,
    turns: Ints<L>,
    /// With `world.facts`.
    news: Option<News<'a, L>>,
    /// For each pursuer, the lanes in which it saw the prey in its last turn.
    saw: Vec<Mask>,
}

impl<'a, L: Lanes> Hunt<'a, L> {
    pub(super) fn new(lanes: L, world: &'a Pursuit, episodes: &[Episode], options: RunOptions) -> Self {
        let crowd = Crowd::new(lanes, &world.grid, episodes, options, 1, |_, _| ());
        let prey = Cells::collect(lanes, crowd.maps.iter().map(|map| map.marks[0].cell));
        let sight2 = Ints::splat(lanes, (world.sight * world.sight) as i32);
        let news = world
            .spec
            .has_facts()
            .then(|| News::new(lanes, &world.spec.facts, world.grid.channel, episodes, options.record));
        let saw = vec![Mask::NONE; crowd.agents.len()];
        Self { crowd, prey, prey_start: prey, sight2, running: Mask::NONE, turns: Ints::splat(lanes, 0), news, saw }
    }

    #[inline(always)]
    fn in_sight(&self, way: Cells<L>) -> Bools<L> {
        self.sight2.at_least(way.length2())
    }

    /// The pursuer whose turn it is tells what its strategy asks for. Facts and states are in the order of `facts`.
    #[inline(always)]
    fn report(&mut self) {
        let here = self.crowd.agent().cell;
        let (sees, beside) = (self.in_sight(self.prey - here).mask(), (self.prey - here).length2().is(1).mask());
        let mut company = self.turns.all(0);
        for agent in &self.crowd.agents {
            company = company.count(self.in_sight(agent.cell - here));
        }
        let saw = std::mem::replace(&mut self.saw[self.crowd.me], sees);
        let states = [sees, !sees, sees & !saw, beside, company.is(1).mask()];
        if let Some(news) = &mut self.news {
            news.exchange(&mut self.crowd, self.running, &[(sees, self.prey), (self.running, here)], &states);
        }
    }

    /// Tests for capture, and then in every second step moves the prey.
    #[inline(always)]
    fn end_step(&mut self) {
        let mut beside = self.turns.all(0);
        for agent in &self.crowd.agents {
            beside = beside.count((agent.cell - self.prey).length2().is(1));
        }
        self.running &= !beside.is(SIDES as i32).mask();
        if self.crowd.step.is_multiple_of(2) {
            self.move_prey();
        }
    }

    /// One step to a uniformly chosen neighbour that is free and has floor on all sides. A captured prey has none.
    #[inline(always)]
    fn move_prey(&mut self) {
        let (prey, window) = (self.prey, self.crowd.floors.window(self.prey));
        let mut open = [Bools::from_mask(self.crowd.lanes, self.running); SIDES];
        let mut choices = self.turns.all(0);
        for (open, step) in open.iter_mut().zip(DIRECTIONS) {
            let cell = prey + prey.all(step);
            *open = *open & window.exits(cell).is(15) & !self.crowd.has_agent(cell);
            choices = choices.count(*open);
        }
        let mut to_pass = ((self.crowd.luck_after_all().bits() >> 16) * choices) >> 16;
        for (open, step) in open.into_iter().zip(DIRECTIONS) {
            self.prey = Cells::select(open & to_pass.is(0), prey + prey.all(step), self.prey);
            to_pass = to_pass - to_pass.all(1).only(open);
        }
    }
}

impl<L: Lanes> Arena<L> for Hunt<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.crowd.reset(team);
        (self.prey, self.running, self.turns) = (self.prey_start, self.crowd.used, self.turns.all(0));
    }

    fn adopt(&mut self, strategy: &Strategy) {
        if let Some(news) = &mut self.news {
            news.reset(strategy);
            self.saw.fill(Mask::NONE);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.crowd.next(self.running)?;
        if self.news.as_ref().is_some_and(News::is_live) {
            self.report();
        }
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        if let (HEARD | AGE, Some(news)) = (sensor.kind, &self.news) {
            return news.sense(&self.crowd, sensor);
        }
        let target = match sensor.kind {
            PREY => self.prey,
            OTHER => self.crowd.cell_of(sensor.index),
            _ => return self.crowd.sense(sensor),
        };
        let way = target - self.crowd.agent().cell;
        way.only(self.in_sight(way)).vector()
    }

    /// `Request`. One that is late has failed, and gets no answer.
    #[inline(always)]
    fn effect(&mut self, request: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let asked = self.crowd.addressed(request.index);
        let me = asked.all(self.crowd.me as i32);
        let heard = self.crowd.transmit(lanes & !asked.equals(me).mask(), &me, &asked, REQUEST);
        if self.crowd.delay > 0 {
            return Mask::NONE;
        }
        *out = (self.prey - self.crowd.agent().cell).vector();
        let sees = self.in_sight(self.prey - self.crowd.cell_of(request.index));
        self.crowd.transmit(heard & sees.mask(), &asked, &me, ANSWER)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, _: Sent<L>) {
        let turn = Bools::from_mask(self.crowd.lanes, self.running);
        self.turns = self.turns.count(turn);
        let target = self.crowd.agent().cell + self.crowd.intend(output, turn);
        self.crowd.go(target, self.crowd.is_blocked(target) | target.equals(self.prey));
        if self.crowd.step_is_over() {
            self.end_step();
        }
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let (crowd, zero) = (&self.crowd, self.turns.all(0));
        let (mut beside, mut progress, mut distances) = (zero, zero, zero);
        for agent in &crowd.agents {
            let distance = (self.prey - agent.cell).manhattan();
            let gain = (self.prey_start - agent.start).manhattan() - distance;
            (beside, distances) = (beside.count(distance.is(1)), distances + distance);
            progress = progress + gain.only(!distance.is(1));
        }
        let agents = crowd.agents.len() as f64;
        for lane in crowd.used {
            let [beside, progress, distances, turns] =
                [beside.get(lane), progress.get(lane), distances.get(lane), self.turns.get(lane)].map(f64::from);
            let (solved, steps) = (!self.running.has(lane), turns / agents);
            let fitness = crowd.fitness(if solved { agents } else { beside }, solved.then_some(steps), progress);
            results.record(lane, &[fitness, solved.into(), distances / agents, steps, turns, crowd.messages(lane)]);
        }
    }

    fn step(&self) -> usize {
        self.crowd.latest_step()
    }

    fn frame(&mut self) -> Frame {
        let mut frame = self.crowd.frame(vec![self.prey.get(0).shape(Look::Threat)]);
        frame.messages.extend(self.news.iter_mut().flat_map(News::take_log));
        frame
    }
}
