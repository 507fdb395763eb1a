//! `reproduce`.

use std::path::PathBuf;

use clap::Args;
use clap::builder::PossibleValuesParser;
use evoteam_core::Result;
use serde_json::{Value, json};

use super::shared::{Meter, Overrides, Work, tell};
use crate::Interrupt;
use crate::reproduce::{Lab, PREFACE, TOPICS, Topic};
use crate::run::Folder;

/// Rerun the experiments of the two papers, and set each claim beside what is measured.
#[derive(Args)]
#[command(after_help = "The same command again picks up where it was stopped.

Examples:
  evoteam reproduce
  evoteam reproduce passage --seeds 3")]
pub struct Reproduce {
    /// The topics. [default: all]
    #[arg(value_name = "NAME", ignore_case = true, value_parser = PossibleValuesParser::new(TOPICS.map(|topic| topic.name)))]
    names: Vec<String>,
    /// At most this many runs of each experiment. [default: as many as the papers have]
    #[arg(long, value_name = "N")]
    seeds: Option<usize>,
    /// The folder for the runs, the figures and reproduction.md.
    #[arg(long, value_name = "DIR", default_value = "runs/reproduction")]
    out: PathBuf,
    #[command(flatten)]
    overrides: Overrides,
    #[command(flatten)]
    work: Work,
}

impl Reproduce {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let named = self.names.iter().map(|name| Topic::named(name)).collect::<Result<Vec<_>>>()?;
        let topics = if named.is_empty() { &TOPICS[..] } else { &named };
        let control = self.work.control(interrupt)?;
        let folder = Folder::open_for("reproduction", &self.out)?;
        let mut page = PREFACE.to_owned();
        let mut claims = Vec::new();
        let meter = Meter::new();
        for (index, topic) in topics.iter().enumerate() {
            let watch = |name: &str, done: usize, runs: usize| {
                meter.show(
                    (index as f64 + done as f64 / runs as f64) / topics.len() as f64,
                    format!("{name}: {done} of {runs} runs"),
                );
            };
            let most_seeds = self.seeds.unwrap_or(usize::MAX);
            let findings = topic.run(&Lab {
                folder: &folder,
                control: &control,
                most_seeds,
                overrides: &self.overrides.set,
                watch: &watch,
            })?;
            page += &format!("\n## {}\n\n{}\n", topic.title, findings.to_string().trim_end());
            claims.push((topic.name, json!(findings.claims)));
        }
        drop(meter);
        folder.write("reproduction.md", &page)?;
        tell(format_args!("Saved in {}", self.out.display()));
        self.work.print(|| page, || claims.into_iter().collect::<Value>())
    }
}
