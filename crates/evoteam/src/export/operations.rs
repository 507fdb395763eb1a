//! The pure operations as source text: the engine's own definitions, run on numbers that write themselves down.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::LazyLock;

use evoteam_core::lanes::Vec2;
use evoteam_core::program::{Computed, Fold, Op, Primitive, Real, Semantics, library};
use indexmap::IndexMap;

use super::body::Body;
use super::dialect::{Dialect, Kind, fill};

/// The name of an operation's function.
fn spelling(op: Op) -> &'static str {
    match op {
        Op::Add => "add",
        Op::Subtract => "subtract",
        Op::Double => "twice",
        Op::Halve => "halve",
        Op::Turn => "clockwise",
        Op::Invert => "opposite",
        Op::Scale => "scale",
        Op::Join => "join",
        Op::Sum => "sum_of",
        Op::Difference => "difference",
        Op::Product => "product",
        Op::Min => "lesser",
        Op::Max => "larger",
        Op::Dot => "dot",
        Op::Length2 => "length2",
        Op::X => "x_of",
        Op::Y => "y_of",
        Op::Negate => "negative",
        Op::Quotient => "quotient",
        Op::Divide => "divide",
        Op::Sqrt => "root_of",
        Op::Abs => "magnitude",
        Op::Length => "length",
        Op::Unit => "unit",
        Op::Cross => "cross",
        Op::Clamp => "clamp_number",
        Op::ClampLength => "clamp_length",
        Op::Aligned => "aligned",
        Op::NoShorter => "no_shorter",
        Op::Less => "is_less",
    }
}

/// What an operation takes and gives.
pub fn signature(op: Op) -> (Vec<Kind>, Kind) {
    static LIBRARY: LazyLock<Vec<Primitive>> = LazyLock::new(|| {
        [library::vector_functions(), library::number_functions(), library::mixed_functions()].concat()
    });
    let found = LIBRARY.iter().find_map(|it| match it.semantics {
        Semantics::Apply(own) if own == op => Some((&it.takes[..], it.gives.into())),
        Semantics::If(own) if own == op => Some((&it.takes[..2], Kind::Truth)),
        _ => None,
    });
    let (takes, gives) = found.expect("the library has every operation");
    (takes.iter().map(|&it| it.into()).collect(), gives)
}

/// Writes calls, and collects the function for each.
pub struct Operations<'a> {
    dialect: &'a Dialect,
    functions: IndexMap<String, String>,
}

impl<'a> Operations<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, functions: IndexMap::new() }
    }

    pub fn into_functions(self) -> impl Iterator<Item = String> {
        self.functions.into_values()
    }

    fn call(&mut self, name: &str, takes: &[Kind], arguments: &[impl AsRef<str>], formula: impl Formula) -> String {
        let dialect = self.dialect;
        self.functions
            .entry(name.to_owned())
            .or_insert_with(|| function(dialect, dialect.function, name, takes, formula));
        format!("{name}({})", arguments.iter().map(|it| bare(it.as_ref())).collect::<Vec<_>>().join(", "))
    }

    pub fn apply(&mut self, op: Op, arguments: &[impl AsRef<str>]) -> String {
        self.call(spelling(op), &signature(op).0, arguments, |a, b| op.apply(a, b))
    }

    /// The index and the number that are the least, of those in `best` and of one more.
    pub fn keep_least(&mut self, best: &str, value: &str, index: &str) -> String {
        let arguments = [best, &format!("vec2({value}, {})", bare(index))];
        self.call("keep_least", &[Kind::Vector; 2], &arguments, |a, b| {
            Computed::Vector(Fold::ArgMin.include(a, b, b.y))
        })
    }

    /// The index and the score that are the highest, of those in `best` and of one more. Before the first, `best` has NaN.
    pub fn keep_highest(&mut self, best: &str, score: &str, index: &str) -> String {
        self.call("keep_highest", &[Kind::Vector; 2], &[best, &format!("vec2({score}, {index})")], |a, b| {
            Computed::Vector(Vec2::choose(a.y.greater_or_equal(b.x), a, Vec2 { x: b.y, y: b.x }))
        })
    }

    /// A value as it is kept for a later step.
    pub fn tidy(&mut self, kind: Kind, value: &str) -> String {
        match kind {
            Kind::Vector => self.call("tidy_vector", &[kind], &[value], |a, _| Computed::Vector(a.tidy())),
            _ => self.call("tidy_number", &[kind], &[value], |a, _| Computed::Number(a.x.tidy())),
        }
    }

    /// A value in which NaN is 0, and no component is beyond the limit.
    pub fn finite(&mut self, kind: Kind, value: &str, limit: f32) -> String {
        let name = if kind == Kind::Vector { "finite_vector" } else { "finite_number" };
        self.call(name, &[kind, Kind::Number], &[value, &self.dialect.number(limit)], |a, limit| {
            let [x, y] = [a.x, a.y].map(|part| {
                Real::choose(part.greater_or_equal(part), part.lesser(limit.x).larger(-limit.x), part.constant(0.0))
            });
            if kind == Kind::Vector { Computed::Vector(Vec2 { x, y }) } else { Computed::Number(x) }
        })
    }
}

/// The result of a function, from its parameters `a` and `b`.
trait Formula: for<'a> FnOnce(Vec2<Text<'a>>, Vec2<Text<'a>>) -> Computed<Text<'a>> {}

impl<F: for<'a> FnOnce(Vec2<Text<'a>>, Vec2<Text<'a>>) -> Computed<Text<'a>>> Formula for F {}

/// The expressions of a function that is being written.
struct Pad<'a> {
    dialect: &'a Dialect,
    texts: RefCell<Vec<String>>,
    /// Square roots are slow, so each gets a variable. These are their expressions.
    roots: RefCell<Vec<String>>,
}

impl Pad<'_> {
    fn write(&self, text: String) -> Text<'_> {
        self.texts.borrow_mut().push(text);
        Text { pad: self, place: self.texts.borrow().len() - 1 }
    }

    /// The parameter with this name.
    fn value(&self, name: &str, of: Kind) -> Vec2<Text<'_>> {
        let part = |axis| self.write(if of == Kind::Vector { format!("{name}.{axis}") } else { name.to_owned() });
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
        self.pad.roots.borrow_mut().push(fill(self.pad.dialect.root, &[bare(&self.read())]));
        self.pad.write(format!("v{}", self.pad.roots.borrow().len()))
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

/// A function with some of the parameters `a` and `b`.
fn function(dialect: &Dialect, head: &str, name: &str, takes: &[Kind], formula: impl Formula) -> String {
    let pad = Pad { dialect, texts: RefCell::default(), roots: RefCell::default() };
    let (gives, value) = match formula(pad.value("a", takes[0]), pad.value("b", takes[takes.len() - 1])) {
        Computed::Vector(Vec2 { x, y }) => (Kind::Vector, format!("vec2({}, {})", bare(&x.read()), bare(&y.read()))),
        Computed::Number(number) => (Kind::Number, number.read()),
        Computed::Truth(truth) => (Kind::Truth, truth.read()),
    };
    let mut body = Body::new(dialect);
    pad.roots.take().iter().for_each(|root| _ = body.define(Kind::Number, root));
    body.say(dialect.give, &[bare(&value)]);
    let parameter = |(name, &of): (&str, &Kind)| fill(dialect.parameter, &[name, dialect.type_of(of)]);
    let parameters: Vec<String> = ["a", "b"].into_iter().zip(takes).map(parameter).collect();
    body.function(head, name, &parameters.join(", "), dialect.type_of(gives))
}

/// The function that makes `last` of a component of an output.
pub fn tidy(dialect: &Dialect) -> String {
    function(dialect, dialect.public_function, "tidy", &[Kind::Number], |a, _| Computed::Number(a.x.tidy()))
}

/// The function that makes a step on a grid of an output `a`, with the radius `b`.
pub fn step(dialect: &Dialect) -> String {
    function(dialect, dialect.public_function, "step", &[Kind::Vector, Kind::Number], |a, radius| {
        let [back, none, forth] = [-1.0, 0.0, 1.0].map(|value| a.x.constant(value));
        let (moves, along_x) =
            (a.dot(a).greater_or_equal(radius.x * radius.x), a.x.magnitude().greater_or_equal(a.y.magnitude()));
        let [x, y] = [a.x, a.y].map(|part| Real::choose(part.greater(none), forth, back));
        let [x, y] = [Real::choose(along_x, x, none), Real::choose(along_x, none, y)]
            .map(|part| Real::choose(moves, part, none));
        Computed::Vector(Vec2 { x, y })
    })
}
