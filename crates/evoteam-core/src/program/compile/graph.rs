//! A program as a graph in which equal values are one node. Every rewrite here is exact in `f32`.

use rustc_hash::FxHashMap;

use super::bounds::Bounds;
use crate::lanes::Vec2;
use crate::program::{Op, Outcome, Port, Sensor};

/// A value's place in the graph. Operands come before their users.
pub(super) type Id = u32;
/// A branch's place in the graph. Parents come before their children, and 0 is the whole program.
pub(super) type BranchId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Expr {
    /// The bits of x and y.
    Constant(u32, u32),
    /// A sensor, as it is when the turn starts.
    Sense(Port),
    /// A sensor that an effect may have changed. It stays in its branch.
    SenseAgain(Port),
    /// An effect: both its answer, and the test of whether there is one. It stays in its branch.
    Effect(Port),
    Apply(Op, Id, Id),
    /// A test, the value where it holds, and the value where it fails.
    Select(Id, Id, Id),
    /// Marks the place where a branch ends.
    End(BranchId),
}

#[derive(Clone, Copy)]
pub(super) struct Value {
    pub expr: Expr,
    /// The branch in which it was first met.
    pub branch: BranchId,
    /// For a `Select`, the branches of its two values.
    pub arms: [BranchId; 2],
    bounds: Bounds,
    /// For a test, how it came out on the way to the branch that is being built.
    known: Option<bool>,
}

#[derive(Clone, Copy)]
pub(super) struct Branch {
    pub parent: BranchId,
    pub test: Id,
    pub holds: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Posting {
    pub port: Port,
    pub branch: BranchId,
    pub value: Option<Id>,
    /// Whether earlier posts of this turn are sure to have filled the recipient's mailbox.
    pub overflows: bool,
}

/// A test that is decided, or the value that will decide it.
pub(super) enum Test {
    Known(bool),
    Open(Id),
}

#[derive(Default)]
pub(super) struct Graph {
    pub values: Vec<Value>,
    pub branches: Vec<Branch>,
    pub posts: Vec<Posting>,
    pub output: Id,
    pub listens: bool,
    current: BranchId,
    /// Whether an effect may have changed a sensor by now.
    disturbed: bool,
    shared: FxHashMap<Expr, Id>,
    /// By symbol, the value that a terminal had when it was last met. Half of all nodes are found here without hashing.
    terminals: Vec<Id>,
}

impl Graph {
    pub fn clear(&mut self) {
        self.values.clear();
        self.posts.clear();
        self.shared.clear();
        self.branches.clear();
        self.branches.push(Branch { parent: 0, test: 0, holds: true });
        (self.current, self.listens, self.disturbed) = (0, false, false);
    }

    fn push(&mut self, expr: Expr, bounds: Bounds) -> Id {
        self.values.push(Value { expr, branch: self.current, arms: [0; 2], bounds, known: None });
        self.values.len() as Id - 1
    }

    #[inline]
    fn share(&mut self, expr: Expr, bounds: Bounds) -> Id {
        let next = self.values.len() as Id;
        let id = *self.shared.entry(expr).or_insert(next);
        if id == next { self.push(expr, bounds) } else { id }
    }

    fn expr(&self, id: Id) -> Expr {
        self.values[id as usize].expr
    }

    fn bounds(&self, id: Id) -> Bounds {
        self.values[id as usize].bounds
    }

    pub fn constant(&mut self, value: Vec2<f32>) -> Id {
        self.share(Expr::Constant(value.x.to_bits(), value.y.to_bits()), Bounds::of_constant(value))
    }

    /// The sensor that the primitive `symbol` gives.
    #[inline]
    pub fn sense(&mut self, symbol: u16, sensor: Sensor) -> Id {
        if sensor.volatile && self.disturbed {
            return self.push(Expr::SenseAgain(sensor.port), Bounds::of_length(sensor.length));
        }
        let (symbol, expr) = (usize::from(symbol), Expr::Sense(sensor.port));
        if self.terminals.len() <= symbol {
            self.terminals.resize(symbol + 1, 0);
        }
        if self.values.get(self.terminals[symbol] as usize).is_none_or(|value| value.expr != expr) {
            self.terminals[symbol] = self.share(expr, Bounds::of_length(sensor.length));
        }
        self.terminals[symbol]
    }

    pub fn effect(&mut self, port: Port, disturbs: bool) -> Id {
        self.listens = true;
        self.disturbed |= disturbs;
        self.push(Expr::Effect(port), Bounds::UNKNOWN)
    }

    pub fn post(&mut self, port: Port, value: Option<Id>, overflows: bool) {
        self.posts.push(Posting { port, branch: self.current, value, overflows });
    }

    fn fold(&self, op: Op, a: Id, b: Id) -> Option<Outcome<f32>> {
        let vector = |x, y| Vec2 { x: f32::from_bits(x), y: f32::from_bits(y) };
        match (self.expr(a), self.expr(b)) {
            (Expr::Constant(ax, ay), Expr::Constant(bx, by)) => Some(op.apply(vector(ax, ay), vector(bx, by))),
            _ => None,
        }
    }

    /// An operation on one value takes it as both `a` and `b`.
    pub fn apply(&mut self, op: Op, a: Id, b: Id) -> Id {
        match self.fold(op, a, b) {
            Some(Outcome::Vector(value)) => return self.constant(value),
            Some(Outcome::Number(x)) => return self.constant(Vec2 { x, y: 0.0 }),
            _ => {}
        }
        match (op, self.expr(a), self.expr(b)) {
            (Op::Invert, Expr::Apply(Op::Invert, inner, _), _) => inner,
            (Op::Turn, Expr::Apply(Op::Turn, inner, _), _) => self.apply(Op::Invert, inner, inner),
            (Op::Add, ..) if a == b => self.apply(Op::Double, a, a),
            (Op::Add, _, Expr::Apply(Op::Invert, inner, _)) => self.apply(Op::Subtract, a, inner),
            (Op::Add, Expr::Apply(Op::Invert, inner, _), _) => self.apply(Op::Subtract, b, inner),
            (Op::Subtract, _, Expr::Apply(Op::Invert, inner, _)) => self.apply(Op::Add, a, inner),
            _ => {
                let (a, b) =
                    if matches!(op, Op::Add | Op::Sum | Op::Product | Op::Dot) && a > b { (b, a) } else { (a, b) };
                self.share(Expr::Apply(op, a, b), Bounds::after(op, self.bounds(a), self.bounds(b)))
            }
        }
    }

    /// The value of which this is a rotation.
    fn unturned(&self, mut id: Id) -> Id {
        while let Expr::Apply(Op::Turn | Op::Invert, inner, _) = self.expr(id) {
            id = inner;
        }
        id
    }

    pub fn test(&mut self, op: Op, a: Id, b: Id) -> Test {
        let (a, b) = match op {
            Op::NoShorter => (self.unturned(a), self.unturned(b)),
            Op::Aligned => (a.min(b), a.max(b)),
            _ => (a, b),
        };
        if let Some(Outcome::Truth(holds)) = self.fold(op, a, b) {
            return Test::Known(holds);
        }
        if let Some(holds) = Bounds::decide(op, self.bounds(a), self.bounds(b), a == b) {
            return Test::Known(holds);
        }
        if op == Op::Aligned && matches!(self.expr(b), Expr::Apply(Op::Turn | Op::Invert, inner, _) if inner == a) {
            return Test::Known(false);
        }
        let id = self.share(Expr::Apply(op, a, b), Bounds::UNKNOWN);
        self.values[id as usize].known.map_or(Test::Open(id), Test::Known)
    }

    /// Starts the branch that is taken where `test` comes out as `holds`.
    pub fn enter(&mut self, test: Id, holds: bool) {
        self.values[test as usize].known = Some(holds);
        self.branches.push(Branch { parent: self.current, test, holds });
        self.current = self.branches.len() as BranchId - 1;
    }

    /// Ends the current branch, and returns it.
    pub fn leave(&mut self) -> BranchId {
        let id = self.current;
        let Branch { parent, test, .. } = self.branches[id as usize];
        self.values[test as usize].known = None;
        self.current = parent;
        self.push(Expr::End(id), Bounds::UNKNOWN);
        id
    }

    /// Joins two values, each with the branch that computed it.
    pub fn select(&mut self, test: Id, then: (Id, BranchId), otherwise: (Id, BranchId)) -> Id {
        if then.0 == otherwise.0 {
            return then.0;
        }
        let next = self.values.len() as Id;
        let id =
            self.share(Expr::Select(test, then.0, otherwise.0), self.bounds(then.0).either(self.bounds(otherwise.0)));
        if id == next {
            self.values[id as usize].arms = [then.1, otherwise.1];
        }
        id
    }

    pub fn current(&self) -> BranchId {
        self.current
    }
}
