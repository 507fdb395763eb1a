//! Upgrades the state of a search from a checkpoint of version 1.
//!
//! That version wrote fields in order, without names. The types here have its layout, and must never change in the order
//! or the types of their fields. They are written out again under the names that the searches now use.

use std::collections::BTreeMap;

use evoteam_core::binary::{decode, encode_named};
use evoteam_core::program::{self, PackedNode};
use evoteam_core::{Episode, Result};
use serde::de::DeserializeOwned;
use serde::ser::SerializeStruct;
use serde::{Deserialize, Serialize, Serializer};

/// Takes the bytes of a state of version 1, and gives those that [`State::load`](crate::State::load) reads.
pub type Upgrade = fn(&[u8]) -> Result<Vec<u8>>;

pub(crate) fn upgrade<T: DeserializeOwned + Serialize>(bytes: &[u8]) -> Result<Vec<u8>> {
    encode_named(&decode::<T>(bytes)?)
}

#[derive(Deserialize)]
struct Tree(Vec<PackedNode>);

impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        program::Tree::from(self.0.as_slice()).serialize(serializer)
    }
}

#[derive(Deserialize)]
struct Cost(f64);

impl Serialize for Cost {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        evoteam_core::Cost::from(self.0).serialize(serializer)
    }
}

macro_rules! layouts {
    ($($visibility:vis $name:ident { $($fields:tt)* })*) => {
        $(#[derive(Serialize, Deserialize)] $visibility struct $name { $($fields)* })*
    };
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum Timing {
    OnUpdate,
    Every(u32),
    InState(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Row {
    fact: usize,
    role: usize,
    count: usize,
    timing: Timing,
}

#[derive(Deserialize)]
struct Design {
    team: Option<Team>,
    strategy: Option<Strategy>,
    policy: Option<Policy>,
}

impl Serialize for Design {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        enum Behaviour<'a> {
            Given,
            Team(&'a Team),
            Policy(&'a Policy),
        }
        let behaviour = self.policy.as_ref().map(Behaviour::Policy).or(self.team.as_ref().map(Behaviour::Team));
        let mut design = serializer.serialize_struct("Design", 2)?;
        design.serialize_field("behaviour", &behaviour.unwrap_or(Behaviour::Given))?;
        design.serialize_field("strategy", self.strategy.as_ref().unwrap_or(&Strategy { rows: Vec::new() }))?;
        design.end()
    }
}

type Edit = ((usize, usize), Option<Row>);

layouts! {
    Team { programs: Vec<Vec<Tree>> }
    Strategy { rows: Vec<Row> }
    Keying { agent: bool, last_move: bool, reach: u16 }
    Table { keys: Vec<i16>, values: Vec<[f32; 5]> }
    Module { trees: Vec<Tree>, table: Table }
    Policy { keying: Keying, modules: Vec<Module> }

    Costs { episodes: usize, costs: Vec<Cost> }
    Sampler { hard: Vec<Episode> }
    pub(crate) Evolution {
        generation: u64, designs: Vec<Design>, costs: Vec<Costs>, champions: Vec<(Design, Cost)>, sampler: Sampler
    }

    Gaussian { mean: f32, deviation: f32, average: f32 }
    Term { output: usize, body: Tree, constants: Vec<Gaussian> }
    EvolutionStrategy { usual_gain: f64 }
    pub(crate) Growth { generation: u64, terms: Vec<Term>, snapshots: Vec<Design>, strategy: EvolutionStrategy }

    Individual { policy: Policy, reward: f64 }
    pub(crate) QLearner { generation: u64, individuals: Vec<Individual>, costs: Vec<Cost> }

    Member { genome: Vec<Row>, cost: Cost }
    pub(crate) Ga { members: Vec<Member>, generation: u64, improved: u64 }

    Sums { sum: f64, squares: f64 }
    PairedDifference { episodes: f64, value: Sums }
    Challenger { edits: Vec<Edit>, difference: PairedDifference }
    pub(crate) Racing {
        round: u64,
        leader: Strategy,
        challengers: Vec<Challenger>,
        unchecked: Vec<(usize, usize)>,
        losses: BTreeMap<Edit, u32>,
        former_leaders: Vec<Strategy>,
        level: f64,
        level_rounds: f64,
    }
}
