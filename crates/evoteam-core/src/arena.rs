//! Worlds whose episodes run side by side in SIMD lanes, with the caller owning the loop.

use std::sync::Arc;

use crate::design::Design;
use crate::error::{Error, Result};
use crate::lanes::{LaneJob, Lanes, Mask, Scalar, SimdLevel};
use crate::program::{Compiler, Machine, Port, Sent, Surroundings, TeamCode, Value};
use crate::stepper::play_out;
use crate::strategy::Strategy;
use crate::trace::{Frame, Shape, Trace};
use crate::world::{Episode, Job, Metrics, RunOptions, Spec, World};

/// One evaluation of a tree.
#[derive(Clone, Copy, Debug)]
pub struct Turn {
    /// Whose.
    pub agent: usize,
    /// Which of its trees.
    pub output: usize,
    /// The lanes in which the agent takes it.
    pub lanes: Mask,
}

/// Where the metrics of a batch go.
pub struct Results<'a> {
    /// The row of each lane.
    pub(crate) rows: &'a [usize],
    pub(crate) table: &'a mut Metrics,
}

impl Results<'_> {
    /// Records the metrics of the episode in one lane.
    #[inline(always)]
    pub fn record(&mut self, lane: usize, metrics: &[f64]) {
        self.table.row_mut(self.rows[lane]).copy_from_slice(metrics);
    }
}

/// An agent's own part of the world's first metric.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Credit {
    /// How much it has earned so far.
    pub earned: f64,
    /// Whether it has done its job, and will take no more turns.
    pub done: bool,
}

/// A batch of episodes, one in each lane. Its methods run inside kernels, so mark them `#[inline(always)]`.
pub trait Arena<L: Lanes>: Send {
    /// Starts the episodes afresh. The team's code tells what need not be kept track of.
    fn reset(&mut self, team: &TeamCode);

    /// Follows [`reset`](Self::reset) in a world that declares facts.
    fn adopt(&mut self, _strategy: &Strategy) {}

    /// Moves on to the next turn, unless all episodes are over.
    fn next(&mut self) -> Option<Turn>;

    /// A sensor of the agent whose turn it is.
    fn sense(&mut self, sensor: Port) -> Value<L>;

    /// Performs an effect in some lanes of this turn, and returns the lanes for which `out` holds an answer.
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask;

    /// Ends the turn: delivers its posts, then acts on its output.
    fn act(&mut self, output: &Value<L>, sent: Sent<L>);

    /// Reports the metrics of every episode, once all are over.
    fn measure(&self, results: &mut Results);

    /// The step of the latest turn, or 0 before the first.
    fn step(&self) -> usize;

    /// The first lane as it is now, with the messages that were sent in it since the last call.
    fn frame(&mut self) -> Frame;

    /// An agent's credit in the first lane, if the world tells the agents' parts apart. Learners take rewards from it.
    fn credit(&self, _agent: usize) -> Option<Credit> {
        None
    }

    /// What there is to say about the outcome in the first lane, beyond its metrics.
    fn remarks(&self) -> Vec<String> {
        Vec::new()
    }
}

/// A world that is played in arenas. Wrap it in [`InLanes`] to get a [`World`].
pub trait ArenaWorld: Send + Sync {
    /// Its arena.
    type Arena<'a, L: Lanes>: Arena<L>
    where
        Self: 'a;

    /// What it declares.
    fn spec(&self) -> &Spec;

    /// Only episodes with the same number here share an arena: usually it is their number of agents.
    fn shape(&self, episode: &Episode) -> usize;

    /// What never changes in an episode.
    fn scenery(&self, episode: &Episode) -> Vec<Shape>;

    /// An arena for episodes of one shape, no more of them than there are lanes.
    fn arena<L: Lanes>(&self, lanes: L, episodes: &[Episode], options: RunOptions) -> Self::Arena<'_, L>;
}

/// Runs teams in the arenas of a world.
pub struct InLanes<W>(pub W);

impl<W: ArenaWorld> World for InLanes<W> {
    fn spec(&self) -> &Spec {
        self.0.spec()
    }

    fn run(&self, jobs: &[Job], options: RunOptions) -> Result<Vec<Metrics>> {
        let spec = self.spec();
        if jobs.iter().any(|job| job.design.policy.is_some()) {
            return jobs.iter().map(|job| self.run_alone(job)).collect();
        }
        let mut compiler = Compiler::default();
        let compile = |job: &Job| match (&job.design.team, &spec.vocabulary) {
            (Some(team), Some(vocabulary)) => Ok((
                compiler.compile(team, vocabulary, options.costly_metrics),
                job.design.strategy.clone().unwrap_or_default(),
            )),
            _ => Err(Error::Input("this world needs a team of programs".to_owned())),
        };
        let teams = jobs.iter().map(compile).collect::<Result<Vec<_>>>()?;
        let mut tables: Vec<_> = jobs.iter().map(|job| Metrics::new(job.episodes.len(), spec.metrics.len())).collect();

        let mut start = 0;
        for group in jobs.chunk_by(|a, b| Arc::ptr_eq(&a.episodes, &b.episodes)) {
            let (episodes, members) = (&group[0].episodes, start..start + group.len());
            let shape = |row: &usize| self.0.shape(&episodes[*row]);
            let mut rows: Vec<usize> = (0..episodes.len()).collect();
            rows.sort_by_key(shape);
            for rows in
                rows.chunk_by(|a, b| shape(a) == shape(b)).flat_map(|rows| rows.chunks(options.level.most_lanes()))
            {
                let episodes: Vec<Episode> = rows.iter().map(|&row| episodes[row]).collect();
                let (teams, tables) = (&teams[members.clone()], &mut tables[members.clone()]);
                options
                    .level
                    .dispatch(rows.len(), Batch { world: &self.0, episodes: &episodes, rows, teams, tables, options });
            }
            start = members.end;
        }
        Ok(tables)
    }

    fn trace(&self, design: &Design, episode: Episode) -> Result<Trace> {
        Ok(Trace { scenery: self.0.scenery(&episode), ..play_out(self, design, episode, true)? })
    }

    fn remarks(&self, design: &Design, episode: Episode) -> Result<Vec<String>> {
        Ok(play_out(self, design, episode, false)?.remarks)
    }

    fn arena(&self, episode: Episode, record: bool) -> Option<Box<dyn Arena<Scalar> + '_>> {
        let options = RunOptions { level: SimdLevel::SCALAR, costly_metrics: true, record };
        Some(Box::new(self.0.arena(Scalar::new(), &[episode], options)))
    }
}

impl<W: ArenaWorld> InLanes<W> {
    /// Runs a job an episode at a time, as a table of Q-values must.
    fn run_alone(&self, job: &Job) -> Result<Metrics> {
        let mut table = Metrics::new(job.episodes.len(), self.spec().metrics.len());
        for (row, &episode) in job.episodes.iter().enumerate() {
            table.row_mut(row).copy_from_slice(&play_out(self, &job.design, episode, false)?.metrics);
        }
        Ok(table)
    }
}

/// Episodes that share an arena, and the teams to run in it.
struct Batch<'a, W> {
    world: &'a W,
    episodes: &'a [Episode],
    /// The row of each episode in the tables.
    rows: &'a [usize],
    teams: &'a [(TeamCode, Strategy)],
    tables: &'a mut [Metrics],
    options: RunOptions,
}

impl<W: ArenaWorld> LaneJob for Batch<'_, W> {
    type Output = ();

    fn run<L: Lanes>(self, lanes: L) {
        let mut table = Table { lanes, arena: self.world.arena(lanes, self.episodes, self.options) };
        let mut machine = Machine::new(lanes);
        for ((team, strategy), metrics) in self.teams.iter().zip(self.tables) {
            table.play(team, strategy, &mut machine, &mut Results { rows: self.rows, table: metrics });
        }
    }
}

/// An arena with its kernels.
struct Table<L, A> {
    lanes: L,
    arena: A,
}

impl<L: Lanes, A: Arena<L>> Table<L, A> {
    fn play(&mut self, team: &TeamCode, strategy: &Strategy, machine: &mut Machine<L>, results: &mut Results) {
        self.lanes.kernel(
            #[inline(always)]
            || {
                self.arena.reset(team);
                self.arena.adopt(strategy);
                while let Some(turn) = self.arena.next() {
                    let code = team.of(turn.agent, turn.output);
                    for (&sensor, input) in code.sensors().iter().zip(machine.inputs(code)) {
                        *input = self.arena.sense(sensor);
                    }
                    machine.run(code, turn.lanes, self);
                    self.arena.act(machine.output(code), machine.sent(code.posts()));
                }
                self.arena.measure(results);
            },
        );
    }
}

impl<L: Lanes, A: Arena<L>> Surroundings<L> for Table<L, A> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        *out = self.arena.sense(sensor);
    }

    #[inline(always)]
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.arena.effect(effect, lanes, out)
    }
}
