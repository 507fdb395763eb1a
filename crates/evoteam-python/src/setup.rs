//! An experiment, and all that can be done with one.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use evoteam::core::error::unknown;
use evoteam::core::policy::Policy;
use evoteam::core::settings::Document;
use evoteam::core::trace::Trace;
use evoteam::core::{Behaviour, Source};
use evoteam::export::Language;
use evoteam::run::{Folder, Status};
use evoteam::{Design, Error, Experiment, Outcome, Recipe, Result, Run, fingerprint, replay};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use serde_json::json;

use crate::caller::{Caller, InputError, in_python, serve, to_python};
use crate::courier::PyCourier;
use crate::on_caller;
use crate::worlds::Own;

/// A design as Python holds it: its text, and its file if it is a table of Q-values.
pub type Written = (String, Option<Vec<u8>>);

/// The threads to use, and the `Spreader` of an executor.
type Means = (Option<usize>, Option<Py<PyAny>>);

/// An experiment with every setting checked.
#[pyclass(frozen, module = "evoteam._native")]
pub struct Setup {
    own: Option<Arc<Own>>,
    /// A world in Python runs on whichever thread uses this.
    pub experiment: Experiment,
}

#[pymethods]
impl Setup {
    /// With `toml`, `name` is only a name.
    #[new]
    fn new(py: Python, name: &str, toml: Option<&str>, assignments: Vec<String>, own: Option<Own>) -> PyResult<Self> {
        let own = own.map(Arc::new);
        let build = || {
            let recipe = toml.map_or_else(|| Recipe::open(name), |toml| Recipe::parse(name, toml))?;
            match own.clone() {
                Some(own) => recipe.in_world(Arc::new(move |document| own.build(document))),
                None => recipe,
            }
            .with(&assignments)?
            .build()
        };
        Ok(Self { experiment: to_python(py.detach(build))?, own })
    }

    fn toml(&self) -> String {
        self.experiment.toml()
    }

    /// The path and the text of each file from which a worker builds the same experiment.
    fn snapshot(&self) -> Vec<(String, String)> {
        self.experiment.snapshot()
    }

    fn has_programs(&self) -> bool {
        self.experiment.spec().has_programs()
    }

    /// Whether its world is one that a user has declared.
    fn is_declared(&self) -> bool {
        self.own.is_some() || self.experiment.spec().is_external()
    }

    fn parse(&self, text: &str) -> PyResult<Written> {
        to_python(self.experiment.parse_design(Source::new("the design", text)).and_then(|design| self.write(&design)))
    }

    fn open(&self, name: &str) -> PyResult<Written> {
        let design = to_python(self.experiment.design(name))?;
        if self.has_programs() && design.behaviour == Behaviour::Given {
            return Err(InputError::new_err(format!("`{name}` is a strategy alone, and this world needs a team too")));
        }
        to_python(self.write(&design))
    }

    /// With a seed, messages cross the experiment's channel with that episode's luck. Without, they cross a perfect one.
    fn courier(&self, design: Written, seed: Option<u32>) -> PyResult<PyCourier> {
        let spec = self.experiment.spec();
        if !spec.has_facts() {
            return Err(InputError::new_err("this world declares no facts"));
        }
        let open = || {
            let channel = if seed.is_some() { self.document()?.read("channel")? } else { Default::default() };
            Ok(PyCourier::new(&spec.facts, channel, &self.read(&design)?, seed.unwrap_or(0), false))
        };
        to_python(open())
    }

    /// Gives the outcome in words and as JSON, and its winner.
    fn evolve(
        &self,
        py: Python,
        folder: Option<PathBuf>,
        resume: bool,
        watch: Option<Py<PyAny>>,
        means: Means,
    ) -> PyResult<(String, String, Written)> {
        serve(py, |caller| {
            let mut experiment = self.on_caller(caller, means.1)?;
            if let Some(path) = folder.as_ref().filter(|_| resume) {
                experiment = experiment.resuming(path)?;
            }
            let (control, watch) = (caller.control(means.0)?, watch.map(Arc::new));
            let run = match &folder {
                Some(path) => {
                    Run::in_folder(&experiment, if resume { Folder::open(path) } else { Folder::create(path) }?)
                }
                None => Run::new(&experiment),
            };
            let tell = |status: Status| {
                let (Some(watch), row) = (watch.clone(), json!(status.latest).to_string()) else { return };
                _ = caller.call(move || in_python(|py| watch.call1(py, (row,)).map(drop)));
            };
            let run = run?;
            let outcome = match &folder {
                Some(folder) => fingerprint::guard_run(folder, &experiment, &control, || run.finish(&control, &tell))?,
                None => run.finish(&control, &tell)?,
            };
            experiment.write_report(&outcome, &control)?;
            let mut json = outcome.to_json();
            json["history"] = json!(outcome.history);
            Ok((outcome.to_string(), json.to_string(), self.write(&outcome.best.design)?))
        })
        .inspect_err(|exception| {
            if let Some(folder) = folder.filter(|_| !exception.is_instance_of::<InputError>(py)) {
                let note = format!("evoteam.resume goes on from what {} holds.", folder.display());
                _ = exception.value(py).call_method1("add_note", (note,));
            }
        })
    }

    /// In `count` episodes from `seed` on, or without a seed in the test episodes. It gives the scores and the names of
    /// maps and metrics as JSON, and then doubles: for each episode its map, its seed and its metrics.
    fn evaluate(
        &self,
        py: Python,
        design: Written,
        seeded: Option<(u32, usize)>,
        means: Means,
    ) -> PyResult<(String, Vec<u8>)> {
        serve(py, |caller| {
            let (experiment, maps) = (self.on_caller(caller, means.1)?, self.experiment.spec().test_maps.len());
            let episodes = match seeded {
                Some((seed, count)) => experiment.episodes(seed, count.div_ceil(maps))?[..count].to_vec(),
                None => experiment.test_episodes(),
            };
            let evaluation = experiment.evaluate(&self.read(&design)?, &episodes, &caller.control(means.0)?)?;
            let (spec, mut summary, mut table) = (experiment.spec(), evaluation.summary(), Vec::new());
            summary["maps"] = json!(spec.maps);
            summary["metrics"] = spec.metrics.iter().map(|metric| metric.name.as_str()).collect();
            for (episode, row) in episodes.iter().zip(evaluation.metrics.rows()) {
                [episode.map.into(), episode.seed.into()]
                    .iter()
                    .chain(row)
                    .for_each(|value| table.extend(value.to_ne_bytes()));
            }
            Ok((summary.to_string(), table))
        })
    }

    fn explain(&self, py: Python, design: Written, threads: Option<usize>) -> PyResult<(String, String)> {
        serve(py, |caller| {
            let (experiment, control) = (self.on_caller(caller, None)?, caller.control(threads)?);
            let explanation = experiment.explain(&self.read(&design)?, &experiment.test_episodes(), &control)?;
            Ok((explanation.to_string(), json!(explanation).to_string()))
        })
    }

    fn simplify(&self, py: Python, design: Written, prune: bool, threads: Option<usize>) -> PyResult<Written> {
        serve(py, |caller| {
            let design = self.read(&design)?.simplified(self.experiment.spec());
            self.write(&if prune {
                self.on_caller(caller, None)?.prune(&design, &caller.control(threads)?)?
            } else {
                design
            })
        })
    }

    fn export(&self, py: Python, design: Written, language: &str, turns: Option<usize>) -> PyResult<String> {
        serve(py, |caller| {
            let known = Language::value_variants().iter().map(|known| format!("{known:?}").to_lowercase());
            let language =
                Language::from_str(language, true).map_err(|_| Error::Input(unknown("language", language, known)))?;
            let turns = turns.unwrap_or(self.experiment.usual_turns());
            self.on_caller(caller, None)?.export(&self.read(&design)?, language, turns)
        })
    }

    fn check(&self, py: Python) -> PyResult<()> {
        serve(py, |caller| evoteam::core::sim::check(self.on_caller(caller, None)?.world()))
    }

    fn trace(&self, py: Python, design: Written, seed: u32) -> PyResult<String> {
        serve(py, |caller| Ok(json!(self.record(caller, &design, seed)?).to_string()))
    }

    fn gif(&self, py: Python, design: Written, seed: u32) -> PyResult<Vec<u8>> {
        serve(py, |caller| replay::gif(&self.record(caller, &design, seed)?))
    }

    /// The page of a run folder. It starts no simulator that the folder names.
    fn report(&self, py: Python, folder: PathBuf) -> PyResult<String> {
        serve(py, |caller| {
            let (experiment, control) = (self.on_caller(caller, None)?, caller.control(None)?);
            let may_run = !self.experiment.spec().is_external();
            if may_run {
                fingerprint::verify_run(&folder, &experiment, &control)?;
            }
            experiment.report(&Outcome::read(&folder, &experiment)?, may_run.then_some(&control))
        })
    }

    /// A worker's part of a run.
    fn work(&self, py: Python, task: PyBackedBytes) -> PyResult<Vec<u8>> {
        to_python(py.detach(|| on_caller::work(self.experiment.world(), &task)))
    }

    /// A worker's part of a comparison: one run, on one thread.
    fn work_whole(&self, py: Python, folder: PathBuf) -> PyResult<()> {
        serve(py, |caller| {
            let experiment = self.on_caller(caller, None)?;
            Run::in_folder(&experiment, Folder::open(&folder)?)?.finish(&caller.control(Some(1))?, &|_| {})?;
            caller.interrupt.check()
        })
    }
}

impl Setup {
    pub fn read(&self, (text, table): &Written) -> Result<Design> {
        let spec = self.experiment.spec();
        match table {
            Some(table) => Ok(Arc::new(Policy::from_bytes("the design", table, &spec.vocabulary)?).into()),
            None => Design::parse(&Source::new("the design", text), spec),
        }
    }

    pub fn write(&self, design: &Design) -> Result<Written> {
        let spec = self.experiment.spec();
        let table = design.policy().map(|policy| policy.to_bytes(&spec.vocabulary));
        Ok((design.text(spec), table.transpose()?))
    }

    /// Its experiment for one call. Any child processes end when it is dropped.
    fn fresh(&self) -> Result<Experiment> {
        if self.experiment.spec().is_external() {
            self.experiment.recipe().build()
        } else {
            Ok(self.experiment.clone())
        }
    }

    fn record(&self, caller: &Caller, design: &Written, seed: u32) -> Result<Trace> {
        let episode = self.experiment.episodes(seed, 1)?[0];
        self.on_caller(caller, None)?.world().trace(&self.read(design)?, episode, &caller.interrupt)
    }

    /// Its settings, to read from again.
    pub fn document(&self) -> Result<Document> {
        Document::parse(Source::new(self.experiment.name(), &self.toml()), Path::new(""))
    }

    /// Its recipe, in which a world in Python runs on the calling thread.
    pub fn recipe(&self, caller: &Caller) -> Recipe {
        let (recipe, caller) = (self.experiment.recipe().clone(), caller.clone());
        let Some(own) = self.own.clone() else { return recipe };
        recipe.in_world(Arc::new(move |document| own.build_on(&caller, document)))
    }

    fn on_caller(&self, caller: &Caller, spreader: Option<Py<PyAny>>) -> Result<Experiment> {
        let experiment = if self.own.is_some() { self.recipe(caller).build()? } else { self.fresh()? };
        Ok(on_caller::with_spreader(experiment, caller, spreader))
    }
}
