//! Warehouse fleets by the rules of pogema: many agents move at once, and all run one program. See `docs/worlds`.
//!
//! A [`Simulator`] takes actions and a [`Planner`] gives them, so either can be used without the other.

mod cost_to_go;
mod features;
mod files;
mod generate;
mod goals;
mod graph;
mod loading;
mod memory;
mod numpy;
mod planner;
mod sensors;
mod settings;
mod simulator;

use evoteam_core::comm::Channel;
use evoteam_core::error::unknown;
use evoteam_core::lanes::SimdLevel;
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::trace::{Frame, Look, Trace};
use evoteam_core::{
    Baseline, Design, Episode, Interrupt, Job, Metric, Metrics, Result, RunOptions, Source, Spec, World, WorldKind,
};

pub use features::FleetMap;
use goals::GoalSampler;
pub use graph::{GridGraph, MOVES, Position, SIGHT};
use loading::{FleetMaps, Instance};
pub use planner::{FleetProgram, Planner};
use sensors::{COST, MOVE, PRIORITY, TREES};
pub use settings::{FleetSettings, MAX_AGENTS};
pub use simulator::{Mode, Score, Simulator};

/// This world's entry in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "fleet",
    about: "Up to thousands of warehouse robots that move at once, by the rules of the POGEMA benchmark",
    build: |document| Ok(Box::new(Fleet::new(document)?)),
};

/// About how many steps of single agents make a task.
const TASK: usize = 1 << 22;

/// The default goal of a lifelong fleet. The logarithm gives a gain of 1% the same worth in a small fleet as in a large one.
const LIFELONG_GOAL: &str = "log(throughput + 0.01)";
/// The default goal in one-shot mode. The last term gives the search a slope where all episodes are solved, or none.
const ONE_SHOT_GOAL: &str = "maximize 0.25*solved + arrived - soc/(128*agents)";

/// The teams that go by a name, and whether every result is shown beside them.
const BASELINES: &[(&str, &str, bool)] = &[
    ("greedy", include_str!("teams/greedy.team"), true),
    ("pibt", include_str!("teams/pibt.team"), true),
    ("pibt-lanes", include_str!("teams/pibt-lanes.team"), true),
    ("evolved", include_str!("teams/evolved.team"), false),
    ("evolved-thrifty", include_str!("teams/evolved-thrifty.team"), false),
    ("evolved-silent", include_str!("teams/evolved-silent.team"), false),
    ("evolved-one-shot", include_str!("teams/evolved-one-shot.team"), false),
];

/// The fleet world.
pub struct Fleet {
    spec: Spec,
    settings: FleetSettings,
    maps: FleetMaps,
    channel: Channel,
}

impl Fleet {
    /// Makes the world from the `[world]` and `[channel]` tables of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let settings: FleetSettings = document.read("world")?;
        let one_shot = settings.mode == Mode::OneShot;
        document.suggest("goal", if one_shot { ONE_SHOT_GOAL } else { LIFELONG_GOAL });
        let maps = FleetMaps::read_sized(document, &settings)?;
        let vocabulary = sensors::vocabulary(settings.rounds, &evolving(document, settings.rounds)?, one_shot);
        let baseline = |&(name, text, shown): &(&str, &str, bool)| {
            let team = Team::parse(&Source::new(name, text), &vocabulary, 1).ok()?;
            Some(Baseline { name: name.to_owned(), design: team.into(), shown })
        };
        let spec = Spec {
            agents: maps.entries.iter().map(|entry| entry.info.agents).max().unwrap_or(0),
            baselines: BASELINES.iter().filter_map(baseline).collect(),
            vocabulary,
            topics: vec!["wish".to_owned(), "claim".to_owned()],
            metrics: metrics(one_shot),
            ..maps.spec()
        };
        Ok(Self { spec, settings, maps, channel: Channel::read(document)? })
    }

    /// An episode, before its first step.
    pub fn simulator(&self, episode: &Episode) -> Simulator {
        let map = self.maps.map(episode);
        let entry = &self.maps.entries[episode.map as usize].info;
        let FleetSettings { mode, instance, .. } = self.settings;
        let steps = self.settings.step_limit(|| match entry.trips {
            Some(_) => entry.overlong_trip.map_or(0, |(_, steps)| steps),
            None => map.graph.span(),
        });
        let (sampler, trips) =
            GoalSampler::draw(&map.graph, entry.agents, instance.try_into().unwrap_or(episode.layout));
        Simulator::new(map, mode, steps, sampler, entry.trips.as_ref().unwrap_or(&trips))
    }

    /// Compiles a design for a [`Planner`] with this world's rounds and channel.
    pub fn program(&self, design: &Design, options: RunOptions) -> Result<FleetProgram> {
        let vocabulary = &self.spec.vocabulary;
        FleetProgram::new(design, vocabulary, self.settings.rounds, self.channel, options)
    }

    /// The metrics of an episode in which there were this many broadcasts.
    pub fn measure(&self, simulator: &Simulator, messages: u64) -> Vec<f64> {
        let score = simulator.score();
        let agents = simulator.cells().len() as f64;
        let (goals, steps) = (score.goals as f64, f64::from(score.steps));
        let turns = agents * steps;
        let all = [goals / steps, messages as f64 / turns, score.blocked as f64 / turns, agents, turns];
        let one_shot = [simulator.is_solved().into(), goals / agents, score.cost as f64, score.makespan.into(), steps];
        all.into_iter().chain(one_shot).take(self.spec.metrics.len()).collect()
    }

    /// Runs episodes once they fit in memory, and shows each to `watch` before its first step and after every step.
    fn play(
        &self,
        job: &Job,
        options: RunOptions,
        interrupt: &Interrupt,
        watch: impl FnMut(&Simulator, &mut Planner) + Send,
    ) -> Result<Metrics> {
        let entries = job.episodes.iter().map(|episode| &self.maps.entries[episode.map as usize].info);
        let bytes = entries.map(|entry| memory::of_episode(entry.area, entry.agents)).max().unwrap_or(0);
        memory::BUDGET.run(bytes, interrupt, || self.play_now(job, options, interrupt, watch))
    }

    fn play_now(
        &self,
        job: &Job,
        options: RunOptions,
        interrupt: &Interrupt,
        mut watch: impl FnMut(&Simulator, &mut Planner),
    ) -> Result<Metrics> {
        let program = self.program(&job.design, options)?;
        let mut table = Metrics::new(job.episodes.len(), self.spec.metrics.len());
        let mut last = None::<Planner>;
        for (row, episode) in job.episodes.iter().enumerate() {
            let mut simulator = self.simulator(episode);
            let map = simulator.map();
            let agents = simulator.cells().len();
            memory::BUDGET.check(map.graph.area(), agents)?;
            let planner = match last.take() {
                Some(planner) => planner.restart(map, agents, episode.seed),
                None => Planner::new(program.clone(), map.clone(), agents, episode.seed),
            };
            let planner = last.insert(planner);
            watch(&simulator, planner);
            while !simulator.is_over() {
                simulator.step(planner.plan_until(simulator.cells(), simulator.goals(), interrupt)?);
                watch(&simulator, planner);
            }
            table.row_mut(row).copy_from_slice(&self.measure(&simulator, planner.messages()));
        }
        Ok(table)
    }
}

/// Reads `world.trees`. Without rounds, `priority` and `speak` have no effect, and so do not evolve.
fn evolving(document: &mut Document, rounds: usize) -> Result<Vec<usize>> {
    let note = &[r#" The trees that searches change. With "speak" among them, agents may learn when to stay silent."#];
    let find = |name: &String| TREES.iter().position(|tree| tree.eq_ignore_ascii_case(name));
    let useful = |names: &[String]| -> Vec<usize> {
        names.iter().filter_map(find).filter(|tree| rounds > 0 || [COST, MOVE].contains(tree)).collect()
    };
    let check = |names: &Vec<String>| match names.iter().find(|name| find(name).is_none()) {
        Some(name) => Some(unknown("tree", name, TREES)),
        None => useful(names).is_empty().then(|| "name at least one tree that has an effect".to_owned()),
    };
    let usual = [COST, MOVE, PRIORITY].map(|tree| TREES[tree].to_owned()).into();
    Ok(useful(&document.take("world", "trees", note, usual, check)?))
}

fn metrics(one_shot: bool) -> Vec<Metric> {
    let mut metrics = vec![
        Metric::progress("throughput", "goals reached in a step"),
        Metric::cost("messages", "broadcasts of an agent in a step"),
        Metric::cost("blocked", "the share of actions that a collision turned into waits").up_to(1.0),
        Metric::cost("agents", "the size of the fleet"),
        Metric::cost("turns", "agents times steps"),
    ];
    if one_shot {
        metrics.extend([
            Metric::success("1 if all agents ended on their goals (pogema's CSR)"),
            Metric::progress("arrived", "the share of agents that did (ISR)").up_to(1.0),
            Metric::cost("soc", "the sum of the steps of each agent's last arrival"),
            Metric::cost("makespan", "the latest of those steps"),
            Metric::cost("steps", "the steps that were run"),
        ]);
    }
    metrics
}

impl World for Fleet {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn run(&self, jobs: &[Job], options: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        jobs.iter().map(|job| self.play(job, options, interrupt, |_, _| {})).collect()
    }

    fn episodes_per_task(&self) -> Option<usize> {
        let episodes = |entry: &Instance| match entry.area {
            // A goal takes some tens of steps to reach, and its field costs about as much as a step for every 30 cells.
            area @ ..=planner::MOST_KEPT => {
                TASK / (entry.agents * self.settings.usual_steps() as usize * (1 + area / 2000))
            }
            // No field outlasts its episode, so a task of several would only leave threads idle.
            _ => 1,
        };
        Some(self.maps.entries.iter().map(|entry| episodes(&entry.info)).min().unwrap_or(1))
    }

    fn trace(&self, design: &Design, episode: Episode, interrupt: &Interrupt) -> Result<Trace> {
        let options = RunOptions { level: SimdLevel::from_env()?, costly_metrics: true, record: true };
        let mut frames = Vec::new();
        let record = |simulator: &Simulator, planner: &mut Planner| {
            let shape = |look| move |(agent, &cell): (usize, &u32)| simulator.graph().point(cell).shape(look).of(agent);
            let goals = simulator.goals().iter().enumerate().map(shape(Look::Goal));
            let shapes = goals.chain(simulator.cells().iter().enumerate().map(shape(Look::Agent))).collect();
            let (messages, turns) = planner.take_log();
            frames.push(Frame { step: frames.len() as u32, shapes, messages, turns });
        };
        let table =
            self.play(&Job { design: design.clone(), episodes: [episode].into() }, options, interrupt, record)?;
        let scenery = self.maps.map(&episode).graph.floor().scenery();
        Ok(Trace { scenery, frames, metrics: table.rows().flatten().copied().collect(), ..Trace::default() })
    }
}
