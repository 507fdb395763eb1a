//! What the agent whose turn it is senses, and whom its addresses mean.

use evoteam_core::lanes::{Ints, Lanes, Mask};
use evoteam_core::luck::Luck;
use evoteam_core::program::{Port, Value};

use super::vocabulary::{LAST, RAND};
use super::{Addressing, Cells, GridAgents};

impl<L: Lanes, T> GridAgents<L, T> {
    /// For each address, those of `lanes` in which it means the agent `number`. `None` if there are none at all.
    #[inline(always)]
    pub fn addresses_of(&mut self, number: usize, lanes: Mask) -> Option<&[Mask]> {
        if !lanes.any() {
            return None;
        }
        if self.settings.addressing == Addressing::Number {
            self.addresses.fill(Mask::NONE);
            self.addresses[number] = lanes;
            return Some(&self.addresses);
        }
        let mut any = Mask::NONE;
        for (rank, address) in (1..).zip(&mut self.addresses[1..=self.ranking.reach]) {
            *address = self.ranking.agent(rank).is(number as i32).mask() & lanes;
            any |= *address;
        }
        any.any().then_some(&self.addresses)
    }

    /// The number of the agent at an address.
    #[inline(always)]
    pub fn addressed(&self, address: u16) -> Ints<L> {
        match (self.settings.addressing, usize::from(address)) {
            (Addressing::Nearness, 0) => Ints::splat(self.lanes, self.me as i32),
            (Addressing::Nearness, rank) => self.ranking.agent(rank),
            (Addressing::Number, number) => Ints::splat(self.lanes, number as i32),
        }
    }

    /// Where the agent at an address stands.
    #[inline(always)]
    pub fn cell_of(&self, address: u16) -> Cells<L> {
        let wanted = self.addressed(address);
        let mut cell = self.all[0].cell;
        for (number, agent) in self.all.iter().enumerate().skip(1) {
            cell = Cells::select(wanted.is(number as i32), agent.cell, cell);
        }
        cell
    }

    /// One of the sensors that all grid worlds have.
    #[inline(always)]
    pub fn sense(&self, sensor: Port) -> Value<L> {
        match sensor.kind {
            LAST => self.current().last.tidy(),
            RAND => self.luck().vector(),
            _ => (self.cell_of(sensor.index) - self.current().cell).vector(),
        }
    }

    /// The random numbers of this turn.
    #[inline(always)]
    pub fn luck(&self) -> Luck<L> {
        self.step_luck.of(self.me)
    }

    /// The random numbers of whatever the world moves after the last agent in this step.
    #[inline(always)]
    pub fn luck_after_all(&self) -> Luck<L> {
        self.step_luck.of(self.all.len())
    }
}
