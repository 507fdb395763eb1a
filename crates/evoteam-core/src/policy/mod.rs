//! Tables of Q-values as a design: what Q-learning and QGP leave behind.

mod table;

use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::binary::{self, Format};
use crate::error::{Error, Result, Source};
use crate::lanes::Vec2;
use crate::program::{Team, Tree, Vocabulary};
pub use table::{QTable, Values};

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
    pub table: QTable,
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
        Ok(FORMAT.wrap(&binary::encode(&self.map_trees(|tree| Ok(tree.prefix_text(0, vocabulary)))?)?))
    }

    /// Reads the contents of the file with this name.
    pub fn from_bytes(name: &str, bytes: &[u8], vocabulary: &Vocabulary) -> Result<Self> {
        let refuse = |cause: &dyn std::fmt::Display| Error::Input(format!("cannot read {name}: {cause}"));
        let stored = FORMAT.open(bytes).and_then(|(_, body)| binary::decode::<Policy<String>>(body));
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
            let trees = module.trees.iter().map(|tree| tree.prefix_text(0, vocabulary));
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
