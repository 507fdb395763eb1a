//! Rewrites that keep every value and every message of a tree. What is equal or decided is the compiler's finding.

use rustc_hash::FxHashMap;

use super::compile::Insight;
use super::{MAX_DEPTH, Node, Op, Semantics, Team, Tree, Type, Vocabulary, bind, subtree_len};
use crate::lanes::Vec2;

/// One round can open the way for the next. This many are ample, and bound the time.
const ROUNDS: usize = 16;

impl Team {
    /// A team that moves and sends exactly as this one does. Agents whose programs turn out equal share one.
    pub fn simplified(&self, vocabulary: &Vocabulary) -> Self {
        self.simplified_in(&Vec::from_iter(0..vocabulary.outputs().len()), vocabulary)
    }

    /// The team with only the trees of some outputs simplified.
    pub fn simplified_in(&self, outputs: &[usize], vocabulary: &Vocabulary) -> Self {
        let mut programs = self.programs.clone();
        for program in &mut programs {
            outputs.iter().for_each(|&output| program[output] = program[output].simplified(vocabulary));
        }
        if !outputs.is_empty() && programs.iter().all(|program| *program == programs[0]) {
            programs.truncate(1);
        }
        Self { programs }
    }
}

impl Tree {
    /// A tree with the same values and effects, and no more nodes.
    pub fn simplified(&self, vocabulary: &Vocabulary) -> Self {
        let (mut tree, is_marked) = (self.clone(), |tree: &Tree| vocabulary.of(tree[0]).marks_root);
        for _ in 0..ROUNDS {
            let next = Tree::new(&Rewriter::new(&tree, vocabulary).rewrite(0));
            if next == tree || next.depth() > MAX_DEPTH || is_marked(&next) != is_marked(&tree) {
                break;
            }
            tree = next;
        }
        tree
    }

    /// For each node, the first node of the innermost [branch](Self::branches) that holds it, or 0 if none does.
    pub fn branch_of_each(&self, vocabulary: &Vocabulary) -> Vec<usize> {
        let mut owners = vec![0; self.len()];
        self.branches(vocabulary).for_each(|start| owners[start] = start);
        for parent in 0..self.len() {
            for child in self.arguments(parent).map(|argument| argument.start) {
                owners[child] = owners[child].max(owners[parent]);
            }
        }
        owners
    }
}

struct Rewriter<'a> {
    tree: &'a Tree,
    vocabulary: &'a Vocabulary,
    /// `None` for a node that is never evaluated.
    insights: Vec<Option<Insight>>,
    branches: Vec<usize>,
    /// How many reducers enclose each node.
    levels: Vec<u8>,
    /// For each node, the next one with the same value.
    twins: Vec<Option<usize>>,
    /// How many effects come before each node, and before the end.
    effects: Vec<usize>,
}

impl<'a> Rewriter<'a> {
    fn new(tree: &'a Tree, vocabulary: &'a Vocabulary) -> Self {
        let (insights, mut later) = (tree.insights(vocabulary), FxHashMap::default());
        let twin = |(node, insight): (usize, &Option<Insight>)| later.insert(insight.as_ref()?.value, node);
        let mut twins: Vec<_> = insights.iter().enumerate().rev().map(twin).collect();
        twins.reverse();
        let mut effects = vec![0];
        for (node, insight) in tree.iter().zip(&insights) {
            effects.push(
                effects[effects.len() - 1] + usize::from(insight.is_some() && vocabulary.of(*node).communicates()),
            );
        }
        let levels = bind(tree, vocabulary).expect("fields are bound").levels;
        Self { tree, vocabulary, insights, branches: tree.branch_of_each(vocabulary), levels, twins, effects }
    }

    fn effects_in(&self, root: usize) -> usize {
        self.effects[self.tree.subtree(root).end] - self.effects[root]
    }

    fn rewrite(&self, root: usize) -> Vec<Node> {
        let (node, effects) = (self.tree[root], self.effects_in(root));
        if root == 0 && self.vocabulary.of(node).marks_root {
            return self.join(node, self.tree.arguments(root).map(|argument| self.rewrite(argument.start)).collect());
        }
        let Some(insight) = self.insights[root] else { return vec![self.constant(node.gives, Vec2::default())] };
        if let Some(value) = insight.constant.filter(|it| node.arity > 0 && effects == 0 && it.dot(*it).is_finite()) {
            return vec![self.constant(node.gives, value)];
        }
        // A part with the value of the whole can stand for it, if the whole has no effect but those of that part. It
        // cannot leave a reducer, where its fields would belong to other loops.
        if let Some(part) = self.twins[root].filter(|part| self.tree.subtree(root).contains(part))
            && self.tree[part].gives == node.gives
            && self.levels[part] == self.levels[root]
            && self.effects_in(part) == effects
            && (effects == 0 || self.branches[part] == self.branches[root])
        {
            return self.rewrite(part);
        }
        let arguments: Vec<usize> = self.tree.arguments(root).map(|argument| argument.start).collect();
        let live: Vec<usize> =
            arguments.iter().copied().filter(|&argument| self.insights[argument].is_some()).collect();
        match live[..] {
            [_, _, taken] if node.arity == 4 && self.effects_in(taken) == effects => self.rewrite(taken),
            _ => self.join(node, arguments.into_iter().map(|argument| self.rewrite(argument)).collect()),
        }
    }

    fn constant(&self, gives: Type, value: Vec2<f32>) -> Node {
        let value = Vec2 { x: value.x + 0.0, y: if gives == Type::Vector { value.y + 0.0 } else { 0.0 } };
        let mut primitives = self.vocabulary.primitives().iter();
        let named = primitives.position(|it| it.gives == gives && it.semantics == Semantics::Constant(value));
        named.map_or(self.vocabulary.literal(gives, value), |symbol| self.vocabulary.node(symbol as u16))
    }

    /// A node with its arguments. Posts that they start with move in front of it, which leaves more of them pure.
    fn join(&self, node: Node, mut arguments: Vec<Vec<Node>>) -> Vec<Node> {
        let semantics = |node: Node| self.vocabulary.of(node).semantics;
        let is_pure = |nodes: &[Node]| !nodes.iter().any(|&node| self.vocabulary.of(node).communicates());
        let eager = match semantics(node) {
            Semantics::Apply(_) => arguments.len(),
            Semantics::If(_) => 2,
            Semantics::Post(..) => arguments.len().saturating_sub(1),
            _ => 0,
        };
        let mut nodes = Vec::new();
        for argument in &mut arguments[..eager] {
            let mut start = 0;
            while matches!(semantics(argument[start]), Semantics::Post(_, None)) && argument[start].gives == node.gives
            {
                start += 1 + if argument[start].arity == 2 { subtree_len(&argument[start + 1..]) } else { 0 };
            }
            nodes.extend(argument.drain(..start));
            if !is_pure(argument) {
                break;
            }
        }
        if semantics(node) == Semantics::If(Op::NoShorter) {
            for argument in &mut arguments[..2] {
                let turns =
                    argument.iter().take_while(|&&it| matches!(semantics(it), Semantics::Apply(Op::Turn | Op::Invert)));
                argument.drain(..turns.count());
            }
        }
        match &arguments[..] {
            [factor, vector]
                if semantics(node) == Semantics::Apply(Op::Scale) && *factor == [self.vocabulary.number(2.0)] =>
            {
                nodes.extend(self.vocabulary.find(Semantics::Apply(Op::Double), Type::Vector).iter().chain(vector));
            }
            [a, b, then, otherwise] if then == otherwise && is_pure(a) && is_pure(b) => nodes.extend(then),
            _ => nodes.extend([node].iter().chain(arguments.iter().flatten())),
        }
        nodes
    }
}
