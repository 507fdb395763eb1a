//! One episode in full, for replays and explanations. Lengths are in the world's own units, x to the right and y up.

use serde::{Deserialize, Serialize};

pub use crate::program::record::{Decoded, EffectRecord, TurnRecord};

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
