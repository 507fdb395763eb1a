//! Writes a tree as statements. It reads the compiler's graph, so a common subexpression is written once, and what a
//! loop does not change stands before it.

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Dataflow, Definition, Fold, Op, Port, Primitive, Semantics, Tree};

use super::body::Body;
use super::dialect::{Kind, fill};
use super::names::{FORBIDDEN, Names};
use super::operations::{Operations, bare, signature};

/// A longer expression gets a variable.
const LONGEST: usize = 60;

/// What the rest of a tree wants of a value.
#[derive(Clone, Copy, Default)]
struct Demand {
    uses: usize,
    /// Whether any use takes it as a vector.
    is_vector: bool,
    /// How many loops enclose its deepest use.
    deepest: usize,
    /// Whether it must be written, for its value or for the messages in it.
    is_live: bool,
    /// Whether it must get a variable, so that it is computed only once.
    is_shared: bool,
}

/// Where the value of a block goes.
#[derive(Clone, Copy)]
enum Target<'a> {
    Return,
    Variable(&'a str),
}

struct Writer<'a, 'b> {
    names: &'a Names<'a>,
    operations: &'b mut Operations<'a>,
    output: usize,
    flow: &'b Dataflow,
    demands: Vec<Demand>,
    /// For each value that has been written, an expression for it.
    expressions: Vec<(String, Kind)>,
    /// For the block of each loop, the name of its index.
    indices: Vec<String>,
    body: Body<'a>,
}

/// The body of the function that the tree of an output is.
pub fn body<'a>(tree: &Tree, output: usize, names: &'a Names<'a>, operations: &mut Operations<'a>) -> Body<'a> {
    let flow = &tree.dataflow(output, names.vocabulary);
    let mut writer = Writer {
        names,
        operations,
        output,
        flow,
        demands: vec![Demand::default(); flow.values.len()],
        expressions: vec![(String::new(), Kind::Vector); flow.values.len()],
        indices: vec![String::new(); flow.blocks.len()],
        body: Body::new(names.dialect),
    };
    let gives = names.vocabulary.outputs()[output].gives.into();
    writer.demand(flow.output, gives, 0);
    writer.find_live(0, 0);
    writer.block(0, Some((flow.output, gives, Target::Return)));
    writer.body
}

/// The kind of what a post carries.
pub fn carried(post: &Primitive) -> Kind {
    if post.takes.len() == 2 { post.takes[0].into() } else { Kind::Number }
}

impl Writer<'_, '_> {
    fn demand(&mut self, id: usize, kind: Kind, loops: usize) {
        let demand = &mut self.demands[id];
        demand.uses += 1;
        demand.is_vector |= kind == Kind::Vector;
        demand.deepest = demand.deepest.max(loops);
    }

    /// The kind of a value that may be a number or a vector.
    fn demanded_kind(&self, id: usize) -> Kind {
        if self.demands[id].is_vector { Kind::Vector } else { Kind::Number }
    }

    /// Dead code elimination in a block within so many `loops`. Going backwards meets every use of a value before the
    /// value. It says whether anything in the block is live.
    fn find_live(&mut self, block: usize, loops: usize) -> bool {
        let mut any_live = false;
        for &id in self.flow.blocks[block].iter().rev() {
            let (Demand { uses, deepest, .. }, kind) = (self.demands[id], self.demanded_kind(id));
            let mut is_live = uses > 0;
            match self.flow.values[id] {
                Definition::Effect(_) => is_live = true,
                Definition::Post(port, value) => {
                    is_live = true;
                    let kind = carried(self.names.message(port, true).primitive);
                    value.into_iter().for_each(|value| self.demand(value, kind, loops));
                }
                Definition::If { test, blocks, arms } => {
                    arms.into_iter().flatten().filter(|_| is_live).for_each(|arm| self.demand(arm, kind, loops));
                    is_live |= self.find_live(blocks[1], loops) | self.find_live(blocks[0], loops);
                    is_live |= matches!(self.flow.values[test], Definition::Effect(_));
                    if is_live {
                        self.demand(test, Kind::Truth, loops);
                    }
                }
                _ if !is_live => {}
                Definition::Apply(op, operands) => {
                    operands.into_iter().zip(signature(op).0).for_each(|(it, kind)| self.demand(it, kind, loops));
                }
                Definition::Loop { fold, block, value, .. } => {
                    self.demand(value, if fold == Fold::Sum { kind } else { Kind::Number }, loops + 1);
                    self.find_live(block, loops + 1);
                }
                Definition::Pick(_, index) => self.demand(index, Kind::Number, loops),
                Definition::Constant(_) | Definition::Sense(_) | Definition::Field(..) => {}
            }
            self.demands[id] = Demand { is_live, is_shared: uses > 1 || deepest > loops, ..self.demands[id] };
            any_live |= is_live;
        }
        any_live
    }

    /// An expression of this kind for a value that has been written.
    fn read(&self, id: usize, wanted: Kind) -> String {
        match (self.flow.values[id], &self.expressions[id]) {
            (Definition::Constant(value), _) => self.names.dialect.value(wanted, value),
            (_, (text, Kind::Vector)) if wanted == Kind::Number => format!("{text}.x"),
            (_, (text, _)) => text.clone(),
        }
    }

    fn live(&self, block: usize) -> Vec<usize> {
        self.flow.blocks[block].iter().copied().filter(|&id| self.demands[id].is_live).collect()
    }

    /// Writes a block, and then delivers a value of some kind. A test that ends the block delivers from its own blocks.
    fn block(&mut self, block: usize, result: Option<(usize, Kind, Target)>) {
        let live = self.live(block);
        for &id in &live {
            match (self.flow.values[id], result) {
                (Definition::If { .. }, Some((value, kind, target)))
                    if value == id && live.last() == Some(&id) && self.demands[id].uses == 1 =>
                {
                    return self.conditional(id, Some((kind, target)));
                }
                _ => self.value(id),
            }
        }
        let dialect = self.names.dialect;
        match result.map(|(value, kind, target)| (self.read(value, kind), target)) {
            Some((value, Target::Return)) => self.body.say(dialect.give, &[bare(&value)]),
            Some((value, Target::Variable(name))) => self.body.assign(name, &value),
            None if live.is_empty() => self.body.say(dialect.nothing, &[]),
            None => {}
        }
    }

    #[inline(never)]
    fn value(&mut self, id: usize) {
        let (names, dialect) = (self.names, self.names.dialect);
        let (mut text, kind, needs_variable) = match self.flow.values[id] {
            Definition::Constant(_) => return,
            Definition::Sense(port) => self.sensor(port),
            Definition::Apply(op, operands) => {
                let (takes, gives) = signature(op);
                let arguments: Vec<String> =
                    operands.into_iter().zip(takes).map(|(it, of)| self.read(it, of)).collect();
                (self.operations.apply(op, &arguments), gives, self.demands[id].is_shared)
            }
            Definition::Effect(port) => {
                let word = names.message(port, false);
                if let Semantics::Do(..) = word.primitive.semantics {
                    return self.body.say(dialect.perform, &[&word.name]);
                }
                (self.body.name("answer"), Kind::Vector, false)
            }
            Definition::Post(port, value) => {
                let word = names.message(port, true);
                let kind = carried(word.primitive);
                let value = value.map_or_else(|| dialect.value(kind, Vec2::default()), |it| self.read(it, kind));
                return self.body.say(dialect.send, &[&word.name, &dialect.as_vector(kind, &value)]);
            }
            Definition::If { .. } if self.demands[id].uses == 0 => return self.conditional(id, None),
            Definition::If { .. } => {
                let (name, kind) = (self.body.name("v"), self.demanded_kind(id));
                self.body.say(dialect.declare, &[&name, dialect.type_of(kind)]);
                self.conditional(id, Some((kind, Target::Variable(&name))));
                (name, kind, false)
            }
            Definition::Loop { fold, set, block, value } => {
                let (name, kind) = self.reduction(id, fold, set, block, value);
                (name, kind, false)
            }
            Definition::Field(port, block) => {
                let (field, kind) = self.field(port, &self.indices[block]);
                (field, kind, false)
            }
            Definition::Pick(port, index) => {
                let index = self.read(index, Kind::Number);
                let (field, kind) = self.field(port, &fill(dialect.to_index, &[&index]));
                let is_empty = format!("{index} < {}", dialect.number(0.0));
                (fill(dialect.choice, &[&is_empty, &dialect.value(kind, Vec2::default()), &field]), kind, true)
            }
        };
        if needs_variable || text.len() > LONGEST {
            text = self.body.define(kind, &text);
        }
        self.expressions[id] = (text, kind);
    }

    /// A sensor, its kind, and whether an effect may change it before it is used.
    fn sensor(&self, port: Port) -> (String, Kind, bool) {
        if let Some(kept) = self.names.kept_at(port, self.output) {
            return (format!("s.{}.{}", self.names.memory, kept.name), kept.gives.into(), false);
        }
        let word = self.names.sensor(port);
        let is_volatile = matches!(word.primitive.semantics, Semantics::Sense(sensor) if sensor.volatile);
        let performs = self.names.messages.iter().any(|it| matches!(it.primitive.semantics, Semantics::Do(..)));
        (format!("s.{}", word.name), word.primitive.gives.into(), is_volatile && performs)
    }

    fn field(&self, port: Port, index: &str) -> (String, Kind) {
        let array = self.names.array(port.kind);
        match array.fields.iter().find(|field| field.port == port) {
            Some(field) => (format!("s.{}[{}].{}", array.name, bare(index), field.name), field.primitive.gives.into()),
            None => (fill(self.names.dialect.to_number, &[index]), Kind::Number),
        }
    }

    fn conditional(&mut self, id: usize, delivery: Option<(Kind, Target)>) {
        let Definition::If { test, blocks, arms } = self.flow.values[id] else { unreachable!("it is a test") };
        let condition = self.read(test, Kind::Truth);
        match self.flow.values[test] {
            Definition::Effect(port) => {
                self.body.open(self.names.dialect.ask, &[&self.names.message(port, false).name, &condition]);
            }
            _ => self.body.open(self.names.dialect.when, &[&condition]),
        }
        let result = |arm: usize| arms.zip(delivery).map(|(arms, (kind, target))| (arms[arm], kind, target));
        self.block(blocks[0], result(0));
        if delivery.is_some() || !self.live(blocks[1]).is_empty() {
            self.body.otherwise();
            self.block(blocks[1], result(1));
        }
        self.body.close();
    }

    /// Writes a loop, and gives the variable with its result.
    fn reduction(&mut self, id: usize, fold: Fold, set: u16, block: usize, value: usize) -> (String, Kind) {
        let (array, dialect) = (self.names.array(set), self.names.dialect);
        let kind = match fold {
            Fold::Sum => self.demanded_kind(id),
            Fold::Min | Fold::Max => Kind::Number,
            Fold::ArgMin => Kind::Vector,
        };
        let (result, index) = (self.body.accumulator(kind, fold.start()), self.body.name("i"));
        self.body.open(dialect.each, &[&index, &array.name, &array.count]);
        if array.is_options {
            self.body.say(dialect.skip, &[&format!("s.{}[{index}].{FORBIDDEN}", array.name)]);
        }
        self.indices[block] = index.clone();
        self.live(block).into_iter().for_each(|id| self.value(id));
        let value = self.read(value, if fold == Fold::Sum { kind } else { Kind::Number });
        let next = match fold {
            Fold::Sum => {
                self.operations.apply(if kind == Kind::Vector { Op::Add } else { Op::Sum }, &[&result, &value])
            }
            Fold::Min => self.operations.apply(Op::Min, &[&value, &result]),
            Fold::Max => self.operations.apply(Op::Max, &[&result, &value]),
            Fold::ArgMin => self.operations.keep_least(&result, &value, &fill(dialect.to_number, &[&index])),
        };
        self.body.assign(&result, &next);
        self.body.close();
        (result, kind)
    }
}
