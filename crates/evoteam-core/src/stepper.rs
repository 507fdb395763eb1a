//! One episode of an arena, a turn at a time, for whoever must look at each: replays, learners and other frameworks.

use crate::arena::{Arena, Credit, Results, Turn};
use crate::design::Design;
use crate::error::{Error, Result};
use crate::lanes::{Mask, Scalar, Vec2};
use crate::policy::Player;
use crate::program::{Code, Compiler, Machine, Port, Surroundings, TeamCode, Value};
use crate::trace::{EffectRecord, Frame, Trace, TurnRecord};
use crate::world::{Episode, Metrics, Spec, World};

/// The lane that holds the episode.
const ONE: Mask = Mask(1);

/// An arena, and if it is being recorded, what the turn at hand has learnt from it since it began.
struct Boxed<'a>(Box<dyn Arena<Scalar> + 'a>, Option<TurnRecord>);

impl Surroundings<Scalar> for Boxed<'_> {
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
    arena: Boxed<'a>,
    machine: Machine<Scalar>,
}

impl<'a> Stepper<'a> {
    /// Starts an episode. Only the sensors and messages of `code` will be kept track of.
    pub fn new(world: &'a dyn World, episode: Episode, code: &TeamCode, record: bool) -> Result<Self> {
        let no_arena = || Error::Input("the agents of this world do not take turns to choose moves".to_owned());
        let mut arena = world.arena(episode, record).ok_or_else(no_arena)?;
        arena.reset(code);
        Ok(Self {
            spec: world.spec(),
            arena: Boxed(arena, record.then(TurnRecord::default)),
            machine: Machine::new(Scalar::new()),
        })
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
        for (&sensor, input) in code.sensors().iter().zip(self.machine.inputs(code)) {
            *input = self.arena.0.sense(sensor);
        }
        self.machine.run(code, ONE, &mut self.arena);
        self.machine.output(code).get(0)
    }

    /// Ends the turn as a program with this output would.
    pub fn act(&mut self, output: Vec2<f32>) {
        self.arena.0.act(&Value::splat(Scalar::new(), output), self.machine.sent(&[]));
    }

    /// Lets some code take the turn, and gives its output.
    pub fn play(&mut self, code: &Code) -> Vec2<f32> {
        let output = self.compute(code);
        self.arena.0.act(self.machine.output(code), self.machine.sent(code.posts()));
        output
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

/// A design that is ready to take turns.
enum Pilot<'a> {
    Team(TeamCode),
    Policy(Player<'a>),
}

/// Plays an episode to its end. The trace has frames only if it is to `record`, and never has scenery.
pub(crate) fn play_out(world: &dyn World, design: &Design, episode: Episode, record: bool) -> Result<Trace> {
    let mut pilot = match (&design.policy, &design.team, &world.spec().vocabulary) {
        (Some(policy), _, Some(vocabulary)) => Pilot::Policy(Player::new(policy, vocabulary, episode.seed)),
        (_, Some(team), Some(vocabulary)) => Pilot::Team(Compiler::default().compile_traced(team, vocabulary)),
        _ => return Err(Error::Input("this world needs a team of programs".to_owned())),
    };
    let code = match &pilot {
        Pilot::Team(code) => code,
        Pilot::Policy(player) => player.senses(),
    };
    let mut stepper = Stepper::new(world, episode, code, record)?;
    stepper.arena.0.adopt(&design.strategy.clone().unwrap_or_default());
    let (mut frames, mut turns, mut step) = (Vec::from_iter(record.then(|| stepper.frame())), Vec::new(), 1);
    loop {
        let turn = stepper.next_turn();
        if record && (turn.is_none() || stepper.step() != step) {
            frames.push(Frame { step: step as u32, turns: std::mem::take(&mut turns), ..stepper.frame() });
            step = stepper.step();
        }
        let Some(Turn { agent, output, .. }) = turn else { break };
        let mut turn = match &mut pilot {
            Pilot::Team(code) => {
                stepper.play(code.of(agent, output));
                stepper.machine.record(code.of(agent, output), 0)
            }
            Pilot::Policy(player) => TurnRecord { value: player.play(&mut stepper, agent), ..TurnRecord::default() },
        };
        if let Some(TurnRecord { senses, effects, .. }) = stepper.arena.1.as_mut().map(std::mem::take) {
            turn.senses.extend(senses);
            turns.push(TurnRecord { agent: agent as u32, output: output as u32, effects, ..turn });
        }
    }
    let metrics = stepper.metrics().rows().flatten().copied().collect();
    Ok(Trace { scenery: Vec::new(), frames, metrics, remarks: stepper.arena.0.remarks() })
}
