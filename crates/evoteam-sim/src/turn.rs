//! The turn of some agents with one program: their trees run, and the values become actions and memory.

use evoteam_core::lanes::{Bools, Floats, Lanes, MAX_LANES, Mask, Vec2};
use evoteam_core::program::{Code, Interpreter, Real, TeamCode, Type, Value};
use evoteam_core::trace::{Decoded, TurnRecord};

use crate::block::{Block, load, number, store};
use crate::declaration::{Action, Content};
use crate::language::LAST;
use crate::schema::{ActionSchema, RoleSchema};

/// Beyond this, a vector's size cannot change which option is the nearest, and could overflow.
const FAR: f32 = 1e18;

pub(crate) struct BlockTurn<'a, 'b, L: Lanes> {
    pub block: &'a mut Block<'b, L>,
    pub interpreter: &'a mut Interpreter<L>,
    pub team: &'a TeamCode,
    /// An agent that has the program.
    pub agent: usize,
    /// The lanes that take the turn.
    pub lanes: Mask,
}

impl<L: Lanes> BlockTurn<'_, '_, L> {
    /// `kept` is working memory.
    #[inline(always)]
    pub fn take(&mut self, role: &RoleSchema, kept: &mut Vec<Value<L>>) {
        let (simd, first, layout) = (self.block.lanes, self.block.first, self.block.scene.layout);
        for action in &role.actions {
            let value = self.decide(action);
            store(
                simd,
                &mut self.block.state.actions[action.index],
                layout.actions[action.index].parts(),
                first,
                self.lanes,
                value,
            );
        }
        // Every tree reads the memory of the step before, so none is written until all have run.
        kept.clear();
        for &(index, output) in &role.memory {
            let value = self.run(output);
            kept.push(if layout.memory[index] == Content::Bool { truth(value.x) } else { value.tidy() });
        }
        for (&(index, _), &value) in role.memory.iter().zip(&*kept) {
            store(simd, &mut self.block.state.memory[index], layout.memory[index].parts(), first, self.lanes, value);
        }
        if self.block.state.records.is_some() {
            self.note_decoded(role);
        }
    }

    /// Completes the records of a turn, which is that of one lane, with its actions and its memory.
    #[inline(never)]
    fn note_decoded(&mut self, role: &RoleSchema) {
        let Block { lanes, first, scene, .. } = *self.block;
        let lane = self.lanes.into_iter().next().expect("a lane takes the turn");
        let (state, layout) = (&mut *self.block.state, scene.layout);
        let read = |column: &[f32], parts| load(lanes, column, parts, first).get(lane);
        let mut decoded = Vec::new();
        for action in &role.actions {
            let value = read(&state.actions[action.index], layout.actions[action.index].parts());
            let allowed = action
                .mask
                .and_then(|mask| scene.columns[mask].chunks_exact(layout.columns[mask].width()).nth(first + lane));
            let mask: Vec<bool> = allowed.unwrap_or_default().iter().map(|&it| it != 0.0).collect();
            let of_tree = |output: usize| Decoded { value, feedback: read(&state.last[output], 2), mask: mask.clone() };
            decoded.extend(action.outputs.clone().map(of_tree));
        }
        for &(index, _) in &role.memory {
            let value = read(&state.memory[index], layout.memory[index].parts());
            decoded.push(Decoded { value, feedback: value, mask: Vec::new() });
        }
        for (record, decoded) in state.records.iter_mut().flatten().rev().zip(decoded.into_iter().rev()) {
            record.decoded = Some(decoded);
        }
    }

    /// The value of an action. Where a mask allows nothing, the first option is taken.
    #[inline(always)]
    fn decide(&mut self, schema: &ActionSchema) -> Value<L> {
        let mut best = Best::new(Floats::splat(self.block.lanes, 0.0));
        let mut value = number(best.index);
        for (option, output) in schema.outputs.clone().enumerate() {
            value = self.run(output);
            if let Action::Choice(_) = schema.action {
                // Any number beats NaN.
                best.offer(option, value.x.all(f32::NEG_INFINITY).larger(value.x), self.allowed(schema, option));
            }
        }
        let action = match &schema.action {
            Action::Value(Content::Bool) => truth(value.x),
            Action::Value(_) => finite(value, f32::MAX),
            Action::Among(_) => number(value.x.larger(best.index)),
            Action::Choice(_) => number(best.index),
            Action::Nearest(options) => {
                let value = finite(value, FAR);
                // The nearest option o to v has the greatest v·o − o·o/2, which loses no digits to a large v.
                for (option, &[x, y]) in options.iter().enumerate() {
                    let score = value.x * x as f32 + value.y * y as f32 - (0.5 * (x * x + y * y)) as f32;
                    best.offer(option, score, self.allowed(schema, option));
                }
                number(best.index)
            }
        };
        for (option, output) in schema.outputs.clone().enumerate() {
            let is_read = self.team.of(self.agent, output).sensors().iter().any(|sensor| sensor.kind == LAST);
            if is_read || self.block.state.records.is_some() {
                self.keep_last(&schema.action, action, option, output);
            }
        }
        action
    }

    #[inline(always)]
    fn allowed(&self, schema: &ActionSchema, option: usize) -> Option<Bools<L>> {
        let mask = schema.mask.filter(|&mask| !self.block.scene.columns[mask].is_empty())?;
        Some(Bools::from_mask(self.block.lanes, self.block.allowed(mask, option, self.lanes)))
    }

    /// Stores what `last` reads in the next step: the value, the vector that was taken, or whether this option was.
    #[inline(always)]
    fn keep_last(&mut self, action: &Action, decided: Value<L>, option: usize, output: usize) {
        let simd = self.block.lanes;
        let mut last = decided.tidy();
        match action {
            Action::Choice(_) => last = number(decided.x.all(1.0).only(decided.x.is(option as f32))),
            Action::Nearest(options) => {
                for (option, &[x, y]) in options.iter().enumerate() {
                    last = Value::select(
                        decided.x.is(option as f32),
                        Value::splat(simd, Vec2 { x: x as f32, y: y as f32 }),
                        last,
                    );
                }
            }
            _ => {}
        }
        let state = &mut *self.block.state;
        let room = 2 * (state.rows() + MAX_LANES);
        state.last[output].resize(room, 0.0);
        store(simd, &mut state.last[output], 2, self.block.first, self.lanes, last);
    }

    /// Runs a tree, and notes its commands.
    #[inline(always)]
    fn run(&mut self, output: usize) -> Value<L> {
        let code = self.team.of(self.agent, output);
        self.block.output = output;
        self.interpret(code);
        if !code.posts().is_empty() || self.block.state.records.is_some() {
            self.note(code, output);
        }
        *self.interpreter.output(code)
    }

    /// It is a kernel of its own, so that the interpreter is compiled once for each width.
    #[inline(never)]
    fn interpret(&mut self, code: &Code) {
        self.block.lanes.kernel(
            #[inline(always)]
            || self.interpreter.run(code, self.lanes, self.block),
        );
    }

    #[inline(never)]
    fn note(&mut self, code: &Code, output: usize) {
        let (state, first) = (&mut *self.block.state, self.block.first);
        let of_type =
            |gives: Type, value: Vec2<f32>| if gives == Type::Number { Vec2 { y: 0.0, ..value } } else { value };
        let sent = self.interpreter.sent(code.posts());
        for post in sent.posts() {
            let gives = if post.port.kind == Type::Number as u16 { Type::Number } else { Type::Vector };
            let command =
                |lane| (first + lane, post.port.index.into(), of_type(gives, sent.value(post).get(lane).tidy()));
            state.commands.extend(sent.lanes(post).into_iter().map(command));
        }
        if state.records.is_some() {
            let gives = self.block.scene.layout.spec.vocabulary.outputs()[output].gives;
            for lane in self.lanes {
                let record = self.interpreter.record(code, lane);
                let elements = code.elements(self.block.lanes, lane, self.block);
                let state = &mut *self.block.state;
                let agent = ((first + lane) % state.agents) as u32;
                let (value, effects) = (of_type(gives, record.value), std::mem::take(&mut state.effects));
                let record = TurnRecord { agent, output: output as u32, value, effects, elements, ..record };
                state.records.get_or_insert_default().push(record);
            }
        }
    }
}

/// The first option with the highest score so far.
struct Best<L: Lanes> {
    index: Floats<L>,
    /// NaN until an option has been allowed.
    score: Floats<L>,
}

impl<L: Lanes> Best<L> {
    #[inline(always)]
    fn new(zero: Floats<L>) -> Self {
        Self { index: zero, score: zero.all(f32::NAN) }
    }

    #[inline(always)]
    fn offer(&mut self, option: usize, score: Floats<L>, allowed: Option<Bools<L>>) {
        let mut is_better = !self.score.at_least(score);
        if let Some(allowed) = allowed {
            is_better = is_better & allowed;
        }
        self.index = Floats::select(is_better, score.all(option as f32), self.index);
        self.score = Floats::select(is_better, score, self.score);
    }
}

/// 1 above 0, and else 0.
#[inline(always)]
fn truth<L: Lanes>(x: Floats<L>) -> Value<L> {
    number(x.all(1.0).only(x.above(x.all(0.0))))
}

/// NaN becomes 0, and each component is kept within the limit.
#[inline(always)]
fn finite<L: Lanes>(Vec2 { x, y }: Value<L>, limit: f32) -> Value<L> {
    Vec2 { x: x.only(x.equals(x)).within(limit), y: y.only(y.equals(y)).within(limit) }
}
