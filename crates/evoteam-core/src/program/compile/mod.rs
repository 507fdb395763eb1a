//! Compiles trees to register code: `lower` builds a graph of values, and `schedule` keeps those that are needed.

mod bounds;
mod dataflow;
mod graph;
mod lower;
mod schedule;
mod tracer;

use super::{Binder, Code, Port, Semantics, Team, Tree, Vocabulary};
use crate::lanes::Vec2;
pub use dataflow::{Dataflow, Definition};
use graph::Graph;
use schedule::Scheduler;

/// The code of every tree of a team.
#[derive(Clone, Debug)]
pub struct TeamCode {
    codes: Vec<Code>,
    /// From one agent's codes to the next one's: 0 if they share a program.
    stride: usize,
}

impl TeamCode {
    /// Code that stands in for agents with one tree, where the caller chooses their moves after reading these sensors.
    pub fn sensing(sensors: Vec<Port>) -> Self {
        Self { codes: vec![Code { sensors, ..Code::default() }], stride: 0 }
    }

    /// The code of one of an agent's trees.
    #[inline(always)]
    pub fn of(&self, agent: usize, output: usize) -> &Code {
        &self.codes[agent * self.stride + output]
    }

    /// The code of every tree.
    pub fn all(&self) -> &[Code] {
        &self.codes
    }
}

/// Compiles teams, and keeps its working memory from one to the next.
#[derive(Default)]
pub struct Compiler {
    graphs: Vec<Graph>,
    scheduler: Scheduler,
}

impl Compiler {
    /// Compiles a team. Posts that no agent could read are left out, unless `keep_posts` says that they are counted.
    pub fn compile(&mut self, team: &Team, vocabulary: &Vocabulary, keep_posts: bool) -> TeamCode {
        let keep_posts = keep_posts || vocabulary.keeps_posts;
        let count = team.trees().count();
        if self.graphs.len() < count {
            self.graphs.resize_with(count, Graph::default);
        }
        let graphs = &mut self.graphs[..count];
        for ((graph, tree), output) in graphs.iter_mut().zip(team.trees()).zip(vocabulary.outputs().iter().cycle()) {
            lower::lower(tree, output.options, vocabulary, graph, &mut ());
        }

        let (outputs, shared) = (vocabulary.outputs().len(), team.programs.len() == 1);
        let listens = |program: &[Graph]| program.iter().any(|graph| !graph.effects.is_empty());
        let listeners = graphs.chunks(outputs).filter(|program| listens(program)).count();
        let mut codes = Vec::with_capacity(count);
        for program in graphs.chunks(outputs) {
            let heard = listeners > usize::from(!shared && listens(program));
            codes.extend(
                program
                    .iter()
                    .map(|graph| self.scheduler.schedule(graph, |post| keep_posts || heard && !post.overflows)),
            );
        }
        TeamCode { codes, stride: if shared { 0 } else { outputs } }
    }
}

/// What the compiler knows of a node's value.
#[derive(Clone, Copy, Debug)]
pub(super) struct Insight {
    /// A number that nodes share if their values are sure to be equal.
    pub value: u32,
    /// The value, if it never varies.
    pub constant: Option<Vec2<f32>>,
}

impl Tree {
    /// The set of options whose fields it reads, if any.
    pub fn options(&self, vocabulary: &Vocabulary) -> Option<u16> {
        self.iter().find_map(|&node| match vocabulary.of(node).semantics {
            Semantics::Field(port, Binder::Option) => Some(port.kind),
            _ => None,
        })
    }

    /// What the compiler knows of each node. `None` for one that is never evaluated.
    pub(super) fn insights(&self, vocabulary: &Vocabulary) -> Vec<Option<Insight>> {
        let (mut graph, mut values) = (Graph::default(), vec![None; self.len()]);
        lower::lower(self, self.options(vocabulary), vocabulary, &mut graph, &mut values);
        let insight = |id| Insight { value: graph.at(id).number, constant: graph.at(id).constant };
        values.into_iter().map(|value| value.map(insight)).collect()
    }
}
