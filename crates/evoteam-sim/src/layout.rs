//! A declaration, checked and numbered.

use std::ops::Range;

use indexmap::IndexMap;

use super::{Action, Better, Content, Declaration, language};
use evoteam_core::Baseline;
use evoteam_core::comm::Channel;
use evoteam_core::error::ensure;
use evoteam_core::error::{quoted, unknown};
use evoteam_core::settings::Document;
use evoteam_core::strategy::{self, Fact, Facts, Kind};
use evoteam_core::{Design, Error, Metric, Origin, Result, Source, Spec};

/// The `world.name` of a simulator that lives in the program that calls evoteam.
pub const OWN: &str = "own";

pub(super) const POSITION: usize = 0;
pub(super) const PRESENT: usize = 1;

const MAX_AGENTS: usize = 10_000;
const MAX_FIELDS: usize = 4096;
/// The most trees in a program, options in a choice, and metrics.
pub(super) const MAX_NAMES: usize = 256;

/// What evoteam measures itself, unless a world has a metric of that name.
const COUNTS: [(&str, &str); 3] = [
    ("messages", "facts and commands sent, lost ones too"),
    ("steps", "the last step that was run"),
    ("turns", "programs evaluated"),
];

/// An action of a role.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its place in [`Layout::actions`].
    pub field: usize,
    /// How it is decided.
    pub action: Action,
    /// The trees that decide it.
    pub outputs: Range<usize>,
}

/// Where the things of a role lie.
#[derive(Clone, Debug)]
pub struct RoleLayout {
    /// Its agents.
    pub agents: Range<usize>,
    /// The field of each sensor.
    pub sensors: Vec<usize>,
    /// The field of each state.
    pub states: Vec<usize>,
    /// Each of its facts and events, with its field.
    pub facts: Vec<(usize, usize)>,
    /// Its actions.
    pub actions: Vec<Slot>,
}

/// A declaration in the form that is run.
#[derive(Clone, Debug)]
pub struct Layout {
    /// What was declared.
    pub declaration: Declaration,
    /// All that agents report: `position`, `present`, and every sensor, fact, event and state. Those that share a name
    /// share a field.
    pub fields: IndexMap<String, Content>,
    /// All that agents decide. A choice is the number of its option.
    pub actions: IndexMap<String, Content>,
    /// The roles.
    pub roles: Vec<RoleLayout>,
    /// The roles, agents and facts as strategies know them.
    pub facts: Facts,
    /// The `[channel]` table.
    pub channel: Channel,
    /// What searches see.
    pub spec: Spec,
}

impl Layout {
    /// Reads the declaration that an experiment holds.
    pub fn read(document: &mut Document) -> Result<Self> {
        Self::new(Declaration::read(document, None)?, document)
    }

    /// Takes the declaration of a simulator in this program, and notes it in the experiment. So a run folder can be read
    /// without the simulator.
    pub fn own(declaration: &Declaration, document: &mut Document) -> Result<Self> {
        let note = &[" A simulator in the program that made this run."];
        let other = |name: &String| (name != OWN).then(|| "that is not the world that was passed".to_owned());
        document.take("world", "name", note, OWN.to_owned(), other)?;
        Self::new(Declaration::read(document, Some(declaration))?, document)
    }

    fn new(declaration: Declaration, document: &mut Document) -> Result<Self> {
        let spec = Spec {
            metrics: metrics(&declaration).map_err(|fault| document.error("world.metrics", fault))?,
            maps: vec!["simulated".to_owned()],
            training_maps: 0..1,
            test_maps: 0..1,
            origin: Origin::Simulator,
            ..Spec::default()
        };
        let (roles, agents, facts, defaults) = Default::default();
        let facts = Facts { roles, agents, facts, defaults, longest_interval: (declaration.steps / 2).clamp(1, 10) };
        let (fields, actions, roles) = Default::default();
        let mut layout = Self { declaration, fields, actions, roles, facts, channel: Channel::read(document)?, spec };
        layout.arrange().map_err(|fault| document.error("world.roles", fault))?;
        layout.add_baselines()?;
        Ok(layout)
    }

    /// Numbers the agents, fields, facts and trees, and makes the language.
    fn arrange(&mut self) -> Result<()> {
        let roles = &self.declaration.roles;
        let readable = || roles.values().flat_map(|role| role.sensors.iter().chain(&role.facts).chain(&role.events));
        let position = readable().find(|(name, _)| *name == "position").map_or(Content::Vector, |(_, it)| *it);
        self.fields.extend([("position".to_owned(), position), ("present".to_owned(), Content::Number)]);
        let mut outputs = 0;
        for (number, (name, role)) in roles.iter().enumerate() {
            let first = self.facts.agents.len();
            ensure((1..=MAX_AGENTS - first).contains(&role.count), || {
                format!("each role has at least one agent, and all together have at most {MAX_AGENTS}")
            })?;
            self.facts.agents.resize(first + role.count, number);
            self.facts.roles.push(strategy::Role { name: name.clone(), states: role.states.clone() });

            let mut field = |name: &str, content| intern(&mut self.fields, name, content);
            let sensors = role.sensors.iter().map(|(name, &content)| field(name, content)).collect::<Result<_>>()?;
            let states = role.states.iter().map(|name| field(name, Content::Number)).collect::<Result<_>>()?;
            let mut facts = Vec::new();
            for (kind, declared) in [(Kind::Single, &role.facts), (Kind::Multi, &role.events)] {
                for (name, &content) in declared {
                    facts.push((self.facts.facts.len(), field(name, content)?));
                    self.facts.facts.push(Fact::new(name, kind, number));
                }
            }
            let mut actions = Vec::new();
            for (name, action) in &role.actions {
                let (content, trees) = measure_action(name, action)?;
                let field = intern(&mut self.actions, name, content)?;
                actions.push(Slot { field, action: action.clone(), outputs: outputs..outputs + trees });
                outputs += trees;
            }
            self.roles.push(RoleLayout { agents: first..first + role.count, sensors, states, facts, actions });
        }
        self.facts.check()?;
        ensure(outputs <= MAX_NAMES, || format!("the actions need {outputs} trees; the limit is {MAX_NAMES}"))?;
        let has_facts = self.facts.pairs().next().is_some();
        ensure(outputs > 0 || has_facts, || {
            "there is nothing to evolve: give a role an action, or a fact that another agent could hear".to_owned()
        })?;

        self.spec.agents = self.facts.agents.len();
        self.spec.vocabulary = if outputs > 0 { language::vocabulary(self)? } else { Default::default() };
        self.spec.facts = if has_facts { self.facts.clone() } else { Facts::default() };
        self.spec.topics = self.facts.topics();
        self.spec.topics.extend(self.declaration.commands.then(|| "command".to_owned()));
        Ok(())
    }

    fn add_baselines(&mut self) -> Result<()> {
        for (name, text) in &self.declaration.baselines {
            let design = Design::parse(&Source::new(format!("the baseline {name}"), text), &self.spec)?;
            self.spec.baselines.push(Baseline { name: name.clone(), design, shown: true });
        }
        for (name, strategy) in [("broadcast", self.facts.broadcast()), ("silence", self.facts.silence())] {
            if self.spec.has_facts() && !self.declaration.baselines.contains_key(name) {
                let shown = !self.spec.has_programs();
                self.spec.baselines.push(Baseline { name: name.to_owned(), design: strategy.into(), shown });
            }
        }
        Ok(())
    }

    /// The role of an agent.
    pub fn role_of(&self, agent: usize) -> &RoleLayout {
        &self.roles[self.facts.agents[agent]]
    }

    /// The name of a field.
    pub fn name_of(&self, field: usize) -> &str {
        self.fields.get_index(field).map_or("", |(name, _)| name)
    }

    /// The field with this name, and what it holds.
    pub fn field(&self, name: &str) -> Result<(usize, Content)> {
        let found = self.fields.get_full(name).map(|(field, _, &content)| (field, content));
        found.ok_or_else(|| Error::Failure(unknown("sensor, fact or state", name, self.fields.keys())))
    }

    /// Puts metrics in the order of the declaration, and refuses any that are missing or unknown.
    pub fn in_order(&self, metrics: &[(impl AsRef<str>, f64)]) -> Result<Vec<f64>> {
        let declared = &self.declaration.metrics;
        if let Some((name, _)) = metrics.iter().find(|(name, _)| !declared.contains_key(name.as_ref())) {
            return Err(Error::Failure(unknown("metric", name.as_ref(), declared.keys())));
        }
        let value = |wanted: &String| {
            let found = metrics.iter().find(|(name, _)| name.as_ref() == wanted).map(|&(_, value)| value);
            found.ok_or_else(|| Error::Failure(format!("the world gave no value for its metric `{wanted}`")))
        };
        declared.keys().map(value).collect()
    }

    /// An episode's row of metrics: the declared ones, and then its `[messages, steps, turns]`.
    pub fn row(&self, mut metrics: Vec<f64>, counts: [u64; 3]) -> Result<Vec<f64>> {
        let (given, declared) = (metrics.len(), self.declaration.metrics.len());
        if given != declared {
            return Err(Error::Failure(format!("the world gave {given} metrics, but declares {declared}")));
        }
        let count = |metric: &Metric| COUNTS.iter().position(|(name, _)| *name == metric.name);
        metrics.extend(self.spec.metrics[declared..].iter().filter_map(count).map(|place| counts[place] as f64));
        Ok(metrics)
    }
}

/// Refuses a name that goals, programs or exported code could not spell, or could not tell from one of the `others`.
pub(super) fn check_name<'a>(name: &str, mut others: impl Iterator<Item = &'a String>) -> Result<()> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure(is_word, || format!("{} must start with a letter, and hold only letters, digits and `_`", quoted(name)))?;
    ensure(!others.any(|other| other.eq_ignore_ascii_case(name)), || {
        format!("the name {} is taken; letter case makes no difference", quoted(name))
    })
}

/// The place of a name among `fields`, to which it is added if it is new.
fn intern(fields: &mut IndexMap<String, Content>, name: &str, content: Content) -> Result<usize> {
    if !fields.contains_key(name) {
        check_name(name, fields.keys())?;
        ensure(fields.len() < MAX_FIELDS, || format!("there are more names than the limit of {MAX_FIELDS}"))?;
    }
    let entry = fields.entry(name.to_owned());
    let place = entry.index();
    ensure(*entry.or_insert(content) == content, || format!("`{name}` is declared with two different types"))?;
    Ok(place)
}

/// What an action holds, and how many trees decide it.
fn measure_action(name: &str, action: &Action) -> Result<(Content, usize)> {
    let fault = |fault: &str| Err(Error::Input(format!("the action {} {fault}", quoted(name))));
    match action {
        Action::Value(Content::Any) => fault("cannot be of the type `any`"),
        Action::Value(content) => Ok((*content, 1)),
        Action::Choice(options) if (1..=MAX_NAMES).contains(&options.len()) => {
            (0..options.len()).try_for_each(|place| check_name(&options[place], options[..place].iter()))?;
            Ok((Content::Number, options.len()))
        }
        Action::Nearest(options) if !options.as_flattened().iter().all(|it| it.is_finite()) => fault("must be finite"),
        Action::Nearest(options) if (1..=MAX_NAMES).contains(&options.len()) => Ok((Content::Number, 1)),
        _ => fault(&format!("must have from 1 to {MAX_NAMES} options")),
    }
}

fn metrics(declaration: &Declaration) -> Result<Vec<Metric>> {
    let declared = &declaration.metrics;
    ensure((1..=MAX_NAMES).contains(&declared.len()), || {
        format!(r#"declare from 1 to {MAX_NAMES} metrics, as in {{ reward = "max" }}"#)
    })?;
    let (mut metrics, sizes) = (Vec::new(), ["nodes", "rows"].map(str::to_owned));
    for (place, (name, better)) in declared.iter().enumerate() {
        check_name(name, declared.keys().take(place).chain(&sizes))?;
        metrics.push(match better {
            Better::Max if name.eq_ignore_ascii_case(Metric::SOLVED) => {
                Metric { name: name.clone(), ..Metric::success("measured by the world; 0 if the job was not finished") }
            }
            Better::Max => Metric::progress(name, "measured by the world; more is better").signed(),
            Better::Min => Metric::cost(name, "measured by the world; less is better").signed(),
        });
    }
    let free = COUNTS.into_iter().filter(|(name, _)| !declared.keys().any(|own| own.eq_ignore_ascii_case(name)));
    metrics.extend(free.map(|(name, about)| Metric::cost(name, about)));
    Ok(metrics)
}
