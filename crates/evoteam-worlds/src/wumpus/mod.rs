//! The Wumpus World of Althnian and Agah: behaviour is fixed, and a strategy says who tells whom. See `docs/worlds`.

mod beliefs;
mod carrier;
mod cave;
mod episode;
mod facts;
mod fighter;
mod placement;
mod settings;
mod state;
mod trace;
mod turn_queue;

use evoteam_core::comm::{Channel, Radio};
use evoteam_core::settings::Document;
use evoteam_core::strategy::Courier;
use evoteam_core::trace::Trace;
use evoteam_core::{Design, Episode, Interrupt, Job, Metrics, Result, RunOptions, Spec, World, WorldKind};

use cave::Cave;
pub use cave::CaveCell;
use episode::EpisodeRunner;
pub use placement::Placement;
pub use settings::WumpusSettings;

/// This world's entry in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "wumpus",
    about: "Carriers fetch gold while fighters kill wumpuses; only their messages evolve (Althnian and Agah)",
    build: |document| Ok(Box::new(Wumpus::new(document)?)),
};

/// The Wumpus World.
pub struct Wumpus {
    spec: Spec,
    settings: WumpusSettings,
    channel: Channel,
    cave: Cave,
}

impl Wumpus {
    /// Makes the world from the `[world]` and `[channel]` tables of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let settings: WumpusSettings = document.read("world")?;
        let channel = Channel::read(document)?;
        let others = settings.rooms - 1;
        for (key, count, most) in [
            ("world.wumpuses", settings.wumpuses, others),
            ("world.gold", settings.gold, others * placement::ROOM_CELLS),
        ] {
            if count > most {
                let rooms = settings.rooms;
                return Err(
                    document.error(key, format!("is {count}, but `world.rooms` = {rooms} holds at most {most}"))
                );
            }
        }
        let facts = facts::declare(settings.carriers, settings.fighters);
        let spec = Spec {
            agents: facts.agents.len(),
            topics: facts.topics(),
            metrics: episode::metrics(),
            maps: vec!["cave".to_owned()],
            training_maps: 0..1,
            test_maps: 0..1,
            baselines: facts::baselines(&facts)?,
            facts,
            ..Spec::default()
        };
        Ok(Self { spec, cave: Cave::new(settings.rooms), settings, channel })
    }

    fn runner(&self, design: &Design, record: bool) -> EpisodeRunner<'_> {
        let radio = Radio::new(self.channel, self.spec.agents, record);
        EpisodeRunner::new(&self.cave, &self.settings, Courier::new(&self.spec.facts, &design.strategy, radio))
    }

    /// How an episode starts.
    pub fn placement(&self, episode: Episode) -> Placement {
        let mut placement = Placement::default();
        placement.draw(&self.cave, &self.settings, episode.layout);
        placement
    }
}

impl World for Wumpus {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn run(&self, jobs: &[Job], _: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        let run = |job: &Job| {
            let mut runner = self.runner(&job.design, false);
            let mut metrics = Metrics::new(job.episodes.len(), self.spec.metrics.len());
            for (number, &episode) in job.episodes.iter().enumerate() {
                runner.reset(episode);
                runner.run_through(self.settings.steps, interrupt)?;
                metrics.row_mut(number).copy_from_slice(&runner.measure());
            }
            Ok(metrics)
        };
        jobs.iter().map(run).collect()
    }

    fn trace(&self, design: &Design, episode: Episode, _: &Interrupt) -> Result<Trace> {
        trace::trace(&mut self.runner(design, true), episode, self.settings.steps)
    }
}
