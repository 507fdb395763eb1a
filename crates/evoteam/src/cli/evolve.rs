//! `evolve` and `resume`.

use std::path::{Path, PathBuf};

use clap::Args;
use evoteam_core::Result;

use super::shared::{Meter, SearchOverrides, Work};
use crate::run::{Folder, Status};
use crate::text::number;
use crate::{Control, Experiment, Interrupt, Recipe, Run, fingerprint};

/// Search for the best design, and score it on unseen episodes.
#[derive(Args)]
#[command(after_help = r#"Examples:
  evoteam evolve navigation --maps office.txt --generations 50
  evoteam evolve wumpus --goal "0.6*time + 0.4*messages"
  evoteam evolve navigation --goal "fitness, messages""#)]
pub struct Evolve {
    /// A built-in name, a TOML file, or a Python file with a world.
    experiment: String,
    /// One seed always gives the same result.
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// A new folder for the run. [default: runs/EXPERIMENT-N]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    overrides: SearchOverrides,
    #[command(flatten)]
    work: Work,
}

impl Evolve {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let seed = self.seed.map(|seed| format!("seed={seed}"));
        let experiment =
            Recipe::open(&self.experiment)?.with(self.overrides.assignments().into_iter().chain(seed))?.build()?;
        let control = self.work.control(interrupt)?;
        let folder = match &self.out {
            Some(path) => Folder::create(path)?,
            None => Folder::create_in(Path::new("runs"), experiment.name())?,
        };
        finish(&experiment, folder, &control, &self.work)
    }
}

/// Go on with a run that was stopped, or extend one that has finished.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam resume runs/navigation-1
  evoteam resume runs/navigation-1 --generations 1000")]
pub struct Resume {
    /// The run's folder.
    dir: PathBuf,
    #[command(flatten)]
    overrides: SearchOverrides,
    #[command(flatten)]
    work: Work,
}

impl Resume {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let experiment = Recipe::of_run(&self.dir)?.with(self.overrides.assignments())?.build()?.resuming(&self.dir)?;
        finish(&experiment, Folder::open(&self.dir)?, &self.work.control(interrupt)?, &self.work)
    }
}

fn finish(experiment: &Experiment, folder: Folder, control: &Control, work: &Work) -> Result<()> {
    let path = folder.path().to_owned();
    let run = Run::in_folder(experiment, folder)?;
    let meter = Meter::new();
    let watch = |Status { latest, fraction }| {
        let (best, mean) = (number(latest.best), number(latest.mean));
        meter.show(
            fraction,
            format!("generation {}: best {best}, mean {mean}, size {}", latest.generation, latest.size),
        );
    };
    let outcome = fingerprint::guard_run(&path, experiment, control, || run.finish(control, &watch))?;
    drop(meter);
    work.print(|| &outcome, || outcome.to_json())?;
    experiment.write_report(&outcome, control)?;
    control.interrupt().check()
}
