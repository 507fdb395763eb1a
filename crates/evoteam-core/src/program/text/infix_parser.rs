//! Reads infix notation, which is a small part of Python's expressions.

use rustc_hash::FxHashMap;

use super::tokens::{is_number, is_word, tokens};
use super::words::{CALLS, lacking, parse_number, set_parameter, unavailable};
use crate::error::{Error, Result, Source, quoted, unknown};
use crate::lanes::Vec2;
use crate::program::library::OPTION;
use crate::program::{Binder, MAX_DEPTH, MAX_NODES, Node, Op, Reducer, Semantics, Type, Vocabulary};

/// An index into [`InfixParser::expressions`].
type Id = usize;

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
enum Operand {
    Value(Id),
    /// The element of a set for which a key is the least. Only its fields are values.
    Least {
        set: u16,
        key: Id,
    },
}

/// The condition of an `if`. Which primitive tests it depends on the type of the branches too.
#[derive(Clone, Copy)]
struct Comparison<'a> {
    /// `left < right`, or with `or_equal`, `left <= right`.
    left: Id,
    right: Id,
    or_equal: bool,
    word: &'a str,
}

/// Reads the infix statements of one file.
pub struct InfixParser<'a> {
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    expressions: Vec<Expression<'a>>,
    /// By name in lower case.
    lets: FxHashMap<String, Operand>,
    /// The variable and the set of each enclosing reducer.
    variables: Vec<(&'a str, u16)>,
    /// The output whose tree is being read. A `let` has none.
    output: Option<usize>,
    tokens: Vec<&'a str>,
    /// For the index of an opening bracket, that of the `for` directly inside it.
    generators: FxHashMap<usize, usize>,
    next: usize,
    /// The empty text after the statement's last token.
    end: &'a str,
    nesting: usize,
}

impl<'a> InfixParser<'a> {
    pub fn new(source: &'a Source, vocabulary: &'a Vocabulary) -> Self {
        let (expressions, lets, variables, tokens, generators) = Default::default();
        let end = source.end();
        Self {
            source,
            vocabulary,
            expressions,
            lets,
            variables,
            output: None,
            tokens,
            generators,
            next: 0,
            end,
            nesting: 0,
        }
    }

    /// Reads the body of a `let`, and gives the text after it.
    pub fn define(&mut self, name: &'a str, text: &'a str) -> Result<&'a str> {
        if name.contains('.') || self.lets.contains_key(&name.to_lowercase()) || self.terminal_named(name).is_some() {
            return Err(self
                .source
                .error(name, format!("a `let` needs a new name of one word, unlike {}", quoted(name))));
        }
        self.output = None;
        let (operand, rest) = self.statement(text)?;
        self.lets.insert(name.to_lowercase(), operand);
        Ok(rest)
    }

    /// Reads the tree of an output. Gives its nodes, the word of each, and the text after it.
    pub fn tree(&mut self, output: usize, text: &'a str) -> Result<(Vec<Node>, Vec<&'a str>, &'a str)> {
        self.output = Some(output);
        let (operand, rest) = self.statement(text)?;
        let (root, wanted) = (self.value_of(operand, self.tokens[0])?, self.vocabulary.outputs()[output].gives);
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
        Ok((nodes, words, rest))
    }

    fn statement(&mut self, text: &'a str) -> Result<(Operand, &'a str)> {
        let rest;
        (self.tokens, rest) = tokens(text);
        self.end = self.tokens.last().map_or(&text[..0], |last| &last[last.len()..]);
        self.next = 0;
        self.generators.clear();
        let mut open = Vec::new();
        for (index, &token) in self.tokens.iter().enumerate() {
            match token {
                "(" => open.push(index),
                ")" => _ = open.pop(),
                _ if token.eq_ignore_ascii_case("for")
                    && self.tokens.get(index + 2).is_some_and(|it| it.eq_ignore_ascii_case("in")) =>
                {
                    self.generators.extend(open.last().map(|&bracket| (bracket, index)));
                }
                _ => {}
            }
        }
        let operand = self.conditional()?;
        match self.peek() {
            "" => Ok((operand, rest)),
            token @ ")" => Err(self.source.error(token, "this `)` closes nothing")),
            _ => Err(self.expected("an operator (+, -, * or /), `if`, or the next label")),
        }
    }

    fn peek(&self) -> &'a str {
        self.tokens.get(self.next).copied().unwrap_or(self.end)
    }

    fn take(&mut self) -> &'a str {
        self.next += 1;
        self.tokens.get(self.next - 1).copied().unwrap_or(self.end)
    }

    fn accept(&mut self, tokens: &[&str]) -> Option<&'a str> {
        tokens.iter().any(|token| token.eq_ignore_ascii_case(self.peek())).then(|| self.take())
    }

    fn expect(&mut self, token: &str) -> Result<&'a str> {
        self.accept(&[token]).ok_or_else(|| self.expected(&format!("`{token}`")))
    }

    #[cold]
    fn expected(&self, what: &str) -> Error {
        let found = if self.peek().is_empty() { "the end of the formula".to_owned() } else { quoted(self.peek()) };
        self.source.error(self.peek(), format!("expected {what}, not {found}"))
    }

    /// `A if CONDITION else B`, a comparison, which is 1 or 0, or a sum.
    fn conditional(&mut self) -> Result<Operand> {
        let start = self.peek();
        let mut operand = self.arithmetic(false)?;
        if let Some(comparison) = self.comparison(operand, start)? {
            let branches = [self.number(1.0, start)?, self.number(0.0, start)?];
            operand = Operand::Value(self.test(comparison, branches)?);
        }
        let Some(word) = self.accept(&["if"]) else { return Ok(operand) };
        let (then, condition) = (self.value_of(operand, start)?, self.arithmetic(false)?);
        let comparison = match self.comparison(condition, word)? {
            Some(comparison) => comparison,
            None => Comparison {
                left: self.number(0.0, word)?,
                right: self.value_of(condition, word)?,
                or_equal: false,
                word,
            },
        };
        self.expect("else")?;
        let otherwise = self.value()?;
        self.test(comparison, [then, otherwise]).map(Operand::Value)
    }

    /// A whole formula that is nested in another.
    fn value(&mut self) -> Result<Id> {
        let start = self.peek();
        let operand = self.nested(Self::conditional)?;
        self.value_of(operand, start)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Operand>) -> Result<Operand> {
        if self.nesting >= MAX_DEPTH {
            return Err(self.too_deep(self.peek()));
        }
        self.nesting += 1;
        let operand = parse(self);
        self.nesting -= 1;
        operand
    }

    #[cold]
    fn too_deep(&self, word: &str) -> Error {
        self.source.error(word, format!("the program is nested more than {MAX_DEPTH} deep"))
    }

    #[inline(never)]
    fn comparison(&mut self, first: Operand, start: &str) -> Result<Option<Comparison<'a>>> {
        let Some(word) = self.accept(&["<", "<=", ">", ">="]) else { return Ok(None) };
        let second = self.arithmetic(false)?;
        let (first, second) = (self.value_of(first, start)?, self.value_of(second, word)?);
        let (left, right) = if word.starts_with('<') { (first, second) } else { (second, first) };
        Ok(Some(Comparison { left, right, or_equal: word.ends_with('='), word }))
    }

    /// A sum of products, or with `is_term` one product.
    fn arithmetic(&mut self, is_term: bool) -> Result<Operand> {
        let operand = |parser: &mut Self| if is_term { parser.signed() } else { parser.arithmetic(true) };
        let mut left = operand(self)?;
        while let Some(sign) = self.accept(if is_term { &["*", "/"] } else { &["+", "-", "−"] }) {
            let right = operand(self)?;
            left = Operand::Value(self.binary(sign, left, right)?);
        }
        Ok(left)
    }

    #[inline(never)]
    fn binary(&mut self, sign: &'a str, left: Operand, right: Operand) -> Result<Id> {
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

    /// An atom with its signs and fields.
    fn signed(&mut self) -> Result<Operand> {
        if let Some(sign) = self.accept(&["-", "−", "+"]) {
            return self.after_sign(sign);
        }
        let mut operand = self.atom()?;
        while self.accept(&["."]).is_some() {
            operand = Operand::Value(self.part_of(operand)?);
        }
        Ok(operand)
    }

    #[inline(never)]
    fn after_sign(&mut self, sign: &'a str) -> Result<Operand> {
        if sign != "+" && is_number(self.peek()) {
            let value = parse_number(self.source, self.take())?;
            return self.number(-value, sign).map(Operand::Value);
        }
        let operand = self.nested(Self::signed)?;
        let value = self.value_of(operand, sign)?;
        let negates = |_: &str, semantics| matches!(semantics, Semantics::Apply(Op::Invert | Op::Negate));
        if sign == "+" { Ok(operand) } else { self.apply(sign, &[value], negates).map(Operand::Value) }
    }

    /// What follows a dot: a component of a vector, or a field of an `argmin`.
    #[inline(never)]
    fn part_of(&mut self, operand: Operand) -> Result<Id> {
        let word = self.take();
        match operand {
            Operand::Least { set, key } => {
                let Semantics::Field(port, _) =
                    self.vocabulary.of(self.field(word, Some(set), Binder::Inner)?).semantics
                else {
                    unreachable!("it is a field")
                };
                self.apply(word, &[key], |_, semantics| semantics == Semantics::Pick(port))
            }
            Operand::Value(vector) => {
                let axis = [("x", Op::X), ("y", Op::Y)].into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
                let (_, op) = axis.ok_or_else(|| self.source.error(word, "a vector has the parts `x` and `y`"))?;
                self.apply(word, &[vector], |_, semantics| semantics == Semantics::Apply(op))
            }
        }
    }

    fn atom(&mut self) -> Result<Operand> {
        match self.peek() {
            "(" => {
                let bracket = self.take();
                let operand = self.nested(Self::conditional)?;
                self.close(bracket, ")").map(|()| operand)
            }
            "[" => self.vector().map(Operand::Value),
            word if is_word(word) && self.tokens.get(self.next + 1) == Some(&"(") => self.call(),
            _ => self.leaf(),
        }
    }

    #[inline(never)]
    fn close(&mut self, bracket: &str, closing: &str) -> Result<()> {
        if self.peek().is_empty() {
            return Err(self.source.error(bracket, format!("this `{bracket}` is never closed")));
        }
        self.expect(closing).map(drop)
    }

    #[inline(never)]
    fn vector(&mut self) -> Result<Id> {
        let bracket = self.take();
        let x = self.value()?;
        self.expect(",")?;
        let y = self.value()?;
        self.close(bracket, "]")?;
        match self.literal(x).zip(self.literal(y)) {
            Some((x, y)) => self.push(self.vocabulary.literal(Type::Vector, Vec2 { x, y }), &[], bracket),
            None => self.apply(bracket, &[x, y], |_, semantics| semantics == Semantics::Apply(Op::Join)),
        }
    }

    /// A number, a sensor, the name of a `let`, or a field of a reducer's variable.
    #[inline(never)]
    fn leaf(&mut self) -> Result<Operand> {
        let word = self.peek();
        if !is_number(word) && !is_word(word) {
            return Err(self.expected("a number, a name or `(`"));
        }
        self.take();
        let variable = self.variables.iter().rposition(|(name, _)| name.eq_ignore_ascii_case(word));
        let node = if is_number(word) {
            self.vocabulary.number(parse_number(self.source, word)?)
        } else if let Some(level) = variable {
            let set = self.variables[level].1;
            let binder = match self.variables[level + 1..].iter().filter(|inner| inner.1 == set).count() {
                0 => Binder::Inner,
                1 => Binder::Outer,
                _ => return Err(self.source.error(word, "reducers over one set may be nested only twice")),
            };
            return self.field_after_dot(Some(set), binder);
        } else if let Some(&operand) = self.lets.get(&word.to_lowercase()) {
            return Ok(operand);
        } else if let Some(node) = self.terminal_named(word) {
            node
        } else if word.eq_ignore_ascii_case(OPTION) {
            return self.field_after_dot(
                self.output.and_then(|output| self.vocabulary.outputs()[output].options),
                Binder::Option,
            );
        } else if self.set_named(word).is_ok() {
            return Err(self
                .source
                .error(word, format!("a set is read by a reducer, as in `sum(… for it in {word})`")));
        } else if self.is_callable(word) {
            return Err(self.source.error(word, format!("`{word}` is a function: write `{word}(…)`")));
        } else {
            let terminals = self.vocabulary.primitives().iter().filter(|it| it.takes.is_empty()).map(|it| &*it.name);
            let known =
                terminals.filter(|it| is_word(it) && !it.contains(['.', '@'])).chain(self.lets.keys().map(|it| &**it));
            return Err(self.source.error(word, lacking(word, self.vocabulary, known)));
        };
        self.push(node, &[], word).map(Operand::Value)
    }

    fn terminal_named(&self, name: &str) -> Option<Node> {
        let nodes = self.vocabulary.named(name).iter().map(|&symbol| self.vocabulary.node(symbol));
        let terminals = nodes.filter(|&node| node.arity == 0 && self.vocabulary.of(node).parameter.is_none());
        // `last` is a number in one tree and a vector in another.
        terminals.min_by_key(|node| self.output.is_some_and(|output| !self.vocabulary.allows(output, node.symbol)))
    }

    fn field_after_dot(&mut self, set: Option<u16>, binder: Binder) -> Result<Operand> {
        self.accept(&["."]).ok_or_else(|| self.expected("a dot and one of the element's fields"))?;
        let word = self.take();
        self.push(self.field(word, set, binder)?, &[], word).map(Operand::Value)
    }

    /// The field of a set with this name. Without a set, it is that of any with this binder.
    fn field(&self, word: &str, set: Option<u16>, binder: Binder) -> Result<Node> {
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

    fn set_named(&self, word: &str) -> Result<u16> {
        let sets = self.vocabulary.primitives().iter().filter_map(|it| match it.semantics {
            Semantics::Count(set) => Some((&self.vocabulary.sets()[usize::from(set)], set)),
            _ => None,
        });
        let found = sets.clone().find(|(name, _)| name.eq_ignore_ascii_case(word));
        found.map(|it| it.1).ok_or_else(|| self.source.error(word, unknown("set", word, sets.map(|it| it.0))))
    }

    fn is_callable(&self, name: &str) -> bool {
        CALLS.iter().any(|call| call.0.eq_ignore_ascii_case(name)) || !self.vocabulary.named(name).is_empty()
    }

    #[inline(never)]
    fn call(&mut self) -> Result<Operand> {
        let (name, bracket) = (self.take(), self.take());
        if let Some(&at_for) = self.generators.get(&(self.next - 1)) {
            return self.reduction(name, at_for);
        } else if ["count", "len"].iter().any(|it| it.eq_ignore_ascii_case(name)) {
            let word = self.take();
            let set = self.set_named(word)?;
            self.close(bracket, ")")?;
            return self.apply(name, &[], |_, semantics| semantics == Semantics::Count(set)).map(Operand::Value);
        }
        let mut arguments = Vec::new();
        while self.peek() != ")" && (arguments.is_empty() || self.accept(&[","]).is_some()) {
            arguments.push(self.value()?);
        }
        self.close(bracket, ")")?;
        self.call_with(name, &arguments).map(Operand::Value)
    }

    #[inline(never)]
    fn call_with(&mut self, name: &'a str, arguments: &[Id]) -> Result<Id> {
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

    /// `NAME(BODY for VARIABLE in SET)`, from its body on.
    #[inline(never)]
    fn reduction(&mut self, name: &'a str, at_for: usize) -> Result<Operand> {
        let set = self.set_named(self.tokens.get(at_for + 3).unwrap_or(&self.end))?;
        self.variables.push((self.tokens[at_for + 1], set));
        let body = self.value()?;
        self.variables.pop();
        if self.next != at_for {
            return Err(self.expected("`for`"));
        }
        self.next += 4;
        self.expect(")")?;
        let is = |word: &str| word.eq_ignore_ascii_case(name);
        if is("argmin") {
            return Ok(Operand::Least { set, key: body });
        } else if is("argmax") {
            let key = self.apply(name, &[body], |_, semantics| semantics == Semantics::Apply(Op::Negate))?;
            return Ok(Operand::Least { set, key });
        }
        let known = Reducer::ALL.map(Reducer::name).into_iter().chain(["argmin", "argmax"]);
        let reducer = Reducer::ALL.into_iter().find(|reducer| is(reducer.name()));
        let reducer = reducer.ok_or_else(|| self.source.error(name, unknown("reducer", name, known)))?;
        self.apply(name, &[body], |_, semantics| semantics == Semantics::Reduce(reducer, set)).map(Operand::Value)
    }

    /// The conditional. The chapter's two tests are `dot(a, b) > 0` and `length(a) >= length(b)`, between vectors.
    #[inline(never)]
    fn test(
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
    fn apply(&mut self, word: &'a str, arguments: &[Id], is_it: impl Fn(&str, Semantics) -> bool) -> Result<Id> {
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

    fn push(&mut self, node: Node, arguments: &[Id], word: &'a str) -> Result<Id> {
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

    fn number(&mut self, value: f32, word: &'a str) -> Result<Id> {
        self.push(self.vocabulary.number(value), &[], word)
    }

    fn gives(&self, id: Id) -> Type {
        self.expressions[id].node.gives
    }

    /// The value of an expression that is a plain number.
    fn literal(&self, id: Id) -> Option<f32> {
        let node = self.expressions[id].node;
        (node == self.vocabulary.number(node.literal.x)).then_some(node.literal.x)
    }

    fn value_of(&self, operand: Operand, word: &str) -> Result<Id> {
        match operand {
            Operand::Value(id) => Ok(id),
            Operand::Least { .. } => {
                Err(self.source.error(word, "`argmin` gives an element; take one of its fields, as in `.at`"))
            }
        }
    }
}
