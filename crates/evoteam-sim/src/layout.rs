//! A simulator as an experiment knows it: its schema, its channel, and what searches see of it.

use std::ops::Deref;

use evoteam_core::comm::Channel;
use evoteam_core::error::{ensure, unknown};
use evoteam_core::settings::Document;
use evoteam_core::{Baseline, Design, Error, Metric, Origin, Result, Source, Spec};

use crate::declaration::{Better, Declaration};
use crate::language;
use crate::schema::{MAX_NAMES, Schema, check_name};

/// The `world.name` of a simulator that lives in the program that calls evoteam.
pub const OWN: &str = "own";

/// What evoteam measures itself, unless a world has a metric of that name.
const COUNTS: [(&str, &str); 3] = [
    ("messages", "facts and commands sent, lost ones too"),
    ("steps", "the last step that was run"),
    ("turns", "programs evaluated"),
];

/// A declaration in the form that is run. It dereferences to its [`Schema`].
#[derive(Clone, Debug)]
pub struct Layout {
    schema: Schema,
    /// The `[channel]` table.
    pub channel: Channel,
    /// What searches see.
    pub spec: Spec,
    /// Which of the [`COUNTS`] follow the declared metrics.
    counts: Vec<usize>,
}

impl Deref for Layout {
    type Target = Schema;

    fn deref(&self) -> &Schema {
        &self.schema
    }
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

    /// Takes a declaration that follows from the experiment's settings, as that of a built-in world does.
    pub fn new(declaration: Declaration, document: &mut Document) -> Result<Self> {
        let metrics = metrics(&declaration).map_err(|fault| document.error("world.metrics", fault))?;
        let own = &metrics[declaration.metrics.len()..];
        let counts =
            (0..COUNTS.len()).filter(|&count| own.iter().any(|metric| metric.name == COUNTS[count].0)).collect();
        let channel = Channel::read(document)?;
        let schema = Schema::new(declaration).map_err(|fault| document.error("world.roles", fault))?;
        let spec = Spec {
            agents: schema.agents(),
            vocabulary: language::vocabulary(&schema).map_err(|fault| document.error("world.roles", fault))?,
            facts: schema.facts.pairs().next().map(|_| schema.facts.clone()).unwrap_or_default(),
            topics: schema
                .facts
                .topics()
                .into_iter()
                .chain(schema.declaration.commands.then(|| "command".to_owned()))
                .collect(),
            metrics,
            maps: vec!["simulated".to_owned()],
            training_maps: 0..1,
            test_maps: 0..1,
            origin: Origin::Simulator,
            ..Spec::default()
        };
        let mut layout = Self { schema, channel, spec, counts };
        layout.add_baselines()?;
        Ok(layout)
    }

    fn add_baselines(&mut self) -> Result<()> {
        for (name, text) in &self.schema.declaration.baselines {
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

    /// Completes an episode's row of metrics, which has the declared ones, from its `[messages, steps, turns]`.
    pub fn add_counts(&self, row: &mut [f64], counts: [u64; 3]) {
        let own = &mut row[self.declaration.metrics.len()..];
        own.iter_mut().zip(&self.counts).for_each(|(metric, &count)| *metric = counts[count] as f64);
    }
}

fn metrics(declaration: &Declaration) -> Result<Vec<Metric>> {
    let declared = &declaration.metrics;
    ensure((1..=MAX_NAMES).contains(&declared.len()), || {
        format!(r#"declare from 1 to {MAX_NAMES} metrics, as in {{ reward = "max" }}"#)
    })?;
    let (mut metrics, sizes) = (Vec::new(), ["nodes", "rows"].map(str::to_owned));
    for (index, (name, better)) in declared.iter().enumerate() {
        check_name(name, declared.keys().take(index).chain(&sizes))?;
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
