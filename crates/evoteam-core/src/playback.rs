//! Plays one episode of an arena to its end, for traces, remarks and tables of Q-values.

use crate::arena::Turn;
use crate::player::Player;
use crate::program::{Compiler, TeamCode};
use crate::stepper::Stepper;
use crate::trace::{Frame, Trace, TurnRecord};
use crate::{Design, Episode, Result, World};

/// A design that is ready to take turns.
enum Controller<'a> {
    Team(TeamCode),
    Policy(Player<'a>),
}

/// What a world has to say about an episode beyond its metrics, a sentence each.
pub fn remarks(world: &dyn World, design: &Design, episode: Episode) -> Result<Vec<String>> {
    match world.arena(episode, false) {
        Some(_) => Ok(play_out(world, design, episode, false)?.remarks),
        None => Ok(Vec::new()),
    }
}

/// Plays an episode to its end. The trace has frames only if it is to `record`, and never has scenery.
pub(crate) fn play_out(world: &dyn World, design: &Design, episode: Episode, record: bool) -> Result<Trace> {
    let vocabulary = &world.spec().vocabulary;
    let mut controller = match design.policy() {
        Some(policy) => Controller::Policy(Player::new(policy, vocabulary, episode.seed)),
        None => Controller::Team(Compiler::default().compile_traced(design.required_team()?, vocabulary)),
    };
    let code = match &controller {
        Controller::Team(code) => code,
        Controller::Policy(player) => player.senses(),
    };
    let mut stepper = Stepper::new(world, episode, code, record)?;
    stepper.adopt(&design.strategy);
    let mut frames = Vec::from_iter(record.then(|| stepper.frame()));
    let mut turns = Vec::new();
    let mut step = 1;
    loop {
        let turn = stepper.next_turn();
        if record && (turn.is_none() || stepper.step() != step) {
            frames.push(Frame { step: step as u32, turns: std::mem::take(&mut turns), ..stepper.frame() });
            step = stepper.step();
        }
        let Some(Turn { agent, output, .. }) = turn else { break };
        let (value, code) = match &mut controller {
            Controller::Team(code) => (stepper.play(code.of(agent, output)), Some(code.of(agent, output))),
            Controller::Policy(player) => (player.play(&mut stepper, agent), None),
        };
        let turn = stepper.take_record(code);
        turns.extend(turn.map(|turn| TurnRecord { agent: agent as u32, output: output as u32, value, ..turn }));
    }
    let metrics = stepper.metrics().rows().flatten().copied().collect();
    Ok(Trace { scenery: Vec::new(), frames, metrics, remarks: stepper.remarks() })
}
