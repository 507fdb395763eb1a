//! The rules of navigation, in lanes.

use evoteam_core::arena::{Arena, Credit, Results, Turn};
use evoteam_core::lanes::{Ints, Lanes, MAX_LANES, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use crate::grid::{
    Cells, Commands, FIRST_OWN_SENSOR, GridAgent, GridAgents, GridBatch, GridRules, Map, first_direction,
};

pub const GOAL: u16 = FIRST_OWN_SENSOR;
/// The kind of the sensors in [`WAYS`]. A port's index is the index there.
pub const WAY: u16 = FIRST_OWN_SENSOR + 1;

const PATH: &str = "One step along the shortest of the paths to the goal that cross the fewest goals of other agents, \
    whether or not an agent stands there. It is random if several fit, and (0, 0) if none does.";
const AHEAD: &str = "One step along the shortest of the paths to the goal that cross the fewest goals of other agents, \
    to a cell without an agent. It is random if several fit, and (0, 0) if none does.";

/// The sensors of `world.walls`. Each is one step or (0, 0), and all but the first lead to a free cell.
pub const WAYS: [(&str, &str); 6] = [
    ("Path", PATH),
    ("Ahead", AHEAD),
    ("Left", "This turn's `Path` turned left, or (0, 0) if that cell holds a wall or an agent."),
    ("Right", "This turn's `Path` turned right, or (0, 0) if that cell holds a wall or an agent."),
    ("Back", "This turn's `Path` turned round, or (0, 0) if that cell holds a wall or an agent."),
    ("Free", "One step to a cell without wall or agent. It is random if several fit, and (0, 0) if none does."),
];

struct Robot<L: Lanes> {
    goal: Cells<L>,
    /// The lanes in which the robot has not arrived.
    under_way: Mask,
    turns: Ints<L>,
}

/// A batch of navigation episodes.
pub struct NavigationArena<L: Lanes> {
    agents: GridAgents<L, Robot<L>>,
    commands: Commands<L>,
    /// The direction of each of the [`WAYS`] in this turn, once one has been sensed.
    ways: Option<[Ints<L>; WAYS.len()]>,
}

/// The rules of navigation.
pub struct Navigation;

impl GridRules for Navigation {
    type Arena<'a, L: Lanes> = NavigationArena<L>;
    const FIXED_GOALS: bool = true;

    fn arena<'a, L: Lanes>(&'a self, batch: &GridBatch<'a, '_, L>) -> Self::Arena<'a, L> {
        let lanes = batch.lanes;
        let agents = GridAgents::new(batch, 1, |agent, maps| Robot {
            goal: Cells::collect(lanes, maps.iter().map(|map| map.goals[agent])),
            under_way: Mask::NONE,
            turns: Ints::splat(lanes, 0),
        });
        NavigationArena { commands: Commands::new(&agents), agents, ways: None }
    }
}

impl<L: Lanes> NavigationArena<L> {
    /// Fills in `ways`.
    #[inline(never)]
    fn find_ways(&mut self) {
        let agents = &self.agents;
        let agent = self.agents.current();
        let mut onward = [0; MAX_LANES];
        for lane in agent.own.under_way {
            let map: &Map = &agents.maps[lane];
            onward[lane] = map.routes().onward(agents.me, map.floor.index(agent.cell.get(lane))).into();
        }
        self.ways = Some(agents.lanes.kernel(
            #[inline(always)]
            || {
                let onward = Ints::load(agents.lanes, &onward);
                let free = agents.free_directions();
                let random = agents.luck().direction();
                let path = first_direction(onward, random);
                // Shifting two copies of a set of directions turns it clockwise.
                let twice = path | path << 4;
                let (right, back, left) = (twice >> 1 & free, twice >> 2 & free, twice >> 3 & free);
                [path, first_direction(onward & free, random), left, right, back, first_direction(free, random)]
            },
        ));
    }
}

impl<L: Lanes> Arena<L> for NavigationArena<L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        let used = self.agents.used;
        let zero = Ints::splat(self.agents.lanes, 0);
        self.agents.reset(team);
        for (number, agent) in self.agents.all.iter_mut().enumerate() {
            agent.own.under_way = used & !agent.cell.equals(agent.own.goal).mask();
            agent.own.turns = zero;
            self.commands.reset(number, team.of(number, 0), agent.own.under_way);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        for _ in 0..self.agents.all.len() {
            self.agents.pass()?;
            let lanes = self.agents.current().own.under_way;
            if lanes.any() {
                self.commands.start_turn(self.agents.step);
                self.ways = None;
                return Some(self.agents.start_turn(lanes));
            }
        }
        None
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        match sensor.kind {
            GOAL => (self.agents.current().own.goal - self.agents.current().cell).vector(),
            WAY => loop {
                match &self.ways {
                    Some(ways) => break Cells::step(ways[usize::from(sensor.index)]).vector(),
                    None => self.find_ways(),
                }
            },
            _ => self.agents.sense(sensor),
        }
    }

    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.commands.receive(&self.agents, lanes, out)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        self.commands.send(&mut self.agents, sent);
        let here = self.agents.current().cell;
        let goal = self.agents.current().own.goal;
        let turn = !here.equals(goal);
        let target = here + self.agents.intend(output, turn);
        self.agents.go(target, self.agents.is_blocked(target));

        let me = self.agents.me;
        let agent = self.agents.current_mut();
        agent.own.turns = agent.own.turns.count(turn);
        agent.own.under_way &= !agent.cell.equals(goal).mask();
        self.commands.keep_reading(me, agent.own.under_way);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let agents = &self.agents;
        let zero = Ints::splat(self.agents.lanes, 0);
        let mut arrived = zero;
        let mut progress = zero;
        let mut turns = zero;
        let mut steps = zero + 1;
        for agent in &agents.all {
            let goal = agent.own.goal;
            let has_arrived = agent.cell.equals(agent.own.goal);
            arrived = arrived.count(has_arrived);
            progress =
                progress + ((goal - agent.start).manhattan() - (goal - agent.cell).manhattan()).only(!has_arrived);
            (turns, steps) = (turns + agent.own.turns, steps.max(agent.own.turns));
        }
        for lane in agents.used {
            let [arrived, progress, steps, turns] =
                [arrived.get(lane), progress.get(lane), steps.get(lane), turns.get(lane)].map(f64::from);
            let solved = arrived == agents.all.len() as f64;
            let fitness = agents.fitness(arrived, solved.then_some(steps), progress);
            results.record(lane, &[fitness, f64::from(solved), arrived, steps, turns, agents.messages(lane)]);
        }
    }

    /// An agent keeps what it earned by coming closer when it arrives, and gets the whole of the team's bonus for speed.
    fn credit(&self, agent: usize) -> Option<Credit> {
        let all = &self.agents.all;
        let GridAgent { cell, start, ref own, .. } = *all.get(agent)?;
        let goal = own.goal.get(0);
        let done = !own.under_way.has(0);
        let progress = start.get(0).distance(goal) - cell.get(0).distance(goal);
        let solved = done && all.iter().all(|agent| !agent.own.under_way.has(0));
        let speed = if solved { self.agents.fitness(0.0, Some(self.step() as f64), 0.0) } else { 0.0 };
        Some(Credit { earned: self.agents.fitness(done.into(), None, progress.into()) + speed, done })
    }

    fn step(&self) -> usize {
        self.agents.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.agents.frame(Vec::new())
    }
}
