//! The language as its manual states it: a plain walker over prefix text, which shares no code with the engine.

pub type Vector = [f32; 2];

#[derive(Clone, Copy, Debug)]
pub enum Value {
    Number(f32),
    Vector(Vector),
}

use Value::{Number as N, Vector as V};

impl Value {
    pub fn parts(self) -> Vector {
        match self {
            N(x) => [x, 0.0],
            V(vector) => vector,
        }
    }

    fn map(self, f: impl Fn(f32) -> f32) -> Self {
        match self {
            N(x) => N(f(x)),
            V(vector) => V(vector.map(f)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Element {
    pub is_present: bool,
    pub at: Vector,
    pub w: f32,
}

/// What an agent observes in a step.
#[derive(Clone, Debug)]
pub struct Observation {
    pub vectors: [Vector; 2],
    pub numbers: [f32; 2],
    pub marks: Vec<Element>,
    pub peers: Vec<Element>,
    pub options: Vec<Element>,
    /// For both listed choices.
    pub mask: [bool; 3],
}

pub const WAYS: [Vector; 3] = [[0.0, 0.0], [1.0, 0.0], [-0.5, 2.0]];
/// Each tree, and whether it gives a vector.
pub const TREES: [(&str, bool); 10] = [
    ("go", true),
    ("amount", false),
    ("fire", false),
    ("job.wait", false),
    ("job.load", false),
    ("job.drop", false),
    ("way", true),
    ("pick", false),
    ("next.m", true),
    ("next.flag", false),
];

pub struct Expression {
    word: String,
    arguments: Vec<Expression>,
}

impl Expression {
    pub fn parse(text: &str) -> Self {
        Self::read(&mut text.replace('(', " ( ").replace(')', " ) ").split_whitespace()).unwrap()
    }

    fn read<'a>(tokens: &mut impl Iterator<Item = &'a str>) -> Option<Self> {
        match tokens.next()? {
            ")" => None,
            "(" => {
                let word = tokens.next()?.to_owned();
                Some(Self { word, arguments: std::iter::from_fn(|| Self::read(tokens)).collect() })
            }
            word => Some(Self { word: word.to_owned(), arguments: Vec::new() }),
        }
    }
}

/// An agent, with what it keeps from step to step.
#[derive(Default)]
pub struct Agent {
    step: f32,
    m: Vector,
    flag: f32,
    last: [Vector; TREES.len()],
}

struct Walker<'a> {
    agent: &'a Agent,
    seen: &'a Observation,
    tree: usize,
    /// The set, the index and the element of each enclosing loop.
    loops: Vec<(&'a str, usize, Element)>,
}

fn dot(a: Vector, b: Vector) -> f32 {
    a[0] * b[0] + a[1] * b[1]
}

fn divide(a: f32, b: f32) -> f32 {
    if b == 0.0 || b.is_nan() { 0.0 } else { a / b }
}

fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

fn max(a: f32, b: f32) -> f32 {
    if a < b { b } else { a }
}

fn tidy(x: f32) -> f32 {
    if x.abs() >= 1.0 / 1_048_576.0 { x.clamp(-1_048_576.0, 1_048_576.0) } else { 0.0 }
}

fn finite(x: f32, limit: f32) -> f32 {
    if x.is_nan() { 0.0 } else { x.clamp(-limit, limit) }
}

/// The index of the first of the least numbers. NaN counts as infinity.
fn first_least(numbers: impl IntoIterator<Item = (usize, f32)>) -> Option<usize> {
    let numbers = numbers.into_iter().map(|(index, x)| (index, if x.is_nan() { f32::INFINITY } else { x }));
    numbers.reduce(|best, next| if next.1 < best.1 { next } else { best }).map(|best| best.0)
}

fn field(name: &str, index: usize, element: Element) -> Value {
    match name {
        "at" => V(element.at),
        "w" => N(element.w),
        _ => N(index as f32),
    }
}

impl<'a> Walker<'a> {
    fn elements(&self, set: &str) -> &'a [Element] {
        match set {
            "marks" => &self.seen.marks,
            "peers" => &self.seen.peers,
            _ => &self.seen.options,
        }
    }

    /// The value of `body` for each element that is present, with its index.
    fn each(&mut self, set: &'a str, body: &'a Expression) -> Vec<(usize, Value)> {
        let present = self.elements(set).iter().enumerate().filter(|it| it.1.is_present);
        let value = |(index, &element)| {
            self.loops.push((set, index, element));
            let value = self.value(body);
            self.loops.pop();
            (index, value)
        };
        present.map(value).collect()
    }

    fn reduce(&mut self, reducer: &str, of: &'a str, body: &'a Expression) -> Value {
        let (set, wanted) = of.split_once('.').unwrap_or((of, ""));
        let values = self.each(set, body);
        let numbers = values.iter().map(|it| it.1.parts()[0]);
        let [x, y] = [0, 1].map(|axis| values.iter().fold(0.0, |sum, it| sum + it.1.parts()[axis]));
        // The sum of nothing needs a type, which the body has for any element.
        self.loops.push((set, 0, Element { is_present: true, at: [0.0; 2], w: 0.0 }));
        let sum = if let V(_) = self.value(body) { V([x, y]) } else { N(x) };
        self.loops.pop();
        match reducer {
            "sum" => sum,
            "mean" => sum.map(|sum| divide(sum, values.len() as f32)),
            "min" => N(numbers.fold(1e18, f32::min)),
            "max" => N(numbers.fold(-1e18, f32::max)),
            _ => match first_least(values.iter().map(|it| it.0).zip(numbers)) {
                Some(index) => field(wanted, index, self.elements(set)[index]),
                None => field(wanted, 0, Element { is_present: false, at: [0.0; 2], w: 0.0 }),
            },
        }
    }

    fn leaf(&self, word: &str) -> Value {
        if let Ok(number) = word.parse() {
            return N(number);
        } else if let Some((x, y)) = word.trim_matches(['[', ']']).split_once(',') {
            return V([x, y].map(|part| part.parse().unwrap()));
        } else if let Some(set) = word.strip_prefix("count@") {
            return N(self.elements(set).iter().filter(|it| it.is_present).count() as f32);
        } else if let Some((set, name)) = word.trim_start_matches("outer.").split_once('.') {
            let mut loops = self.loops.iter().rev().filter(|it| it.0 == set);
            let &(_, index, element) = loops.nth(usize::from(word.starts_with("outer."))).unwrap();
            return field(name, index, element);
        }
        match word {
            "V1" => V([1.0, 0.0]),
            "a" => V(self.seen.vectors[0]),
            "b" => V(self.seen.vectors[1]),
            "p" => N(self.seen.numbers[0]),
            "q" => N(self.seen.numbers[1]),
            "m" => V(self.agent.m),
            "flag" => N(self.agent.flag),
            "step" => N(self.agent.step),
            "last" if TREES[self.tree].1 => V(self.agent.last[self.tree]),
            "last" => N(self.agent.last[self.tree][0]),
            _ => panic!("the reference lacks {word}"),
        }
    }

    fn value(&mut self, Expression { word, arguments }: &'a Expression) -> Value {
        if let Some(((reducer, set), body)) = word.split_once('@').zip(arguments.first()) {
            return self.reduce(reducer, set, body);
        }
        let values: Vec<Value> = arguments.iter().map(|argument| self.value(argument)).collect();
        let either = |holds: bool| values[if holds { 2 } else { 3 }];
        match (word.as_str(), &values[..]) {
            (word, []) => self.leaf(word),
            ("+", &[N(a), N(b)]) => N(a + b),
            ("+", &[V(a), V(b)]) => V([a[0] + b[0], a[1] + b[1]]),
            ("-", &[N(a), N(b)]) => N(a - b),
            ("-", &[V(a), V(b)]) => V([a[0] - b[0], a[1] - b[1]]),
            ("*" | "scale", &[N(a), b]) => b.map(|b| a * b),
            ("/", &[a, N(b)]) => a.map(|a| divide(a, b)),
            ("*2", &[a]) => a.map(|a| a * 2.0),
            ("/2", &[a]) => a.map(|a| a / 2.0),
            ("inv" | "neg", &[a]) => a.map(|a| -a),
            ("->90", &[V([x, y])]) => V([y, -x]),
            ("vector", &[N(x), N(y)]) => V([x, y]),
            ("x", &[V([x, _])]) => N(x),
            ("y", &[V([_, y])]) => N(y),
            ("min", &[N(a), N(b)]) => N(min(a, b)),
            ("max", &[N(a), N(b)]) => N(max(a, b)),
            ("abs", &[N(a)]) => N(a.abs()),
            ("sqrt", &[N(a)]) => N(a.abs().sqrt()),
            ("dot", &[V(a), V(b)]) => N(dot(a, b)),
            ("cross", &[V(a), V(b)]) => N(a[0] * b[1] - a[1] * b[0]),
            ("length2", &[V(a)]) => N(dot(a, a)),
            ("length", &[V(a)]) => N(dot(a, a).sqrt()),
            ("unit", &[V(a)]) => V(a.map(|part| divide(part, dot(a, a).sqrt()))),
            ("clamp", &[N(a), N(limit)]) => N(max(min(a, limit.abs()), -limit.abs())),
            ("clamp", &[V(a), N(limit)]) if dot(a, a).sqrt() > limit.abs() => {
                V(a.map(|part| part * (limit.abs() / dot(a, a).sqrt())))
            }
            ("clamp", &[V(a), _]) => V(a),
            ("if<", &[N(a), N(b), ..]) => either(a < b),
            ("if_dot", &[V(a), V(b), ..]) => either(dot(a, b) > 0.0),
            ("if>=", &[V(a), V(b), ..]) => either(dot(a, a) >= dot(b, b)),
            _ => panic!("the reference lacks {word} of {values:?}"),
        }
    }
}

impl Agent {
    /// The value of a tree that scores no options.
    pub fn value(&self, tree: usize, expression: &Expression, seen: &Observation) -> Vector {
        Walker { agent: self, seen, tree, loops: Vec::new() }.value(expression).parts()
    }

    /// Takes a step. It gives both parts of `go`, and then `amount`, `fire`, `job`, `way` and `pick`.
    pub fn decide(&mut self, trees: &[Expression], seen: &Observation) -> [f32; 7] {
        self.step += 1.0;
        let value = |tree: usize| self.value(tree, &trees[tree], seen);
        let highest =
            |scores: [f32; 3]| first_least((0..3).filter(|&it| seen.mask[it]).map(|it| (it, -scores[it]))).unwrap_or(0);
        let go = value(0).map(|part| finite(part, f32::MAX));
        let amount = finite(value(1)[0], f32::MAX);
        let fire = f32::from(value(2)[0] > 0.0);
        let job = highest([3, 4, 5].map(|tree| value(tree)[0]));
        let toward = value(6).map(|part| finite(part, 1e18));
        let way = highest(WAYS.map(|way| dot(toward, way) - dot(way, way) / 2.0));
        let scores = Walker { agent: self, seen, tree: 7, loops: Vec::new() }.each("option", &trees[7]);
        let pick = first_least(scores.into_iter().map(|(index, score)| (index, -score.parts()[0]))).unwrap_or(0) as f32;

        (self.m, self.flag) = (value(8).map(tidy), f32::from(value(9)[0] > 0.0));
        let [wait, load, drop] = [0, 1, 2].map(|option| [f32::from(job == option), 0.0]);
        let last = [go.map(tidy), [tidy(amount), 0.0], [fire, 0.0], wait, load, drop, WAYS[way], [pick, 0.0]];
        self.last[..8].copy_from_slice(&last);
        [go[0], go[1], amount, fire, job as f32, way as f32, pick]
    }
}
