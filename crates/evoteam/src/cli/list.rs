//! `list` and `init`.

use clap::Args;
use evoteam_core::Result;
use evoteam_search::METHODS;
use evoteam_worlds::grid::GridMaps;

use super::shared::{Overrides, print};
use crate::built_in::worlds;
use crate::text::table;
use crate::{EXPERIMENTS, Recipe};

/// Show the built-in experiments, worlds, searches and maps.
#[derive(Args)]
pub struct List;

impl List {
    pub fn run(self) -> Result<()> {
        let section = |title: &str, entries: Vec<(&str, &str)>| {
            let rows = entries.into_iter().map(|(name, about)| vec![format!("  {name}"), about.to_owned()]);
            format!("{title}\n{}\n", table(&[], rows))
        };
        let sections = [
            section("Experiments", EXPERIMENTS.iter().map(|it| (it.name, it.about)).collect()),
            section("Worlds (world.name)", worlds().map(|it| (it.name, it.about)).collect()),
            section("Searches (search.method)", METHODS.iter().map(|it| (it.name, it.about)).collect()),
            format!("Maps (world.maps)\n  {}\n", GridMaps::built_in().collect::<Vec<_>>().join(", ")),
        ];
        print(sections.concat())
    }
}

/// Print an experiment as commented TOML, to edit.
#[derive(Args)]
#[command(after_help = "Example:\n  evoteam init navigation > mine.toml")]
pub struct Init {
    /// A built-in name or a TOML file.
    experiment: String,
    #[command(flatten)]
    overrides: Overrides,
}

impl Init {
    pub fn run(self) -> Result<()> {
        let experiment = Recipe::open(&self.experiment)?.with(&self.overrides.set)?.build()?;
        let spec = experiment.spec();
        let metrics = spec.metrics.iter().map(|metric| vec![format!("#   {}", metric.name), metric.about.clone()]);
        print(format_args!("# The metrics of this world:\n{}\n{}", table(&[], metrics), experiment.toml()))
    }
}
