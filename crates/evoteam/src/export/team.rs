//! The parts of an exported team: its functions, its sensors and messages, and recorded turns to test it by.

use std::collections::{BTreeMap, HashSet};

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Port, Primitive, Semantics, Team, Tree, Type};
use evoteam_core::trace::TurnRecord;

use super::algebra::{operation, step, tidy};
use super::dialect::{comment, fill, identifiers};
use super::listing::{Line, Names, Writer};

/// A sensor or a message.
pub struct Word {
    pub name: String,
    /// The type of a sensor.
    pub kind: &'static str,
    /// What it means, safe for a line comment, if its world says.
    pub about: Option<String>,
}

/// A message of a recorded turn.
pub struct Call {
    pub message: String,
    pub answered: bool,
    /// What it carried, or its answer.
    pub value: String,
    /// Each sensor afterwards.
    pub senses: Vec<String>,
}

pub struct Turn {
    pub agent: u32,
    pub output: u32,
    pub senses: Vec<String>,
    pub posts: Vec<Call>,
    pub effects: Vec<Call>,
    /// As a vector, whatever its type.
    pub value: String,
}

/// What a team that steers on a grid needs besides its programs.
pub struct Steering {
    /// The functions of these names.
    pub step: String,
    pub tidy: String,
    /// The world's radius, as a literal.
    pub radius: String,
}

pub struct TeamParts {
    pub sensors: Vec<Word>,
    pub messages: Vec<Word>,
    /// The numbers of the world that the comments on those refer to, as literals.
    pub constants: BTreeMap<&'static str, String>,
    pub sends: bool,
    pub asks: bool,
    pub performs: bool,
    /// The operations, and the programs after them.
    pub functions: Vec<String>,
    /// The function for each output, and whether it gives a vector.
    pub entries: Vec<(String, bool)>,
    pub steering: Option<Steering>,
    pub turns: Vec<Turn>,
    /// How many blocks the deepest line lies in.
    pub depth: usize,
}

impl TeamParts {
    /// Only a world on a grid has a `radius`.
    pub fn new(team: &Team, names: &Names, turns: &[TurnRecord], radius: Option<f32>) -> Self {
        let (dialect, vocabulary) = (names.dialect, names.vocabulary);
        let mut seen = HashSet::new();
        let operations = team.trees().flat_map(|tree| tree.iter()).filter_map(|&node| match vocabulary.of(node) {
            Primitive { semantics: Semantics::Apply(op) | Semantics::If(op), takes, .. } if seen.insert(*op) => {
                Some(operation(dialect, *op, &takes[..takes.len().min(2)]))
            }
            _ => None,
        });
        let (mut functions, mut entries, mut depth): (Vec<String>, _, _) = (operations.collect(), Vec::new(), 0);
        let outputs = vocabulary.outputs();
        for (place, (output, word)) in
            outputs.iter().zip(identifiers(outputs.iter().map(|it| it.name.as_str()))).enumerate()
        {
            let (gives, [parameters, arguments]) = (dialect.type_of(output.gives), dialect.program);
            let mut suffix =
                if outputs.len() == 1 { String::new() } else { format!("_{}", word.trim_end_matches('_')) };
            while entries.iter().any(|(it, _)| *it == format!("act{suffix}")) {
                suffix += &place.to_string();
            }
            let mut dispatch = Vec::new();
            for (agent, program) in team.programs.iter().enumerate() {
                let (name, body) = (format!("program{agent}{suffix}"), Writer::body(names, &program[place]));
                depth = body.iter().map(|line| line.indent).fold(depth, usize::max);
                functions.push(function(&fill(dialect.function, &[&name, parameters, gives]), &body, dialect.end));
                let call = fill(dialect.give, &[&format!("{name}({arguments})")]);
                let test = fill(dialect.when, &[&format!("agent == {agent}")]);
                let is_last = agent + 1 == team.programs.len();
                dispatch.extend(if is_last {
                    vec![(0, call)]
                } else {
                    vec![(0, test), (1, call), (0, dialect.end.to_owned())]
                });
            }
            let dispatch: Vec<Line> =
                dispatch.into_iter().map(|(indent, text)| Line { indent, text, branch: 0, unless: None }).collect();
            let parameters = format!("{}, {parameters}", fill(dialect.parameter, &["agent", dialect.types[3]]));
            let entry = format!("act{suffix}");
            functions.push(function(
                &fill(dialect.public_function, &[&entry, &parameters, gives]),
                &dispatch,
                dialect.end,
            ));
            entries.push((entry, output.gives == Type::Vector));
        }

        let words = |messages: bool| {
            let chosen = names.used().filter(|(_, primitive)| primitive.communicates() == messages);
            chosen
                .map(|(name, primitive)| Word {
                    name: name.to_owned(),
                    kind: dialect.type_of(primitive.gives),
                    about: Some(comment(&primitive.about)).filter(|about| !about.is_empty()),
                })
                .collect()
        };
        let any = |wanted: fn(Semantics) -> bool| names.used().any(|(_, primitive)| wanted(primitive.semantics));
        let constants = names.used().flat_map(|(_, primitive)| &primitive.constants);
        Self {
            sensors: words(false),
            messages: words(true),
            constants: constants.map(|&(name, value)| (name, dialect.number(value))).collect(),
            sends: any(|semantics| matches!(semantics, Semantics::Post(..))),
            asks: any(|semantics| matches!(semantics, Semantics::Ask(_))),
            performs: any(|semantics| matches!(semantics, Semantics::Do(..))),
            functions,
            entries,
            steering: radius.map(|x| Steering {
                step: step(dialect),
                tidy: tidy(dialect),
                radius: names.value(Type::Number, Vec2 { x, y: 0.0 }),
            }),
            turns: turns.iter().map(|turn| recorded(turn, team.program(turn.agent as usize), names)).collect(),
            depth,
        }
    }

    /// Whether any function holds this text. C compilers warn of a helper that nothing calls.
    pub fn uses(&self, text: &str) -> bool {
        let steering = self.steering.iter().flat_map(|steering| [&steering.step, &steering.tidy]);
        self.functions.iter().chain(steering).any(|function| function.contains(text))
    }
}

fn function(head: &str, body: &[Line], end: &str) -> String {
    let lines = body.iter().filter(|line| !line.text.is_empty());
    let body: String = lines.map(|line| format!("{}{}\n", "    ".repeat(line.indent + 1), line.text)).collect();
    format!("{head}\n{body}{end}").trim_end().to_owned()
}

fn recorded(turn: &TurnRecord, program: &[Tree], names: &Names) -> Turn {
    let vector = |of: Type, value: Vec2<f32>| {
        names.value(Type::Vector, if of == Type::Vector { value } else { Vec2 { y: 0.0, ..value } })
    };
    // A sensor that the engine never read cannot matter.
    let senses = |readings: &[(Port, Vec2<f32>)]| -> Vec<String> {
        let reading = |(_, primitive): (&str, &Primitive)| {
            let Semantics::Sense(sensor) = primitive.semantics else { return None };
            let latest = readings.iter().rfind(|(port, _)| *port == sensor.port);
            Some(names.value(primitive.gives, latest.map_or_else(Vec2::default, |reading| reading.1)))
        };
        names.used().filter_map(reading).collect()
    };
    let post = |&(port, value): &(Port, Vec2<f32>)| {
        let (name, primitive) =
            names.used().find(|(_, it)| matches!(it.semantics, Semantics::Post(own, _) if own == port))?;
        let value = match (&primitive.takes[..], &primitive.parameter) {
            (&[carried, _], _) => vector(carried, value),
            (_, parameter) => vector(Type::Number, parameter.as_ref().map_or_else(Vec2::default, |_| value)),
        };
        Some(Call { message: name.to_owned(), answered: false, value, senses: Vec::new() })
    };
    let mut readings = turn.senses.clone();
    let effects = turn.effects.iter().filter_map(|effect| {
        let is_it =
            |semantics| matches!(semantics, Semantics::Ask(port) | Semantics::Do(port, _) if port == effect.port);
        let (name, _) = names.used().find(|(_, primitive)| is_it(primitive.semantics))?;
        readings.extend(&effect.changes);
        let value = vector(Type::Vector, effect.answer.unwrap_or_default());
        Some(Call { message: name.to_owned(), answered: effect.answer.is_some(), value, senses: senses(&readings) })
    });
    Turn {
        agent: turn.agent,
        output: turn.output,
        senses: senses(&turn.senses),
        posts: turn.posts.iter().filter_map(post).collect(),
        effects: effects.collect(),
        value: vector(program[turn.output as usize][0].gives, turn.value),
    }
}
