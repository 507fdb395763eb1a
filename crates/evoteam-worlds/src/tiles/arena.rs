//! The Tile World in lanes: a yard whose agents may send commands.

use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::lanes::{Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use super::Yard;
use crate::grid::Commands;

/// A batch of Tile World episodes.
pub struct Pushers<L: Lanes> {
    yard: Yard<L>,
    commands: Commands<L>,
}

impl<L: Lanes> Pushers<L> {
    pub(super) fn new(yard: Yard<L>) -> Self {
        Self { commands: Commands::new(&yard.crowd), yard }
    }
}

impl<L: Lanes> Arena<L> for Pushers<L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.yard.reset(team);
        for agent in 0..self.yard.crowd.agents.len() {
            self.commands.reset(agent, team.of(agent, 0), self.yard.crowd.used);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.yard.next()?;
        self.commands.start_turn(self.yard.crowd.step);
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        self.yard.sense(sensor)
    }

    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.commands.receive(&self.yard.crowd, lanes, out)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        self.commands.send(&mut self.yard.crowd, sent);
        self.yard.walk(output);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let tally = self.yard.tally();
        for lane in self.yard.crowd.used {
            results.record(lane, &self.yard.metrics(&tally, lane));
        }
    }

    fn step(&self) -> usize {
        self.yard.crowd.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.yard.frame()
    }
}
