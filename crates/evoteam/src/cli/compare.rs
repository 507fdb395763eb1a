//! `compare`.

use std::path::{Path, PathBuf};

use clap::Args;
use evoteam_core::{Error, Result};

use super::shared::{Meter, SearchOverrides, Work, tell};
use crate::compare::Comparison;
use crate::run::{COMPARISON, Folder};
use crate::{Interrupt, Recipe, fingerprint};

/// Run experiments or settings over many seeds, and test their differences.
#[derive(Args)]
#[command(after_help = "The same command again picks up where it was stopped.

Examples:
  evoteam compare navigation-paper navigation-paper-mute --seeds 10
  evoteam compare navigation --vary search.population=100,500,2000 --control")]
pub struct Compare {
    /// Built-in names or TOML files. The others are set against the first.
    #[arg(required = true)]
    experiments: Vec<String>,
    /// Try each of these values. Several sweeps give every combination.
    #[arg(long, value_name = "KEY=A,B,C")]
    vary: Vec<String>,
    /// How many seeds to run each with.
    #[arg(long, value_name = "N", default_value_t = 10)]
    seeds: usize,
    /// Add random search, with as many episodes as the first experiment takes.
    #[arg(long)]
    control: bool,
    /// The test score to compare. [default: the first goal]
    #[arg(long, value_name = "NAME")]
    metric: Option<String>,
    /// The folder for the runs. [default: one in runs/ that the settings decide]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overrides: SearchOverrides,
    #[command(flatten)]
    work: Work,
}

impl Compare {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let recipes = self.experiments.iter().map(|name| Recipe::open(name)?.with(self.overrides.assignments()));
        let mut comparison = Comparison::new(recipes.collect::<Result<_>>()?, &self.vary, self.seeds)?;
        if self.control {
            comparison = comparison.with_control()?;
        }
        self.metric.as_ref().map_or(Ok(()), |metric| comparison.check_metric(metric))?;
        let control = self.work.control(interrupt)?;
        let path = self.out.map_or_else(|| comparison.usual_folder(Path::new("runs")), Ok)?;
        let folder = Folder::open_for(COMPARISON, &path)?;

        let meter = Meter::new();
        let runs = comparison.arms.len() * self.seeds;
        let watch = |done: usize| meter.show(done as f64 / runs as f64, format!("{done} of {runs} runs"));
        let run = || comparison.run(Some(&folder), &control, &watch);
        let study = fingerprint::guard_comparison(&path, &comparison, &comparison.experiments()?, &control, run);
        let mut study = study.inspect_err(|error| {
            if matches!(error, Error::Interrupted) {
                tell(format_args!("The same command goes on from what {} holds.", path.display()));
            }
        })?;
        drop(meter);
        if let Some(metric) = &self.metric {
            study = study.by(metric)?;
        }
        study.write(&folder)?;
        self.work.print(|| format!("{study}Saved in {}\n", path.display()), || study.to_json())
    }
}
