//! The vocabulary that follows from a declaration.

use rustc_hash::FxHashSet;

use super::layout::check_name;
use super::{Action, Content, Layout};
use evoteam_core::program::{Output, Port, Primitive, Semantics, Sensor, Subject, Type, Vocabulary};
use evoteam_core::{Error, Result};

/// The kinds of sensor. The `index` of a port is a field for the first, and a fact for the others.
pub(super) const FIELD: u16 = 0;
pub(super) const HEARD: u16 = 1;
pub(super) const AGE: u16 = 2;

/// Programs can address this many of the nearest agents, and evolution the first few.
const RANKS: usize = 64;
const EVOLVED_RANKS: usize = 3;

pub(super) fn vocabulary(layout: &Layout) -> Result<Vocabulary> {
    let (roles, outputs): (Vec<usize>, Vec<Output>) = outputs(layout).into_iter().unzip();
    let (sensors, mut names) = (sensors(layout)?, Vec::new());
    // A role that neither senses nor decides a vector has no use for the functions on vectors.
    let senses_vectors = sensors.iter().filter(|(sensor, _)| sensor.gives == Type::Vector).flat_map(|(_, roles)| roles);
    let decides_vectors = roles.iter().zip(&outputs).filter(|(_, output)| output.gives == Type::Vector);
    let with_vectors: FxHashSet<usize> = senses_vectors.chain(decides_vectors.map(|(role, _)| role)).copied().collect();

    let mut vocabulary = Vocabulary::new(outputs);
    for (sensor, readers) in sensors {
        check_name(&sensor.name, names.iter())?;
        names.push(sensor.name.clone());
        vocabulary.add_for(sensor, |output| readers.contains(&roles[output]));
    }
    for mut function in functions(layout, !with_vectors.is_empty()) {
        // `x` and `scale` are likely names for sensors, which then keep them.
        while names.iter().any(|name| name.eq_ignore_ascii_case(&function.name)) {
            function.name += "_of";
        }
        let on_vectors = function.gives == Type::Vector || function.takes.contains(&Type::Vector);
        vocabulary.add_for(function, |output| !on_vectors || with_vectors.contains(&roles[output]));
    }
    if !layout.declaration.commands {
        ["Send1", "Receive"].iter().for_each(|name| vocabulary.withhold(name, "world.commands is false"));
    }
    // Posts are always counted, and one that is lost leaves room for the next.
    vocabulary.keep_every_post();
    Ok(vocabulary)
}

/// Every tree, after its role. Where several roles act, one program holds the trees of all and each agent runs its own.
fn outputs(layout: &Layout) -> Vec<(usize, Output)> {
    let roles = &layout.declaration.roles;
    let several = roles.values().filter(|role| !role.actions.is_empty()).count() > 1;
    let mut outputs = Vec::new();
    for (number, (role_name, role)) in roles.iter().enumerate() {
        for (name, action) in &role.actions {
            let name = if several { format!("{role_name}.{name}") } else { name.clone() };
            let mut add = |name, gives| outputs.push((number, Output { name, gives, role: role_name.clone() }));
            match action {
                Action::Choice(options) => options.iter().for_each(|it| add(format!("{name}.{it}"), Type::Number)),
                Action::Value(Content::Number) => add(name, Type::Number),
                _ => add(name, Type::Vector),
            }
        }
    }
    outputs
}

/// Every sensor, with the roles that have it.
fn sensors(layout: &Layout) -> Result<Vec<(Primitive, Vec<usize>)>> {
    let sensor = |name: String, gives, kind, index| {
        let semantics = Semantics::Sense(Sensor::new(Port::new(kind, index), 0.0..=f32::INFINITY));
        let subject = if kind == FIELD { Subject::Itself } else { Subject::Heard };
        Primitive { subject, ..Primitive::new(name, &[], gives, semantics) }
    };
    let roles = |has: &dyn Fn(usize) -> bool| (0..layout.roles.len()).filter(|&role| has(role)).collect::<Vec<_>>();
    let mut sensors = Vec::new();
    for (field, (name, content)) in layout.fields.iter().enumerate() {
        let readers = roles(&|role| layout.roles[role].sensors.contains(&field));
        if !readers.is_empty() {
            let refusal = || Error::Input(format!("the sensor `{name}` must be a number or a vector"));
            sensors.push((sensor(name.clone(), content.in_programs().ok_or_else(refusal)?, FIELD, field), readers));
        }
    }
    for &(fact, field) in layout.roles.iter().flat_map(|role| &role.facts) {
        let (name, hearers) = (layout.name_of(field), roles(&|role| layout.facts.audience((fact, role)) > 0));
        if let Some(gives) = layout.fields[field].in_programs() {
            sensors.push((
                sensor(format!("heard_{name}"), gives, HEARD, fact)
                    .about("The last value that has reached the agent, or 0."),
                hearers.clone(),
            ));
        }
        sensors.push((
            sensor(format!("age_{name}"), Type::Number, AGE, fact)
                .about("The steps since the last one was sent, or STEP_LIMIT if none has arrived.")
                .with_constant("STEP_LIMIT", layout.declaration.steps as f32),
            hearers,
        ));
    }
    Ok(sensors)
}

/// The pure functions, and the commands. The `kind` of a post's port is the type of its value.
fn functions(layout: &Layout, has_vectors: bool) -> Vec<Primitive> {
    let mut pure = Vocabulary::new(Vec::new());
    let literals = pure.primitives().len();
    pure.add_numbers();
    if has_vectors {
        pure.add_vectors();
        pure.add_conversions();
    }
    let mut functions: Vec<_> =
        pure.primitives()[literals..].iter().map(|it| it.clone().weighted(weight(it))).collect();
    let ranks = 1..layout.facts.agents.len().min(RANKS + 1);
    if layout.declaration.commands && !ranks.is_empty() {
        for gives in [Type::Number].into_iter().chain(has_vectors.then_some(Type::Vector)) {
            let receive = Primitive::new("Receive", &[gives], gives, Semantics::Ask(Port::default()));
            functions.push(receive.about("Takes the oldest of at most four waiting values."));
            for rank in ranks.clone() {
                let post = Semantics::Post(Port::new(gives as u16, rank), None);
                let send = Primitive::new(format!("Send{rank}"), &[gives; 2], gives, post)
                    .about(format!("Posts a value to the agent that is number {rank} by nearness."));
                functions.push(send.weighted(f32::from(rank <= EVOLVED_RANKS)));
            }
        }
    }
    functions
}

/// Simulators are dear, so evolution mostly tries what steering is made of: weighted sums of vectors, and choices.
fn weight(function: &Primitive) -> f32 {
    match (function.name.as_str(), function.gives) {
        ("+" | "-", Type::Vector) => 4.0,
        ("scale" | "if<", Type::Vector) => 3.0,
        ("if>=" | "x" | "y", _) => 0.3,
        ("if_dot" | "inv", _) => 0.2,
        ("V1" | "->90" | "vector", _) => 0.1,
        _ => 1.0,
    }
}
