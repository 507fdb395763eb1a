//! Makes typed nodes of what the infix parser reads: it finds the primitive for each name, operator and argument list.

use super::words::{CALLS, lacking, set_parameter, unavailable};
use crate::error::{Error, Result, Source, unknown};
use crate::lanes::Vec2;
use crate::program::{Binder, MAX_DEPTH, MAX_NODES, Node, Op, Semantics, Type, Vocabulary};

/// An index into [`Builder::expressions`].
pub type Id = usize;

/// A node with its arguments. A `let` shares one among its uses, until the tree is written out.
struct Expression<'a> {
    node: Node,
    arguments: Vec<Id>,
    word: &'a str,
    size: usize,
    depth: usize,
}

/// What a name or a part of a formula stands for.
#[derive(Clone, Copy)]
pub enum Operand {
    Value(Id),
    /// The element of a set for which a key is the least. Only its fields are values.
    Least {
        set: u16,
        key: Id,
    },
}

/// The condition of an `if`. Which primitive tests it depends on the type of the branches too.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    /// `left < right`, or with `or_equal`, `left <= right`.
    pub left: Id,
    pub right: Id,
    pub or_equal: bool,
    pub word: &'a str,
}

/// The expressions of one file.
pub struct Builder<'a> {
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    expressions: Vec<Expression<'a>>,
}

impl<'a> Builder<'a> {
    pub fn new(source: &'a Source, vocabulary: &'a Vocabulary) -> Self {
        Self { source, vocabulary, expressions: Vec::new() }
    }

    /// An expression written out as the tree of an output: its nodes, and the word of each.
    pub fn tree(&mut self, root: Id, output: usize) -> Result<(Vec<Node>, Vec<&'a str>)> {
        let wanted = self.vocabulary.outputs()[output].gives;
        let root = self.zero_as(wanted, root)?;
        if self.gives(root) != wanted {
            let message = format!("this is a {}, but a {wanted} is needed here", self.gives(root));
            return Err(self.source.error(self.expressions[root].word, message));
        }
        let (mut nodes, mut words, mut pending) = (Vec::new(), Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            let Expression { node, ref arguments, word, .. } = self.expressions[id];
            if !self.vocabulary.allows(output, node.symbol) {
                return Err(self.source.error(word, unavailable(word, self.vocabulary, output)));
            }
            nodes.push(node);
            words.push(word);
            pending.extend(arguments.iter().rev());
        }
        Ok((nodes, words))
    }

    #[inline(never)]
    pub fn binary(&mut self, sign: &'a str, left: Operand, right: Operand) -> Result<Id> {
        let (a, b) = (self.value_of(left, sign)?, self.value_of(right, sign)?);
        let is_two = |id: Id| self.expressions[id].word == "2";
        let (op, arguments): (Op, &[Id]) = match (sign, self.gives(a), self.gives(b)) {
            ("+", Type::Number, Type::Number) => (Op::Sum, &[a, b]),
            ("+", ..) => (Op::Add, &[a, b]),
            ("*", Type::Number, Type::Number) => (Op::Product, &[a, b]),
            ("*", Type::Number, _) if is_two(a) => (Op::Double, &[b]),
            ("*", Type::Vector, Type::Number) => (Op::Scale, &[b, a]),
            ("*", ..) => (Op::Scale, &[a, b]),
            ("/", Type::Number, _) => (Op::Quotient, &[a, b]),
            ("/", ..) if is_two(b) => (Op::Halve, &[a]),
            ("/", ..) => (Op::Divide, &[a, b]),
            (_, Type::Number, Type::Number) => (Op::Difference, &[a, b]),
            _ => (Op::Subtract, &[a, b]),
        };
        self.apply(sign, arguments, |_, semantics| semantics == Semantics::Apply(op))
    }

    #[inline(never)]
    pub fn call_with(&mut self, name: &'a str, arguments: &[Id]) -> Result<Id> {
        if !self.is_callable(name) {
            let own = self.vocabulary.primitives().iter().filter(|it| it.communicates()).map(|it| &*it.name);
            return Err(self
                .source
                .error(name, lacking(name, self.vocabulary, CALLS.map(|it| it.0).into_iter().chain(own))));
        }
        let is_it = |own: &str, semantics| {
            let is_call =
                |&(call, op): &(&str, Op)| call.eq_ignore_ascii_case(name) && semantics == Semantics::Apply(op);
            own.eq_ignore_ascii_case(name) || CALLS.iter().any(is_call)
        };
        let mut named =
            self.vocabulary.named(name).iter().map(|&symbol| self.vocabulary.of(self.vocabulary.node(symbol)));
        if !named.any(|primitive| primitive.parameter.is_some()) {
            return self.apply(name, arguments, is_it);
        }
        let parameter = arguments.first().and_then(|&first| self.literal(first));
        let parameter =
            parameter.ok_or_else(|| self.source.error(name, format!("`{name}` starts with a plain number")))?;
        let id = self.apply(name, &arguments[1..], is_it)?;
        set_parameter(&mut self.expressions[id].node, parameter, self.vocabulary)
            .map_err(|it| self.source.error(name, it))?;
        Ok(id)
    }

    /// The conditional. The chapter's two tests are `dot(a, b) > 0` and `length(a) >= length(b)`, between vectors.
    #[inline(never)]
    pub fn test(
        &mut self,
        Comparison { left, right, or_equal, word }: Comparison<'a>,
        [then, otherwise]: [Id; 2],
    ) -> Result<Id> {
        let then = self.zero_as(self.gives(otherwise), then)?;
        let otherwise = self.zero_as(self.gives(then), otherwise)?;
        if self.gives(then) != self.gives(otherwise) {
            return Err(self.source.error(word, "one branch of this test is a number, and the other a vector"));
        } else if [left, right].iter().any(|&side| self.gives(side) == Type::Vector) {
            return Err(self.source.error(word, "only numbers can be compared; take the `length` of a vector"));
        }
        let operands = |id: Id, op| {
            let Expression { node, arguments, .. } = &self.expressions[id];
            let is_it = self.gives(then) == Type::Vector && self.vocabulary.of(*node).semantics == Semantics::Apply(op);
            if is_it { arguments.as_slice() } else { &[] }
        };
        let (op, arguments) =
            match (word, operands(right, Op::Dot), operands(right, Op::Length), operands(left, Op::Length)) {
                (">", &[a, b], ..) if self.expressions[left].word == "0" => (Op::Aligned, [a, b, then, otherwise]),
                (">=", _, &[a], &[b]) => (Op::NoShorter, [a, b, then, otherwise]),
                _ if or_equal => (Op::Less, [right, left, otherwise, then]),
                _ => (Op::Less, [left, right, then, otherwise]),
            };
        self.apply(word, &arguments, |_, semantics| semantics == Semantics::If(op))
    }

    /// Lets a plain 0 stand for the zero vector.
    fn zero_as(&mut self, wanted: Type, id: Id) -> Result<Id> {
        if wanted == Type::Number || self.literal(id) != Some(0.0) {
            return Ok(id);
        }
        self.push(self.vocabulary.literal(wanted, Vec2::default()), &[], self.expressions[id].word)
    }

    /// The first primitive that `is_it` by its name and semantics, and that takes these arguments.
    #[inline(never)]
    pub fn apply(&mut self, word: &'a str, arguments: &[Id], is_it: impl Fn(&str, Semantics) -> bool) -> Result<Id> {
        let given: Vec<Type> = arguments.iter().map(|&argument| self.gives(argument)).collect();
        let mut candidates = (0..).zip(self.vocabulary.primitives()).filter(|(_, it)| is_it(&it.name, it.semantics));
        if let Some((symbol, _)) = candidates.clone().find(|(_, it)| it.takes == given) {
            return self.push(self.vocabulary.node(symbol), arguments, word);
        }
        let list = |types: &[Type]| match types {
            [] => "nothing".to_owned(),
            _ => types.iter().map(|it| format!("a {it}")).collect::<Vec<_>>().join(" and "),
        };
        Err(self.source.error(
            word,
            match candidates.next() {
                Some((_, it)) => format!("`{word}` takes {} here, but has {}", list(&it.takes), list(&given)),
                None => format!("this world's programs have no `{word}` for {}", list(&given)),
            },
        ))
    }

    pub fn push(&mut self, node: Node, arguments: &[Id], word: &'a str) -> Result<Id> {
        let parts = || arguments.iter().map(|&argument| &self.expressions[argument]);
        let size = 1 + parts().map(|part| part.size).sum::<usize>();
        let depth = parts().map(|part| part.depth + 1).max().unwrap_or(0);
        if depth > MAX_DEPTH {
            return Err(self.too_deep(word));
        } else if size > MAX_NODES {
            return Err(self.source.error(word, format!("the program has more than {MAX_NODES} nodes")));
        }
        self.expressions.push(Expression { node, arguments: arguments.to_vec(), word, size, depth });
        Ok(self.expressions.len() - 1)
    }

    pub fn number(&mut self, value: f32, word: &'a str) -> Result<Id> {
        self.push(self.vocabulary.number(value), &[], word)
    }

    pub fn gives(&self, id: Id) -> Type {
        self.expressions[id].node.gives
    }

    /// The value of an expression that is a plain number.
    pub fn literal(&self, id: Id) -> Option<f32> {
        let node = self.expressions[id].node;
        (node == self.vocabulary.number(node.literal.x)).then_some(node.literal.x)
    }

    pub fn value_of(&self, operand: Operand, word: &str) -> Result<Id> {
        match operand {
            Operand::Value(id) => Ok(id),
            Operand::Least { .. } => {
                Err(self.source.error(word, "`argmin` gives an element; take one of its fields, as in `.at`"))
            }
        }
    }

    /// The field of a set with this name. Without a set, it is that of any with this binder.
    pub fn field(&self, word: &str, set: Option<u16>, binder: Binder) -> Result<Node> {
        let fields = (0..).zip(self.vocabulary.primitives()).filter_map(|(symbol, it)| match it.semantics {
            Semantics::Field(port, own) if own == binder && set.is_none_or(|set| set == port.kind) => {
                Some((it.name.rsplit('.').next()?, symbol))
            }
            _ => None,
        });
        let found = fields.clone().find(|(name, _)| name.eq_ignore_ascii_case(word));
        let (_, symbol) =
            found.ok_or_else(|| self.source.error(word, unknown("field", word, fields.map(|it| it.0))))?;
        Ok(self.vocabulary.node(symbol))
    }

    pub fn set_named(&self, word: &str) -> Result<u16> {
        let sets = self.vocabulary.primitives().iter().filter_map(|it| match it.semantics {
            Semantics::Count(set) => Some((&self.vocabulary.sets()[usize::from(set)], set)),
            _ => None,
        });
        let found = sets.clone().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|it| it.1).ok_or_else(|| self.source.error(word, unknown("set", word, sets.map(|it| it.0))))
    }

    pub fn is_callable(&self, name: &str) -> bool {
        CALLS.iter().any(|call| call.0.eq_ignore_ascii_case(name)) || !self.vocabulary.named(name).is_empty()
    }

    #[cold]
    pub fn too_deep(&self, word: &str) -> Error {
        self.source.error(word, format!("the program is nested more than {MAX_DEPTH} deep"))
    }
}
