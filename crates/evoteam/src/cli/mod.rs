//! The command line. Results go to standard output, and progress and errors to standard error.

mod compare;
mod eval;
mod evolve;
mod explain;
mod list;
mod reproduce;
mod shared;
mod ship;
mod show;
mod subject;

use std::ffi::OsString;

use clap::{Parser, Subcommand};
use evoteam_core::{Error, Result};

use crate::Interrupt;

/// Evolves what a team of agents should do, and what they should tell each other.
#[derive(Parser)]
#[command(
    name = "evoteam",
    version,
    after_help = "Examples:
  evoteam evolve navigation
  evoteam eval navigation runs/navigation-1 --repeats 100
  evoteam init navigation > mine.toml"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    List(list::List),
    Init(list::Init),
    Evolve(evolve::Evolve),
    Resume(evolve::Resume),
    Eval(eval::Eval),
    Compare(compare::Compare),
    Reproduce(reproduce::Reproduce),
    Explain(explain::Explain),
    Replay(show::Replay),
    Report(show::ReportCommand),
    Simplify(ship::Simplify),
    Export(ship::Export),
    Completions(ship::Completions),
}

impl Command {
    fn run(self, interrupt: Interrupt) -> Result<()> {
        match self {
            Self::List(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Evolve(command) => command.run(interrupt),
            Self::Resume(command) => command.run(interrupt),
            Self::Eval(command) => command.run(interrupt),
            Self::Compare(command) => command.run(interrupt),
            Self::Explain(command) => command.run(interrupt),
            Self::Simplify(command) => command.run(interrupt),
            Self::Replay(command) => command.run(interrupt),
            Self::Report(command) => command.run(interrupt),
            Self::Reproduce(command) => command.run(interrupt),
            Self::Export(command) => command.run(),
            Self::Completions(command) => command.run(),
        }
    }
}

/// Runs a command line, whose first word is the program's name, and gives its exit status.
pub fn main(arguments: impl IntoIterator<Item = OsString>, interrupt: Interrupt) -> u8 {
    let command = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments.command,
        Err(message) => {
            _ = message.print();
            return message.exit_code() as u8;
        }
    };
    let Err(error) = command.run(interrupt) else { return 0 };
    shared::tell(if matches!(error, Error::Interrupted) { error.to_string() } else { format!("error: {error}") });
    match error {
        Error::Input(_) => 2,
        Error::Interrupted => 130,
        _ => 1,
    }
}
