//! A declaration, checked and numbered: the columns that a simulator reports, and the trees that each role runs.

use std::ops::Range;

use evoteam_core::error::{ensure, quoted, unknown};
use evoteam_core::strategy::{self, Fact, Facts, Kind};
use evoteam_core::{Error, Result};
use indexmap::IndexMap;

use crate::declaration::{Action, Content, Declaration, Neighbours, Role, Set};

/// The first two columns.
pub(crate) const POSITION: usize = 0;
pub(crate) const PRESENT: usize = 1;
/// The name of the set that the engine finds.
pub(crate) const NEIGHBOURS: &str = "neighbours";

const MAX_AGENTS: usize = 10_000;
const MAX_COLUMNS: usize = 4096;
const MAX_ELEMENTS: usize = 10_000;
/// The most numbers that all agents of an episode report in a step.
const MAX_REPORTED: usize = 1 << 28;
/// The most trees in a program, named options in a choice, and metrics.
pub(crate) const MAX_NAMES: usize = 256;

/// Something that a simulator reports of each agent, in an array of the shape `(episodes, agents[, elements][, 2])`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Column {
    /// What each value is.
    pub content: Content,
    /// How many values each agent has, if they are the field of a set or a mask.
    pub elements: Option<usize>,
    /// Whether it says who or what takes part. Where such a column is left out, all do.
    pub is_mask: bool,
}

impl Column {
    /// How many `f32` each agent has.
    pub fn width(&self) -> usize {
        self.elements.unwrap_or(1) * self.content.parts()
    }

    fn of(content: Content) -> Self {
        Self {
            content: if content == Content::Bool { Content::Number } else { content },
            elements: None,
            is_mask: false,
        }
    }
}

/// Where the elements of a set come from.
#[derive(Clone, Debug, PartialEq)]
pub enum Elements {
    /// The simulator reports them, and in this column which are present.
    Reported(usize),
    /// They are the options of a choice, of which this column says which are allowed. The last field is the index.
    Options(usize),
    /// They are other agents. The first field is the way to each.
    Neighbours,
}

/// A set that programs can read.
#[derive(Clone, Debug, PartialEq)]
pub struct SetSchema {
    /// Where its elements come from.
    pub elements: Elements,
    /// The most elements.
    pub most: usize,
    /// The name, the content and the column of each field. One that the engine works out has no column.
    pub fields: Vec<(String, Content, Option<usize>)>,
}

/// An action of a role.
#[derive(Clone, Debug)]
pub struct ActionSchema {
    /// Its index in [`Schema::actions`].
    pub index: usize,
    /// How it is decided.
    pub action: Action,
    /// The trees that decide it.
    pub outputs: Range<usize>,
    /// The column of its mask, if it is a choice.
    pub mask: Option<usize>,
}

/// Where the things of a role lie.
#[derive(Clone, Debug, Default)]
pub struct RoleSchema {
    /// Its agents.
    pub agents: Range<usize>,
    /// The column of each sensor.
    pub sensors: Vec<usize>,
    /// The column of each state.
    pub states: Vec<usize>,
    /// Each of its facts and events, with its column.
    pub facts: Vec<(usize, usize)>,
    /// The sets that it reads, and those of its options.
    pub sets: Vec<usize>,
    /// Its actions.
    pub actions: Vec<ActionSchema>,
    /// For each value of its memory: the index in [`Schema::memory`], and the tree.
    pub memory: Vec<(usize, usize)>,
    /// All of its trees.
    pub outputs: Range<usize>,
}

/// A declaration with a number for everything in it.
#[derive(Clone, Debug)]
pub struct Schema {
    /// What was declared.
    pub declaration: Declaration,
    /// All that agents report: `position`, `present`, every sensor, fact, event and state, each field of a set as
    /// `SET.FIELD` with `SET.present`, and `ACTION.mask`. Those that share a name share a column.
    pub columns: IndexMap<String, Column>,
    /// The sets that programs read, by name. That of a choice is called `ACTION.options`.
    pub sets: IndexMap<String, SetSchema>,
    /// All that agents decide. A choice is the index of its option.
    pub actions: IndexMap<String, Content>,
    /// All that agents keep for the next step.
    pub memory: IndexMap<String, Content>,
    /// The roles.
    pub roles: Vec<RoleSchema>,
    /// The roles, agents and facts as strategies know them.
    pub facts: Facts,
}

impl Schema {
    pub(crate) fn new(declaration: Declaration) -> Result<Self> {
        let roles = declaration.roles.clone();
        let facts = Facts { longest_interval: (declaration.steps / 2).clamp(1, 10), ..Facts::default() };
        let (columns, sets, actions, memory) = Default::default();
        let mut schema = Self { declaration, columns, sets, actions, memory, roles: Vec::new(), facts };

        let mut readable = roles.values().flat_map(|role| role.sensors.iter().chain(&role.facts).chain(&role.events));
        schema.add_column(
            "position",
            readable.find(|(name, _)| *name == "position").map_or(Content::Vector, |it| *it.1),
        )?;
        schema.columns.insert("present".to_owned(), Column { is_mask: true, ..Column::of(Content::Number) });
        roles.iter().try_for_each(|(name, role)| schema.add_role(name, role))?;
        for (number, role) in roles.values().enumerate() {
            role.neighbours.iter().try_for_each(|neighbours| schema.add_neighbours(number, neighbours))?;
        }
        schema.facts.check()?;

        let outputs = schema.outputs();
        ensure(outputs <= MAX_NAMES, || format!("the actions need {outputs} trees; the limit is {MAX_NAMES}"))?;
        ensure(outputs > 0 || schema.facts.pairs().next().is_some(), || {
            "there is nothing to evolve: give a role an action, or a fact that another agent could hear".to_owned()
        })?;
        let reported = schema.width() * schema.agents();
        ensure(reported <= MAX_REPORTED, || {
            format!("agents report {reported} numbers a step; the limit is {MAX_REPORTED}")
        })?;
        Ok(schema)
    }

    fn add_role(&mut self, name: &str, role: &Role) -> Result<()> {
        let (number, first) = (self.roles.len(), self.agents());
        ensure((1..=MAX_AGENTS - first).contains(&role.count), || {
            format!("each role has at least one agent, and all together have at most {MAX_AGENTS}")
        })?;
        self.facts.agents.resize(first + role.count, number);
        self.facts.roles.push(strategy::Role { name: name.to_owned(), states: role.states.clone() });

        let mut own = RoleSchema {
            agents: first..first + role.count,
            outputs: self.outputs()..self.outputs(),
            ..RoleSchema::default()
        };
        own.sensors =
            role.sensors.iter().map(|(name, &content)| self.add_column(name, content)).collect::<Result<_>>()?;
        own.states = role.states.iter().map(|name| self.add_column(name, Content::Number)).collect::<Result<_>>()?;
        for (kind, declared) in [(Kind::Single, &role.facts), (Kind::Multi, &role.events)] {
            for (name, &content) in declared {
                own.facts.push((self.facts.facts.len(), self.add_column(name, content)?));
                self.facts.facts.push(Fact::new(name, kind, number));
            }
        }
        for (name, set) in &role.sets {
            ensure(!set.fields.is_empty(), || format!("the set {} needs a field", quoted(name)))?;
            ensure(!name.eq_ignore_ascii_case(NEIGHBOURS), || {
                format!("the set `{NEIGHBOURS}` is the one that the engine finds")
            })?;
            check_name(name, self.sets.keys().filter(|other| *other != name))?;
            let present = self.add_mask(format!("{name}.present"), set.most);
            let fields = self.add_fields(name, set)?;
            own.sets
                .push(self.add_set(name, SetSchema { elements: Elements::Reported(present), most: set.most, fields })?);
        }
        for (name, action) in &role.actions {
            self.add_action(&mut own, name, action)?;
        }
        for (name, &content) in &role.memory {
            ensure(content != Content::Any && !role.actions.is_empty(), || {
                format!("the memory {} must be a number, a vector or a bool, in a role with actions", quoted(name))
            })?;
            own.memory.push((intern(&mut self.memory, name, content)?, own.outputs.end));
            own.outputs.end += 1;
        }
        self.roles.push(own);
        Ok(())
    }

    fn add_action(&mut self, role: &mut RoleSchema, name: &str, action: &Action) -> Result<()> {
        let (content, trees) = measure_action(name, action)?;
        let index = intern(&mut self.actions, name, content)?;
        let mask = action.options().map(|options| self.add_mask(format!("{name}.mask"), options));
        if let (Action::Among(set), Some(mask)) = (action, mask) {
            let mut fields = self.add_fields(name, set)?;
            fields.push(("index".to_owned(), Content::Number, None));
            let options = SetSchema { elements: Elements::Options(mask), most: set.most, fields };
            role.sets.push(self.add_set(&format!("{name}.options"), options)?);
        }
        let outputs = role.outputs.end..role.outputs.end + trees;
        role.outputs.end = outputs.end;
        role.actions.push(ActionSchema { index, action: action.clone(), outputs, mask });
        Ok(())
    }

    fn add_column(&mut self, name: &str, content: Content) -> Result<usize> {
        if name == "present" && content.parts() == 1 {
            return Ok(PRESENT);
        }
        intern(&mut self.columns, name, Column::of(content))
    }

    /// Where roles have choices of one name, their mask is as long as the longest.
    fn add_mask(&mut self, name: String, elements: usize) -> usize {
        let entry = self.columns.entry(name);
        let index = entry.index();
        let mask = entry.or_insert(Column { is_mask: true, ..Column::of(Content::Number) });
        mask.elements = mask.elements.max(Some(elements));
        index
    }

    fn add_fields(&mut self, name: &str, set: &Set) -> Result<Vec<(String, Content, Option<usize>)>> {
        ensure((1..=MAX_ELEMENTS).contains(&set.most), || {
            format!("{} must have from 1 to {MAX_ELEMENTS} elements", quoted(name))
        })?;
        let reserved = ["present", "mask", "index"].map(str::to_owned);
        let add = |(index, (field, &content)): (usize, (&String, &Content))| {
            check_name(field, set.fields.keys().take(index).chain(&reserved))?;
            ensure(content != Content::Any, || format!("the field `{name}.{field}` must be a number or a vector"))?;
            let column = Column { elements: Some(set.most), ..Column::of(content) };
            Ok((field.clone(), column.content, Some(insert(&mut self.columns, &format!("{name}.{field}"), column)?)))
        };
        set.fields.iter().enumerate().map(add).collect()
    }

    fn add_set(&mut self, name: &str, set: SetSchema) -> Result<usize> {
        insert(&mut self.sets, name, set)
    }

    fn add_neighbours(&mut self, role: usize, neighbours: &Neighbours) -> Result<()> {
        let fault = |fault: &str| format!("`{NEIGHBOURS}` of the role `{}`: {fault}", self.facts.roles[role].name);
        ensure((1..=MAX_ELEMENTS).contains(&neighbours.most), || {
            fault(&format!("`most` must be from 1 to {MAX_ELEMENTS}"))
        })?;
        ensure(neighbours.sight.is_none_or(|sight| sight > 0.0), || fault("`sight` must be above 0"))?;
        if let Some(name) = neighbours.roles.iter().find(|name| !self.declaration.roles.contains_key(*name)) {
            return Err(Error::Input(fault(&unknown("role", name, self.declaration.roles.keys()))));
        }
        let mut fields = vec![("at".to_owned(), Content::Vector, None)];
        let shown = || {
            self.columns.iter().enumerate().filter(|(_, (_, it))| it.elements.is_none() && it.content != Content::Any)
        };
        for name in &neighbours.shows {
            let found = shown().find(|(_, (own, _))| *own == name);
            let (index, (_, column)) =
                found.ok_or_else(|| Error::Input(fault(&unknown("sensor", name, shown().map(|it| it.1.0)))))?;
            check_name(name, fields.iter().map(|field| &field.0))?;
            fields.push((name.clone(), column.content, Some(index)));
        }
        let same_fields = self.sets.get(NEIGHBOURS).is_none_or(|set| set.fields == fields);
        ensure(same_fields, || fault("`shows` must be the same in all roles"))?;
        let most = self.sets.get(NEIGHBOURS).map_or(0, |set| set.most).max(neighbours.most.min(self.agents()));
        let set =
            self.sets.insert_full(NEIGHBOURS.to_owned(), SetSchema { elements: Elements::Neighbours, most, fields }).0;
        self.roles[role].sets.push(set);
        Ok(())
    }

    /// How many agents an episode has.
    pub fn agents(&self) -> usize {
        self.facts.agents.len()
    }

    /// How many trees a program has.
    pub fn outputs(&self) -> usize {
        self.roles.last().map_or(0, |role| role.outputs.end)
    }

    /// How many `f32` an agent reports, at most.
    pub fn width(&self) -> usize {
        self.columns.values().map(Column::width).sum()
    }

    /// Refuses a number that no agent has.
    pub fn check_agent(&self, agent: usize) -> Result<()> {
        match self.agents() {
            agents if agent < agents => Ok(()),
            agents => Err(Error::Failure(format!("there is no agent {agent}: the last is {}", agents - 1))),
        }
    }

    /// The role of an agent.
    pub fn role_of(&self, agent: usize) -> &RoleSchema {
        &self.roles[self.facts.agents[agent]]
    }

    /// The name of a column.
    pub fn name_of(&self, column: usize) -> &str {
        self.columns.get_index(column).map_or("", |(name, _)| name)
    }

    /// The column with this name, and its index.
    pub fn column(&self, name: &str) -> Result<(usize, Column)> {
        let found = self.columns.get_full(name).map(|(index, _, &column)| (index, column));
        found.ok_or_else(|| Error::Failure(unknown("sensor, fact or state", name, self.columns.keys())))
    }
}

/// Refuses a name that goals, programs or exported code could not spell, or could not tell from one of the `others`.
pub(crate) fn check_name<'a>(name: &str, mut others: impl Iterator<Item = &'a String>) -> Result<()> {
    let is_word = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    ensure(is_word, || format!("{} must start with a letter, and hold only letters, digits and `_`", quoted(name)))?;
    ensure(!others.any(|other| other.eq_ignore_ascii_case(name)), || {
        format!("the name {} is taken; letter case makes no difference", quoted(name))
    })
}

/// The index of a user's name, which is checked and added if it is new.
fn intern<T: PartialEq>(known: &mut IndexMap<String, T>, name: &str, kind: T) -> Result<usize> {
    if !known.contains_key(name) {
        check_name(name, known.keys())?;
    }
    insert(known, name, kind)
}

fn insert<T: PartialEq>(known: &mut IndexMap<String, T>, name: &str, kind: T) -> Result<usize> {
    ensure(known.get(name).is_none_or(|other| *other == kind), || {
        format!("`{name}` is declared with two different types")
    })?;
    let index = known.insert_full(name.to_owned(), kind).0;
    ensure(known.len() <= MAX_COLUMNS, || format!("there are more names than the limit of {MAX_COLUMNS}"))?;
    Ok(index)
}

/// What an action holds, and how many trees decide it.
fn measure_action(name: &str, action: &Action) -> Result<(Content, usize)> {
    let fault = |fault: &str| Err(Error::Input(format!("the action {} {fault}", quoted(name))));
    match action {
        Action::Value(Content::Any) => fault("cannot be of the type `any`"),
        Action::Value(content) => Ok((*content, 1)),
        Action::Choice(options) if (1..=MAX_NAMES).contains(&options.len()) => {
            (0..options.len()).try_for_each(|index| check_name(&options[index], options[..index].iter()))?;
            Ok((Content::Number, options.len()))
        }
        Action::Nearest(options) if !options.as_flattened().iter().all(|it| it.is_finite()) => fault("must be finite"),
        Action::Nearest(options) if (1..=MAX_NAMES).contains(&options.len()) => Ok((Content::Number, 1)),
        Action::Among(_) => Ok((Content::Number, 1)),
        _ => fault(&format!("must have from 1 to {MAX_NAMES} options")),
    }
}
