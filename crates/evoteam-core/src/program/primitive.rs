//! The words that programs are made of, and what each means to the compiler.

use std::fmt;
use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use super::Op;
use crate::lanes::Vec2;

/// How many letters a mailbox holds.
pub const MAILBOX_SLOTS: usize = 4;

/// The type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Type {
    /// Two `f32`.
    Vector,
    /// One `f32`.
    Number,
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(if *self == Self::Vector { "vector" } else { "number" })
    }
}

/// A sensor or an effect, in a numbering of the world's own: which sort, and which one of that sort.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Port {
    /// Which sort, such as "the vector to another agent".
    pub kind: u16,
    /// Which one, such as the other agent's rank.
    pub index: u16,
}

impl Port {
    /// A port.
    pub const fn new(kind: u16, index: usize) -> Self {
        Self { kind, index: index as u16 }
    }

    /// As one number, in the same order as ports.
    #[inline(always)]
    pub(super) fn packed(self) -> u32 {
        u32::from(self.kind) << 16 | u32::from(self.index)
    }

    #[inline(always)]
    pub(super) fn unpacked(bits: u32) -> Self {
        Self { kind: (bits >> 16) as u16, index: bits as u16 }
    }
}

/// A sensor, with what the world promises about it. The compiler drops the tests that the promise decides.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sensor {
    /// How the world knows it.
    pub port: Port,
    /// The least and the greatest length of its value, in any turn.
    pub length: (f32, f32),
    /// Whether an effect can change it within a turn.
    pub volatile: bool,
}

impl Sensor {
    /// A sensor that stays the same throughout a turn, and whose value is finite and has a length in this range.
    pub fn new(port: Port, length: RangeInclusive<f32>) -> Self {
        Self { port, length: length.into_inner(), volatile: false }
    }
}

/// What a primitive is in the closed instruction set.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Semantics {
    /// Always this value.
    Constant(Vec2<f32>),
    /// The node's own literal.
    Literal,
    /// A sensor's value.
    Sense(Sensor),
    /// A pure operation on the arguments.
    Apply(Op),
    /// Tests the first two arguments, then evaluates only the third or only the fourth.
    If(Op),
    /// Sends a message that cannot affect the rest of this turn, so that all posts are delivered at its end. With two
    /// arguments the message is the first; otherwise it is the node's literal, if it has one. The value is the sensor
    /// if there is one. If not, the message is a letter for the [mailbox](crate::comm::Mailboxes) at the port's `index`,
    /// and the value is the last argument, evaluated after posting.
    Post(Port, Option<Sensor>),
    /// An effect that may answer, and that changes nothing but later answers. Where it does not answer, the value is
    /// the argument, which is evaluated only then.
    Ask(Port),
    /// An effect that takes place at once. The value is the sensor, read afterwards.
    Do(Port, Sensor),
    /// A field of the element that an enclosing loop is at. The port's `kind` is the set.
    Field(Port, Binder),
    /// Combines the values that the argument has for the elements of a set.
    Reduce(Reducer, u16),
    /// A field of the first element for which the argument is the least, or 0 if the set is empty.
    Pick(Port),
    /// How many elements a set has.
    Count(u16),
}

impl Semantics {
    /// The set whose elements the argument is evaluated for, if any.
    pub fn loops_over(self) -> Option<u16> {
        match self {
            Self::Reduce(_, set) | Self::Pick(Port { kind: set, .. }) => Some(set),
            _ => None,
        }
    }
}

/// Which enclosing loop a field belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binder {
    /// The innermost one over the field's set.
    Inner,
    /// The next one over that set.
    Outer,
    /// The loop over the [options](super::Output::options) that the whole tree scores.
    Option,
}

/// A way to make one value of those of a set's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it")]
pub enum Reducer {
    Sum,
    Mean,
    Min,
    Max,
}

impl Reducer {
    pub(super) const ALL: [Self; 4] = [Self::Sum, Self::Mean, Self::Min, Self::Max];

    /// How programs spell it.
    pub fn name(self) -> &'static str {
        ["sum", "mean", "min", "max"][self as usize]
    }
}

/// A word of the language.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// How it is written. Two primitives may share a name if they give different types.
    pub name: String,
    /// The types of its arguments: at most four.
    pub takes: Vec<Type>,
    /// The type of its value.
    pub gives: Type,
    /// What it does.
    pub semantics: Semantics,
    /// The range of the number that each of its nodes carries, as in `(Propose_1 0.6)`.
    pub parameter: Option<RangeInclusive<f32>>,
    /// How often evolution draws it, relative to the others. At 0 it is only read from files.
    pub weight: f32,
    /// Whether the world looks for it at the root of a tree, so that simplifying must neither take it away nor move it there.
    pub marks_root: bool,
    /// For a sensor or a message, what exported code says of it. It may be empty.
    pub about: String,
    /// The named numbers that `about` refers to, which exported code defines.
    pub constants: Vec<(&'static str, f32)>,
    /// For a sensor, what it tells an agent about.
    pub subject: Subject,
    /// The version of checkpoints that first had it. Those of version 1 know primitives only by their order.
    pub since: u32,
}

/// What a sensor tells an agent about. Tabular learners make their states from that.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Subject {
    /// Its own task and surroundings.
    Itself,
    /// The other agent with some rank in distance. Such sensors are listed nearest first.
    Neighbour,
    /// The agent with some number.
    NumberedAgent,
    /// A fact that has reached it.
    Heard,
    /// Nothing in the world: it is noise, or the agent's own last output.
    Nothing,
}

impl Primitive {
    /// A primitive that evolution may use.
    pub fn new(name: impl Into<String>, takes: &[Type], gives: Type, semantics: Semantics) -> Self {
        Self {
            name: name.into(),
            takes: takes.to_vec(),
            gives,
            semantics,
            parameter: None,
            weight: 1.0,
            marks_root: false,
            about: String::new(),
            constants: Vec::new(),
            subject: Subject::Itself,
            since: 1,
        }
    }

    /// A primitive that takes `arity` vectors and gives one.
    pub fn on_vectors(name: impl Into<String>, arity: usize, semantics: Semantics) -> Self {
        Self::new(name, &[Type::Vector; 4][..arity], Type::Vector, semantics)
    }

    /// The primitive, drawn this often relative to the others.
    pub fn weighted(self, weight: f32) -> Self {
        Self { weight, ..self }
    }

    /// The primitive, with a sentence for whoever must supply it to exported code.
    pub fn about(self, about: impl Into<String>) -> Self {
        Self { about: about.into(), ..self }
    }

    /// The primitive, with a number of the world that exported code defines under this name, which is in upper case.
    pub fn with_constant(mut self, name: &'static str, value: f32) -> Self {
        self.constants.push((name, value));
        self
    }

    /// Whether it belongs to the function set, as all but literals and the world's own sensors do.
    pub fn is_function(&self) -> bool {
        match self.semantics {
            Semantics::Literal | Semantics::Field(..) => false,
            Semantics::Sense(_) => self.subject == Subject::Nothing,
            _ => true,
        }
    }

    /// What `trees.functions` calls it. A reducer has one name there for all sets.
    pub fn family(&self) -> &str {
        self.name.split_once('@').map_or(&self.name, |(family, _)| family)
    }

    /// Whether it reads what a strategy delivers.
    pub fn hears_facts(&self) -> bool {
        self.subject == Subject::Heard
    }

    /// Whether it is a message or another effect.
    pub fn communicates(&self) -> bool {
        matches!(self.semantics, Semantics::Post(..) | Semantics::Ask(_) | Semantics::Do(..))
    }
}
