//! One episode in full, for replays and explanations. Lengths are in the world's own units, x to the right and y up.

use serde::{Deserialize, Serialize};

use crate::lanes::Vec2;
use crate::program::Port;

/// What a shape is. It decides the colour and the outline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Look {
    /// A filled rectangle that is in the way.
    Wall,
    /// A faint rectangle, such as a room.
    Area,
    /// A hollow rectangle: a place to reach.
    Goal,
    /// A filled diamond: something to fetch or to push.
    Item,
    /// A triangle: something to catch or to avoid.
    Threat,
    /// A disc.
    #[default]
    Agent,
}

/// Something to draw.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Shape {
    /// What it is.
    pub look: Look,
    /// Its centre.
    pub x: f32,
    /// Its centre.
    pub y: f32,
    /// Its extent along x.
    pub width: f32,
    /// Its extent along y.
    pub height: f32,
    /// The agent that it is or that it belongs to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub agent: Option<u32>,
    /// A letter or two, written on it.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub label: String,
}

impl Default for Shape {
    fn default() -> Self {
        Self::new(Look::default(), 0.0_f32, 0.0_f32)
    }
}

impl Shape {
    /// A shape of one unit by one.
    pub fn new(look: Look, x: impl Into<f32>, y: impl Into<f32>) -> Self {
        Self { look, x: x.into(), y: y.into(), width: 1.0, height: 1.0, agent: None, label: String::new() }
    }

    /// The shape with another extent.
    pub fn sized(self, width: f32, height: f32) -> Self {
        Self { width, height, ..self }
    }

    /// The shape, marked as an agent or as something that belongs to one.
    pub fn of(self, agent: usize) -> Self {
        Self { agent: Some(agent as u32), ..self }
    }

    /// The shape with a label.
    pub fn labelled(self, label: impl ToString) -> Self {
        Self { label: label.to_string(), ..self }
    }
}

/// A message that was sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Message {
    /// When.
    pub step: u32,
    /// The sender.
    pub from: u32,
    /// The recipient.
    pub to: u32,
    /// Its index in [`Spec::topics`](crate::Spec::topics).
    pub topic: u16,
    /// The step in which it arrives, unless it was lost.
    pub arrives: Option<u32>,
}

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

/// The state at the end of a step, and what happened since the frame before.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Frame {
    /// The step, or 0 for the start.
    pub step: u32,
    /// All that can move or change, drawn in this order.
    pub shapes: Vec<Shape>,
    /// The messages that were sent.
    pub messages: Vec<Message>,
    /// The turns that were taken.
    pub turns: Vec<TurnRecord>,
}

/// An episode from start to end.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Trace {
    /// What never changes, drawn below the frames. The picture is as large as all shapes need.
    pub scenery: Vec<Shape>,
    /// In the order of time. Steps in which little happens may have none.
    pub frames: Vec<Frame>,
    /// The episode's metrics.
    pub metrics: Vec<f64>,
    /// What the world has to say about the outcome beyond its metrics, a sentence each.
    pub remarks: Vec<String>,
}
