//! Who acts next: a knock-out tournament over the agents' next turns.

/// An agent's turn in a step, packed so that earlier turns are smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Turn(u64);

impl Turn {
    pub fn new(step: u32, agent: usize) -> Self {
        Self(u64::from(step) << 32 | agent as u64)
    }

    pub fn step(self) -> u32 {
        (self.0 >> 32) as u32
    }

    pub fn agent(self) -> usize {
        self.0 as u32 as usize
    }
}

/// A binary tree from place 1 on. Its second half has a turn for each agent, and a node is the earlier of its children.
#[derive(Clone, Debug, Default)]
pub struct Agenda(Vec<Turn>);

impl Agenda {
    /// Leaves this many agents without a turn.
    pub fn reset(&mut self, agents: usize) {
        self.0.clear();
        self.0.resize(2 * agents.next_power_of_two(), Turn(u64::MAX));
    }

    /// Replaces an agent's next turn.
    #[inline]
    pub fn set(&mut self, mut turn: Turn) {
        let mut node = self.0.len() / 2 + turn.agent();
        while node > 1 {
            self.0[node] = turn;
            turn = Turn(turn.0.min(self.0[node ^ 1].0));
            node /= 2;
        }
        self.0[1] = turn;
    }

    pub fn first(&self) -> Turn {
        self.0[1]
    }
}
