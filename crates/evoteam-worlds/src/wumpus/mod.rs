//! The Wumpus World of Althnian and Agah: behaviour is fixed, and a strategy says who tells whom. See `docs/worlds`.

mod agenda;
mod beliefs;
mod carrier;
mod cave;
mod facts;
mod fighter;
mod hunt;
mod layout;
mod picture;
mod scene;

use evoteam_core::RunOptions;
use evoteam_core::comm::Channel;
use evoteam_core::settings::Document;
use evoteam_core::strategy::Facts;
use evoteam_core::trace::Trace;
use evoteam_core::{Design, Episode, Interrupt, Job, Metrics, Result, Spec, World, settings};

use cave::Cave;
pub use cave::Cell;
use evoteam_core::WorldKind;
use hunt::Hunt;
pub use layout::Layout;

/// Its line in the registry.
pub const KIND: WorldKind = WorldKind {
    name: "wumpus",
    about: "Carriers fetch gold while fighters kill wumpuses; only their messages evolve (Althnian and Agah)",
    build: |document| Ok(Box::new(Wumpus::new(document)?)),
};

settings! {
    /// What can be set in the Wumpus World.
    pub struct WumpusSettings {
        /// The agents that search rooms and carry gold.
        carriers: usize = 5, in 1..=1000;
        /// The agents that kill wumpuses.
        fighters: usize = 3, in 1..=1000;
        /// The rooms, the drop-off among them. The grid grows to hold them.
        rooms: usize = 12, in 2..=2000;
        /// The wumpuses, at most one in each room but the drop-off.
        wumpuses: usize = 5, in 0..=1999;
        /// The pieces of gold.
        gold: usize = 10, in 1..=10_000;
        /// The step after which an episode is unfinished.
        steps: u32 = 2000, in 1..=1_000_000;
        /// The energy of a move.
        move_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a pick-up, even one that fails.
        pickup_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of dropping gold off.
        drop_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a shot.
        shoot_cost: f64 = 1.0, in 0.0..=1e9;
        /// The energy of a message to one recipient.
        message_cost: f64 = 1.0, in 0.0..=1e9;
    }
}

/// The Wumpus World.
pub struct Wumpus {
    spec: Spec,
    facts: Facts,
    settings: WumpusSettings,
    channel: Channel,
    cave: Cave,
}

impl Wumpus {
    /// Makes it from the `[world]` and `[channel]` tables of an experiment.
    pub fn new(document: &mut Document) -> Result<Self> {
        let settings: WumpusSettings = document.read("world")?;
        let channel = Channel::read(document)?;
        let others = settings.rooms - 1;
        for (key, count, most) in
            [("world.wumpuses", settings.wumpuses, others), ("world.gold", settings.gold, others * layout::ROOM_CELLS)]
        {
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
            facts: facts.clone(),
            topics: facts.topics(),
            metrics: hunt::metrics(),
            maps: vec!["cave".to_owned()],
            training_maps: 0..1,
            test_maps: 0..1,
            baselines: facts::baselines(&facts)?,
            ..Spec::default()
        };
        Ok(Self { spec, facts, cave: Cave::new(settings.rooms), settings, channel })
    }

    /// How an episode starts.
    pub fn layout(&self, episode: Episode) -> Layout {
        let mut layout = Layout::default();
        layout.draw(&self.cave, &self.settings, episode.layout);
        layout
    }
}

impl World for Wumpus {
    fn spec(&self) -> &Spec {
        &self.spec
    }

    fn run(&self, jobs: &[Job], _: RunOptions, interrupt: &Interrupt) -> Result<Vec<Metrics>> {
        let run = |job: &Job| {
            let mut hunt = Hunt::new(self, &job.design, false);
            let mut metrics = Metrics::new(job.episodes.len(), self.spec.metrics.len());
            for (number, &episode) in job.episodes.iter().enumerate() {
                hunt.reset(episode);
                hunt.run_through(self.settings.steps, interrupt)?;
                metrics.row_mut(number).copy_from_slice(&hunt.measure());
            }
            Ok(metrics)
        };
        jobs.iter().map(run).collect()
    }

    fn trace(&self, design: &Design, episode: Episode, _: &Interrupt) -> Result<Trace> {
        picture::trace(&mut Hunt::new(self, design, true), episode, self.settings.steps)
    }
}
