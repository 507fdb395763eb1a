//! A design without one of its parts: what pruning and explanations try.

use crate::design::Design;
use crate::program::{Meaning, Node, Tree, Vocabulary};
use crate::scope::Scope;
use crate::strategy::Strategy;
use crate::world::Spec;

/// A node of a team.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Site {
    /// Its program's place in the team.
    pub program: usize,
    /// Its tree's place in that program.
    pub output: usize,
    /// Its place in that tree.
    pub node: usize,
}

impl Design {
    /// The root of each of its trees.
    pub fn roots(&self) -> Vec<Site> {
        let programs = self.team.iter().flat_map(|team| team.programs.iter().enumerate());
        programs
            .flat_map(|(program, trees)| (0..trees.len()).map(move |output| Site { program, output, node: 0 }))
            .collect()
    }

    /// The tree in which a site lies.
    pub fn tree(&self, site: Site) -> &Tree {
        &self.team.as_ref().expect("a site lies in a team").programs[site.program][site.output]
    }

    /// The same, with these nodes in place of the subtree at a site.
    pub fn grafted(&self, site: Site, graft: &[Node]) -> Self {
        let (tree, mut design) = (self.tree(site), self.clone());
        if let Some(team) = &mut design.team {
            team.programs[site.program][site.output] = tree.splice(tree.subtree(site.node), graft);
        }
        design
    }

    /// The same without one row of its strategy.
    pub fn without_row(&self, row: usize) -> Self {
        Self { strategy: self.strategy.as_ref().map(|strategy| strategy.without(row)), ..self.clone() }
    }

    /// The same, with the message primitive at a site giving what it gives when no message goes out or comes in.
    pub fn muted_at(&self, site: Site, vocabulary: &Vocabulary) -> Self {
        let tree = self.tree(site);
        match (vocabulary.of(tree[site.node]).meaning, tree.arguments(site.node).last()) {
            (Meaning::Post(_, Some(sensor)) | Meaning::Do(_, sensor), _) => {
                let reads = |meaning| matches!(meaning, Meaning::Sense(other) if other.port == sensor.port);
                let symbol = vocabulary.primitives().iter().position(|primitive| reads(primitive.meaning));
                symbol.map_or(self.clone(), |symbol| self.grafted(site, &[vocabulary.node(symbol as u16)]))
            }
            (Meaning::Post(..) | Meaning::Ask(_), Some(fallback)) => self.grafted(site, &tree[fallback]),
            _ => self.clone(),
        }
    }

    /// Every message primitive of its team, in order.
    pub fn message_sites(&self, vocabulary: &Vocabulary) -> Vec<Site> {
        let sites = |root: Site| (0..self.tree(root).len()).map(move |node| Site { node, ..root });
        let speaks = |site: &Site| vocabulary.of(self.tree(*site)[site.node]).communicates();
        self.roots().into_iter().flat_map(sites).filter(speaks).collect()
    }

    /// The same without any row or message primitive.
    pub fn muted(&self, spec: &Spec) -> Self {
        let quiet = Self { strategy: self.strategy.as_ref().map(|_| Strategy::default()), ..self.clone() };
        let Some(vocabulary) = &spec.vocabulary else { return quiet };
        // From the back, so that no change moves a site that is still to come.
        self.message_sites(vocabulary).into_iter().rev().fold(quiet, |design, site| design.muted_at(site, vocabulary))
    }

    /// The design with its team [simplified](crate::program::Team::simplified).
    pub fn simplified(&self, spec: &Spec) -> Self {
        self.simplified_within(&Scope::everything(spec), spec)
    }

    /// The design with only the trees of a scope simplified.
    pub fn simplified_within(&self, scope: &Scope, spec: &Spec) -> Self {
        let team = self.team.as_ref().zip(spec.vocabulary.as_ref());
        Self { team: team.map(|(team, vocabulary)| team.simplified_in(&scope.trees, vocabulary)), ..self.clone() }
    }
}
