//! Defaults that depend on the world and the search. They are in `experiments/defaults.toml`.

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
        if spec.is_simulator() {
            self.add("simulator", document);
            if spec.has_programs() {
                self.add("simulator-with-programs", document);
            }
        }
    }

    /// Suggests the table with this name, such as that of a family of searches.
    pub fn suggest(&self, table: &str, document: &mut Document) {
        let tables = self.0.iter().filter_map(|name| DEFAULTS.get(name)?.get(table)?.as_table());
        tables.for_each(|defaults| document.suggest_all(defaults));
    }
}
