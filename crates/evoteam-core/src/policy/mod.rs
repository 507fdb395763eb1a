//! Tables of Q-values as a design: what Q-learning and QGP leave behind.

mod table;

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result, Source};
use crate::lanes::Vec2;
use crate::luck::scramble;
use crate::program::{Compiler, Team, TeamCode, Tree, Vocabulary};
use crate::sealed::{self, Format};
use crate::stepper::Stepper;
pub use table::{Table, Values};

/// Stay, right, up, left and down.
pub const MOVES: [Vec2<f32>; 5] = [
    Vec2 { x: 0.0, y: 0.0 },
    Vec2 { x: 1.0, y: 0.0 },
    Vec2 { x: 0.0, y: 1.0 },
    Vec2 { x: -1.0, y: 0.0 },
    Vec2 { x: 0.0, y: -1.0 },
];

const FORMAT: Format = Format { kind: "policy", version: 1 };

/// How a state is made of the values of some trees.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Keying {
    /// Whether the agent's number is part of it, which gives each agent a table of its own.
    pub agent: bool,
    /// Whether the agent's previous move is.
    pub last_move: bool,
    /// Each component is rounded, and kept within this.
    pub reach: u16,
}

/// A table, and the trees whose values are its key.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Module<T = Tree> {
    /// The trees.
    pub trees: Vec<T>,
    /// The table.
    pub table: Table,
}

/// Each agent makes the move whose values, summed over the modules, are the greatest.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Policy<T = Tree> {
    /// How states are made.
    pub keying: Keying,
    /// One, or in modular Q-learning one for each partner.
    pub modules: Vec<Module<T>>,
}

impl<T> Policy<T> {
    fn map_trees<U>(&self, convert: impl Fn(&T) -> Result<U>) -> Result<Policy<U>> {
        let module = |Module { trees, table }: &Module<T>| {
            Ok(Module { trees: trees.iter().map(&convert).collect::<Result<_>>()?, table: table.clone() })
        };
        Ok(Policy { keying: self.keying, modules: self.modules.iter().map(module).collect::<Result<_>>()? })
    }
}

impl Policy {
    /// The contents of its file. Trees are kept as text, so that they keep their meaning under other settings.
    pub fn to_bytes(&self, vocabulary: &Vocabulary) -> Result<Vec<u8>> {
        Ok(FORMAT.seal(&sealed::encode(&self.map_trees(|tree| Ok(tree.text(0, vocabulary)))?)?))
    }

    /// Reads the contents of the file with this name.
    pub fn from_bytes(name: &str, bytes: &[u8], vocabulary: &Vocabulary) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::Input(format!("cannot read {name}: {cause}"));
        let stored = FORMAT.open(bytes).and_then(|(_, body)| sealed::decode::<Policy<String>>(body));
        let stored = stored.map_err(|cause| refuse(&cause))?;
        let extra = usize::from(stored.keying.agent) + usize::from(stored.keying.last_move);
        if !stored.modules.iter().all(|module| module.table.has_width(2 * module.trees.len() + extra)) {
            return Err(refuse(&"its keys do not fit its tables"));
        }
        stored.map_trees(|text| {
            let team = Team::parse(&Source::new(name, &format!("all: {text}")), vocabulary, 1)?;
            Ok(team.programs[0][0].clone())
        })
    }

    /// What its tables are keyed by, in words.
    pub fn summary(&self, vocabulary: &Vocabulary) -> String {
        let extra = [(self.keying.agent, "the agent's number"), (self.keying.last_move, "its last move")];
        self.modules.iter().fold(String::new(), |mut text, module| {
            let trees = module.trees.iter().map(|tree| tree.text(0, vocabulary));
            let parts: Vec<String> = trees.chain(extra.iter().filter(|it| it.0).map(|it| it.1.to_owned())).collect();
            _ = writeln!(text, "; Q-values for {} states of {}", module.table.states(), parts.join(", "));
            text
        })
    }

    /// About how much memory its tables need.
    pub fn bytes(&self) -> usize {
        self.modules.iter().map(|module| module.table.bytes()).sum()
    }
}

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
        for (place, module) in self.policy.modules.iter().enumerate() {
            let values = module.table.get(self.keys.state(place, stepper, agent, self.last_moves[agent]));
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
