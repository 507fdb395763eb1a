//! The function for the whole step of a simulator's agent: it runs every tree, and decodes the actions and the memory.

use std::ops::Range;

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Decoder, Destination, Op};

use super::body::Body;
use super::dialect::{Kind, camel_case, comment, fill, identifiers, identifiers_except};
use super::names::{Names, Structure};
use super::operations::Operations;

/// Beyond this, a vector's size cannot change which option is the nearest, and could overflow.
const FAR: f32 = 1e18;

/// An action or a value of the memory, with the trees that decide it.
pub struct Decided<'a> {
    pub destination: &'a Destination,
    pub outputs: Range<usize>,
    /// Its member in the decision, if it is an action.
    pub member: String,
    pub kind: Kind,
}

impl Decided<'_> {
    /// Whether its mask is a parameter. That of a choice among a set lies in the set's elements.
    pub fn has_mask(&self) -> bool {
        matches!(self.destination.decoder, Decoder::Highest | Decoder::Nearest(_))
    }
}

/// The step of one role.
pub struct Step<'a> {
    pub function: String,
    /// The structure that it gives.
    pub gives: String,
    pub decided: Vec<Decided<'a>>,
}

impl<'a> Step<'a> {
    /// One for each role that acts. A built-in world has none.
    pub fn all(names: &Names<'a>) -> Vec<Self> {
        let mut roles: Vec<(&str, Vec<Decided>)> = Vec::new();
        for (index, output) in names.vocabulary.outputs().iter().enumerate() {
            let Some(destination) = &output.destination else { continue };
            if roles.last().is_none_or(|role| role.0 != output.role) {
                roles.push((&output.role, Vec::new()));
            }
            let decided = &mut roles.last_mut().expect("there is a role").1;
            let kind = match destination.decoder {
                Decoder::Value => output.gives.into(),
                Decoder::Truth => Kind::Truth,
                _ => Kind::Index,
            };
            match decided.last_mut() {
                Some(last) if destination.decoder == Decoder::Highest && last.destination.name == destination.name => {
                    last.outputs.end += 1;
                }
                _ => decided.push(Decided { destination, outputs: index..index + 1, member: String::new(), kind }),
            }
        }
        let (words, is_alone) = (identifiers(roles.iter().map(|role| role.0)), roles.len() == 1);
        let reserved = format!("{} {}", names.dialect.reserved, names.memory);
        let step = |((_, mut decided), role): ((_, Vec<Decided<'a>>), String)| {
            let members = identifiers_except(decided.iter().map(|it| &it.destination.name), &reserved);
            decided.iter_mut().zip(members).for_each(|(it, member)| it.member = member);
            let (function, prefix) = if is_alone {
                ("decide".to_owned(), String::new())
            } else {
                (format!("decide_{role}"), camel_case(&role))
            };
            Self { function, gives: prefix + "Decision", decided }
        };
        roles.into_iter().zip(words).map(step).collect()
    }

    pub fn structure(&self, names: &Names) -> Structure {
        let member = |it: &Decided| {
            let options: Vec<String> = match &it.destination.decoder {
                Decoder::Highest => {
                    let trees = &names.vocabulary.outputs()[it.outputs.clone()];
                    trees.iter().filter_map(|tree| tree.name.rsplit('.').next()).map(str::to_owned).collect()
                }
                Decoder::Nearest(options) => options.iter().map(|[x, y]| format!("({x}, {y})")).collect(),
                Decoder::Among => return names.member(&it.member, it.kind, "The index of the option."),
                Decoder::Value | Decoder::Truth => return names.member(&it.member, it.kind, ""),
            };
            let options: Vec<String> =
                options.iter().enumerate().map(|(index, it)| format!("{index} is {it}")).collect();
            names.member(&it.member, it.kind, &comment(&format!("{}.", options.join(", "))))
        };
        let actions = self.decided.iter().filter(|it| !it.destination.is_memory).map(member);
        let members = actions.chain(names.memory_member("For the senses of the agent's next step.")).collect();
        let about =
            format!("What `{}{}` gives: all that the agent does in a step.", names.dialect.prefix, self.function);
        Structure { name: self.gives.clone(), about, members }
    }

    /// The parameters that follow those of a turn.
    pub fn masks(&self, names: &Names) -> String {
        let masked = self.decided.iter().filter(|it| it.has_mask());
        masked.map(|it| format!(", {}", fill(names.dialect.mask, &[&format!("{}_mask", it.member)]))).collect()
    }

    /// `entries` are the functions of the trees.
    pub fn body(&self, entries: &[String], names: &Names<'a>, operations: &mut Operations) -> Body<'a> {
        let dialect = names.dialect;
        let mut body = Body::new(dialect);
        body.say(dialect.structure, &["d", &self.gives]);
        if !names.kept.is_empty() {
            body.say(dialect.copy, &[&format!("d.{}", names.memory), &format!("s.{}", names.memory)]);
        }
        for decided in &self.decided {
            let run = |output: usize| format!("{}{}(agent, s, radio)", dialect.prefix, entries[output]);
            let value = decode(decided, run, names, operations, &mut body);
            let action = format!("d.{}", decided.member);
            let value = if decided.destination.is_memory {
                &value
            } else {
                body.assign(&action, &value);
                &action
            };
            for (option, output) in decided.outputs.clone().enumerate() {
                let Some(kept) = names.kept_by(output) else { continue };
                let place = format!("d.{}.{}", names.memory, kept.name);
                let one_if = |test: &str| fill(dialect.choice, &[test, &dialect.number(1.0), &dialect.number(0.0)]);
                match &decided.destination.decoder {
                    Decoder::Value => body.assign(&place, &operations.tidy(decided.kind, value)),
                    Decoder::Truth => body.assign(&place, &one_if(value)),
                    Decoder::Highest => body.assign(&place, &one_if(&format!("{value} == {option}"))),
                    Decoder::Among => body.assign(&place, &fill(dialect.to_number, &[value])),
                    Decoder::Nearest(options) => {
                        for (option, &[x, y]) in options.iter().enumerate() {
                            body.open(dialect.when, &[&format!("{value} == {option}")]);
                            body.assign(&place, &dialect.value(Kind::Vector, Vec2 { x: x as f32, y: y as f32 }));
                            body.close();
                        }
                    }
                }
            }
        }
        body.say(dialect.give, &["d"]);
        body
    }
}

/// Writes what must come first, and gives an expression for an action. Where a mask allows nothing, it is the first option.
fn decode(
    decided: &Decided,
    run: impl Fn(usize) -> String,
    names: &Names,
    operations: &mut Operations,
    body: &mut Body,
) -> String {
    let (dialect, first) = (names.dialect, run(decided.outputs.start));
    let scores: Vec<String> = match &decided.destination.decoder {
        Decoder::Value if decided.destination.is_memory => return first,
        Decoder::Value => return operations.finite(decided.kind, &first, f32::MAX),
        Decoder::Truth => return format!("{first} > {}", dialect.number(0.0)),
        Decoder::Among => return fill(dialect.to_index, &[&operations.apply(Op::Max, &[first, dialect.number(0.0)])]),
        Decoder::Highest => {
            // Any number beats NaN.
            let score = |output| operations.apply(Op::Max, &[dialect.number(f32::NEG_INFINITY), run(output)]);
            decided.outputs.clone().map(score).map(|score| body.define(Kind::Number, &score)).collect()
        }
        Decoder::Nearest(options) => {
            let value = body.define(Kind::Vector, &operations.finite(Kind::Vector, &first, FAR));
            // The nearest option o to v has the greatest v·o − o·o/2.
            let score = |&[x, y]: &[f64; 2]| {
                let option = dialect.value(Kind::Vector, Vec2 { x: x as f32, y: y as f32 });
                let along = operations.apply(Op::Dot, &[&value, &option]);
                operations.apply(Op::Difference, &[along, dialect.number((0.5 * (x * x + y * y)) as f32)])
            };
            options.iter().map(score).collect()
        }
    };
    let best = body.accumulator(Kind::Vector, Vec2 { x: 0.0, y: f32::NAN });
    for (option, score) in scores.iter().enumerate() {
        body.open(dialect.when, &[&fill(dialect.allows, &[&format!("{}_mask", decided.member), &option.to_string()])]);
        body.assign(&best, &operations.keep_highest(&best, score, &dialect.number(option as f32)));
        body.close();
    }
    fill(dialect.to_index, &[&format!("{best}.x")])
}
