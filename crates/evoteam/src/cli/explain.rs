//! `explain`.

use clap::Args;
use evoteam_core::Result;
use serde_json::json;

use super::shared::Work;
use super::subject::Subject;
use crate::Interrupt;

/// Show what each message is worth, who talks to whom, and what a worse link does.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam explain runs/wumpus-1
  evoteam explain wumpus min-time --set goal=time")]
pub struct Explain {
    #[command(flatten)]
    subject: Subject,
    #[command(flatten)]
    work: Work,
}

impl Explain {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let (experiment, design) = self.subject.open()?;
        let explanation = experiment.explain(&design, &experiment.test_episodes(), &self.work.control(interrupt)?)?;
        self.work.print(|| &explanation, || json!(explanation))
    }
}
