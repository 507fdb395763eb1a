//! One episode of an arena, a turn at a time, for whoever must look at each: replays, learners and other frameworks.

use crate::arena::{Arena, Credit, Results, Turn};
use crate::lanes::{Mask, Scalar, Vec2};
use crate::program::{Code, Host, Interpreter, Port, TeamCode, Value};
use crate::strategy::Strategy;
use crate::trace::{EffectRecord, Frame, TurnRecord};
use crate::{Episode, Error, Metrics, Result, Spec, World};

/// The lane that holds the episode.
const ONE: Mask = Mask(1);

/// An arena and, while recording, the sensor readings and effects of the current turn.
struct RecordedArena<'a>(Box<dyn Arena<Scalar> + 'a>, Option<TurnRecord>);

impl Host<Scalar> for RecordedArena<'_> {
    fn sense(&mut self, sensor: Port, out: &mut Value<Scalar>) {
        *out = self.0.sense(sensor);
        if let Some(TurnRecord { senses, effects, .. }) = &mut self.1 {
            effects.last_mut().map_or(senses, |effect| &mut effect.changes).push((sensor, out.get(0)));
        }
    }

    fn effect(&mut self, effect: Port, lanes: Mask, out: &mut Value<Scalar>) -> Mask {
        let answered = self.0.effect(effect, lanes, out);
        if let Some(turn) = self.1.as_mut().filter(|_| lanes.any()) {
            turn.effects.push(EffectRecord {
                port: effect,
                answer: answered.any().then(|| out.get(0)),
                changes: Vec::new(),
            });
        }
        answered
    }
}

/// An episode that the caller steps through.
pub struct Stepper<'a> {
    spec: &'a Spec,
    arena: RecordedArena<'a>,
    interpreter: Interpreter<Scalar>,
}

impl<'a> Stepper<'a> {
    /// Starts an episode. Only the sensors and messages of `code` will be kept track of.
    pub fn new(world: &'a dyn World, episode: Episode, code: &TeamCode, record: bool) -> Result<Self> {
        let no_arena = || Error::Input("the agents of this world do not take turns to choose moves".to_owned());
        let mut arena = world.arena(episode, record).ok_or_else(no_arena)?;
        arena.reset(code);
        Ok(Self {
            spec: world.spec(),
            arena: RecordedArena(arena, record.then(TurnRecord::default)),
            interpreter: Interpreter::new(Scalar::new()),
        })
    }

    /// Lets the agents follow a strategy. Call it before the first turn.
    pub fn adopt(&mut self, strategy: &Strategy) {
        self.arena.0.adopt(strategy);
    }

    /// Moves on to the next turn, unless the episode is over. [`act`](Self::act) or [`play`](Self::play) ends a turn.
    pub fn next_turn(&mut self) -> Option<Turn> {
        self.arena.0.next()
    }

    /// The step of the latest turn.
    pub fn step(&self) -> usize {
        self.arena.0.step()
    }

    /// A sensor of the agent whose turn it is.
    pub fn sense(&mut self, sensor: Port) -> Vec2<f32> {
        self.arena.0.sense(sensor).get(0)
    }

    /// The value of some code in this turn. Its effects take place, but its posts are not delivered.
    pub fn compute(&mut self, code: &Code) -> Vec2<f32> {
        self.interpreter.run(code, ONE, &mut self.arena);
        self.interpreter.output(code).get(0)
    }

    /// Ends the turn as a program with this output would.
    pub fn act(&mut self, output: Vec2<f32>) {
        self.arena.0.act(&Value::splat(Scalar::new(), output), self.interpreter.sent(&[]));
    }

    /// Lets some code take the turn, and gives its output.
    pub fn play(&mut self, code: &Code) -> Vec2<f32> {
        let output = self.compute(code);
        self.arena.0.act(self.interpreter.output(code), self.interpreter.sent(code.posts()));
        output
    }

    /// The sensors and effects of the turn that has ended, if it is being recorded. If traced `code` took the turn, the
    /// record has its branches, posts and value too.
    pub fn take_record(&mut self, code: Option<&Code>) -> Option<TurnRecord> {
        let TurnRecord { senses, effects, .. } = self.arena.1.as_mut().map(std::mem::take)?;
        Some(TurnRecord { senses, effects, ..code.map(|code| self.interpreter.record(code, 0)).unwrap_or_default() })
    }

    /// What the world has to say about the outcome, beyond its metrics.
    pub fn remarks(&self) -> Vec<String> {
        self.arena.0.remarks()
    }

    /// The metrics, as if the episode ended now.
    pub fn metrics(&self) -> Metrics {
        let mut table = Metrics::new(1, self.spec.metrics.len());
        self.arena.0.measure(&mut Results { rows: &[0], table: &mut table });
        table
    }

    /// An agent's part of the score so far. Where the world does not tell parts apart, each agent has the whole.
    pub fn credit(&self, agent: usize) -> Credit {
        self.arena.0.credit(agent).unwrap_or_else(|| {
            let metrics = self.metrics();
            let done = self.spec.success().is_some_and(|solved| metrics.mean(solved) == 1.0);
            Credit { earned: metrics.mean(0), done }
        })
    }

    /// The episode as it is now, with the messages that were sent since the last call, if it is being recorded.
    pub fn frame(&mut self) -> Frame {
        self.arena.0.frame()
    }
}
