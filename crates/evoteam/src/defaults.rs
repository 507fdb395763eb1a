//! Defaults that depend on the world and the search. They are in `experiments/defaults.toml`.

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use evoteam_core::Spec;
use evoteam_core::settings::Document;
use toml::Table;

static DEFAULTS: LazyLock<Table> =
    LazyLock::new(|| include_str!("../experiments/defaults.toml").parse().expect("the file is valid TOML"));

/// The table that holds for any search.
pub(crate) const ALWAYS: &str = "always";
/// The table that holds for experiments with one goal.
pub(crate) const ONE_GOAL: &str = "one-goal";

/// The name of the defaults for files of version 1.
pub(crate) const VERSION_1: &str = "version-1";

/// The budgets of episodes that a search gets in a simulator, if the user sets no limit.
const EPISODES: RangeInclusive<u64> = 80_000..=2_000_000;
/// Within those, a batched simulator gets about this many agent-steps.
const AGENT_STEPS: u64 = 150_000_000;

/// The names under which defaults apply to an experiment, the most specific first.
#[derive(Default)]
pub(crate) struct Defaults(Vec<String>);

impl Defaults {
    /// Lets the defaults under a name apply, and suggests those that hold always.
    pub fn add(&mut self, name: &str, document: &mut Document) {
        self.0.push(name.to_owned());
        self.suggest(ALWAYS, document);
    }

    /// Adds those for what a world declares.
    pub fn add_for(&mut self, spec: &Spec, document: &mut Document) {
        if !spec.is_simulator() {
            return;
        }
        let is_current = !self.0.iter().any(|name| name == VERSION_1);
        if spec.has_programs() && is_current {
            self.add("simulator-with-programs", document);
            suggest_effort(spec, document);
        } else if spec.has_programs() {
            self.add("version-1-simulator-with-programs", document);
        }
        self.add("simulator", document);
    }

    /// Suggests the table with this name, such as that of a family of searches.
    pub fn suggest(&self, table: &str, document: &mut Document) {
        let tables = self.0.iter().filter_map(|name| DEFAULTS.get(name)?.get(table)?.as_table());
        tables.for_each(|defaults| document.suggest_all(defaults));
    }
}

/// Suggests how much to spend in a simulator. A limit or a size that the user has chosen takes the place of ours.
fn suggest_effort(spec: &Spec, document: &mut Document) {
    let any_chosen = |names: &[&str]| names.iter().any(|name| document.is_chosen(&format!("search.{name}")));
    let (has_limit, has_size) =
        (any_chosen(&["generations", "episodes", "seconds"]), any_chosen(&["population", "episodes_each"]));
    if !has_limit {
        let episodes = spec.batched_steps.map_or(0, |steps| AGENT_STEPS / steps);
        document.suggest("search.episodes", episodes.clamp(*EPISODES.start(), *EPISODES.end()) as i64);
    }
    if has_size {
        document.suggest("search.growth", 0);
    }
    if spec.batched_steps.is_some() {
        document.suggest("test.episodes", 1000);
    }
}
