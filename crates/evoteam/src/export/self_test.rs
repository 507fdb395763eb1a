//! The turns that the engine recorded, as the text of an exported file's self-test.

use std::collections::BTreeSet;

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Port, Semantics};
use evoteam_core::trace::TurnRecord;

use super::decision::Step;
use super::dialect::{Kind, fill};
use super::names::{Array, FORBIDDEN, Names, Word};
use super::program::carried;

/// A message of a recorded turn.
pub struct Message {
    pub name: String,
    pub answered: bool,
    /// What it carried, or its answer.
    pub value: String,
    /// The senses afterwards.
    pub senses: String,
}

/// A call of an exported function, and what must come of it.
pub struct Replay {
    /// It reads the variables `senses` and `radio`.
    pub call: String,
    /// The type of its result.
    pub gives: String,
    pub posts: Vec<Message>,
    pub effects: Vec<Message>,
    /// Pairs of vectors that must be equal. They read the variable `result`.
    pub checks: Vec<[String; 2]>,
}

/// The calls that start from one state of the senses.
pub struct Case {
    /// The statements that define its sets and masks.
    pub arrays: Vec<String>,
    pub senses: String,
    pub replays: Vec<Replay>,
}

struct Writer<'a> {
    names: &'a Names<'a>,
    turns: &'a [TurnRecord],
    arrays: Vec<String>,
}

impl Case {
    /// `turns` are one turn in a built-in world, and all those of an agent's step in a simulator.
    pub fn new(turns: &[TurnRecord], entries: &[String], steps: &[Step], names: &Names) -> Self {
        let (mut writer, dialect) = (Writer { names, turns, arrays: Vec::new() }, names.dialect);
        let senses = writer.senses(&turns.iter().flat_map(|turn| turn.senses.clone()).collect::<Vec<_>>());
        let call = |function: &str, masks: &str| {
            format!("{}{function}({}, senses, {}{masks})", dialect.prefix, turns[0].agent, dialect.radio)
        };
        let check = |actual: &str, kind, expected: Vec2<f32>| {
            let expected = if kind == Kind::Vector { expected } else { Vec2 { y: 0.0, ..expected } };
            [dialect.as_vector(kind, actual), dialect.value(Kind::Vector, expected)]
        };
        let mut replays = Vec::new();
        for turn in turns {
            let kind = names.vocabulary.outputs()[turn.output as usize].gives.into();
            let (call, checks) = (call(&entries[turn.output as usize], ""), vec![check("result", kind, turn.value)]);
            replays.push(writer.replay(call, dialect.type_of(kind), std::slice::from_ref(turn), checks));
        }
        let first = turns[0].output as usize;
        if let Some(step) = steps.iter().find(|step| step.decided[0].outputs.start == first) {
            let record = |output: usize| turns[output - first].decoded.clone().unwrap_or_default();
            let (mut masks, mut checks) = (String::new(), Vec::new());
            for decided in &step.decided {
                let action = record(decided.outputs.start);
                if decided.has_mask() {
                    let allowed = action.mask.iter().map(|&it| dialect.truths[usize::from(it)].to_owned()).collect();
                    masks += &format!(", {}", writer.array(dialect.type_of(Kind::Truth), allowed));
                }
                if !decided.destination.is_memory {
                    checks.push(check(&format!("result.{}", decided.member), decided.kind, action.value));
                }
                checks.extend(decided.outputs.clone().filter_map(|output| {
                    let kept = names.kept_by(output)?;
                    let member = format!("result.{}.{}", names.memory, kept.name);
                    Some(check(&member, kept.gives.into(), record(output).feedback))
                }));
            }
            replays.push(writer.replay(call(&step.function, &masks), &step.gives, turns, checks));
        }
        Self { arrays: writer.arrays, senses, replays }
    }
}

impl Writer<'_> {
    fn replay(&mut self, call: String, gives: &str, turns: &[TurnRecord], checks: Vec<[String; 2]>) -> Replay {
        let (names, dialect) = (self.names, self.names.dialect);
        let post = |&(port, value): &(Port, Vec2<f32>)| {
            let Word { name, primitive, .. } = names.message(port, true);
            let is_empty = primitive.takes.len() < 2 && primitive.parameter.is_none();
            let value = dialect.value(carried(primitive), if is_empty { Vec2::default() } else { value });
            let value = dialect.as_vector(carried(primitive), &value);
            Message { name: name.clone(), answered: false, value, senses: "senses".to_owned() }
        };
        let mut effects = Vec::new();
        for turn in turns {
            let mut readings = turn.senses.clone();
            for effect in &turn.effects {
                readings.extend(&effect.changes);
                let word = names.message(effect.port, false);
                let performs = matches!(word.primitive.semantics, Semantics::Do(..));
                effects.push(Message {
                    name: word.name.clone(),
                    answered: effect.answer.is_some(),
                    value: dialect.value(Kind::Vector, effect.answer.unwrap_or_default()),
                    senses: if performs { self.senses(&readings) } else { "senses".to_owned() },
                });
            }
        }
        let posts = turns.iter().flat_map(|turn| &turn.posts).map(post).collect();
        Replay { call, gives: gives.to_owned(), posts, effects, checks }
    }

    /// The `Senses` with the latest of these readings. A sensor that the engine never read cannot matter.
    fn senses(&mut self, readings: &[(Port, Vec2<f32>)]) -> String {
        let (names, dialect) = (self.names, self.names.dialect);
        let latest = |readings: &[(Port, Vec2<f32>)], port, kind| {
            dialect.value(kind, readings.iter().rfind(|it| it.0 == port).map_or_else(Vec2::default, |it| it.1))
        };
        let sensors = names.sensors.iter();
        let mut members: Vec<(&str, String)> =
            sensors.map(|it| (&*it.name, latest(readings, it.port, it.primitive.gives.into()))).collect();
        for array in &names.arrays {
            let elements = self.elements(array);
            let count = dialect.has_counts.then(|| (&*array.count, elements.len().to_string()));
            members.push((&array.name, self.array(&array.element, elements)));
            members.extend(count);
        }
        let kept = names.kept.iter().map(|kept| {
            let own = self.turns.iter().find(|turn| kept.output == Some(turn.output as usize));
            (&*kept.name, latest(own.map_or(readings, |turn| &turn.senses), kept.port, kept.gives.into()))
        });
        members.extend((!names.kept.is_empty()).then(|| (&*names.memory, dialect.literal("Memory", kept.collect()))));
        dialect.literal("Senses", members)
    }

    /// The elements of a set. An option that was absent is there too, and forbidden, so that indices stay the same.
    fn elements(&self, array: &Array) -> Vec<String> {
        let dialect = self.names.dialect;
        let recorded = self.turns.iter().flat_map(|turn| &turn.elements).filter(|it| it.0.kind == array.set);
        let present: BTreeSet<u32> = recorded.clone().map(|it| it.1).collect();
        let element = |index: u32| {
            let fields = array.fields.iter().map(|field| {
                let found = recorded.clone().find(|it| it.0 == field.port && it.1 == index);
                (&*field.name, dialect.value(field.primitive.gives.into(), found.map_or_else(Vec2::default, |it| it.2)))
            });
            let forbidden = (FORBIDDEN, dialect.truths[usize::from(!present.contains(&index))].to_owned());
            dialect.literal(&array.element, fields.chain(array.is_options.then_some(forbidden)).collect())
        };
        let indices = 0..present.last().map_or(0, |last| last + 1);
        indices.filter(|index| array.is_options || present.contains(index)).map(element).collect()
    }

    /// Defines an array, and gives an expression for it.
    fn array(&mut self, element: &str, values: Vec<String>) -> String {
        if values.is_empty() {
            return self.names.dialect.no_elements.to_owned();
        }
        let name = format!("array{}", self.arrays.len());
        self.arrays.push(fill(self.names.dialect.array, &[&name, element, &values.join(", ")]));
        name
    }
}
