//! Compiles a team so that each run tells which branches it took.

use super::{Compiler, TeamCode};
use crate::lanes::{Lanes, Mask, Vec2};
use crate::program::record::TurnRecord;
use crate::program::{Code, Host, Interpreter, Node, Port, Primitive, Semantics, Team, Tree, Type, Value, Vocabulary};

/// A mark is a post that no world sees. It carries the number of the node that it stands above.
const MARK: Port = Port { kind: u16::MAX, index: 0 };

impl Tree {
    /// The first node of each branch: of each subtree that is evaluated only if a test comes out its way. Tests
    /// inside loops come out once for each element, and are left out.
    pub fn branches<'a>(&'a self, vocabulary: &'a Vocabulary) -> impl Iterator<Item = usize> + 'a {
        let mut loop_end = if self.options(vocabulary).is_some() { self.len() } else { 0 };
        let outside_loops = (0..self.len()).filter(move |&node| {
            if node >= loop_end && vocabulary.of(self[node]).semantics.loops_over().is_some() {
                loop_end = self.subtree(node).end;
            }
            node >= loop_end
        });
        outside_loops.flat_map(move |root| {
            let eager = match vocabulary.of(self[root]).semantics {
                Semantics::If(_) => Some(2),
                Semantics::Ask(_) => Some(0),
                _ => None,
            };
            eager.into_iter().flat_map(move |eager| self.arguments(root).skip(eager).map(|branch| branch.start))
        })
    }
}

impl Compiler {
    /// Compiles a team with all of its posts, and so that [`Interpreter::branches`] works.
    pub fn compile_traced(&mut self, team: &Team, vocabulary: &Vocabulary) -> TeamCode {
        let mut marked = vocabulary.clone();
        let marks = [Type::Vector, Type::Number].map(|gives| {
            let mark = Primitive::new("", &[gives], gives, Semantics::Post(MARK, None));
            marked.add(Primitive { parameter: Some(0.0..=f32::MAX), ..mark });
            marked.node(marked.primitives().len() as u16 - 1)
        });
        let mark_up = |tree: &Tree| {
            let mut starts_branch = vec![false; tree.len()];
            tree.branches(vocabulary).for_each(|start| starts_branch[start] = true);
            let nodes = tree.iter().enumerate().flat_map(|(place, &node)| {
                let mark = Node { literal: Vec2 { x: place as f32, y: 0.0 }, ..marks[node.gives as usize] };
                starts_branch[place].then_some(mark).into_iter().chain([node])
            });
            Tree::new(&nodes.collect::<Vec<_>>())
        };
        let programs = team.programs.iter().map(|program| program.iter().map(mark_up).collect()).collect();
        let mut compiled = self.compile(&Team { programs }, &marked, true);
        for code in &mut compiled.codes {
            code.marks = code.posts.extract_if(.., |post| post.port == MARK).collect();
        }
        compiled
    }
}

impl Code {
    /// The [elements](TurnRecord::elements) that it reads in a lane.
    pub fn elements<L: Lanes>(&self, lanes: L, lane: usize, host: &mut dyn Host<L>) -> Vec<(Port, u32, Vec2<f32>)> {
        let mut elements = Vec::new();
        for &field in &self.fields {
            let (mut from, mut value) = (0, Value::splat(lanes, Vec2::default()));
            while let Some((element, _)) = host.next_element(field.kind, from, Mask(1 << lane)) {
                if field.index != u16::MAX {
                    host.field(field, element, &mut value);
                }
                elements.push((field, element as u32, value.get(lane)));
                from = element + 1;
            }
        }
        elements
    }
}

impl<L: Lanes> Interpreter<L> {
    /// The first node of each branch that the [traced](Compiler::compile_traced) code that has just run took in a lane.
    pub fn branches(&self, code: &Code, lane: usize) -> Vec<u32> {
        let sent = self.sent(&code.marks);
        code.marks
            .iter()
            .filter(|mark| sent.lanes(mark).has(lane))
            .map(|mark| sent.value(mark).x.get(lane) as u32)
            .collect()
    }

    /// All that traced code has just done in a lane, but for whose turn it was and its effects, which the world knows.
    pub fn record(&self, code: &Code, lane: usize) -> TurnRecord {
        let sent = self.sent(&code.posts);
        let made = code.posts.iter().filter(|post| sent.lanes(post).has(lane));
        TurnRecord {
            branches: self.branches(code, lane),
            value: self.output(code).get(lane),
            senses: code.sensors.iter().copied().zip(self.sensed().iter().map(|value| value.get(lane))).collect(),
            posts: made.map(|post| (post.port, sent.value(post).get(lane))).collect(),
            ..TurnRecord::default()
        }
    }
}
