//! The options and the output that several commands have.

use std::fmt::Display;
use std::io::{self, BufWriter, ErrorKind, StdoutLock, Write};

use clap::Args;
use evoteam_core::{Error, Result};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::{Control, Interrupt};

#[derive(Args)]
pub struct Overrides {
    /// Change a setting, as in --set search.population=500. `evoteam init` shows them all.
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

/// The settings of a search that are changed most often, and the rest.
#[derive(Args)]
pub struct SearchOverrides {
    /// Short for --set goal=GOAL.
    #[arg(long, allow_hyphen_values = true)]
    goal: Option<String>,
    /// Short for --set world.maps=FILE.
    #[arg(long, value_name = "FILE")]
    maps: Option<String>,
    /// Short for --set search.population=N.
    #[arg(long, value_name = "N")]
    population: Option<String>,
    /// Short for --set search.generations=N.
    #[arg(long, value_name = "N")]
    generations: Option<String>,
    #[command(flatten)]
    rest: Overrides,
}

impl SearchOverrides {
    /// Each as `KEY=VALUE`.
    pub fn assignments(&self) -> Vec<String> {
        let Self { goal, maps, population, generations, rest } = self;
        let short = [
            ("goal", goal),
            ("world.maps", maps),
            ("search.population", population),
            ("search.generations", generations),
        ];
        let short = short.into_iter().filter_map(|(key, value)| Some(format!("{key}={}", value.as_ref()?)));
        rest.set.iter().cloned().chain(short).collect()
    }
}

#[derive(Args)]
pub struct Work {
    /// How many threads to use. The result is the same for any number. [default: one for each core]
    #[arg(long, value_name = "N")]
    threads: Option<usize>,
    /// Print the result as JSON.
    #[arg(long)]
    json: bool,
}

impl Work {
    pub fn control(&self, interrupt: Interrupt) -> Result<Control> {
        Control::new(self.threads.unwrap_or(0), interrupt)
    }

    /// Prints a result in the form that was asked for.
    pub fn print<T: Display, J: Serialize>(&self, text: impl FnOnce() -> T, json: impl FnOnce() -> J) -> Result<()> {
        if !self.json {
            return print(text());
        }
        print_with(|out| {
            serde_json::to_writer(&mut *out, &json()).map_err(io::Error::from).and_then(|()| writeln!(out))
        })
    }
}

/// Writes to standard output.
pub fn print(text: impl Display) -> Result<()> {
    print_with(|out| write!(out, "{text}"))
}

/// A reader that has had enough, such as `head`, is no failure.
fn print_with(write: impl FnOnce(&mut BufWriter<StdoutLock>) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::Failure(format!("cannot print: {cause}"))),
        _ => Ok(()),
    }
}

/// Writes a line to standard error.
pub fn tell(line: impl Display) {
    _ = writeln!(io::stderr(), "{line}");
}

/// A bar on standard error. Where that is no terminal, it prints a line at each tenth instead.
pub struct Meter(ProgressBar);

impl Meter {
    const STEPS: u64 = 1000;

    pub fn new() -> Self {
        let style = ProgressStyle::with_template("{bar:30} {percent:>3}% {elapsed:>3}  {wide_msg}");
        let bar = ProgressBar::new(Self::STEPS).with_style(style.expect("the template is valid"));
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub fn show(&self, fraction: f64, message: String) {
        let position = (fraction * Self::STEPS as f64) as u64;
        if self.0.is_hidden() && position * 10 / Self::STEPS > self.0.position() * 10 / Self::STEPS {
            tell(format_args!("{:>3}%  {message}", position * 100 / Self::STEPS));
        }
        self.0.set_position(position);
        self.0.set_message(message);
    }
}
