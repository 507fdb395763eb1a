//! Makes a world of arenas: it batches episodes, compiles teams and runs their turns.

use std::sync::Arc;

use crate::arena::{Arena, Results};
use crate::lanes::{LaneJob, Lanes, Mask, Scalar, SimdLevel};
use crate::playback::play_out;
use crate::program::{Compiler, Host, Interpreter, Port, TeamCode, Value};
use crate::strategy::Strategy;
use crate::trace::{Shape, Trace};
use crate::{Design, Episode, Interrupt, Job, Metrics, Result, RunOptions, Spec, World};

/// A world that is played in arenas. Wrap it in [`InLanes`] to get a [`World`].
pub trait ArenaWorld: Send + Sync + 'static {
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

    fn run(&self, jobs: &[Job], options: RunOptions, _: &Interrupt) -> Result<Vec<Metrics>> {
        let spec = self.spec();
        if jobs.iter().any(|job| job.design.policy().is_some()) {
            return jobs.iter().map(|job| self.run_alone(job)).collect();
        }
        let mut compiler = Compiler::default();
        let compile = |job: &Job| {
            let code = compiler.compile(job.design.required_team()?, &spec.vocabulary, options.costly_metrics);
            Ok((code, job.design.strategy.clone()))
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
                options.level.dispatch(
                    rows.len(),
                    ArenaBatch { world: &self.0, episodes: &episodes, rows, teams, tables, options },
                );
            }
            start = members.end;
        }
        Ok(tables)
    }

    fn trace(&self, design: &Design, episode: Episode, _: &Interrupt) -> Result<Trace> {
        Ok(Trace { scenery: self.0.scenery(&episode), ..play_out(self, design, episode, true)? })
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
struct ArenaBatch<'a, W> {
    world: &'a W,
    episodes: &'a [Episode],
    /// The row of each episode in the tables.
    rows: &'a [usize],
    teams: &'a [(TeamCode, Strategy)],
    tables: &'a mut [Metrics],
    options: RunOptions,
}

impl<W: ArenaWorld> LaneJob for ArenaBatch<'_, W> {
    type Output = ();

    fn run<L: Lanes>(self, lanes: L) {
        let mut kernel = ArenaKernel { lanes, arena: self.world.arena(lanes, self.episodes, self.options) };
        let mut interpreter = Interpreter::new(lanes);
        for ((team, strategy), metrics) in self.teams.iter().zip(self.tables) {
            kernel.play(team, strategy, &mut interpreter, &mut Results { rows: self.rows, table: metrics });
        }
    }
}

/// An arena with the instruction set that its loop is compiled for.
struct ArenaKernel<L, A> {
    lanes: L,
    arena: A,
}

impl<L: Lanes, A: Arena<L>> ArenaKernel<L, A> {
    fn play(&mut self, team: &TeamCode, strategy: &Strategy, interpreter: &mut Interpreter<L>, results: &mut Results) {
        self.lanes.kernel(
            #[inline(always)]
            || {
                self.arena.reset(team);
                self.arena.adopt(strategy);
                while let Some(turn) = self.arena.next() {
                    let code = team.of(turn.agent, turn.output);
                    interpreter.run(code, turn.lanes, self);
                    self.arena.act(interpreter.output(code), interpreter.sent(code.posts()));
                }
                self.arena.measure(results);
            },
        );
    }
}

impl<L: Lanes, A: Arena<L>> Host<L> for ArenaKernel<L, A> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        *out = self.arena.sense(sensor);
    }

    #[inline(always)]
    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        self.arena.effect(effect, lanes, out)
    }
}
