//! What took place in one evaluation of a tree.

use serde::Serialize;

use super::Port;
use crate::lanes::Vec2;

/// One evaluation of a tree.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct TurnRecord {
    /// Whose.
    pub agent: u32,
    /// Which of its trees.
    pub output: u32,
    /// The first node of each branch that was taken.
    pub branches: Vec<u32>,
    /// The value of the tree.
    pub value: Vec2<f32>,
    /// The sensors that were read, as they were at the start.
    #[serde(skip)]
    pub senses: Vec<(Port, Vec2<f32>)>,
    /// The posts that were made, each with what it carried.
    #[serde(skip)]
    pub posts: Vec<(Port, Vec2<f32>)>,
    /// The other effects.
    #[serde(skip)]
    pub effects: Vec<EffectRecord>,
    /// The fields that it reads of each element that was present, with the element's index. A field's port has the set
    /// as its `kind`. Each element is also listed under a field that no set has.
    #[serde(skip)]
    pub elements: Vec<(Port, u32, Vec2<f32>)>,
    /// What the engine made of the value, if the tree has a [destination](crate::program::Destination).
    #[serde(skip)]
    pub decoded: Option<Decoded>,
}

/// The action or the value of the memory that a turn led to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Decoded {
    /// The action or the value. A choice is the index of its option, and yes or no is 1 or 0.
    pub value: Vec2<f32>,
    /// What the agent senses of it in its next step.
    pub feedback: Vec2<f32>,
    /// Which options were allowed. It is empty if there was no mask.
    pub mask: Vec<bool>,
}

/// An effect that took place within a turn.
#[derive(Clone, Debug, PartialEq)]
pub struct EffectRecord {
    /// Which.
    pub port: Port,
    /// Its answer.
    pub answer: Option<Vec2<f32>>,
    /// The sensors that were read again before the next effect.
    pub changes: Vec<(Port, Vec2<f32>)>,
}
