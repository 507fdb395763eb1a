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
struct TreeV1(Vec<PackedNode>);

impl Serialize for TreeV1 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        program::Tree::from(self.0.as_slice()).serialize(serializer)
    }
}

#[derive(Deserialize)]
struct CostV1(f64);

impl Serialize for CostV1 {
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
enum TimingV1 {
    OnUpdate,
    Every(u32),
    InState(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct RowV1 {
    fact: usize,
    role: usize,
    count: usize,
    timing: TimingV1,
}

#[derive(Deserialize)]
struct DesignV1 {
    team: Option<TeamV1>,
    strategy: Option<StrategyV1>,
    policy: Option<PolicyV1>,
}

impl Serialize for DesignV1 {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        enum BehaviourV1<'a> {
            Given,
            Team(&'a TeamV1),
            Policy(&'a PolicyV1),
        }
        let behaviour = self.policy.as_ref().map(BehaviourV1::Policy).or(self.team.as_ref().map(BehaviourV1::Team));
        let mut design = serializer.serialize_struct("Design", 2)?;
        design.serialize_field("behaviour", &behaviour.unwrap_or(BehaviourV1::Given))?;
        design.serialize_field("strategy", self.strategy.as_ref().unwrap_or(&StrategyV1 { rows: Vec::new() }))?;
        design.end()
    }
}

type EditV1 = ((usize, usize), Option<RowV1>);

layouts! {
    TeamV1 { programs: Vec<Vec<TreeV1>> }
    StrategyV1 { rows: Vec<RowV1> }
    KeyingV1 { agent: bool, last_move: bool, reach: u16 }
    TableV1 { keys: Vec<i16>, values: Vec<[f32; 5]> }
    ModuleV1 { trees: Vec<TreeV1>, table: TableV1 }
    PolicyV1 { keying: KeyingV1, modules: Vec<ModuleV1> }

    CostsV1 { episodes: usize, costs: Vec<CostV1> }
    SamplerV1 { hard: Vec<Episode> }
    pub(crate) Evolution {
        generation: u64, designs: Vec<DesignV1>, costs: Vec<CostsV1>, champions: Vec<(DesignV1, CostV1)>, sampler: SamplerV1
    }

    GaussianV1 { mean: f32, deviation: f32, average: f32 }
    TermV1 { output: usize, body: TreeV1, constants: Vec<GaussianV1> }
    EvolutionStrategyV1 { usual_gain: f64 }
    pub(crate) Growth { generation: u64, terms: Vec<TermV1>, snapshots: Vec<DesignV1>, strategy: EvolutionStrategyV1 }

    IndividualV1 { policy: PolicyV1, reward: f64 }
    pub(crate) QLearner { generation: u64, individuals: Vec<IndividualV1>, costs: Vec<CostV1> }

    MemberV1 { genome: Vec<RowV1>, cost: CostV1 }
    pub(crate) Ga { members: Vec<MemberV1>, generation: u64, improved: u64 }

    SumsV1 { sum: f64, squares: f64 }
    PairedDifferenceV1 { episodes: f64, value: SumsV1 }
    ChallengerV1 { edits: Vec<EditV1>, difference: PairedDifferenceV1 }
    pub(crate) Racing {
        round: u64,
        leader: StrategyV1,
        challengers: Vec<ChallengerV1>,
        unchecked: Vec<(usize, usize)>,
        losses: BTreeMap<EditV1, u32>,
        former_leaders: Vec<StrategyV1>,
        level: f64,
        level_rounds: f64,
    }
}
