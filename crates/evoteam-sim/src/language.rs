//! The vocabulary that follows from a declaration.

use evoteam_core::program::{
    Decoder, Destination, Output, Port, Primitive, Semantics, Sensor, Subject, Type, Vocabulary, library,
};
use evoteam_core::{Error, Result};

use crate::declaration::{Action, Content};
use crate::schema::{Elements, Schema, check_name};

/// The kinds of sensor. The `index` of a port is a column for the first, a fact for the next two, and then a value of
/// the memory.
pub(crate) const COLUMN: u16 = 0;
pub(crate) const HEARD: u16 = 1;
pub(crate) const AGE: u16 = 2;
pub(crate) const MEMORY: u16 = 3;
pub(crate) const LAST: u16 = 4;
pub(crate) const RAND: u16 = 5;
pub(crate) const CHANCE: u16 = 6;
pub(crate) const STEP: u16 = 7;

/// Programs can address this many of the nearest agents, and evolution the first few.
const RANKS: usize = 64;
const EVOLVED_RANKS: usize = 3;

pub(crate) fn vocabulary(schema: &Schema) -> Result<Vocabulary> {
    let (roles, outputs): (Vec<usize>, Vec<Output>) = outputs(schema).into_iter().unzip();
    if outputs.is_empty() {
        return Ok(Vocabulary::default());
    }
    let sensors = sensors(schema)?;
    // A role that neither senses nor decides a vector has no use for the functions on vectors.
    let has_vectors = |role: usize| {
        let own = &schema.roles[role];
        sensors.iter().any(|(sensor, readers)| sensor.gives == Type::Vector && readers.contains(&role))
            || outputs[own.outputs.clone()].iter().any(|output| output.gives == Type::Vector)
            || own.sets.iter().flat_map(|&set| &schema.sets[set].fields).any(|field| field.1 == Content::Vector)
    };
    let with_vectors: Vec<bool> = (0..schema.roles.len()).map(has_vectors).collect();

    let mut vocabulary = Vocabulary::new(outputs.clone());
    let mut names = Vec::new();
    for (sensor, readers) in sensors {
        check_name(&sensor.name, names.iter())?;
        names.push(sensor.name.clone());
        vocabulary.add_for(sensor, |output| readers.contains(&roles[output]));
    }
    for mut function in functions(schema, with_vectors.contains(&true)) {
        // `x`, `step` and `scale` are likely names for sensors, which then keep them.
        while names.iter().any(|name| name.eq_ignore_ascii_case(&function.name)) {
            function.name += "_of";
        }
        let (gives, communicates) = (function.gives, function.communicates());
        let on_vectors = gives == Type::Vector || function.takes.contains(&Type::Vector);
        let is_last = matches!(function.semantics, Semantics::Sense(sensor) if sensor.port.kind == LAST);
        vocabulary.add_for(function, |output| {
            let is_action = || schema.roles[roles[output]].actions.iter().any(|it| it.outputs.contains(&output));
            (!on_vectors || with_vectors[roles[output]])
                && (!is_last || outputs[output].gives == gives && is_action())
                && (!communicates || outputs[output].options.is_none())
        });
    }
    for (index, (name, set)) in schema.sets.iter().enumerate() {
        let field = |(name, content, _): &(String, Content, _)| {
            // Where a thing is matters more often than anything else about it.
            Some((name.clone(), content.in_programs()?, if name == "at" { 3.0 } else { 1.0 }))
        };
        let fields: Vec<_> = set.fields.iter().filter_map(field).collect();
        match set.elements {
            Elements::Options(_) => vocabulary.add_options(name, &fields),
            _ => vocabulary.add_set(name, &fields, |output| schema.roles[roles[output]].sets.contains(&index)),
        }
    }
    if !schema.declaration.commands {
        ["Send1", "Receive"].iter().for_each(|name| vocabulary.withhold(name, "world.commands is false"));
    }
    // Posts are always counted, and one that is lost leaves room for the next.
    vocabulary.keep_every_post();
    Ok(vocabulary)
}

/// Each tree with its role. Where several roles act, one program holds the trees of all, and each agent runs its own.
fn outputs(schema: &Schema) -> Vec<(usize, Output)> {
    let roles = &schema.declaration.roles;
    let several = roles.values().filter(|role| !role.actions.is_empty()).count() > 1;
    let mut outputs = Vec::new();
    for (number, (role_name, role)) in roles.iter().enumerate() {
        let mut add = |name: &str, content: Content, options: Option<usize>, destination: Destination| {
            let name = if several { format!("{role_name}.{name}") } else { name.to_owned() };
            let gives = content.in_programs().unwrap_or(Type::Number);
            let (role, options) = (role_name.clone(), options.map(|set| set as u16));
            outputs.push((number, Output { name, gives, role, options, destination: Some(destination) }));
        };
        let plain = |content| if content == Content::Bool { Decoder::Truth } else { Decoder::Value };
        for (name, action) in &role.actions {
            let by =
                |decoder| Destination { name: name.clone(), decoder, is_memory: false, feedback: Port::new(LAST, 0) };
            match action {
                Action::Value(content) => add(name, *content, None, by(plain(*content))),
                Action::Choice(options) => options
                    .iter()
                    .for_each(|it| add(&format!("{name}.{it}"), Content::Number, None, by(Decoder::Highest))),
                Action::Nearest(options) => add(name, Content::Vector, None, by(Decoder::Nearest(options.clone()))),
                Action::Among(_) => {
                    add(name, Content::Number, schema.sets.get_index_of(&format!("{name}.options")), by(Decoder::Among))
                }
            }
        }
        for ((name, &content), &(index, _)) in role.memory.iter().zip(&schema.roles[number].memory) {
            let feedback = Port::new(MEMORY, index);
            let destination = Destination { name: name.clone(), decoder: plain(content), is_memory: true, feedback };
            add(&format!("next.{name}"), content, None, destination);
        }
    }
    outputs
}

fn sensor(name: &str, gives: Type, port: Port, subject: Subject) -> Primitive {
    let semantics = Semantics::Sense(Sensor::new(port, 0.0..=f32::INFINITY));
    Primitive { subject, ..Primitive::new(name, &[], gives, semantics) }
}

/// Every sensor that the declaration gives, with the roles that have it.
fn sensors(schema: &Schema) -> Result<Vec<(Primitive, Vec<usize>)>> {
    let roles = |has: &dyn Fn(usize) -> bool| (0..schema.roles.len()).filter(|&role| has(role)).collect::<Vec<_>>();
    let mut sensors = Vec::new();
    for (index, (name, column)) in schema.columns.iter().enumerate() {
        let readers = roles(&|role| schema.roles[role].sensors.contains(&index));
        if !readers.is_empty() {
            let refusal = || Error::Input(format!("the sensor `{name}` must be a number or a vector"));
            let gives = column.content.in_programs().ok_or_else(refusal)?;
            sensors.push((sensor(name, gives, Port::new(COLUMN, index), Subject::Itself), readers));
        }
    }
    for &(fact, column) in schema.roles.iter().flat_map(|role| &role.facts) {
        let name = schema.name_of(column);
        let hearers = roles(&|role| schema.facts.audience((fact, role)) > 0);
        if let Some(gives) = schema.columns[column].content.in_programs() {
            let heard = sensor(&format!("heard_{name}"), gives, Port::new(HEARD, fact), Subject::Heard);
            sensors.push((heard.about("The last value that has reached the agent, or 0."), hearers.clone()));
        }
        let age = sensor(&format!("age_{name}"), Type::Number, Port::new(AGE, fact), Subject::Heard)
            .about("The steps since the last one was sent, or STEP_LIMIT if none has arrived.")
            .with_constant("STEP_LIMIT", schema.declaration.steps as f32);
        sensors.push((age, hearers));
    }
    for (index, (name, content)) in schema.memory.iter().enumerate() {
        let kept =
            sensor(name, content.in_programs().unwrap_or(Type::Number), Port::new(MEMORY, index), Subject::Itself);
        let owners = roles(&|role| schema.roles[role].memory.iter().any(|&(own, _)| own == index));
        sensors.push((kept.about("What the agent kept in its previous step, or 0."), owners));
    }
    Ok(sensors)
}

/// The pure functions, the commands, and the sensors that every simulator has. The `kind` of a post's port is the type
/// of its value.
fn functions(schema: &Schema, has_vectors: bool) -> Vec<Primitive> {
    let mut functions = library::number_functions();
    if has_vectors {
        functions.extend(library::vector_functions().into_iter().chain(library::mixed_functions()));
    }
    functions.iter_mut().for_each(|function| function.weight = weight(function));

    let others = (schema.agents() - 1).min(RANKS);
    let types = [Type::Number].into_iter().chain(has_vectors.then_some(Type::Vector));
    for gives in types.clone().filter(|_| schema.declaration.commands) {
        // A command to a rank that nobody has is not sent, so a program outlives a smaller team.
        let usable = |primitive: Primitive, rank: usize| match rank <= others {
            true => primitive.weighted(f32::from(rank <= EVOLVED_RANKS)),
            false => Primitive { since: 2, ..primitive.weighted(0.0) },
        };
        let receive = Primitive::new("Receive", &[gives], gives, Semantics::Ask(Port::default()));
        functions.push(usable(receive.about("Takes the oldest of at most four waiting values."), 1));
        for rank in 1..=others.max(EVOLVED_RANKS) {
            let post = Semantics::Post(Port::new(gives as u16, rank), None);
            let send = Primitive::new(format!("Send{rank}"), &[gives; 2], gives, post);
            functions.push(usable(
                send.about(format!("Posts a value to the agent that is number {rank} by nearness.")),
                rank,
            ));
        }
    }

    let mut add = |name, gives, kind, weight, about| {
        let primitive = sensor(name, gives, Port::new(kind, 0), Subject::Nothing).weighted(weight).about(about);
        functions.push(Primitive { since: 2, ..primitive });
    };
    types.for_each(|gives| add("last", gives, LAST, 0.3, "What this tree decided in the agent's previous step, or 0."));
    add("step", Type::Number, STEP, 0.2, "The step, counted from 1.");
    add("Chance", Type::Number, CHANCE, 0.1, "A new random number from 0 up to 1 in each step.");
    if has_vectors {
        add("Rand", Type::Vector, RAND, 0.1, "A new random vector in each step, with components between -2 and 2.");
    }
    functions
}

/// Simulators are costly, so evolution mostly tries what steering is made of: weighted sums of vectors, and choices.
fn weight(function: &Primitive) -> f32 {
    match (function.name.as_str(), function.gives) {
        ("+" | "-", Type::Vector) => 4.0,
        ("scale" | "if<", Type::Vector) => 3.0,
        ("length" | "unit", _) => 2.0,
        ("if>=" | "x" | "y" | "neg" | "sqrt" | "cross" | "clamp", _) => 0.3,
        ("if_dot" | "inv", _) => 0.2,
        ("V1" | "->90" | "vector", _) => 0.1,
        _ => 1.0,
    }
}
