//! A design, laid out for a page: formulas and trees, a table of rows, and a diagram of who tells whom.

use evoteam_core::program::{Printed, Team, Tree, Vocabulary};
use evoteam_core::strategy::{Facts, Strategy};
use evoteam_core::{Design, Spec};

/// The most nodes of a team that is shown as code. The design's own text is always there.
const MOST_LISTED: usize = 4000;
/// The most nodes of a program that is drawn as trees.
const MOST_DRAWN: usize = 400;

/// A node of a drawn tree.
pub struct DrawnNode {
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
    pub listings: Vec<Printed>,
    pub trees: Vec<(String, Vec<DrawnNode>)>,
    pub diagram: Option<Diagram>,
}

impl DesignView {
    pub fn new(design: &Design, spec: &Spec) -> Self {
        let Spec { vocabulary, facts, .. } = spec;
        let team = design.team();
        let listings = if design.parts() <= MOST_LISTED { listings(team, vocabulary) } else { Vec::new() };
        let drawn = listings.iter().filter_map(|listing| listing.tree).filter(|_| design.nodes() <= MOST_DRAWN);
        let draw = |(program, output): (usize, usize)| {
            (team.label(program, output, vocabulary), drawn_nodes(&team.programs[program][output], vocabulary))
        };
        let trees = drawn.map(draw).collect();
        Self { trees, listings, diagram: spec.has_facts().then(|| diagram(&design.strategy, facts)) }
    }
}

/// The statements of a team. Each span has the branch that traces know it by, since those leave out tests in loops.
fn listings(team: &Team, vocabulary: &Vocabulary) -> Vec<Printed> {
    let mut statements = team.statements(vocabulary);
    for Printed { tree, spans } in &mut statements {
        let Some((program, output)) = *tree else { continue };
        let traced = team.programs[program][output].branch_of_each(vocabulary);
        spans.iter_mut().for_each(|span| span.branch = traced[span.branch]);
    }
    statements
}

fn drawn_nodes(tree: &Tree, vocabulary: &Vocabulary) -> Vec<DrawnNode> {
    let drawn_node = |place: usize| {
        let (primitive, is_leaf) = (vocabulary.of(tree[place]), tree[place].arity == 0);
        let text = if is_leaf { tree.prefix_text(place, vocabulary) } else { primitive.name.clone() };
        DrawnNode { text, is_leaf, is_message: primitive.communicates(), closes: 0 }
    };
    let mut drawn_nodes: Vec<DrawnNode> = (0..tree.len()).map(drawn_node).collect();
    for root in (0..tree.len()).filter(|&root| tree[root].arity > 0) {
        drawn_nodes[tree.subtree(root).end - 1].closes += 1;
    }
    drawn_nodes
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
