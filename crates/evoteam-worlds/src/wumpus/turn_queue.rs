//! A priority queue of the agents' next turns, as a tournament tree.

/// An agent's turn in a step, packed so that earlier turns are smaller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct QueuedTurn(u64);

impl QueuedTurn {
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

/// A binary tree from index 1 on. Its second half has a turn for each agent, and a node is the earlier of its children.
#[derive(Clone, Debug, Default)]
pub struct TurnQueue(Vec<QueuedTurn>);

impl TurnQueue {
    /// Leaves this many agents without a turn.
    pub fn reset(&mut self, agents: usize) {
        self.0.clear();
        self.0.resize(2 * agents.next_power_of_two(), QueuedTurn(u64::MAX));
    }

    /// Replaces an agent's next turn.
    #[inline]
    pub fn set(&mut self, mut turn: QueuedTurn) {
        let mut node = self.0.len() / 2 + turn.agent();
        while node > 1 {
            self.0[node] = turn;
            turn = QueuedTurn(turn.0.min(self.0[node ^ 1].0));
            node /= 2;
        }
        self.0[1] = turn;
    }

    pub fn first(&self) -> QueuedTurn {
        self.0[1]
    }
}
