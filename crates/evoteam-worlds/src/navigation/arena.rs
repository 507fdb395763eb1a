//! The rules of navigation, in lanes.

use evoteam_core::Episode;
use evoteam_core::arena::{Arena, Sent, Turn};
use evoteam_core::comm::Mailboxes;
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::{Port, Post, TeamCode, Value};

use super::{GOAL, Navigation, RANDOM, YIELD};
use crate::grid::{Cells, Crowd, GridSettings, Heading};

struct Robot<L: Lanes> {
    goal: Cells<L>,
    /// The lanes in which it has not arrived.
    under_way: Mask,
    turns: Ints<L>,
    /// Its program's posts, sorted by address. Their order matters only among those for one recipient.
    posts: Vec<Post>,
}

/// A batch of navigation episodes.
pub struct Robots<'a, L: Lanes> {
    settings: &'a GridSettings,
    crowd: Crowd<L>,
    robots: Vec<Robot<L>>,
    mail: Mailboxes<L>,
    /// What RANDOM and YIELD mean in this turn, once one of them has been read.
    commands: Option<[Heading<L>; 2]>,
    /// `None` if nobody asks.
    messages: Option<Ints<L>>,
}

impl<'a, L: Lanes> Robots<'a, L> {
    pub(super) fn new(lanes: L, world: &'a Navigation, episodes: &[Episode], count_messages: bool) -> Self {
        let maps: Vec<_> = episodes.iter().map(|episode| world.atlas.map(episode)).collect();
        let (crowd, zero) = (Crowd::new(lanes, &world.grid, &maps, episodes), Ints::splat(lanes, 0));
        let robot = |agent: usize| Robot {
            goal: Cells::collect(lanes, maps.iter().map(|map| map.goals[agent])),
            under_way: Mask::NONE,
            turns: zero,
            posts: Vec::new(),
        };
        Self {
            settings: &world.grid,
            robots: (0..crowd.agents()).map(robot).collect(),
            mail: Mailboxes::new(lanes, crowd.agents()),
            crowd,
            commands: None,
            messages: count_messages.then_some(zero),
        }
    }

    #[inline(always)]
    fn deliver(&mut self, sent: &Sent<L>) {
        let (me, robot) = (self.crowd.me, &self.robots[self.crowd.me]);
        if let Some(messages) = &mut self.messages {
            for post in &robot.posts {
                *messages = messages.count(Bools::from_mask(self.crowd.lanes, sent.lanes(post)));
            }
        }
        if !robot.posts.is_empty() && (self.mail.room(me) & robot.under_way).any() {
            for posts in robot.posts.chunk_by(|a, b| a.port.index == b.port.index) {
                self.mail.deliver(me, self.crowd.other(posts[0].port.index).agent, posts, sent);
            }
        }
    }

    #[inline(always)]
    fn random_and_yield(&mut self) -> [Heading<L>; 2] {
        if let Some(commands) = self.commands {
            return commands;
        }
        let direction = self.crowd.luck().direction();
        *self
            .commands
            .insert([Heading::numbered(direction), Heading::first_of(self.crowd.free_directions(), direction)])
    }
}

impl<L: Lanes> Arena<L> for Robots<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        let zero = Ints::splat(self.crowd.lanes, 0);
        for (agent, robot) in self.robots.iter_mut().enumerate() {
            let code = team.of(agent, 0);
            self.crowd.reset(agent, code);
            robot.under_way = self.crowd.used & !self.crowd.cell(agent).equals(robot.goal).mask();
            robot.turns = zero;
            robot.posts.clear();
            robot.posts.extend(code.posts());
            robot.posts.sort_by_key(|post| post.port.index);
            self.mail.reset(agent, if code.listens() { robot.under_way } else { Mask::NONE });
        }
        self.messages = self.messages.and(Some(zero));
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        for _ in 0..self.robots.len() {
            if self.crowd.step_is_over() && self.crowd.step == self.settings.steps {
                break;
            }
            self.crowd.pass();
            let lanes = self.robots[self.crowd.me].under_way;
            if lanes.any() {
                self.crowd.look_around();
                self.commands = None;
                return Some(Turn { agent: self.crowd.me, output: 0, lanes });
            }
        }
        None
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        match sensor.kind {
            GOAL => (self.robots[self.crowd.me].goal - self.crowd.here()).vector(),
            _ => self.crowd.sense(sensor),
        }
    }

    /// `Receive`. STOP is the letter that gives no heading.
    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let mail = self.mail.take(self.crowd.me, lanes);
        if mail.lanes.any() {
            let [random, give_way] = self.random_and_yield();
            let yields = Bools::from_mask(self.crowd.lanes, mail.of(YIELD));
            let wanders = Bools::from_mask(self.crowd.lanes, mail.of(RANDOM));
            *out = Heading::select(yields, give_way, random.only(wanders)).step().vector();
            self.mail.open(self.crowd.me, &mail, out);
        }
        mail.lanes
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: &Sent<L>) {
        self.deliver(sent);
        let (me, crowd) = (self.crowd.me, &mut self.crowd);
        let robot = &mut self.robots[me];
        let turn = Bools::from_mask(crowd.lanes, robot.under_way);
        robot.turns = robot.turns.count(turn);

        // An agent that stays finds its own cell taken.
        let target = crowd.here() + crowd.intend(output, turn).step();
        crowd.go(target, !crowd.is_taken(target));

        robot.under_way &= !crowd.here().equals(robot.goal).mask();
        self.mail.keep_reading(me, robot.under_way);
    }

    fn measure(&self, lane: usize, metrics: &mut [f64]) {
        let (mut arrived, mut progress, mut turns, mut steps) = (0, 0, 0, 1);
        for (agent, robot) in self.robots.iter().enumerate() {
            let goal = robot.goal.get(lane);
            if robot.under_way.has(lane) {
                progress +=
                    self.crowd.start(agent).get(lane).distance(goal) - self.crowd.cell(agent).get(lane).distance(goal);
            } else {
                arrived += 1;
            }
            turns += robot.turns.get(lane) as usize;
            steps = steps.max(robot.turns.get(lane) as usize);
        }
        let solved = arrived == self.robots.len();
        let rest = if solved {
            self.settings.speed_bonus_at(steps)
        } else {
            self.settings.progress_bonus * f64::from(progress)
        };
        let fitness = self.settings.bonus * arrived as f64 + rest;
        let messages = self.messages.as_ref().map_or(0, |messages| messages.get(lane).cast_unsigned());
        metrics.copy_from_slice(&[
            fitness,
            f64::from(solved),
            arrived as f64,
            steps as f64,
            turns as f64,
            f64::from(messages),
        ]);
    }
}
