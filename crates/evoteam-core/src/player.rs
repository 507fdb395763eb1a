//! Runs a tabular policy: finds the state that keys each table of Q-values, and chooses the greedy move.

use crate::lanes::Vec2;
use crate::luck::scramble;
use crate::policy::{Keying, MOVES, Module, Policy, Values};
use crate::program::{Compiler, Team, TeamCode, Vocabulary};
use crate::stepper::Stepper;

/// Works out the states of a policy's modules.
pub struct Keys {
    keying: Keying,
    /// Each tree is the program of an agent of its own.
    trees: Vec<(TeamCode, usize)>,
    senses: TeamCode,
    key: Vec<i16>,
}

impl Keys {
    /// Compiles the trees.
    pub fn new(policy: &Policy, vocabulary: &Vocabulary) -> Self {
        let mut compiler = Compiler::default();
        let compile = |module: &Module| {
            let team = Team { programs: module.trees.iter().map(|tree| vec![tree.clone()]).collect() };
            (compiler.compile(&team, vocabulary, false), module.trees.len())
        };
        let trees: Vec<_> = policy.modules.iter().map(compile).collect();
        let codes = trees.iter().flat_map(|(code, count)| (0..*count).map(|tree| code.of(tree, 0)));
        let senses = TeamCode::sensing(codes.flat_map(|code| code.sensors()).copied().collect());
        Self { keying: policy.keying, trees, senses, key: Vec::new() }
    }

    /// The code to start an episode with.
    pub fn senses(&self) -> &TeamCode {
        &self.senses
    }

    /// The state of one module in this turn.
    pub fn state(&mut self, module: usize, stepper: &mut Stepper, agent: usize, last_move: usize) -> &[i16] {
        let (code, count) = &self.trees[module];
        let reach = f32::from(self.keying.reach);
        self.key.clear();
        for tree in 0..*count {
            let Vec2 { x, y } = stepper.compute(code.of(tree, 0));
            self.key.extend([x, y].map(|part| (part + 0.5_f32.copysign(part)).clamp(-reach, reach) as i16));
        }
        self.key.extend(self.keying.agent.then_some(agent as i16));
        self.key.extend(self.keying.last_move.then_some(last_move as i16));
        &self.key
    }
}

/// A policy in one episode. It learns nothing, and the episode's luck decides between equal moves.
pub(crate) struct Player<'a> {
    policy: &'a Policy,
    keys: Keys,
    last_moves: Vec<usize>,
    luck: u32,
}

impl<'a> Player<'a> {
    pub fn new(policy: &'a Policy, vocabulary: &Vocabulary, seed: u32) -> Self {
        Self { policy, keys: Keys::new(policy, vocabulary), last_moves: Vec::new(), luck: scramble(seed) }
    }

    pub fn senses(&self) -> &TeamCode {
        self.keys.senses()
    }

    pub fn play(&mut self, stepper: &mut Stepper, agent: usize) -> Vec2<f32> {
        self.last_moves.resize(self.last_moves.len().max(agent + 1), 0);
        let mut sums = Values::default();
        for (index, module) in self.policy.modules.iter().enumerate() {
            let values = module.table.get(self.keys.state(index, stepper, agent, self.last_moves[agent]));
            sums.iter_mut().zip(values.into_iter().flatten()).for_each(|(sum, value)| *sum += value);
        }
        let most = sums.into_iter().fold(f32::NEG_INFINITY, f32::max);
        let best = (0..MOVES.len()).filter(|&choice| sums[choice] == most);
        self.luck = scramble(self.luck.wrapping_add(1));
        let choice = best.clone().nth(self.luck as usize % best.count().max(1)).unwrap_or(0);
        self.last_moves[agent] = choice;
        stepper.act(MOVES[choice]);
        MOVES[choice]
    }
}
