//! Turns a graph into code: one pass backwards finds what is needed, and one forwards gives that its registers.
//!
//! A tree is compiled for a few dozen steps, so mispredicted branches here would cost as much as running it. Both passes
//! therefore treat every value alike.

use super::graph::{Graph, Id, Posting, ROOT};
use crate::program::Port;
use crate::program::code::{Code, Cursor, Guard, Instruction, Opcode, Post, Register, TURN};

/// A branch with fewer instructions is run whether or not a lane takes it: the jump would cost more, on average.
const WORTH_SKIPPING: u32 = 4;

/// A value is needed while the code runs.
const RUNNING: u8 = 1;
/// The lanes of a branch are needed afterwards, for posts.
const AFTER: u8 = 2;

#[derive(Clone, Copy, Default)]
struct Slot {
    needed: u8,
    /// The instructions from here to the end.
    to_go: u32,
    /// The [extra](Instruction::extra) of its instruction.
    extra: u32,
    register: Register,
}

#[derive(Default)]
pub(super) struct Scheduler {
    /// One for each value, and one for the end.
    slots: Vec<Slot>,
    sensors: Vec<(Port, Id)>,
}

impl Scheduler {
    pub fn schedule(&mut self, graph: &Graph, keep: impl Fn(&&Posting) -> bool) -> Code {
        self.slots.clear();
        self.slots.resize(graph.values.len() + 1, Slot::default());
        let (mut code, posts) = (Code::default(), graph.posts.iter().filter(&keep));

        for &id in graph.effects.iter().chain([&graph.output]) {
            self.slots[id as usize].needed |= RUNNING;
        }
        for post in posts.clone() {
            self.slots[post.branch as usize].needed |= AFTER;
            self.slots[post.value as usize].needed |= RUNNING;
        }
        let guards = self.find_needed(graph);
        self.load_leaves(graph, &mut code);
        self.emit(graph, guards, &mut code);

        if graph.has_loops {
            self.link_loops(graph, &mut code);
        }

        let register = |id: Id| self.slots[id as usize].register;
        code.posts.reserve_exact(graph.posts.len());
        code.posts.extend(posts.map(|it| Post {
            port: it.port,
            guard: register(it.branch),
            value: register(it.value),
        }));
        code.output = register(graph.output);
        code.listens = !graph.effects.is_empty();
        let effects = graph.effects.iter().map(|&id| Port::unpacked(graph.at(id).extra));
        code.highest_index = effects.chain(code.posts.iter().map(|it| it.port)).fold(0, |it, port| port.index.max(it));
        code
    }

    /// Going backwards meets every use of a value before the value. It gives the number of guards.
    fn find_needed(&mut self, graph: &Graph) -> usize {
        let (slots, mut to_go, mut guards) = (&mut self.slots[..], 0, 0);
        for (id, value) in graph.values.iter().enumerate().skip(1).rev() {
            let is_branch = matches!(value.opcode, Some(Opcode::Where | Opcode::Unless | Opcode::Each));
            let end = std::hint::select_unpredictable(is_branch, value.extra as usize, id + 1);
            let length = to_go - slots[end].to_go;
            let needed = slots[id].needed | u8::from(length >= WORTH_SKIPPING);
            to_go += u32::from(needed & RUNNING & u8::from(value.opcode.is_some()));
            guards += usize::from(needed & AFTER != 0);
            let extra = std::hint::select_unpredictable(is_branch, length, value.extra);
            slots[id] = Slot { needed, to_go, extra, register: TURN };

            // A branch's first operand is its parent, which is needed whenever it is.
            let [a, b, c] = value.operands.map(|operand| operand as usize);
            slots[a].needed |= needed;
            slots[b].needed |= u8::from(needed != 0);
            slots[c].needed |= u8::from(needed != 0);
        }
        slots[ROOT as usize].to_go = to_go;
        guards
    }

    /// Points the end of each loop at its start, and lists the sets and fields that are read.
    fn link_loops(&self, graph: &Graph, code: &mut Code) {
        let index = |id: Id| self.slots[ROOT as usize].to_go - self.slots[id as usize].to_go;
        for (id, value) in (0..).zip(&graph.values).filter(|&(id, _)| self.slots[id as usize].needed != 0) {
            match value.opcode {
                Some(Opcode::Include) => code.instructions[index(id) as usize].extra = index(value.operands[2]),
                Some(Opcode::Start) => code.fields.push(Port { kind: Cursor(value.extra).set(), index: u16::MAX }),
                Some(Opcode::Field | Opcode::Pick) => code.fields.push(Port::unpacked(value.extra)),
                _ => {}
            }
        }
        code.fields.sort_unstable();
        code.fields.dedup();
    }

    fn load_leaves(&mut self, graph: &Graph, code: &mut Code) {
        let (slots, mut registers) = (&mut self.slots, TURN + 1..);
        self.sensors.clear();
        self.sensors.extend(graph.sensors.iter().filter(|&&(_, id)| slots[id as usize].needed != 0));
        // One order for all programs lets the processor predict which sensor is next.
        self.sensors.sort_unstable_by_key(|&(port, _)| port.packed());
        for (&(_, id), register) in self.sensors.iter().zip(&mut registers) {
            slots[id as usize].register = register;
        }
        code.sensors = self.sensors.iter().map(|&(port, _)| port).collect();
        for &(id, value) in &graph.constants {
            if slots[id as usize].needed != 0 {
                slots[id as usize].register = registers.start;
                code.constants.push((registers.start, value));
                registers.start += 1;
            }
        }
        code.registers = registers.start as usize;
    }

    /// Writes every value to the next free slots, and moves on from a slot only if the value belongs there.
    fn emit(&mut self, graph: &Graph, guards: usize, code: &mut Code) {
        let (slots, mut next) = (&mut self.slots[..], code.registers as Register);
        let blank = Instruction { opcode: Opcode::Select, to: TURN, a: TURN, b: TURN, c: TURN, extra: 0 };
        code.instructions = vec![blank; slots[ROOT as usize].to_go as usize + 1];
        code.guards = vec![Guard { to: TURN, parent: TURN, test: TURN, flip: 0 }; guards + 1];
        let (mut instructions, mut guards) = (0, 0);
        for (id, value) in graph.values.iter().enumerate() {
            let Some(opcode) = value.opcode else { continue };
            let [a, b, c] = value.operands.map(|operand| slots[operand as usize].register);
            let Slot { needed, extra, .. } = slots[id];
            let flip = if opcode == Opcode::Unless { u32::MAX } else { 0 };
            code.instructions[instructions] = Instruction { opcode, to: next, a, b, c, extra };
            code.guards[guards] = Guard { to: next, parent: a, test: b, flip };
            slots[id].register = next;
            instructions += usize::from(needed & RUNNING);
            guards += usize::from(needed & AFTER != 0);
            next += u32::from(needed != 0);
        }
        code.instructions.pop();
        code.guards.pop();
        code.registers = next as usize;
    }
}
