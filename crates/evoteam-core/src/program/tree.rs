//! Trees as flat prefix arrays, and teams of them.

use std::hash::{Hash, Hasher};
use std::ops::{Deref, Range};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Type;
use crate::lanes::Vec2;

/// The deepest tree that is accepted. A lone terminal has depth 0.
pub const MAX_DEPTH: usize = 1000;
/// The most nodes in a tree.
pub const MAX_NODES: usize = 1_000_000;

/// A use of a primitive. It repeats the primitive's shape, so that trees can be cut without their vocabulary.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    /// Its place in the vocabulary.
    pub symbol: u16,
    /// How many subtrees follow it.
    pub arity: u8,
    /// The type of its value.
    pub gives: Type,
    /// The value of a literal, or the parameter of a primitive that has one (in `x`). Zero otherwise.
    pub literal: Vec2<f32>,
}

impl Node {
    pub(super) fn identity(&self) -> (u16, u64) {
        (self.symbol, u64::from(self.literal.x.to_bits()) << 32 | u64::from(self.literal.y.to_bits()))
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        self.identity() == other.identity()
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (symbol, literal) = self.identity();
        state.write_u64(literal ^ u64::from(symbol));
    }
}

/// An expression, in prefix order. Clones share their nodes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Tree(Arc<[Node]>);

impl Tree {
    /// Takes the nodes of one whole, well-typed expression.
    pub fn new(nodes: &[Node]) -> Self {
        Self(nodes.into())
    }

    /// The nodes of the subtree whose root is node `root`.
    pub fn subtree(&self, root: usize) -> Range<usize> {
        root..root + subtree_len(&self[root..])
    }

    /// The subtrees that are the arguments of node `root`.
    pub fn arguments(&self, root: usize) -> impl Iterator<Item = Range<usize>> {
        (0..self[root].arity).scan(root + 1, |start, _| {
            let argument = self.subtree(*start);
            *start = argument.end;
            Some(argument)
        })
    }

    /// A copy in which `graft` stands in place of the nodes `cut`.
    pub fn splice(&self, cut: Range<usize>, graft: &[Node]) -> Self {
        Self::new(&[&self[..cut.start], graft, &self[cut.end..]].concat())
    }

    /// The depth of the deepest node.
    pub fn depth(&self) -> usize {
        depths(self).max().unwrap_or(0)
    }
}

impl Deref for Tree {
    type Target = [Node];

    fn deref(&self) -> &[Node] {
        &self.0
    }
}

/// How many nodes the expression at the start of `nodes` has.
pub fn subtree_len(nodes: &[Node]) -> usize {
    let (mut owed, mut len) = (1, 0);
    while owed > 0 {
        owed += usize::from(nodes[len].arity);
        owed -= 1;
        len += 1;
    }
    len
}

/// The depth of each node of an expression, in order.
pub fn depths(nodes: &[Node]) -> impl Iterator<Item = usize> {
    // The depths of the arguments that are still to come. Writing four each time spares a branch on the arity.
    let (mut pending, mut count) = (vec![0_u32; 64], 1);
    nodes.iter().map(move |node| {
        count -= 1;
        let depth = pending[count];
        if pending.len() < count + 4 {
            pending.resize(2 * count, 0);
        }
        pending[count..count + 4].fill(depth + 1);
        count += usize::from(node.arity);
        depth as usize
    })
}

/// What one agent runs: a tree for each of the vocabulary's outputs.
pub type Program = Vec<Tree>;

/// The programs of all agents.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Team {
    /// One program that all agents share, or one for each agent.
    pub programs: Vec<Program>,
}

impl Team {
    /// Whether it has no programs.
    pub fn is_empty(&self) -> bool {
        self.programs.is_empty()
    }

    /// Which of the programs an agent runs.
    #[inline]
    pub fn index_of(&self, agent: usize) -> usize {
        if self.programs.len() == 1 { 0 } else { agent }
    }

    /// The program that an agent runs.
    pub fn program(&self, agent: usize) -> &Program {
        &self.programs[self.index_of(agent)]
    }

    /// The team with a program for each of this many agents, if they shared one.
    pub fn spread(self, agents: usize) -> Self {
        if self.programs.len() == 1 { Self { programs: vec![self.programs[0].clone(); agents] } } else { self }
    }

    /// Every tree of every program.
    pub fn trees(&self) -> impl Iterator<Item = &Tree> {
        self.programs.iter().flatten()
    }

    /// The size of the largest program.
    pub fn nodes(&self) -> usize {
        self.programs.iter().map(|program| program.iter().map(|tree| tree.len()).sum()).max().unwrap_or(0)
    }
}
