//! A design, laid out for a page: pseudocode and trees, a table of rows, and a diagram of who tells whom.

use evoteam_core::program::{Tree, Vocabulary};
use evoteam_core::strategy::{Facts, Strategy};
use evoteam_core::{Design, Spec};

use crate::export::{Listing, pseudocode};

/// The most nodes of a team that is shown as code. The design's own text is always there.
const MOST_LISTED: usize = 4000;
/// The most nodes of a program that is drawn as trees.
const MOST_DRAWN: usize = 400;

/// A node of a drawn tree.
pub struct Knot {
    pub text: String,
    pub is_leaf: bool,
    pub is_message: bool,
    /// The subtrees that end with it.
    pub closes: usize,
}

pub struct Edge {
    pub fact: String,
    pub to_whom: String,
    pub when: String,
    pub is_default: bool,
    /// The heights of its sender, itself and its recipients.
    pub heights: [usize; 3],
}

/// Senders on the left, rows in the middle, and recipients on the right.
pub struct Diagram {
    pub height: usize,
    pub roles: Vec<(String, usize)>,
    pub edges: Vec<Edge>,
}

pub struct DesignView {
    pub listings: Vec<Listing>,
    pub trees: Vec<(String, Vec<Knot>)>,
    pub diagram: Option<Diagram>,
}

impl DesignView {
    pub fn new(design: &Design, spec: &Spec) -> Self {
        let team = design.team.as_ref().zip(spec.vocabulary.as_ref()).filter(|_| design.parts() <= MOST_LISTED);
        let listings = team.map(|(team, vocabulary)| pseudocode(team, vocabulary)).unwrap_or_default();
        let trees = team.filter(|_| design.nodes() <= MOST_DRAWN).into_iter().flat_map(|(team, vocabulary)| {
            listings.iter().zip(team.trees()).map(|(listing, tree)| (listing.label.clone(), knots(tree, vocabulary)))
        });
        let diagram =
            design.strategy.as_ref().zip(spec.facts.as_ref()).map(|(strategy, facts)| diagram(strategy, facts));
        Self { trees: trees.collect(), listings, diagram }
    }
}

fn knots(tree: &Tree, vocabulary: &Vocabulary) -> Vec<Knot> {
    let knot = |place: usize| {
        let (primitive, is_leaf) = (vocabulary.of(tree[place]), tree[place].arity == 0);
        let text = if is_leaf { tree.text(place, vocabulary) } else { primitive.name.clone() };
        Knot { text, is_leaf, is_message: primitive.communicates(), closes: 0 }
    };
    let mut knots: Vec<Knot> = (0..tree.len()).map(knot).collect();
    for root in (0..tree.len()).filter(|&root| tree[root].arity > 0) {
        knots[tree.subtree(root).end - 1].closes += 1;
    }
    knots
}

fn diagram(strategy: &Strategy, facts: &Facts) -> Diagram {
    let applied = strategy.with_defaults(facts);
    let height = 46 * applied.rows().len().max(facts.roles.len());
    let spread = |place: usize, count: usize| height * (2 * place + 1) / (2 * count);
    let role = |role: usize| spread(role, facts.roles.len());
    let edges = applied.rows().iter().enumerate().map(|(place, row)| Edge {
        fact: facts.facts[row.fact].name.clone(),
        to_whom: row.to_whom(facts),
        when: row.when(facts),
        is_default: strategy.row(row.pair()).is_none(),
        heights: [role(facts.facts[row.fact].producer), spread(place, applied.rows().len()), role(row.role)],
    });
    let roles = facts.roles.iter().enumerate().map(|(place, it)| (it.name.clone(), role(place))).collect();
    Diagram { height, roles, edges: edges.collect() }
}
