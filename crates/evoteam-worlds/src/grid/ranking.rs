//! Ranks the other agents by their distance from the one whose turn it is.

use evoteam_core::lanes::{Ints, Lanes};

use super::{Cell, Floor, GridAgent};

/// The nearest agents in order. Ties go to the lower number.
pub(super) struct Ranking<L: Lanes> {
    /// Sort keys: a squared distance, and in the lowest `number_bits` an agent's number.
    keys: Vec<Ints<L>>,
    number_bits: u32,
    /// How many ranks the programs use. Only these are found.
    pub reach: usize,
}

impl<L: Lanes> Ranking<L> {
    pub fn new(lanes: L, agents: usize) -> Self {
        Self { keys: vec![Ints::splat(lanes, 0); agents], number_bits: agents.next_power_of_two().ilog2(), reach: 0 }
    }

    /// The number of the agent with a rank, from 1 to `reach`.
    #[inline(always)]
    pub fn agent(&self, rank: usize) -> Ints<L> {
        self.keys[rank - 1] & ((1 << self.number_bits) - 1)
    }

    #[inline(always)]
    pub fn update<T>(&mut self, agents: &[GridAgent<L, T>], me: usize) {
        // A few slots stay in registers if the compiler knows their number.
        match self.reach {
            1 => self.rank_few::<1, T>(agents, me),
            2 | 3 if agents.len() > 3 => self.rank_few::<3, T>(agents, me),
            reach => rank(agents, me, self.number_bits, &mut self.keys[..reach]),
        }
    }

    #[inline(always)]
    fn rank_few<const SLOTS: usize, T>(&mut self, agents: &[GridAgent<L, T>], me: usize) {
        let mut keys = [self.keys[0]; SLOTS];
        rank(agents, me, self.number_bits, &mut keys);
        self.keys[..SLOTS].copy_from_slice(&keys);
    }
}

/// A partial insertion sort. No branch depends on whose turn it is, so the processor predicts them all.
#[inline(always)]
fn rank<L: Lanes, T>(agents: &[GridAgent<L, T>], me: usize, number_bits: u32, keys: &mut [Ints<L>]) {
    for other in 0..keys.len() {
        keys[other] = insert(agents, me, other, number_bits, &mut keys[..other]);
    }
    for other in keys.len()..agents.len() - 1 {
        insert(agents, me, other, number_bits, keys);
    }
}

/// Inserts the `other`-th of the other agents into sorted keys, and gives the key that falls off their end.
#[inline(always)]
fn insert<L: Lanes, T>(
    agents: &[GridAgent<L, T>],
    me: usize,
    other: usize,
    bits: u32,
    keys: &mut [Ints<L>],
) -> Ints<L> {
    let number = other + usize::from(other >= me);
    let mut key = (agents[number].cell - agents[me].cell).length2() << bits | number as i32;
    for slot in keys {
        (*slot, key) = (slot.min(key), slot.max(key));
    }
    key
}

/// Says why agents cannot be ranked on a map, if they cannot: a squared distance and a number must share 31 bits.
pub(super) fn too_crowded(floor: &Floor, agents: usize) -> Option<String> {
    let (width, height) = floor.size();
    let corner = Cell::new(width - 1, height - 1);
    let most = 1 << (31 - (i32::from(corner.x).pow(2) + i32::from(corner.y).pow(2)).max(1).ilog2() - 1);
    (agents > most).then(|| format!("has {agents} agents, and a map of {width} by {height} holds at most {most}"))
}
