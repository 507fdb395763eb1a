//! Trees as weighted sums of terms: how they are written out, taken apart, added to and cut back.

use evoteam_core::Design;
use evoteam_core::lanes::Vec2;
use evoteam_core::luck::Rng;
use evoteam_core::program::{Node, Op, Program, Semantics, Team, Tree, Type, Vocabulary, subtree_len};
use rand::RngExt;
use rand::seq::IteratorRandom;
use serde::{Deserialize, Serialize};

use crate::trees::{Grammar, TreeSettings};
use crate::tuning::Gaussian;
use crate::{Problem, Start};

/// A term whose weight is nearer to 0 than this many deviations is dropped even where there is room for it.
const NEGLIGIBLE: f32 = 0.5;

/// A weight times an expression, or a weight alone.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Term {
    /// Which of the program's trees it is in.
    output: usize,
    /// The expression that the weight multiplies. It is empty for a constant term.
    pub body: Tree,
    /// The weight, and then each number in the body.
    pub constants: Vec<Gaussian>,
}

impl Term {
    /// The nodes that it adds to a sum.
    fn size(&self) -> usize {
        if self.body.is_empty() { 2 } else { 3 + self.body.len() }
    }

    /// How much the term would be missed. A weight's standard deviation settles at the smallest change that affects the
    /// cost, so it is the unit.
    fn strength(&self) -> f32 {
        self.constants[0].average.abs() / self.constants[0].deviation
    }
}

/// The programs of one problem, as sums.
pub struct WeightedSums {
    vocabulary: Vocabulary,
    grammars: Vec<Grammar>,
    evolving: Vec<usize>,
    start: Start,
    fixed: Design,
    plus: Node,
    times: Node,
    max_nodes: usize,
}

impl WeightedSums {
    /// Says why the problem's programs cannot be sums, if they cannot.
    pub fn new(problem: &Problem, vocabulary: Vocabulary, max_nodes: usize) -> Result<Self, &'static str> {
        const NEEDS: &str = "growth needs a world whose trees give numbers and can add and multiply them";
        let evolving = problem.scope.trees.clone();
        if evolving.iter().any(|&output| vocabulary.outputs()[output].gives != Type::Number) {
            return Err(NEEDS);
        } else if problem.goals > 1 {
            return Err(r#"growth follows one goal; "evolution" finds a front for several"#);
        } else if problem.start.team.iter().chain([problem.fixed.team()]).any(|team| team.programs.len() > 1) {
            return Err("growth breeds one program for all agents, but search.team has one for each");
        }
        let function = |op| {
            let symbol =
                vocabulary.primitives().iter().position(|primitive| primitive.semantics == Semantics::Apply(op));
            symbol.map(|symbol| vocabulary.node(symbol as u16)).ok_or(NEEDS)
        };
        let (plus, times) = (function(Op::Sum)?, function(Op::Product)?);
        let grammars = (0..vocabulary.outputs().len())
            .map(|output| Grammar::new(&vocabulary, output, &TreeSettings::default()))
            .collect();
        Ok(Self {
            vocabulary,
            grammars,
            evolving,
            start: problem.start.clone(),
            fixed: problem.fixed.clone(),
            plus,
            times,
            max_nodes,
        })
    }

    /// Says why no program fits the limit of nodes, if none does.
    pub fn too_small(&self) -> Option<String> {
        let least = self.nodes(&[]);
        (least > self.max_nodes).then(|| format!("the smallest program here has {least} nodes"))
    }

    fn number(&self, value: f32) -> Node {
        // Three digits are short to read, and finer than any deviation.
        let x = format!("{value:.2e}").parse::<f32>().map_or(0.0, |x| x.clamp(-1e30, 1e30) + 0.0);
        self.vocabulary.literal(Type::Number, Vec2 { x, y: 0.0 })
    }

    fn is_number(&self, node: Node) -> bool {
        node.gives == Type::Number && self.vocabulary.of(node).semantics == Semantics::Literal
    }

    fn is_linear(&self, node: Node) -> bool {
        matches!(self.vocabulary.of(node).semantics, Semantics::Apply(Op::Sum | Op::Difference))
    }

    fn term(&self, output: usize, body: &[Node], weight: Gaussian) -> Term {
        let inner = body.iter().filter(|&&node| self.is_number(node));
        let inner = inner.map(|node| Gaussian::around(node.literal.x, 0.5));
        Term { output, body: Tree::new(body), constants: [weight].into_iter().chain(inner).collect() }
    }

    /// The design with these terms. `value` is asked for each constant in turn.
    pub fn design(&self, terms: &[Term], mut value: impl FnMut(&Gaussian) -> f32) -> Design {
        let mut sums = vec![Vec::new(); self.vocabulary.outputs().len()];
        for term in terms {
            let mut numbers = term.constants.iter().map(|constant| self.number(value(constant)));
            let mut nodes: Vec<Node> =
                (!term.body.is_empty()).then_some(self.times).into_iter().chain(numbers.next()).collect();
            nodes.extend(
                term.body.iter().flat_map(|&node| if self.is_number(node) { numbers.next() } else { Some(node) }),
            );
            sums[term.output].push(nodes);
        }
        let tree = |(output, sum): (usize, &Vec<Vec<Node>>)| {
            let kept = self.fixed.team().programs.first().map(|program| &program[output]);
            match (kept.filter(|_| !self.evolving.contains(&output)), self.own_plus(output)) {
                (Some(kept), _) => kept.clone(),
                (None, Some(plus)) => Tree::new(&self.add_halves(plus, sum)),
                (None, None) => Tree::new(&self.add_up(sum)),
            }
        };
        let program: Program = sums.iter().enumerate().map(tree).collect();
        Design::new(Team { programs: vec![program] }, self.fixed.strategy.clone())
    }

    /// A balanced sum, which prints in few lines.
    fn add_up(&self, terms: &[Vec<Node>]) -> Vec<Node> {
        match terms {
            [] => vec![self.number(0.0)],
            [term] => term.clone(),
            _ => self.add_halves(self.plus, terms),
        }
    }

    fn add_halves(&self, plus: Node, terms: &[Vec<Node>]) -> Vec<Node> {
        let (left, right) = terms.split_at(terms.len().div_ceil(2));
        [vec![plus], self.add_up(left), self.add_up(right)].concat()
    }

    /// The root of a given tree, if that is a world's own word for a sum. It means more to the world, and so must stay.
    fn own_plus(&self, output: usize) -> Option<Node> {
        let root = self.start.team.as_ref()?.programs[0][output][0];
        (root != self.plus && self.vocabulary.of(root).semantics == Semantics::Apply(Op::Sum)).then_some(root)
    }

    fn nodes(&self, terms: &[Term]) -> usize {
        self.design(terms, |_| 0.0).nodes()
    }

    /// The terms that random programs start with. A tree that falls back on a number keeps it as a fixed term, which sets the
    /// scale of the others.
    pub fn offsets(&self) -> Vec<Term> {
        let root = |&output: &usize| {
            let node = self.vocabulary.fallback(output)?[0];
            (self.is_number(node) && node.literal.x != 0.0)
                .then(|| self.term(output, &[], Gaussian::new(node.literal.x, 0.0)))
        };
        self.evolving.iter().filter_map(root).collect()
    }

    /// The terms of the team that the search was given to start from, if any.
    pub fn given(&self) -> Option<Vec<Term>> {
        let program = &self.start.team.as_ref()?.programs[0];
        let mut terms = Vec::new();
        for &output in &self.evolving {
            let mut rest = &program[output][usize::from(self.own_plus(output).is_some())..];
            while let Some(start) = rest.iter().position(|&node| node != self.plus) {
                let nodes;
                (nodes, rest) = rest[start..].split_at(subtree_len(&rest[start..]));
                let (weight, body) = match nodes {
                    [weight] if self.is_number(*weight) => (weight.literal.x, &[][..]),
                    [times, weight, body @ ..] if *times == self.times && self.is_number(*weight) => {
                        (weight.literal.x, body)
                    }
                    _ => (1.0, nodes),
                };
                terms.push(self.term(output, body, Gaussian::around(weight, 0.01)));
            }
        }
        Some(terms)
    }

    /// Adds up to `count` new terms of weight 0. Trees with more primitives to draw from get more of them.
    pub fn add_terms(&self, terms: &mut Vec<Term>, count: usize, rng: &mut Rng) {
        let outputs: Vec<usize> =
            self.evolving.iter().flat_map(|&output| self.symbols(output).map(move |_| output)).collect();
        let wanted = terms.len() + count;
        for _ in 0..20 * count {
            let output = outputs[rng.random_range(0..outputs.len())];
            let factors = terms.iter().filter(|term| term.output == output && term.body.len() == 1);
            let body = self.random_body(&self.grammars[output], factors.choose(rng), rng);
            let is_idle = body.is_empty() && self.vocabulary.fallback(output).is_some();
            if terms.len() < wanted && !is_idle {
                self.add_term(terms, output, &body);
            }
        }
    }

    /// What evolution may draw in a tree.
    fn symbols(&self, output: usize) -> impl Iterator<Item = Node> {
        let words = (0..).zip(self.vocabulary.primitives());
        let words = words.filter(move |&(symbol, word)| word.weight > 0.0 && self.vocabulary.allows(output, symbol));
        words.map(|(symbol, _)| self.vocabulary.node(symbol))
    }

    /// Adds a term of weight 0, unless it is there. Its deviation is among the larger ones of its tree.
    fn add_term(&self, terms: &mut Vec<Term>, output: usize, body: &[Node]) {
        let siblings = || terms.iter().filter(|term| term.output == output);
        if siblings().all(|term| *term.body != *body) {
            let mut deviations: Vec<f32> =
                siblings().map(|term| term.constants[0].deviation).filter(|&it| it > 0.0).collect();
            deviations.sort_by(f32::total_cmp);
            terms.push(self.term(
                output,
                body,
                Gaussian::new(0.0, *deviations.get(deviations.len() * 3 / 4).unwrap_or(&0.5)),
            ));
        }
    }

    /// The body of a new term: nothing, a sensor, or a function of the `factor` and of new arguments.
    fn random_body(&self, grammar: &Grammar, mut factor: Option<&Term>, rng: &mut Rng) -> Vec<Node> {
        let function = match rng.random_range(0..20) {
            0 => return Vec::new(),
            1..10 => return vec![grammar.terminal(Type::Number, &[], rng)],
            10..18 => self.times,
            // A sum or a difference is no more than two terms.
            _ => grammar.function(Type::Number, rng).filter(|&node| !self.is_linear(node)).unwrap_or(self.times),
        };
        let mut body = vec![function];
        for &takes in &self.vocabulary.of(function).takes {
            match factor.take_if(|_| takes == Type::Number) {
                Some(factor) => body.extend(factor.body.iter()),
                None if takes == Type::Number && function != self.times && rng.random() => {
                    body.push(self.number(rng.random()))
                }
                None => grammar.grow(takes, 0, &[], rng, &mut body),
            }
        }
        body
    }

    /// Bloat control: drops the negligible terms, and then those that give least for their size until the program fits
    /// its limit.
    pub fn prune(&self, terms: &mut Vec<Term>) {
        let worth = |term: &Term| term.strength() * term.strength() / term.size() as f32;
        terms.retain(|term| term.strength() >= NEGLIGIBLE);
        terms.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
        while self.nodes(terms) > self.max_nodes && terms.pop().is_some() {}
    }
}
