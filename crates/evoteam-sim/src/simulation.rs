//! Simulators that know one episode at a time, and call everything by its name.

use std::sync::Arc;

use evoteam_core::lanes::MAX_LANES;
use evoteam_core::trace::Shape;
use evoteam_core::{Error, Result};

use crate::agent_batch::AgentBatch;
use crate::contract::{Context, Observations, Sim};
use crate::declaration::Declaration;
use crate::layout::Layout;
use crate::orders::Orders;
use crate::report::Report;
use crate::world::{SimWorld, WorldMaker};

/// A simulator of one episode. Its course must depend on the seed and the agents' actions alone.
pub trait Simulation {
    /// Starts an episode, and forgets the one before.
    fn reset(&mut self, seed: u32) -> Result<()>;

    /// Reports each agent's sensors, and any facts, states and position that it has.
    fn observe(&mut self, report: &mut Report) -> Result<()>;

    /// Lets all agents act, and says whether the episode is over.
    fn step(&mut self, orders: &Orders) -> Result<bool>;

    /// Every declared metric of the episode that has ended.
    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>>;

    /// A picture of the present state. Without one, replays show the agents at their positions.
    fn shapes(&mut self) -> Result<Vec<Shape>> {
        Ok(Vec::new())
    }

    /// Adds what it knows to the error that has ended its episode. It is not used again.
    fn fail(&mut self, error: Error) -> Error {
        error
    }
}

/// Makes a simulation the world of an experiment. Several are stepped side by side, so they must share no state.
pub fn maker<S: Simulation + 'static>(
    declaration: Declaration,
    make: impl Fn() -> S + Send + Sync + 'static,
) -> WorldMaker {
    let make = Arc::new(make);
    Arc::new(move |document| {
        let make = make.clone();
        Ok(Box::new(SimWorld::plain(Layout::own(&declaration, document)?, MAX_LANES, move |_| Ok(make()))))
    })
}

impl SimWorld {
    /// A world that steps up to `at_once` simulations side by side on each thread.
    pub fn plain<S: Simulation + 'static>(
        layout: Layout,
        at_once: usize,
        make: impl Fn(&Context) -> Result<S> + Send + Sync + 'static,
    ) -> Self {
        let make = Arc::new(make);
        Self::new(layout, at_once, move |context| {
            let (context, make) = (context.clone(), make.clone());
            Ok(Box::new(Simulations { context, make, simulations: Vec::new(), seeds: Vec::new(), latest: 0 }))
        })
    }
}

/// A simulation for each episode of a batch.
struct Simulations<S, F> {
    context: Context,
    make: Arc<F>,
    simulations: Vec<S>,
    seeds: Vec<u32>,
    /// The episode that was last called on.
    latest: usize,
}

impl<S: Simulation, F> Simulations<S, F> {
    fn simulation(&mut self, episode: usize) -> &mut S {
        self.latest = episode;
        &mut self.simulations[episode]
    }
}

impl<S: Simulation, F: Fn(&Context) -> Result<S>> Sim for Simulations<S, F> {
    fn reset(&mut self, seeds: &[u32]) -> Result<()> {
        while self.simulations.len() < seeds.len() {
            self.simulations.push((self.make)(&self.context)?);
        }
        seeds.clone_into(&mut self.seeds);
        seeds.iter().enumerate().try_for_each(|(episode, &seed)| self.simulation(episode).reset(seed))
    }

    fn observe(&mut self, out: &mut Observations) -> Result<()> {
        out.clear();
        let running = out.running();
        let mut episodes = (0..running.len()).filter(|&episode| running[episode]);
        episodes.try_for_each(|episode| self.simulation(episode).observe(&mut Report::new(out, episode)))?;
        out.check_lists()
    }

    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()> {
        for (episode, running) in running.iter_mut().enumerate().filter(|(_, running)| **running) {
            *running = !self.simulation(episode).step(&Orders::new(agents, episode))?;
        }
        Ok(())
    }

    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<f64>> {
        let layout = self.context.layout.clone();
        let rows = episodes.iter().map(|&episode| layout.in_order(&self.simulation(episode).measure()?));
        Ok(rows.collect::<Result<Vec<_>>>()?.concat())
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        self.simulation(0).shapes()
    }

    fn fail(&mut self, error: Error) -> Error {
        let error = match (error, &self.seeds[..]) {
            (Error::Failure(cause), [seed]) => Error::Failure(format!("the episode with seed {seed} failed: {cause}")),
            (error, _) => error,
        };
        match self.simulations.get_mut(self.latest) {
            Some(simulation) => simulation.fail(error),
            None => error,
        }
    }
}
