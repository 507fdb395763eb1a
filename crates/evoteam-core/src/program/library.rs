//! The primitives that belong to no particular world: pure functions, and those that read sets.

use super::Type::{Number, Vector};
use super::{Binder, Op, Output, Port, Primitive, Reducer, Semantics, Type, Vocabulary};
use crate::lanes::Vec2;

/// What programs call the option that a tree is scoring.
pub const OPTION: &str = "option";

fn apply(name: &str, takes: &[Type], gives: Type, op: Op) -> Primitive {
    Primitive::new(name, takes, gives, Semantics::Apply(op))
}

fn added_in_version_2(primitive: Primitive) -> Primitive {
    Primitive { since: 2, ..primitive }
}

/// `V1` and the functions on vectors of Iba's Table 19.1.
pub fn vector_functions() -> Vec<Primitive> {
    use Semantics::{Apply, Constant, If};
    let table = [
        ("V1", 0, Constant(Vec2 { x: 1.0, y: 0.0 })),
        ("+", 2, Apply(Op::Add)),
        ("-", 2, Apply(Op::Subtract)),
        ("*2", 1, Apply(Op::Double)),
        ("/2", 1, Apply(Op::Halve)),
        ("->90", 1, Apply(Op::Turn)),
        ("inv", 1, Apply(Op::Invert)),
        ("if_dot", 4, If(Op::Aligned)),
        ("if>=", 4, If(Op::NoShorter)),
    ];
    table.map(|(name, arity, semantics)| Primitive::on_vectors(name, arity, semantics)).into()
}

/// The functions on numbers.
pub fn number_functions() -> Vec<Primitive> {
    let binary = |name, op| apply(name, &[Number; 2], Number, op);
    let unary = |name, op| apply(name, &[Number], Number, op);
    let first = [
        binary("+", Op::Sum),
        binary("-", Op::Difference),
        binary("*", Op::Product),
        binary("min", Op::Min),
        binary("max", Op::Max),
        Primitive::new("if<", &[Number; 4], Number, Semantics::If(Op::Less)),
    ];
    let later = [
        binary("/", Op::Quotient),
        binary("clamp", Op::Clamp),
        unary("neg", Op::Negate),
        unary("sqrt", Op::Sqrt),
        unary("abs", Op::Abs),
    ];
    first.into_iter().chain(later.map(added_in_version_2)).collect()
}

/// The functions that take or give both numbers and vectors.
pub fn mixed_functions() -> Vec<Primitive> {
    let first = [
        apply("dot", &[Vector, Vector], Number, Op::Dot),
        apply("length2", &[Vector], Number, Op::Length2),
        apply("x", &[Vector], Number, Op::X),
        apply("y", &[Vector], Number, Op::Y),
        apply("scale", &[Number, Vector], Vector, Op::Scale),
        apply("vector", &[Number, Number], Vector, Op::Join),
        Primitive::new("if<", &[Number, Number, Vector, Vector], Vector, Semantics::If(Op::Less)),
    ];
    let later = [
        apply("/", &[Vector, Number], Vector, Op::Divide),
        apply("clamp", &[Vector, Number], Vector, Op::ClampLength),
        apply("length", &[Vector], Number, Op::Length),
        apply("unit", &[Vector], Vector, Op::Unit),
        apply("cross", &[Vector, Vector], Number, Op::Cross),
    ];
    first.into_iter().chain(later.map(added_in_version_2)).collect()
}

impl Vocabulary {
    /// For agents with one tree that gives a vector. Evolution draws the pure primitives of Iba's Table 19.1, and files
    /// may use all others too.
    pub fn steering() -> Self {
        let mut vocabulary = Self::new(vec![Output::new("", Vector)]);
        let others = number_functions().into_iter().chain(mixed_functions());
        let others = others.map(|function| added_in_version_2(function).weighted(0.0));
        vector_functions().into_iter().chain(others).for_each(|function| vocabulary.add(function));
        vocabulary
    }

    /// Adds the functions on numbers. Evolution draws only sums, products, minima, maxima and the conditional.
    pub fn add_numbers(&mut self) {
        for function in number_functions() {
            let weight = f32::from(function.since == 1);
            self.add(function.weighted(weight));
        }
    }

    /// Adds a set with its fields and its reducers, for the trees of some outputs. Each field comes with its weight.
    pub fn add_set(&mut self, name: &str, fields: &[(String, Type, f32)], allowed: impl Fn(usize) -> bool) {
        let set = self.name_set(name);
        let mut add = |name: String, takes: &[Type], gives, semantics, weight| {
            let primitive = Primitive::new(name, takes, gives, semantics).weighted(weight);
            self.add_for(added_in_version_2(primitive), &allowed);
        };
        for (index, &(ref field, gives, weight)) in fields.iter().enumerate() {
            let port = Port::new(set, index);
            add(format!("{name}.{field}"), &[], gives, Semantics::Field(port, Binder::Inner), weight);
            add(format!("outer.{name}.{field}"), &[], gives, Semantics::Field(port, Binder::Outer), 0.0);
            add(format!("argmin@{name}.{field}"), &[Number], gives, Semantics::Pick(port), weight);
        }
        let has_vectors = fields.iter().any(|field| field.1 == Vector);
        for (reducer, gives, weight) in [
            (Reducer::Sum, Vector, f32::from(has_vectors)),
            (Reducer::Mean, Vector, 0.5 * f32::from(has_vectors)),
            (Reducer::Sum, Number, 0.5),
            (Reducer::Mean, Number, 0.3),
            (Reducer::Min, Number, 1.0),
            (Reducer::Max, Number, 0.3),
        ] {
            add(format!("{}@{name}", reducer.name()), &[gives], gives, Semantics::Reduce(reducer, set), weight);
        }
        add(format!("count@{name}"), &[], Number, Semantics::Count(set), 0.3);
    }

    /// Adds the set of the options of a choice, whose fields only the trees that score them may read.
    pub fn add_options(&mut self, name: &str, fields: &[(String, Type, f32)]) {
        let set = self.name_set(name);
        let scores: Vec<bool> = self.outputs().iter().map(|output| output.options == Some(set)).collect();
        for (index, &(ref field, gives, weight)) in fields.iter().enumerate() {
            let semantics = Semantics::Field(Port::new(set, index), Binder::Option);
            let primitive = Primitive::new(format!("{OPTION}.{field}"), &[], gives, semantics).weighted(weight);
            self.add_for(added_in_version_2(primitive), |output| scores[output]);
        }
    }
}
