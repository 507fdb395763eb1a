//! Lays a graph out as code. Dead values are dropped, and each live one goes in the deepest branch that holds all of
//! its uses, so that it is skipped when no lane takes that branch.

use super::graph::{BranchId, Expr, Graph, Id, Posting};
use crate::lanes::Vec2;
use crate::program::code::{Code, Guard, Instruction, Post, Register, TURN};
use crate::program::interpret::Opcode;

/// A branch with fewer instructions is run whether or not a lane takes it: the jump would cost more, on average.
const WORTH_SKIPPING: u32 = 4;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Place {
    /// The branch that the value goes in, or `NONE` while it has no use.
    home: BranchId,
    /// The next value in that branch.
    next: Id,
    register: Register,
}

#[derive(Clone, Copy)]
struct Block {
    first: Id,
    /// Instructions in it and below it.
    size: u32,
    /// Whether an instruction needs to know its lanes.
    guarded: bool,
    /// Whether a post does.
    posts: bool,
    register: Register,
}

#[derive(Default)]
pub(super) struct Scheduler {
    places: Vec<Place>,
    blocks: Vec<Block>,
    code: Code,
}

impl Scheduler {
    pub fn schedule(&mut self, graph: &Graph, keep: impl Fn(&&Posting) -> bool) -> Code {
        self.places.clear();
        self.places.resize(graph.values.len(), Place { home: NONE, next: NONE, register: TURN });
        self.blocks.clear();
        self.blocks
            .resize(graph.branches.len(), Block { first: NONE, size: 0, guarded: false, posts: false, register: TURN });
        let posts = graph.posts.iter().filter(&keep);

        self.need(graph, graph.output, 0);
        for &Posting { branch, value, .. } in posts.clone() {
            self.blocks[branch as usize].posts = true;
            if let Some(value) = value {
                self.need(graph, value, branch);
            }
        }
        self.code = Code { listens: graph.listens, ..Code::default() };
        self.place_values(graph);
        self.load_leaves(graph);
        self.code.instructions.reserve(2 * self.blocks[0].size as usize);
        self.emit(graph, 0);

        for branch in 1..graph.branches.len() as BranchId {
            if self.blocks[branch as usize].posts {
                let guard = self.guard(graph, branch);
                self.code.guards.push(guard);
            }
        }
        let post = |&Posting { port, branch, value, .. }: &Posting| Post {
            port,
            guard: self.blocks[branch as usize].register,
            value: value.map_or(TURN, |value| self.register(value)),
        };
        self.code.posts = posts.map(post).collect();
        self.code.output = self.register(graph.output);
        std::mem::take(&mut self.code)
    }

    /// Notes that a branch uses a value.
    #[inline]
    fn need(&mut self, graph: &Graph, value: Id, mut branch: BranchId) {
        if matches!(graph.values[value as usize].expr, Expr::Sense(_) | Expr::Constant(..)) {
            self.places[value as usize].home = 0;
            return;
        }
        let home = &mut self.places[value as usize].home;
        while *home != NONE && *home != branch {
            let deeper = if *home > branch { &mut *home } else { &mut branch };
            *deeper = graph.branches[*deeper as usize].parent;
        }
        *home = branch;
    }

    /// Gives each live value its home. Going backwards meets every use of a value before the value.
    fn place_values(&mut self, graph: &Graph) {
        // A test must be known before its branch starts, but what makes the branch need it is only met later.
        for value in graph.values.iter().filter(|value| matches!(value.expr, Expr::Effect(_))) {
            self.blocks[value.branch as usize].guarded = true;
        }
        for (id, branch) in graph.branches.iter().enumerate().skip(1).rev() {
            let Block { guarded, posts, .. } = self.blocks[id];
            self.blocks[branch.parent as usize].guarded |= guarded;
            self.blocks[branch.parent as usize].posts |= posts;
            if guarded || posts {
                self.need(graph, branch.test, branch.parent);
            }
        }

        for (id, value) in graph.values.iter().enumerate().rev() {
            let used = self.places[id].home;
            let home = match value.expr {
                Expr::End(_) | Expr::Effect(_) => value.branch,
                Expr::Sense(_) | Expr::Constant(..) => continue,
                _ if used == NONE => continue,
                Expr::SenseAgain(_) => value.branch,
                Expr::Apply(_, a, b) => {
                    self.need(graph, a, used);
                    self.need(graph, b, used);
                    used
                }
                Expr::Select(test, then, otherwise) => {
                    let [first, second] = if used == value.branch { value.arms } else { [used; 2] };
                    self.need(graph, test, used);
                    self.need(graph, then, first);
                    self.need(graph, otherwise, second);
                    used
                }
            };
            let block = &mut self.blocks[home as usize];
            self.places[id].next = std::mem::replace(&mut block.first, id as Id);
            block.size += u32::from(!matches!(value.expr, Expr::End(_)));
        }

        for (id, branch) in graph.branches.iter().enumerate().skip(1).rev() {
            let block = &mut self.blocks[id];
            block.guarded |= block.size >= WORTH_SKIPPING;
            let Block { size, guarded, .. } = *block;
            self.blocks[branch.parent as usize].size += size;
            self.blocks[branch.parent as usize].guarded |= guarded;
        }
    }

    fn load_leaves(&mut self, graph: &Graph) {
        let live = |id: &usize| self.places[*id].home != NONE;
        let mut sensors: Vec<_> = (0..graph.values.len())
            .filter(live)
            .filter_map(|id| if let Expr::Sense(port) = graph.values[id].expr { Some((port, id)) } else { None })
            .collect();
        sensors.sort_unstable();
        self.code.registers = 1;
        for &(_, id) in &sensors {
            self.places[id].register = self.fresh();
        }
        self.code.sensors = sensors.into_iter().map(|(port, _)| port).collect();
        for (id, value) in graph.values.iter().enumerate() {
            if let Expr::Constant(x, y) = value.expr
                && self.places[id].home != NONE
            {
                self.places[id].register = self.fresh();
                self.code
                    .constants
                    .push((self.places[id].register, Vec2 { x: f32::from_bits(x), y: f32::from_bits(y) }));
            }
        }
    }

    fn emit(&mut self, graph: &Graph, branch: BranchId) {
        let mut id = self.blocks[branch as usize].first;
        while id != NONE {
            let lanes = self.blocks[branch as usize].register;
            match graph.values[id as usize].expr {
                Expr::End(inner) => self.emit_branch(graph, inner),
                Expr::Apply(op, a, b) => self.push(id, op.into(), [self.register(a), self.register(b), 0]),
                Expr::Select(test, then, otherwise) => {
                    self.push(id, Opcode::Select, [then, otherwise, test].map(|operand| self.register(operand)));
                }
                Expr::SenseAgain(port) => self.push(id, Opcode::Sense, [0, port.kind.into(), port.index.into()]),
                Expr::Effect(port) => self.push(id, Opcode::Effect, [lanes, port.kind.into(), port.index.into()]),
                Expr::Constant(..) | Expr::Sense(_) => unreachable!("leaves are in no block"),
            }
            id = self.places[id as usize].next;
        }
    }

    fn emit_branch(&mut self, graph: &Graph, branch: BranchId) {
        let Block { guarded, size, .. } = self.blocks[branch as usize];
        if !guarded {
            if size > 0 {
                self.emit(graph, branch);
            }
            return;
        }
        let Guard { to, parent, test, flip } = self.guard(graph, branch);
        let opcode = if flip == 0 { Opcode::Where } else { Opcode::Unless };
        let start = self.code.instructions.len();
        self.code.instructions.push(Instruction { opcode, to, a: parent, b: test, c: 0 });
        self.emit(graph, branch);
        self.code.instructions[start].c = self.code.instructions.len() as u32;
    }

    fn guard(&mut self, graph: &Graph, id: BranchId) -> Guard {
        let branch = graph.branches[id as usize];
        if self.blocks[id as usize].register == TURN {
            self.blocks[id as usize].register = self.fresh();
        }
        Guard {
            to: self.blocks[id as usize].register,
            parent: self.blocks[branch.parent as usize].register,
            test: self.register(branch.test),
            flip: if branch.holds { 0 } else { u32::MAX },
        }
    }

    fn push(&mut self, value: Id, opcode: Opcode, [a, b, c]: [u32; 3]) {
        let to = self.fresh();
        self.places[value as usize].register = to;
        self.code.instructions.push(Instruction { opcode, to, a, b, c });
    }

    fn register(&self, value: Id) -> Register {
        self.places[value as usize].register
    }

    fn fresh(&mut self) -> Register {
        self.code.registers += 1;
        self.code.registers as Register - 1
    }
}
