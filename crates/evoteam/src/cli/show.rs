//! `replay` and `report`.

use std::io::{IsTerminal, stdout};
use std::path::PathBuf;
use std::time::Duration;

use clap::Args;
use evoteam_core::error::unknown;
use evoteam_core::trace::Trace;
use evoteam_core::{Episode, Error, Result, Spec};
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::shared::print;
use super::subject::{Subject, check_output};
use crate::run::{write_output, write_whole};
use crate::text::{number, table};
use crate::{Control, Interrupt, Outcome, Recipe, replay, report};

/// Play one episode in the terminal, as a GIF or as a JSON trace.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam replay runs/navigation-1
  evoteam replay wumpus min-energy --seed 7 --gif hunt.gif")]
pub struct Replay {
    #[command(flatten)]
    subject: Subject,
    /// The map, by name. [default: the first]
    #[arg(long, value_name = "NAME")]
    map: Option<String>,
    /// The episode's seed, as `eval --json` lists it.
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u32,
    /// Write a GIF.
    #[arg(long, value_name = "FILE", conflicts_with = "json")]
    gif: Option<PathBuf>,
    /// Print every frame, message and turn as JSON.
    #[arg(long)]
    json: bool,
}

impl Replay {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let (experiment, design) = self.subject.open()?;
        self.gif.iter().try_for_each(|path| self.subject.check_output(path, &experiment))?;
        let spec = experiment.spec();
        let map = self.map.map_or(Ok(spec.test_maps.start), |name| {
            let found =
                spec.test_maps.clone().chain(spec.training_maps.clone()).find(|&map| spec.maps[map as usize] == name);
            found.ok_or_else(|| Error::Input(unknown("map", &name, &spec.maps)))
        })?;
        let episode = Episode { map, layout: self.seed, seed: self.seed };
        let trace = experiment.world().trace(&design, episode, &interrupt)?;
        let metrics = spec.metrics.iter().map(|metric| metric.name.as_str()).zip(trace.metrics.iter().copied());
        if self.json {
            let mut value = json!(trace);
            (value["map"], value["seed"]) = (json!(spec.maps[map as usize]), json!(self.seed));
            (value["topics"], value["metrics"]) = (json!(spec.topics), metrics.collect::<Value>());
            return print(format_args!("{value}\n"));
        }
        match &self.gif {
            Some(path) => write_output(path, replay::gif(&trace)?)?,
            None => play(&trace, spec, &interrupt)?,
        }
        let remarks: String = trace.remarks.iter().map(|remark| format!("{remark}\n")).collect();
        print(remarks + &table(&[], metrics.map(|(name, value)| vec![name.to_owned(), number(value)])))
    }
}

/// On a terminal each frame replaces the one before. Elsewhere they follow each other.
fn play(trace: &Trace, spec: &Spec, interrupt: &Interrupt) -> Result<()> {
    let is_live = stdout().is_terminal();
    let bounds = replay::bounds(trace);
    let pause = Duration::from_millis(250).min(Duration::from_secs(20) / trace.frames.len().max(1) as u32);
    for frame in &trace.frames {
        interrupt.check()?;
        let picture =
            bounds.map(|bounds| replay::characters(&trace.scenery, frame, bounds, is_live)).unwrap_or_default();
        let said = frame.messages.iter().map(|message| {
            let topic = &spec.topics[usize::from(message.topic)];
            let fate = message.arrives.map_or(" (lost)", |_| "");
            format!("  {}>{} {topic}{fate}", message.from, message.to)
        });
        let said: String = said.collect::<IndexSet<_>>().into_iter().take(8).collect();
        print(format_args!("{}{picture}step {}{said}\n\n", if is_live { "\x1b[H\x1b[2J" } else { "" }, frame.step))?;
        if is_live {
            std::thread::sleep(pause);
        }
    }
    Ok(())
}

/// Write a run's report.html again, or save its charts.
#[derive(Args)]
#[command(after_help = "Examples:
  evoteam report runs/navigation-1
  evoteam report runs/navigation-1 --charts figures")]
pub struct ReportCommand {
    /// The run's folder.
    dir: PathBuf,
    /// The file to write. [default: report.html in that folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Also save its charts in this folder, as learning.svg and front.svg.
    #[arg(long, value_name = "DIR")]
    charts: Option<PathBuf>,
    /// Start the simulator that the run names, for new replays and a new explanation. Only for a run that you trust.
    #[arg(long)]
    simulate: bool,
}

impl ReportCommand {
    pub fn run(self, interrupt: Interrupt) -> Result<()> {
        let experiment = Recipe::of_run(&self.dir)?.build()?;
        let outcome = Outcome::read(&self.dir, &experiment)?;
        let path = self.out.clone().unwrap_or_else(|| self.dir.join(report::FILE));
        check_output(&path, &[], &experiment)?;
        let write = if self.out.is_some() { write_output } else { write_whole };
        let control = Control::new(0, interrupt)?;
        let may_run = self.simulate || !experiment.spec().is_external();
        if may_run {
            crate::fingerprint::verify_run(&self.dir, &experiment, &control)?;
        }
        write(&path, experiment.report(&outcome, may_run.then_some(&control))?)?;
        let charts = [("learning.svg", Some(outcome.learning_curve())), ("front.svg", outcome.front_chart())];
        print(format_args!("Wrote {}\n", path.display()))?;
        for (name, chart) in charts {
            let Some((chart, file)) = chart.zip(self.charts.as_ref().map(|folder| folder.join(name))) else { continue };
            write_output(&file, chart.svg())?;
            print(format_args!("Wrote {}\n", file.display()))?;
        }
        Ok(())
    }
}
