//! `eval`.

use clap::Args;

use evoteam_core::{Design, Result};

use super::shared::{Overrides, Work};
use crate::text::{count, table};
use crate::{Experiment, Interrupt, Recipe};

/// A design, and the maps to try it on.
#[derive(Args)]
pub struct Subject {
    /// A built-in name, a TOML file or a run folder.
    experiment: String,
    /// A file, a run folder or the name of a baseline. [default: the best of the run folder that EXPERIMENT names]
    design: Option<String>,
    /// A file of maps, or a MovingAI .scen. [default: the experiment's test maps]
    #[arg(long, value_name = "FILE")]
    maps: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
}

impl Subject {
    pub fn open(&self) -> Result<(Experiment, Design)> {
        let mut recipe = Recipe::open(&self.experiment)?.with(&self.overrides.set)?;
        if let Some(maps) = &self.maps {
            let file = toml::Value::from(maps.as_str());
            recipe = recipe.with([format!("world.maps={file}"), format!("world.test_maps={file}")])?;
        }
        let experiment = recipe.build()?;
        if self.design.is_none() && !std::path::Path::new(&self.experiment).is_dir() {
            let message = "name a design after the experiment: a file, a run folder or a baseline";
            return Err(evoteam_core::Error::Input(message.to_owned()));
        }
        let design = experiment.design(self.design.as_ref().unwrap_or(&self.experiment))?;
        Ok((experiment, design))
    }
}

/// Score a design.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam eval navigation mine.team --maps office.txt --repeats 100
  evoteam eval wumpus min-energy --repeats 20000")]
pub struct Eval {
    #[command(flatten)]
    subject: Subject,
    /// The seed of the first episode. Each later one has the next.
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u32,
    /// How many times to go through the maps.
    #[arg(long, value_name = "N", default_value_t = 1)]
    repeats: usize,
    #[command(flatten)]
    work: Work,
}

impl Eval {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let (experiment, design) = self.subject.open()?;
        let episodes = experiment.episodes(self.seed, self.repeats)?;
        let evaluation = experiment.evaluate(&design, &episodes, &self.work.control(interrupt)?)?;
        let text = || -> String {
            let rows = evaluation.scores.iter().map(|(name, score)| vec![name.clone(), score.to_string()]);
            let title = match episodes.len() {
                1 => "One episode; --repeats runs more".to_owned(),
                many => format!("Means of {} episodes, with 95% intervals", count(many as u64)),
            };
            format!("{title}:\n{}", table(&[], rows))
        };
        self.work.print(text, || experiment.to_json(&evaluation))
    }
}
