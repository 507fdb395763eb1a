//! The rules of navigation, in lanes.

use evoteam_core::Episode;
use evoteam_core::arena::{Arena, Results, Sent, Turn};
use evoteam_core::comm::Mailboxes;
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::{Port, TeamCode, Value};

use super::{GOAL, Navigation, RANDOM, YIELD};
use crate::grid::{Cells, Crowd, GridSettings};

struct Robot<L: Lanes> {
    goal: Cells<L>,
    /// The lanes in which it has not arrived.
    under_way: Mask,
    turns: Ints<L>,
}

/// A batch of navigation episodes.
pub struct Robots<'a, L: Lanes> {
    settings: &'a GridSettings,
    crowd: Crowd<'a, L, Robot<L>>,
    mail: Mailboxes<L>,
    /// The agents whose programs read their mail.
    listeners: Vec<usize>,
    /// What RANDOM and YIELD mean in this turn, once a letter has been read.
    commands: Option<[Cells<L>; 2]>,
    /// `None` if nobody asks.
    messages: Option<Ints<L>>,
}

impl<'a, L: Lanes> Robots<'a, L> {
    pub(super) fn new(lanes: L, world: &'a Navigation, episodes: &[Episode], count_messages: bool) -> Self {
        let maps: Vec<_> = episodes.iter().map(|episode| world.atlas.map(episode)).collect();
        let zero = Ints::splat(lanes, 0);
        let robot = |agent: usize| Robot {
            goal: Cells::collect(lanes, maps.iter().map(|map| map.goals[agent])),
            under_way: Mask::NONE,
            turns: zero,
        };
        let crowd = Crowd::new(lanes, &world.grid, &maps, episodes, 1, robot);
        let mail = Mailboxes::new(lanes, crowd.agents.len());
        Self {
            settings: &world.grid,
            crowd,
            mail,
            listeners: Vec::new(),
            commands: None,
            messages: count_messages.then_some(zero),
        }
    }

    #[inline(always)]
    fn deliver(&mut self, sent: &Sent<L>) {
        if let Some(messages) = &mut self.messages {
            for post in sent.posts() {
                *messages = messages.count(Bools::from_mask(self.crowd.lanes, sent.lanes(post)));
            }
        }
        for &listener in &self.listeners {
            let lanes = if listener == self.crowd.me { Mask::NONE } else { self.mail.room(listener) };
            if let Some(addressed) = self.crowd.addresses_of(listener, lanes) {
                self.mail.deliver(listener, addressed, sent);
            }
        }
    }

    #[inline(always)]
    fn random_and_yield(&mut self) -> [Cells<L>; 2] {
        if let Some(commands) = self.commands {
            return commands;
        }
        let direction = self.crowd.luck().direction();
        let (all, free) = (direction.all(15), self.crowd.free_directions());
        *self.commands.insert([Cells::first_step(all, direction), Cells::first_step(free, direction)])
    }
}

impl<L: Lanes> Arena<L> for Robots<'_, L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        let (used, zero) = (self.crowd.used, Ints::splat(self.crowd.lanes, 0));
        self.listeners.clear();
        for number in 0..self.crowd.agents.len() {
            let code = team.of(number, 0);
            let agent = self.crowd.reset(number, code);
            let robot = &mut agent.own;
            robot.under_way = used & !agent.cell.equals(robot.goal).mask();
            robot.turns = zero;
            if code.listens() {
                self.mail.reset(number, robot.under_way);
                self.listeners.push(number);
            }
        }
        self.messages = self.messages.and(Some(zero));
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        for _ in 0..self.crowd.agents.len() {
            if self.crowd.step_is_over() && self.crowd.step == self.settings.steps {
                break;
            }
            self.crowd.pass();
            let lanes = self.crowd.agent().own.under_way;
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
        let agent = self.crowd.agent();
        match sensor.kind {
            GOAL => (agent.own.goal - agent.cell).vector(),
            _ => self.crowd.sense(sensor),
        }
    }

    /// `Receive`. STOP is the letter that gives no step.
    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let mail = self.mail.take(self.crowd.me, lanes);
        if mail.lanes.any() {
            let [random, give_way] = self.random_and_yield();
            let yields = Bools::from_mask(self.crowd.lanes, mail.of(YIELD));
            let wanders = Bools::from_mask(self.crowd.lanes, mail.of(RANDOM));
            *out = Cells::select(yields, give_way, random.only(wanders)).vector();
            self.mail.open(self.crowd.me, &mail, out);
        }
        mail.lanes
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: &Sent<L>) {
        if !sent.posts().is_empty() {
            self.deliver(sent);
        }
        let (here, goal) = (self.crowd.agent().cell, self.crowd.agent().own.goal);
        let turn = !here.equals(goal);
        let target = here + self.crowd.intend(output, turn);
        self.crowd.go(target, self.crowd.is_blocked(target));

        let (me, agent) = (self.crowd.me, self.crowd.agent_mut());
        agent.own.turns = agent.own.turns.count(turn);
        agent.own.under_way &= !agent.cell.equals(goal).mask();
        self.mail.keep_reading(me, agent.own.under_way);
    }

    fn step(&self) -> usize {
        self.crowd.step
    }

    fn frame(&mut self) -> evoteam_core::trace::Frame {
        Default::default()
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let zero = Ints::splat(self.crowd.lanes, 0);
        let (mut arrived, mut progress, mut turns, mut steps) = (zero, zero, zero, zero + 1);
        for agent in &self.crowd.agents {
            let (goal, has_arrived) = (agent.own.goal, agent.cell.equals(agent.own.goal));
            arrived = arrived.count(has_arrived);
            progress =
                progress + ((goal - agent.start).manhattan() - (goal - agent.cell).manhattan()).only(!has_arrived);
            (turns, steps) = (turns + agent.own.turns, steps.max(agent.own.turns));
        }
        let (settings, messages) = (self.settings, self.messages.unwrap_or(zero));
        for lane in self.crowd.used {
            let [arrived, progress, steps] = [arrived.get(lane), progress.get(lane), steps.get(lane)].map(f64::from);
            let [turns, messages] = [turns.get(lane), messages.get(lane)].map(|count| f64::from(count.cast_unsigned()));
            let solved = arrived == self.crowd.agents.len() as f64;
            let rest = if solved { settings.speed_bonus_at(steps) } else { settings.progress_bonus * progress };
            results
                .record(lane, &[settings.bonus * arrived + rest, f64::from(solved), arrived, steps, turns, messages]);
        }
    }
}
