//! The rules of navigation, in lanes.

use evoteam_core::Episode;
use evoteam_core::RunOptions;
use evoteam_core::arena::{Arena, Credit, Results, Turn};
use evoteam_core::lanes::{Ints, Lanes, MAX_LANES, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use super::{GOAL, WAY, WAYS};
use crate::grid::{Agent, Cells, Commands, Crowd, Grid, Map, first_direction};

struct Robot<L: Lanes> {
    goal: Cells<L>,
    /// The lanes in which it has not arrived.
    under_way: Mask,
    turns: Ints<L>,
}

/// A batch of navigation episodes.
pub struct Robots<L: Lanes> {
    crowd: Crowd<L, Robot<L>>,
    commands: Commands<L>,
    /// The direction of each of the [`WAYS`] in this turn, once one has been sensed.
    ways: Option<[Ints<L>; WAYS.len()]>,
}

impl<L: Lanes> Robots<L> {
    pub(super) fn new(lanes: L, grid: &Grid, episodes: &[Episode], options: RunOptions) -> Self {
        let crowd = Crowd::new(lanes, grid, episodes, options, 1, |agent, maps| Robot {
            goal: Cells::collect(lanes, maps.iter().map(|map| map.goals[agent])),
            under_way: Mask::NONE,
            turns: Ints::splat(lanes, 0),
        });
        Self { commands: Commands::new(&crowd), crowd, ways: None }
    }

    /// Fills in `ways`.
    #[inline(never)]
    fn find_ways(&mut self) {
        let (crowd, agent) = (&self.crowd, self.crowd.agent());
        let mut onward = [0; MAX_LANES];
        for lane in agent.own.under_way {
            let map: &Map = &crowd.maps[lane];
            onward[lane] = map.routes().onward(crowd.me, map.floor.index(agent.cell.get(lane))).into();
        }
        self.ways = Some(crowd.lanes.kernel(
            #[inline(always)]
            || {
                let (onward, free) = (Ints::load(crowd.lanes, &onward), crowd.free_directions());
                let random = crowd.luck().direction();
                let path = first_direction(onward, random);
                // Shifting two copies of a set of directions turns it clockwise.
                let twice = path | path << 4;
                let (right, back, left) = (twice >> 1 & free, twice >> 2 & free, twice >> 3 & free);
                [path, first_direction(onward & free, random), left, right, back, first_direction(free, random)]
            },
        ));
    }
}

impl<L: Lanes> Arena<L> for Robots<L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        let (used, zero) = (self.crowd.used, Ints::splat(self.crowd.lanes, 0));
        self.crowd.reset(team);
        for (number, agent) in self.crowd.agents.iter_mut().enumerate() {
            agent.own.under_way = used & !agent.cell.equals(agent.own.goal).mask();
            agent.own.turns = zero;
            self.commands.reset(number, team.of(number, 0), agent.own.under_way);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        for _ in 0..self.crowd.agents.len() {
            self.crowd.pass()?;
            let lanes = self.crowd.agent().own.under_way;
            if lanes.any() {
                self.commands.start_turn(self.crowd.step);
                self.ways = None;
                return Some(self.crowd.start_turn(lanes));
            }
        }
        None
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        match sensor.kind {
            GOAL => (self.crowd.agent().own.goal - self.crowd.agent().cell).vector(),
            WAY => loop {
                match &self.ways {
                    Some(ways) => break Cells::step(ways[usize::from(sensor.index)]).vector(),
                    None => self.find_ways(),
                }
            },
            _ => self.crowd.sense(sensor),
        }
    }

    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.commands.receive(&self.crowd, lanes, out)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        self.commands.send(&mut self.crowd, sent);
        let (here, goal) = (self.crowd.agent().cell, self.crowd.agent().own.goal);
        let turn = !here.equals(goal);
        let target = here + self.crowd.intend(output, turn);
        self.crowd.go(target, self.crowd.is_blocked(target));

        let (me, agent) = (self.crowd.me, self.crowd.agent_mut());
        agent.own.turns = agent.own.turns.count(turn);
        agent.own.under_way &= !agent.cell.equals(goal).mask();
        self.commands.keep_reading(me, agent.own.under_way);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let (crowd, zero) = (&self.crowd, Ints::splat(self.crowd.lanes, 0));
        let (mut arrived, mut progress, mut turns, mut steps) = (zero, zero, zero, zero + 1);
        for agent in &crowd.agents {
            let (goal, has_arrived) = (agent.own.goal, agent.cell.equals(agent.own.goal));
            arrived = arrived.count(has_arrived);
            progress =
                progress + ((goal - agent.start).manhattan() - (goal - agent.cell).manhattan()).only(!has_arrived);
            (turns, steps) = (turns + agent.own.turns, steps.max(agent.own.turns));
        }
        for lane in crowd.used {
            let [arrived, progress, steps, turns] =
                [arrived.get(lane), progress.get(lane), steps.get(lane), turns.get(lane)].map(f64::from);
            let solved = arrived == crowd.agents.len() as f64;
            let fitness = crowd.fitness(arrived, solved.then_some(steps), progress);
            results.record(lane, &[fitness, f64::from(solved), arrived, steps, turns, crowd.messages(lane)]);
        }
    }

    /// An agent keeps what it earned by coming closer when it arrives, and gets the whole of the team's bonus for speed.
    fn credit(&self, agent: usize) -> Option<Credit> {
        let agents = &self.crowd.agents;
        let Agent { cell, start, ref own, .. } = *agents.get(agent)?;
        let (goal, done) = (own.goal.get(0), !own.under_way.has(0));
        let progress = start.get(0).distance(goal) - cell.get(0).distance(goal);
        let solved = done && agents.iter().all(|agent| !agent.own.under_way.has(0));
        let speed = if solved { self.crowd.fitness(0.0, Some(self.step() as f64), 0.0) } else { 0.0 };
        Some(Credit { earned: self.crowd.fitness(done.into(), None, progress.into()) + speed, done })
    }

    fn step(&self) -> usize {
        self.crowd.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.crowd.frame(Vec::new())
    }
}
