//! A design without one of its parts: what pruning and explanations try.

use crate::design::Design;
use crate::program::{Node, Semantics, Tree, Vocabulary};
use crate::scope::Scope;
use crate::spec::Spec;
use crate::strategy::Strategy;

/// A node of a team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its program's index in the team.
    pub program: usize,
    /// Its tree's index in that program.
    pub output: usize,
    /// Its index in that tree.
    pub node: usize,
}

impl Design {
    /// The root of each of its trees.
    pub fn roots(&self) -> Vec<Site> {
        let programs = self.team().programs.iter().enumerate();
        programs
            .flat_map(|(program, trees)| (0..trees.len()).map(move |output| Site { program, output, node: 0 }))
            .collect()
    }

    /// The tree in which a site lies.
    pub fn tree(&self, site: Site) -> &Tree {
        &self.team().programs[site.program][site.output]
    }

    /// A copy with these nodes instead of the subtree at a site.
    pub fn grafted(&self, site: Site, graft: &[Node]) -> Self {
        let tree = self.tree(site);
        let mut team = self.team().clone();
        team.programs[site.program][site.output] = tree.splice(tree.subtree(site.node), graft);
        Self::new(team, self.strategy.clone())
    }

    /// A copy without one row of its strategy.
    pub fn without_row(&self, row: usize) -> Self {
        self.with_strategy(self.strategy.without(row))
    }

    /// A copy in which the message primitive at a site gives what it gives when no message goes out or comes in.
    pub fn muted_at(&self, site: Site, vocabulary: &Vocabulary) -> Self {
        let tree = self.tree(site);
        match (vocabulary.of(tree[site.node]).semantics, tree.arguments(site.node).last()) {
            (Semantics::Post(_, Some(sensor)) | Semantics::Do(_, sensor), _) => {
                let reads = |semantics| matches!(semantics, Semantics::Sense(other) if other.port == sensor.port);
                let symbol = vocabulary.primitives().iter().position(|primitive| reads(primitive.semantics));
                symbol.map_or(self.clone(), |symbol| self.grafted(site, &[vocabulary.node(symbol as u16)]))
            }
            (Semantics::Post(..) | Semantics::Ask(_), Some(fallback)) => self.grafted(site, &tree[fallback]),
            _ => self.clone(),
        }
    }

    /// Every message primitive of its team, in order.
    pub fn message_sites(&self, vocabulary: &Vocabulary) -> Vec<Site> {
        let sites = |root: Site| (0..self.tree(root).len()).map(move |node| Site { node, ..root });
        let speaks = |site: &Site| vocabulary.of(self.tree(*site)[site.node]).communicates();
        self.roots().into_iter().flat_map(sites).filter(speaks).collect()
    }

    /// A copy without any row or message primitive.
    pub fn muted(&self, spec: &Spec) -> Self {
        let quiet = self.with_strategy(Strategy::default());
        let vocabulary = &spec.vocabulary;
        // Sites are muted from last to first, so that no change shifts the index of one that is still to come.
        self.message_sites(vocabulary).into_iter().rev().fold(quiet, |design, site| design.muted_at(site, vocabulary))
    }

    /// The design with its team [simplified](crate::program::Team::simplified).
    pub fn simplified(&self, spec: &Spec) -> Self {
        self.simplified_within(&Scope::everything(spec), spec)
    }

    /// The design with only the trees of a scope simplified.
    pub fn simplified_within(&self, scope: &Scope, spec: &Spec) -> Self {
        self.map_team(|team| team.simplified_in(&scope.trees, &spec.vocabulary))
    }
}
