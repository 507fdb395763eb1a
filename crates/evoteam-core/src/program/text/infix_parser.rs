//! Reads infix notation, which is a small part of Python's expressions.

use rustc_hash::FxHashMap;

use super::infix_builder::{Builder, Comparison, Id, Operand};
use super::tokens::{is_number, is_word, tokens};
use super::words::{NOT, lacking, parse_number};
use crate::error::{Error, Result, Source, quoted, unknown};
use crate::lanes::Vec2;
use crate::program::library::OPTION;
use crate::program::{Binder, MAX_DEPTH, Node, Op, Reducer, Semantics, Type, Vocabulary};

/// Reads the infix statements of one file.
pub struct InfixParser<'a> {
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    builder: Builder<'a>,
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
        let (lets, variables, tokens, generators) = Default::default();
        let end = source.end();
        Self {
            source,
            vocabulary,
            builder: Builder::new(source, vocabulary),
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
        let (nodes, words) = self.builder.tree(self.builder.value_of(operand, self.tokens[0])?, output)?;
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

    /// `A if [not] CONDITION else B`, a comparison, which is 1 or 0, or a sum.
    fn conditional(&mut self) -> Result<Operand> {
        let start = self.peek();
        let mut operand = self.arithmetic(false)?;
        if let Some(comparison) = self.comparison(operand, start)? {
            let branches = [self.builder.number(1.0, start)?, self.builder.number(0.0, start)?];
            operand = Operand::Value(self.builder.test(comparison, branches)?);
        }
        let Some(word) = self.accept(&["if"]) else { return Ok(operand) };
        let then = self.builder.value_of(operand, start)?;
        let is_negated = self.vocabulary.named(NOT).is_empty() && self.accept(&[NOT]).is_some();
        let condition = self.arithmetic(false)?;
        let comparison = match self.comparison(condition, word)? {
            Some(comparison) => comparison,
            None => Comparison {
                left: self.builder.number(0.0, word)?,
                right: self.builder.value_of(condition, word)?,
                or_equal: false,
                word,
            },
        };
        self.expect("else")?;
        let otherwise = self.value()?;
        let branches = if is_negated { [otherwise, then] } else { [then, otherwise] };
        self.builder.test(comparison, branches).map(Operand::Value)
    }

    /// A whole formula that is nested in another.
    fn value(&mut self) -> Result<Id> {
        let start = self.peek();
        let operand = self.nested(Self::conditional)?;
        self.builder.value_of(operand, start)
    }

    fn nested(&mut self, parse: fn(&mut Self) -> Result<Operand>) -> Result<Operand> {
        if self.nesting >= MAX_DEPTH {
            return Err(self.builder.too_deep(self.peek()));
        }
        self.nesting += 1;
        let operand = parse(self);
        self.nesting -= 1;
        operand
    }

    #[inline(never)]
    fn comparison(&mut self, first: Operand, start: &str) -> Result<Option<Comparison<'a>>> {
        let Some(word) = self.accept(&["<", "<=", ">", ">="]) else { return Ok(None) };
        let second = self.arithmetic(false)?;
        let (first, second) = (self.builder.value_of(first, start)?, self.builder.value_of(second, word)?);
        let (left, right) = if word.starts_with('<') { (first, second) } else { (second, first) };
        Ok(Some(Comparison { left, right, or_equal: word.ends_with('='), word }))
    }

    /// A sum of products, or with `is_term` one product.
    fn arithmetic(&mut self, is_term: bool) -> Result<Operand> {
        let operand = |parser: &mut Self| if is_term { parser.signed() } else { parser.arithmetic(true) };
        let mut left = operand(self)?;
        while let Some(sign) = self.accept(if is_term { &["*", "/"] } else { &["+", "-", "−"] }) {
            let right = operand(self)?;
            left = Operand::Value(self.builder.binary(sign, left, right)?);
        }
        Ok(left)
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
            return self.builder.number(-value, sign).map(Operand::Value);
        }
        // A bracket counts as a level of its own.
        let operand = if self.peek() == "(" { self.signed() } else { self.nested(Self::signed) }?;
        let value = self.builder.value_of(operand, sign)?;
        let negates = |_: &str, semantics| matches!(semantics, Semantics::Apply(Op::Invert | Op::Negate));
        if sign == "+" { Ok(operand) } else { self.builder.apply(sign, &[value], negates).map(Operand::Value) }
    }

    /// What follows a dot: a component of a vector, or a field of an `argmin`.
    #[inline(never)]
    fn part_of(&mut self, operand: Operand) -> Result<Id> {
        let word = self.take();
        match operand {
            Operand::Least { set, key } => {
                let Semantics::Field(port, _) =
                    self.vocabulary.of(self.builder.field(word, Some(set), Binder::Inner)?).semantics
                else {
                    unreachable!("it is a field")
                };
                self.builder.apply(word, &[key], |_, semantics| semantics == Semantics::Pick(port))
            }
            Operand::Value(vector) => {
                let axis = [("x", Op::X), ("y", Op::Y)].into_iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
                let (_, op) = axis.ok_or_else(|| self.source.error(word, "a vector has the parts `x` and `y`"))?;
                self.builder.apply(word, &[vector], |_, semantics| semantics == Semantics::Apply(op))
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
        match self.builder.literal(x).zip(self.builder.literal(y)) {
            Some((x, y)) => self.builder.push(self.vocabulary.literal(Type::Vector, Vec2 { x, y }), &[], bracket),
            None => self.builder.apply(bracket, &[x, y], |_, semantics| semantics == Semantics::Apply(Op::Join)),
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
        } else if word.eq_ignore_ascii_case(OPTION)
            && (self.is_at_option_field() || self.terminal_named(word).is_none())
        {
            return self.field_after_dot(self.options(), Binder::Option);
        } else if let Some(node) = self.terminal_named(word) {
            node
        } else if self.builder.set_named(word).is_ok() {
            return Err(self
                .source
                .error(word, format!("a set is read by a reducer, as in `sum(… for it in {word})`")));
        } else if self.builder.is_callable(word) {
            return Err(self.source.error(word, format!("`{word}` is a function: write `{word}(…)`")));
        } else {
            let terminals = self.vocabulary.primitives().iter().filter(|it| it.takes.is_empty()).map(|it| &*it.name);
            let known =
                terminals.filter(|it| is_word(it) && !it.contains(['.', '@'])).chain(self.lets.keys().map(|it| &**it));
            return Err(self.source.error(word, lacking(word, self.vocabulary, known)));
        };
        self.builder.push(node, &[], word).map(Operand::Value)
    }

    /// The options that the tree scores.
    fn options(&self) -> Option<u16> {
        self.vocabulary.outputs()[self.output?].options
    }

    /// Whether a dot and a field of those options follow. That tells `option` from a sensor of this name.
    fn is_at_option_field(&self) -> bool {
        let is_field =
            |word| self.options().is_some_and(|set| self.builder.field(word, Some(set), Binder::Option).is_ok());
        self.peek() == "." && self.tokens.get(self.next + 1).is_some_and(|word| is_field(word))
    }

    fn terminal_named(&self, name: &str) -> Option<Node> {
        let nodes = self.vocabulary.named(name).iter().map(|&symbol| self.vocabulary.node(symbol));
        let terminals = nodes.filter(|&node| node.arity == 0 && self.vocabulary.of(node).parameter.is_none());
        // `last` is a number in one tree and a vector in another.
        let outputs = self.output.map_or(0..self.vocabulary.outputs().len(), |output| output..output + 1);
        terminals.min_by_key(|node| {
            outputs.clone().position(|output| self.vocabulary.allows(output, node.symbol)).unwrap_or(usize::MAX)
        })
    }

    fn field_after_dot(&mut self, set: Option<u16>, binder: Binder) -> Result<Operand> {
        self.accept(&["."]).ok_or_else(|| self.expected("a dot and one of the element's fields"))?;
        let word = self.take();
        self.builder.push(self.builder.field(word, set, binder)?, &[], word).map(Operand::Value)
    }

    #[inline(never)]
    fn call(&mut self) -> Result<Operand> {
        let (name, bracket) = (self.take(), self.take());
        if let Some(&at_for) = self.generators.get(&(self.next - 1)) {
            return self.reduction(name, at_for);
        } else if ["count", "len"].iter().any(|it| it.eq_ignore_ascii_case(name)) {
            let word = self.take();
            let set = self.builder.set_named(word)?;
            self.close(bracket, ")")?;
            return self
                .builder
                .apply(name, &[], |_, semantics| semantics == Semantics::Count(set))
                .map(Operand::Value);
        }
        let mut arguments = Vec::new();
        while self.peek() != ")" && (arguments.is_empty() || self.accept(&[","]).is_some()) {
            arguments.push(self.value()?);
        }
        self.close(bracket, ")")?;
        self.builder.call_with(name, &arguments).map(Operand::Value)
    }

    /// `NAME(BODY for VARIABLE in SET)`, from its body on.
    #[inline(never)]
    fn reduction(&mut self, name: &'a str, at_for: usize) -> Result<Operand> {
        let set = self.builder.set_named(self.tokens.get(at_for + 3).unwrap_or(&self.end))?;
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
            let key = self.builder.apply(name, &[body], |_, semantics| semantics == Semantics::Apply(Op::Negate))?;
            return Ok(Operand::Least { set, key });
        }
        let known = Reducer::ALL.map(Reducer::name).into_iter().chain(["argmin", "argmax"]);
        let reducer = Reducer::ALL.into_iter().find(|reducer| is(reducer.name()));
        let reducer = reducer.ok_or_else(|| self.source.error(name, unknown("reducer", name, known)))?;
        self.builder
            .apply(name, &[body], |_, semantics| semantics == Semantics::Reduce(reducer, set))
            .map(Operand::Value)
    }
}
