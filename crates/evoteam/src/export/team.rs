//! The parts of an exported team: its structures, its functions, its messages, and recorded turns to test it by.

use std::collections::BTreeMap;

use evoteam_core::program::{Output, Semantics, Team};
use evoteam_core::trace::TurnRecord;

use super::body::Body;
use super::decision::Step;
use super::dialect::{Kind, comment, fill, identifiers};
use super::names::{Names, Structure};
use super::operations::{Operations, step, tidy};
use super::program;
use super::self_test::Case;

/// What a team that steers on a grid needs besides its programs.
pub struct Steering {
    /// The functions of these names.
    pub step: String,
    pub tidy: String,
    /// The world's radius, as a literal.
    pub radius: String,
}

pub struct TeamParts {
    pub structures: Vec<Structure>,
    /// Whether `Senses` has any set.
    pub has_sets: bool,
    /// The name of each message, and what it means.
    pub messages: Vec<(String, String)>,
    /// The numbers of the world that the comments on sensors and messages refer to, as literals.
    pub constants: BTreeMap<&'static str, String>,
    pub sends: bool,
    pub asks: bool,
    pub performs: bool,
    /// The operations, and the programs after them.
    pub functions: Vec<String>,
    /// For C's header, the head of the function for each output.
    pub turn_heads: Vec<String>,
    /// For C's header, the head of the function for each role's whole step.
    pub step_heads: Vec<String>,
    pub steering: Option<Steering>,
    pub cases: Vec<Case>,
    /// How many blocks the deepest line lies in.
    pub depth: usize,
}

impl TeamParts {
    /// Only a world on a grid has a `radius`.
    pub fn new<'a>(team: &Team, names: &'a Names<'a>, recorded: &[Vec<TurnRecord>], radius: Option<f32>) -> Self {
        let (dialect, outputs) = (names.dialect, names.vocabulary.outputs());
        let entries = entry_names(outputs);
        let parameters =
            format!("{}, {}", fill(dialect.parameter, &["agent", dialect.type_of(Kind::Index)]), dialect.program);
        let head = |name: &str, parameters: &str, gives: &str| {
            fill(dialect.public_function, &[name, parameters, gives]).trim_end_matches(" {").to_owned()
        };
        let mut operations = Operations::new(dialect);
        let (mut functions, mut turn_heads, mut step_heads, mut depth) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for (output, entry) in entries.iter().enumerate() {
            let gives = dialect.type_of(outputs[output].gives.into());
            let mut dispatch = Body::new(dialect);
            for (agent, trees) in team.programs.iter().enumerate() {
                let name = entry.replacen("act", &format!("program{agent}"), 1);
                let body = program::body(&trees[output], output, names, &mut operations);
                depth = depth.max(body.depth);
                functions.push(body.function(dialect.function, &name, dialect.program, gives));
                let call = format!("{name}(s, radio)");
                if agent + 1 == team.programs.len() {
                    dispatch.say(dialect.give, &[&call]);
                } else {
                    dispatch.open(dialect.when, &[&format!("agent == {agent}")]);
                    dispatch.say(dialect.give, &[&call]);
                    dispatch.close();
                }
            }
            functions.push(dispatch.function(dialect.public_function, entry, &parameters, gives));
            turn_heads.push(head(entry, &parameters, gives));
        }
        let steps = Step::all(names);
        for step in &steps {
            let parameters = parameters.clone() + &step.masks(names);
            let body = step.body(&entries, names, &mut operations);
            functions.push(body.function(dialect.public_function, &step.function, &parameters, &step.gives));
            step_heads.push(head(&step.function, &parameters, &step.gives));
        }

        let any = |wanted: fn(Semantics) -> bool| names.messages.iter().any(|it| wanted(it.primitive.semantics));
        let constants = names.sensors.iter().chain(&names.messages).flat_map(|word| &word.primitive.constants);
        Self {
            structures: names.structures().into_iter().chain(steps.iter().map(|step| step.structure(names))).collect(),
            has_sets: !names.arrays.is_empty(),
            messages: names.messages.iter().map(|it| (it.name.clone(), comment(&it.primitive.about))).collect(),
            constants: constants.map(|&(name, value)| (name, dialect.number(value))).collect(),
            sends: any(|semantics| matches!(semantics, Semantics::Post(..))),
            asks: any(|semantics| matches!(semantics, Semantics::Ask(_))),
            performs: any(|semantics| matches!(semantics, Semantics::Do(..))),
            functions: operations.into_functions().chain(functions).collect(),
            turn_heads,
            step_heads,
            steering: radius.map(|it| Steering {
                step: step(dialect),
                tidy: tidy(dialect),
                radius: dialect.number(it),
            }),
            cases: recorded.iter().map(|turns| Case::new(turns, &entries, &steps, names)).collect(),
            depth,
        }
    }

    /// Whether any function holds this text. C compilers warn of a helper that nothing calls.
    pub fn uses(&self, text: &str) -> bool {
        let steering = self.steering.iter().flat_map(|steering| [&steering.step, &steering.tidy]);
        self.functions.iter().chain(steering).any(|function| function.contains(text))
    }
}

/// The name of the function for each output.
fn entry_names(outputs: &[Output]) -> Vec<String> {
    let mut entries = Vec::new();
    for (index, word) in identifiers(outputs.iter().map(|output| &output.name)).into_iter().enumerate() {
        let mut entry =
            if outputs.len() == 1 { "act".to_owned() } else { format!("act_{}", word.trim_end_matches('_')) };
        while entries.contains(&entry) {
            entry += &index.to_string();
        }
        entries.push(entry);
    }
    entries
}
