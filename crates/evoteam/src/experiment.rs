//! An experiment: a world, a goal and a search, with every setting checked.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use evoteam_core::comm::Channel;
use evoteam_core::error::unknown;
use evoteam_core::settings::{Document, Stored, VERSION, outside};
use evoteam_core::{Design, Error, Goal, Result, Source, Spec, World, settings};
use evoteam_search::{Engine, METHODS, Method, Problem};

use evoteam_sim::OWN;
pub use evoteam_sim::WorldMaker;

use crate::built_in::{EXPERIMENTS, worlds};
use crate::defaults::{Defaults, ONE_GOAL, VERSION_1};
use crate::folder::{COMPARISON, EXPERIMENT_FILE, Folder};
use crate::goals::{self, Calibration};
use crate::limits::Limits;
use crate::{designs, problem, script};

settings! {
    /// The `[validation]` table.
    pub struct ValidationSettings {
        /// The most episodes for choosing the winner among the search's finalists. It is never more than about a tenth
        /// of the run. With 0 the search's own favourite wins.
        episodes: usize = 400_000, in 0..=1_000_000_000;
        /// Whether most of them go to pruning, and to a ladder on which the smallest design that does as well as any wins.
        prune: bool = true;
    }
}

settings! {
    /// The `[test]` table.
    pub struct TestSettings {
        /// The unseen episodes in which the winner is scored. It is rounded up, so that each map has as many.
        episodes: usize = 1000, in 2..=10_000_000;
    }
}

/// An experiment's text and overrides, from which it can be built, and built again with more of them.
#[derive(Clone)]
pub struct Recipe {
    name: String,
    document: Document,
    world: Option<WorldMaker>,
}

impl Recipe {
    /// A built-in experiment, a TOML file, the experiment of a run folder, or a Python [`script`], which it runs.
    pub fn open(name: &str) -> Result<Self> {
        let path = Path::new(name);
        if let Some(built_in) = EXPERIMENTS.iter().find(|built_in| built_in.name.eq_ignore_ascii_case(name)) {
            Self::parse(built_in.name, built_in.toml).map(Self::generated)
        } else if path.is_dir() {
            Self::of_run(path)
        } else if path.extension().is_some_and(|extension| extension == "py") {
            let toml = format!("world.script = {}", toml::Value::from(name));
            Ok(Self::parse(&designs::stem(path), &toml)?.in_world(script::load(path)?))
        } else if path.exists() || path.extension().is_some() {
            Self::read(path)
        } else {
            Err(Error::Input(unknown("experiment", name, EXPERIMENTS.iter().map(|built_in| built_in.name))))
        }
    }

    /// The experiment of a run folder.
    pub fn of_run(path: &Path) -> Result<Self> {
        if Folder::is_for(COMPARISON, path) {
            let way_out =
                "`evoteam compare` writes its report and its SVG charts there, and the same command goes on with it";
            return Err(Error::Input(format!("{} holds a comparison, not one run; {way_out}", path.display())));
        }
        Ok(Self { name: designs::stem(path), ..Self::read(&path.join(EXPERIMENT_FILE))?.generated() })
    }

    fn generated(self) -> Self {
        Self { document: self.document.generated(), ..self }
    }

    /// A TOML file.
    pub fn read(path: &Path) -> Result<Self> {
        let document = Document::parse(Source::read(path)?, path.parent().unwrap_or(Path::new("")))?;
        Ok(Self { name: designs::stem(path), document, world: None })
    }

    /// TOML text, whose paths start from the current folder.
    pub fn parse(name: &str, toml: &str) -> Result<Self> {
        let document = Document::parse(Source::new(name, toml), Path::new(""))?;
        Ok(Self { name: name.to_owned(), document, world: None })
    }

    /// The recipe in a world of your own, in place of the one that `world.name` names.
    pub fn in_world(self, world: WorldMaker) -> Self {
        Self { world: Some(world), ..self }
    }

    /// Its built-in name, or the stem of its file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The recipe, in which the settings of another search than its own are no error.
    pub(crate) fn borrowing_search(mut self) -> Self {
        self.document.tolerate(&["search", "trees"]);
        self
    }

    /// The recipe with each `KEY=VALUE` laid over it.
    pub fn with(&self, assignments: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut recipe = self.clone();
        assignments.into_iter().try_for_each(|assignment| recipe.document.set(assignment.as_ref()))?;
        Ok(recipe)
    }

    /// Checks every setting, and builds the world.
    pub fn build(&self) -> Result<Experiment> {
        let mut document = self.document.clone();
        let mut defaults = Defaults::default();
        let unread =
            |version: &u32| outside(version, &(1..=VERSION)).map(|_| format!("this evoteam reads up to {VERSION}"));
        if document.take("", "version", &[" The version of this file's format."], VERSION, unread)? == 1 {
            defaults.add(VERSION_1, &mut document);
        }
        let note = &[" One seed always gives the same result."];
        let seed = document.take("", "seed", note, 1, |seed| outside(seed, &(0..=i64::MAX as u64)))?;
        let world: Arc<dyn World> = self.world(&mut document, &mut defaults)?.into();
        let spec = Arc::new(world.spec().clone());
        defaults.add_for(&spec, &mut document);
        let (goals, normalize) = goals::read(&mut document, &spec)?;

        if goals.len() == 1 {
            defaults.suggest(ONE_GOAL, &mut document);
        }
        let method = read_method(&mut document, &spec, goals.len())?;
        defaults.suggest(method.family, &mut document);
        let limits = Limits::read(&mut document, method.generations)?;
        let problem = problem::read(&mut document, spec, &method, goals.len(), seed)?;
        let search_document = document.clone();
        (method.build)(&mut document, problem.clone())?;
        let (validation, test) = (document.read("validation")?, document.read("test")?);
        document.finish()?;
        let recipe = self.clone();
        Ok(Experiment {
            recipe,
            document,
            search_document,
            world,
            goals,
            normalize,
            calibration: OnceLock::new(),
            method,
            problem,
            limits,
            validation,
            test,
        })
    }

    fn world(&self, document: &mut Document, defaults: &mut Defaults) -> Result<Box<dyn World>> {
        let script = script::named_in(document)?;
        if let Some(make) = &self.world {
            return make(document);
        }
        let unread = script.map(|path| (path, document.clone()));
        let find = |name: &str| worlds().find(|world| world.name.eq_ignore_ascii_case(name));
        let check = |name: &String| find(name).is_none().then(|| unknown("world", name, worlds().map(|w| w.name)));
        let note = &[" Which world. `evoteam list` shows them."];
        let name = document.take("world", "name", note, evoteam_worlds::WORLDS[0].name.to_owned(), check)?;
        let kind = find(&name).expect("it was checked");
        defaults.add(kind.name, document);
        let world = (kind.build)(document)?;
        match unread {
            Some((path, unread)) if kind.name == OWN => Ok(Box::new(script::Deferred::new(world, path, unread))),
            Some(_) => {
                Err(document.error("world.script", "`evoteam init FILE.py` prints the settings that go with it"))
            }
            None => Ok(world),
        }
    }
}

fn read_method(document: &mut Document, spec: &Spec, goals: usize) -> Result<Method> {
    let find = |name: &str| METHODS.iter().find(|method| method.name.eq_ignore_ascii_case(name));
    let check = |name: &String| find(name).is_none().then(|| unknown("search", name, METHODS.iter().map(|m| m.name)));
    let usual = if !spec.has_programs() && goals == 1 { "racing" } else { "evolution" };
    let name =
        document.take("search", "method", &[" Which search. `evoteam list` shows them."], usual.to_owned(), check)?;
    Ok(*find(&name).expect("it was checked"))
}

/// An experiment that is ready to run.
#[derive(Clone)]
pub struct Experiment {
    recipe: Recipe,
    pub(crate) document: Document,
    /// The document as it was before the search read it, so that each run can make a search of its own.
    search_document: Document,
    pub(crate) world: Arc<dyn World>,
    pub(crate) goals: Vec<Goal>,
    pub(crate) normalize: bool,
    pub(crate) calibration: OnceLock<Calibration>,
    pub(crate) method: Method,
    pub(crate) problem: Problem,
    pub(crate) limits: Limits,
    pub(crate) validation: ValidationSettings,
    pub(crate) test: TestSettings,
}

impl Experiment {
    /// A built-in experiment, a TOML file or a run folder, with each `KEY=VALUE` laid over it.
    pub fn open(name: &str, assignments: &[&str]) -> Result<Self> {
        Recipe::open(name)?.with(assignments)?.build()
    }

    /// What it was built from.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// Its built-in name, or the stem of its file.
    pub fn name(&self) -> &str {
        &self.recipe.name
    }

    /// Its world.
    pub fn world(&self) -> &dyn World {
        self.world.as_ref()
    }

    /// The experiment with its world inside another, such as one that sends its jobs to a cluster.
    pub fn wrapped(self, wrap: impl FnOnce(Arc<dyn World>) -> Arc<dyn World>) -> Self {
        Self { world: wrap(self.world), ..self }
    }

    /// What its world declares.
    pub fn spec(&self) -> &Spec {
        &self.problem.spec
    }

    /// Its goals.
    pub fn goals(&self) -> &[Goal] {
        &self.goals
    }

    /// What about its settings is allowed but could mislead, a sentence each.
    pub fn cautions(&self) -> &[String] {
        self.document.cautions()
    }

    /// Its seed.
    pub fn seed(&self) -> u64 {
        self.problem.seed
    }

    /// The design in a file or a run folder, or the baseline of this name.
    pub fn design(&self, name: &str) -> Result<Design> {
        designs::open(name, self.spec())
    }

    /// The design that a text holds.
    pub fn parse_design(&self, source: Source) -> Result<Design> {
        designs::parse(&[source], self.spec())
    }

    /// Every setting, as commented TOML.
    pub fn toml(&self) -> String {
        self.document.text()
    }

    /// Its TOML, with copies of the files that it names.
    pub(crate) fn stored(&self) -> Stored {
        self.document.stored()
    }

    /// The channel, if its world has one.
    pub(crate) fn channel(&self) -> Option<Channel> {
        self.document.setting("channel.loss").and_then(|_| self.document.clone().read("channel").ok())
    }

    /// An error that points at a setting.
    pub(crate) fn error(&self, key: &str, message: impl std::fmt::Display) -> Error {
        self.document.error(key, message)
    }

    /// Its search, at the start.
    pub(crate) fn search(&self) -> Result<Engine> {
        (self.method.build)(&mut self.search_document.clone(), self.problem.clone())
    }
}
