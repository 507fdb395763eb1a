//! How agents move, and what blocks them.

use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::Value;

use super::{Cells, GridAgent, GridAgents};

impl<L: Lanes, T> GridAgents<L, T> {
    /// The lanes in which a cell within `wall_reach` holds a wall or an agent.
    #[inline(always)]
    pub fn is_blocked(&self, cell: Cells<L>) -> Bools<L> {
        self.current().window.is_wall(cell) | self.has_agent(cell)
    }

    /// The lanes in which an agent stands on a cell.
    #[inline(always)]
    pub fn has_agent(&self, cell: Cells<L>) -> Bools<L> {
        let mut taken = Bools::from_mask(self.lanes, Mask::NONE);
        for agent in &self.all {
            taken = taken | agent.cell.equals(cell);
        }
        taken
    }

    /// The set of directions in which the next cell holds no wall and no agent.
    #[inline(always)]
    pub fn free_directions(&self) -> Ints<L> {
        let GridAgent { cell: here, mut window, .. } = *self.current();
        for agent in &self.all {
            window = window.without(agent.cell, (agent.cell - here).length2().is(1));
        }
        window.exits(here)
    }

    /// Keeps a program's output as `last`, and gives the step that it asks for in the lanes of `turn`.
    #[inline(always)]
    pub fn intend(&mut self, output: &Value<L>, turn: Bools<L>) -> Cells<L> {
        let agent = self.current_mut();
        if agent.remembers {
            agent.last = *output;
        }
        Cells::step_along(*output).only(turn & output.dot(*output).at_least(output.x.all(self.radius2)))
    }

    /// Moves the agent whose turn it is to `cell`, except in the lanes of `blocked`.
    #[inline(always)]
    pub fn go(&mut self, cell: Cells<L>, blocked: Bools<L>) {
        let agent = self.current_mut();
        agent.cell = Cells::select(blocked, agent.cell, cell);
    }
}
