//! `eval`.

use clap::Args;
use evoteam_core::Result;
use evoteam_worlds::grid::TEST_ON_TRAINING_MAPS;

use super::shared::Work;
use super::subject::Subject;
use crate::Interrupt;
use crate::text::{count, table};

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
        let mut evaluation = experiment.evaluate(&design, &episodes, &self.work.control(interrupt)?)?;
        if self.subject.maps.is_some() {
            // `--maps` also replaces the training maps, on which this design was never trained.
            evaluation.setting_cautions.retain(|caution| caution != TEST_ON_TRAINING_MAPS);
        }
        let text = || -> String {
            let rows = evaluation.scores.iter().map(|(name, score)| vec![name.clone(), score.to_string()]);
            let title = match episodes.len() {
                1 => "One episode; --repeats runs more".to_owned(),
                many => format!("Means of {} episodes, with 95% intervals", count(many as u64)),
            };
            let notes: String = evaluation.notes().iter().map(|caution| format!("Note: {caution}\n")).collect();
            format!("{title}:\n{}{notes}", table(&[], rows))
        };
        self.work.print(text, || experiment.to_json(&evaluation))
    }
}
