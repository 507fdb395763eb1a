//! The pure operations as source text: the engine's own definitions, run on numbers that write themselves down.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Computed, Op, Real, Type};

use super::dialect::{Dialect, fill};

/// An operation's name in code, and its pattern in pseudocode.
pub fn spelling(op: Op) -> (&'static str, &'static str) {
    match op {
        Op::Add => ("add", "($0 + $1)"),
        Op::Subtract => ("subtract", "($0 - $1)"),
        Op::Double => ("twice", "(2 * $0)"),
        Op::Halve => ("halve", "($0 / 2)"),
        Op::Turn => ("clockwise", "clockwise($0)"),
        Op::Invert => ("opposite", "(-$0)"),
        Op::Scale => ("scale", "($0 * $1)"),
        Op::Join => ("join", "[$0, $1]"),
        Op::Sum => ("sum_of", "($0 + $1)"),
        Op::Difference => ("difference", "($0 - $1)"),
        Op::Product => ("product", "($0 * $1)"),
        Op::Min => ("lesser", "min($0, $1)"),
        Op::Max => ("larger", "max($0, $1)"),
        Op::Dot => ("dot", "dot($0, $1)"),
        Op::Length2 => ("length2", "|$0|^2"),
        Op::X => ("x_of", "$0.x"),
        Op::Y => ("y_of", "$0.y"),
        Op::Negate => ("negative", "(-$0)"),
        Op::Quotient => ("quotient", "($0 / $1)"),
        Op::Divide => ("divide", "($0 / $1)"),
        Op::Sqrt => ("root_of", "sqrt($0)"),
        Op::Abs => ("magnitude", "abs($0)"),
        Op::Length => ("length", "|$0|"),
        Op::Unit => ("unit", "unit($0)"),
        Op::Cross => ("cross", "cross($0, $1)"),
        Op::Clamp => ("clamp", "clamp($0, $1)"),
        Op::ClampLength => ("clamp_length", "clamp($0, $1)"),
        Op::Aligned => ("aligned", "dot($0, $1) > 0"),
        Op::NoShorter => ("no_shorter", "|$0| >= |$1|"),
        Op::Less => ("less", "$0 < $1"),
    }
}

struct Pad<'a> {
    dialect: &'a Dialect,
    texts: RefCell<Vec<String>>,
}

impl Pad<'_> {
    fn write(&self, text: String) -> Text<'_> {
        self.texts.borrow_mut().push(text);
        Text { pad: self, place: self.texts.borrow().len() - 1 }
    }

    /// The parameter with this name.
    fn value(&self, name: &str, of: Type) -> Vec2<Text<'_>> {
        let part = |axis| self.write(if of == Type::Vector { format!("{name}.{axis}") } else { name.to_owned() });
        Vec2 { x: part("x"), y: part("y") }
    }
}

/// An expression on a pad.
#[derive(Clone, Copy)]
struct Text<'a> {
    pad: &'a Pad<'a>,
    place: usize,
}

impl Text<'_> {
    fn read(self) -> String {
        self.pad.texts.borrow()[self.place].clone()
    }

    fn infix(self, pattern: &str, sign: &str, other: Self) -> Self {
        self.pad.write(fill(pattern, &[&self.read(), sign, &other.read()]))
    }
}

macro_rules! arithmetic {
    ($($operator:ident $method:ident $sign:literal),*) => {$(
        impl $operator for Text<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.infix(self.pad.dialect.arithmetic, $sign, other)
            }
        }
    )*};
}

arithmetic!(Add add "+", Sub sub "-", Mul mul "*", Div div "/");

impl Neg for Text<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.pad.write(format!("-{}", self.read()))
    }
}

impl Real for Text<'_> {
    type Truth = Self;

    fn constant(self, value: f32) -> Self {
        self.pad.write(self.pad.dialect.number(value))
    }

    fn magnitude(self) -> Self {
        Self::choose(self.constant(0.0).greater(self), -self, self)
    }

    fn root(self) -> Self {
        self.pad.write(fill(self.pad.dialect.root, &[&self.read()]))
    }

    fn greater(self, other: Self) -> Self {
        self.infix("$0 $1 $2", ">", other)
    }

    fn greater_or_equal(self, other: Self) -> Self {
        self.infix("$0 $1 $2", ">=", other)
    }

    fn choose(test: Self, then: Self, otherwise: Self) -> Self {
        test.pad.write(fill(test.pad.dialect.choice, &[&test.read(), &then.read(), &otherwise.read()]))
    }
}

/// Without the brackets that enclose all of it.
pub fn bare(text: &str) -> &str {
    let mut depth = 0;
    let closed = text.find(|sign| {
        depth += i32::from(sign == '(') - i32::from(sign == ')');
        depth == 0
    });
    if text.starts_with('(') && closed == Some(text.len() - 1) { &text[1..text.len() - 1] } else { text }
}

/// A function with some of the parameters `a` and `b`, and with the result that `body` gives.
fn function(
    dialect: &Dialect,
    head: &str,
    name: &str,
    takes: &[Type],
    body: impl for<'a> FnOnce(Vec2<Text<'a>>, Vec2<Text<'a>>) -> Computed<Text<'a>>,
) -> String {
    let pad = Pad { dialect, texts: RefCell::default() };
    let (gives, value) = match body(pad.value("a", takes[0]), pad.value("b", takes[takes.len() - 1])) {
        Computed::Vector(Vec2 { x, y }) => (0, fill(dialect.vector, &[bare(&x.read()), bare(&y.read())])),
        Computed::Number(number) => (1, number.read()),
        Computed::Truth(truth) => (2, truth.read()),
    };
    let parameter = |(name, &of): (&str, &Type)| fill(dialect.parameter, &[name, dialect.type_of(of)]);
    let parameters: Vec<String> = ["a", "b"].into_iter().zip(takes).map(parameter).collect();
    let head = fill(head, &[name, &parameters.join(", "), dialect.types[gives]]);
    format!("{head}\n    {}\n{}", fill(dialect.give, &[bare(&value)]), dialect.end).trim_end().to_owned()
}

/// The function for an operation whose arguments have these types.
pub fn operation(dialect: &Dialect, op: Op, takes: &[Type]) -> String {
    function(dialect, dialect.function, spelling(op).0, takes, |a, b| op.apply(a, b))
}

/// The function that makes `last` of a component of an output.
pub fn tidy(dialect: &Dialect) -> String {
    function(dialect, dialect.public_function, "tidy", &[Type::Number], |a, _| Computed::Number(a.x.tidy()))
}

/// The function that makes a step on a grid of an output `a`, with the radius `b`.
pub fn step(dialect: &Dialect) -> String {
    function(dialect, dialect.public_function, "step", &[Type::Vector, Type::Number], |a, radius| {
        let [back, none, forth] = [-1.0, 0.0, 1.0].map(|value| a.x.constant(value));
        let (moves, along_x) =
            (a.dot(a).greater_or_equal(radius.x * radius.x), a.x.magnitude().greater_or_equal(a.y.magnitude()));
        let [x, y] = [a.x, a.y].map(|part| Real::choose(part.greater(none), forth, back));
        let [x, y] = [Real::choose(along_x, x, none), Real::choose(along_x, none, y)]
            .map(|part| Real::choose(moves, part, none));
        Computed::Vector(Vec2 { x, y })
    })
}
