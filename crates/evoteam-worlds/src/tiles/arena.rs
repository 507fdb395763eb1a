//! The Tile World in lanes, with agents that may send commands.

use evoteam_core::arena::{Arena, Results, Turn};
use evoteam_core::lanes::{Lanes, Mask};
use evoteam_core::program::{Port, Sent, TeamCode, Value};
use evoteam_core::trace::Frame;

use super::state::{ProgressMeasure, TileState};
use crate::grid::{Commands, GridBatch, GridRules};

/// A batch of Tile World episodes.
pub struct TileArena<L: Lanes> {
    state: TileState<L>,
    commands: Commands<L>,
}

/// The rules of the Tile World.
pub struct Tiles(pub ProgressMeasure);

impl GridRules for Tiles {
    type Arena<'a, L: Lanes> = TileArena<L>;

    fn arena<'a, L: Lanes>(&'a self, batch: &GridBatch<'a, '_, L>) -> Self::Arena<'a, L> {
        let state = TileState::new(batch, self.0);
        TileArena { commands: Commands::new(&state.agents), state }
    }
}

impl<L: Lanes> Arena<L> for TileArena<L> {
    #[inline(always)]
    fn reset(&mut self, team: &TeamCode) {
        self.state.reset(team);
        for agent in 0..self.state.agents.all.len() {
            self.commands.reset(agent, team.of(agent, 0), self.state.agents.used);
        }
    }

    #[inline(always)]
    fn next(&mut self) -> Option<Turn> {
        let turn = self.state.next()?;
        self.commands.start_turn(self.state.agents.step);
        Some(turn)
    }

    #[inline(always)]
    fn sense(&mut self, sensor: Port) -> Value<L> {
        self.state.sense(sensor)
    }

    #[inline(always)]
    fn effect(&mut self, _: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.commands.receive(&self.state.agents, lanes, out)
    }

    #[inline(always)]
    fn act(&mut self, output: &Value<L>, sent: Sent<L>) {
        self.commands.send(&mut self.state.agents, sent);
        self.state.walk(output);
    }

    #[inline(always)]
    fn measure(&self, results: &mut Results) {
        let counts = self.state.counts();
        for lane in self.state.agents.used {
            results.record(lane, &self.state.metrics(&counts, lane));
        }
    }

    fn step(&self) -> usize {
        self.state.agents.latest_step()
    }

    fn frame(&mut self) -> Frame {
        self.state.frame()
    }
}
