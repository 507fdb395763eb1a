//! `simplify`, `export` and `completions`.

use std::path::PathBuf;

use clap::{Args, CommandFactory};
use evoteam_core::{Error, Result};
use serde_json::json;

use super::shared::{Work, print};
use super::subject::Subject;
use crate::export::Language;
use crate::run::{Scored, write_output};
use crate::{Interrupt, text};

/// Rewrite a team so that it is shorter, and keeps every move and message.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam simplify runs/navigation-1 --prefix
  evoteam simplify runs/navigation-paper-1 --prune > short.team")]
pub struct Simplify {
    #[command(flatten)]
    subject: Subject,
    /// Also cut whatever it does as well without in validation episodes. That can change its moves.
    #[arg(long)]
    prune: bool,
    /// Print infix notation, which is the default.
    #[arg(long, conflicts_with = "prefix")]
    pseudocode: bool,
    /// Print the chapter's prefix notation.
    #[arg(long)]
    prefix: bool,
    #[command(flatten)]
    work: Work,
}

impl Simplify {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let (experiment, given) = self.subject.open()?;
        let (spec, control) = (experiment.spec(), self.work.control(interrupt)?);
        if given.policy().is_some() {
            return Err(Error::Input("a table of Q-values cannot be simplified".to_owned()));
        }
        let mut design = given.simplified(spec);
        let mut notes = format!(
            "Simplified from {} to {} nodes and rows, keeping every move and message.\n",
            given.parts(),
            design.parts()
        );
        let mut report = json!({ "given": given.parts(), "simplified": design.parts() });
        if self.prune {
            let pruned = experiment.prune(&design, &control)?;
            let episodes = experiment.test_episodes();
            let score = |name, design| {
                Ok(Scored::new(name, design, spec, experiment.evaluate(design, &episodes, &control)?.scores))
            };
            let (before, after): (Scored, Scored) = (score("before", &design)?, score("after", &pruned)?);
            notes +=
                &format!("Pruned to {} on validation episodes, which can change moves. Test scores:\n", pruned.parts());
            notes += &text::scores(&[&before, &after]);
            (report["pruned"], report["before"], report["after"]) =
                (json!(pruned.parts()), before.to_json(), after.to_json());
            design = pruned;
        }
        let text = if self.prefix { design.prefix_text(spec) } else { design.text(spec) };
        (report["design"], report["nodes"]) = (json!(text), json!(design.nodes()));
        let comments: String = notes.lines().map(|line| format!("; {line}\n")).collect();
        self.work.print(|| comments + &text, || report)
    }
}

/// Write a team or a strategy as one source file with no dependencies, and with a self-test.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam export runs/navigation-1 --to c > robot.c
  evoteam export wumpus min-energy --to python --out strategy.py")]
pub struct Export {
    #[command(flatten)]
    subject: Subject,
    /// The language.
    #[arg(long, value_name = "LANGUAGE", ignore_case = true)]
    to: Language,
    /// The most recorded turns in the self-test. [default: 16, or 0 where they would start a simulator]
    #[arg(long, value_name = "N")]
    turns: Option<usize>,
    /// The file to write. [default: standard output]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl Export {
    pub fn run(self) -> Result<()> {
        let (experiment, design) = self.subject.open()?;
        self.out.iter().try_for_each(|path| self.subject.check_output(path, &experiment))?;
        let code = experiment.export(&design, self.to, self.turns.unwrap_or(experiment.usual_turns()))?;
        self.out.map_or_else(|| print(&code), |path| write_output(&path, &code))
    }
}

/// Print the completions for a shell.
#[derive(Args)]
#[command(after_help = "Example:\n  evoteam completions bash > ~/.local/share/bash-completion/completions/evoteam")]
pub struct Completions {
    /// The shell.
    shell: clap_complete::Shell,
}

impl Completions {
    pub fn run(self) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Arguments::command(), "evoteam", &mut script);
        print(String::from_utf8_lossy(&script))
    }
}
