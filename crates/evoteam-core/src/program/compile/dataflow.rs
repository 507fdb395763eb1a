//! The compiler's graph as nested blocks, for those who turn a tree into source code.

use super::graph::{Graph, Id, ROOT};
use super::lower::lower;
use crate::lanes::Vec2;
use crate::program::code::{Cursor, Opcode};
use crate::program::{Fold, Op, Port, Tree, Vocabulary};

/// A tree after constant folding, common subexpression elimination and loop-invariant code motion. Values that nothing
/// needs are still there. Values have no types: a number is the `x` of a vector.
#[derive(Clone, Debug)]
pub struct Dataflow {
    /// Every value. They refer to each other by their indices here.
    pub values: Vec<Definition>,
    /// The values of each block, in the order of evaluation. The first block is the whole tree. A value is used only
    /// later in its own block, or in blocks within that.
    pub blocks: Vec<Vec<usize>>,
    /// The tree's value.
    pub output: usize,
}

/// How a value comes about.
#[derive(Clone, Copy, Debug)]
pub enum Definition {
    /// It never varies.
    Constant(Vec2<f32>),
    /// A sensor, as it is at this point of the turn.
    Sense(Port),
    /// A pure operation. One that takes one value has it twice.
    Apply(Op, [usize; 2]),
    /// An effect. As a test it says whether there is an answer, and as a value it is that answer.
    Effect(Port),
    /// A message, with the value that it carries. It has no value itself.
    Post(Port, Option<usize>),
    /// Runs one of two blocks.
    If {
        /// The value that decides.
        test: usize,
        /// The blocks for when it holds, and for when it fails.
        blocks: [usize; 2],
        /// The value after each block, unless the blocks run only for their messages.
        arms: Option<[usize; 2]>,
    },
    /// Runs a block for each element of a set.
    Loop {
        /// How the values of the elements are combined.
        fold: Fold,
        /// The set.
        set: u16,
        /// The block.
        block: usize,
        /// The value of one element.
        value: usize,
    },
    /// A field of the element that the loop with this block is at.
    Field(Port, usize),
    /// A field of the element whose index is this value, or 0 if that is negative.
    Pick(Port, usize),
}

impl Tree {
    /// What the compiler makes of it as the tree of an output.
    pub fn dataflow(&self, output: usize, vocabulary: &Vocabulary) -> Dataflow {
        let mut graph = Graph::default();
        lower(self, vocabulary.outputs()[output].options, vocabulary, &mut graph, &mut ());
        let count = graph.values.len();
        // A block has the index of the graph's branch.
        let mut flow = Dataflow {
            values: vec![Definition::Constant(Vec2::default()); count],
            blocks: vec![Vec::new(); count],
            output: graph.output as usize,
        };
        let constants = graph.constants.iter().map(|&(id, value)| (id, Definition::Constant(value)));
        for (id, leaf) in constants.chain(graph.sensors.iter().map(|&(port, id)| (id, Definition::Sense(port)))) {
            flow.add(ROOT, id as usize, leaf);
        }
        // For each test, its latest block for when it holds. An effect has none, so it gets an empty one.
        let mut then_blocks = Vec::from_iter(0..count);
        let mut posts = graph.posts.iter().peekable();
        for (id, value) in graph.values.iter().enumerate() {
            let [a, b, _] = value.operands.map(|operand| operand as usize);
            let port = Port::unpacked(value.extra);
            let definition = match value.opcode {
                None | Some(Opcode::Start | Opcode::Each | Opcode::Include) => None,
                Some(Opcode::Where) => {
                    then_blocks[b] = id;
                    None
                }
                Some(Opcode::Unless) => Some(Definition::If { test: b, blocks: [then_blocks[b], id], arms: None }),
                Some(Opcode::Select) => match flow.blocks[value.branch as usize].pop().map(|it| flow.values[it]) {
                    Some(Definition::If { test, blocks, .. }) => {
                        Some(Definition::If { test, blocks, arms: Some([a, b]) })
                    }
                    _ => unreachable!("a selection follows its branches"),
                },
                Some(Opcode::Sense) => Some(Definition::Sense(port)),
                Some(Opcode::Effect) => Some(Definition::Effect(port)),
                Some(Opcode::Finish) => {
                    let cursor = Cursor(graph.values[a].extra);
                    let [_, value, block] = graph.values[b].operands.map(|operand| operand as usize);
                    Some(Definition::Loop { fold: cursor.fold(), set: cursor.set(), block, value })
                }
                // The block of a loop comes right after its start.
                Some(Opcode::Field) => Some(Definition::Field(port, a + 1)),
                Some(Opcode::Pick) => Some(Definition::Pick(port, a)),
                Some(opcode) => opcode.op().map(|op| Definition::Apply(op, [a, b])),
            };
            definition.into_iter().for_each(|definition| flow.add(value.branch, id, definition));
            while let Some(post) = posts.next_if(|post| post.after as usize == id) {
                flow.blocks[post.branch as usize].push(flow.values.len());
                flow.values.push(Definition::Post(post.port, (post.value != ROOT).then_some(post.value as usize)));
            }
        }
        flow
    }
}

impl Dataflow {
    fn add(&mut self, branch: Id, id: usize, definition: Definition) {
        self.values[id] = definition;
        self.blocks[branch as usize].push(id);
    }
}
