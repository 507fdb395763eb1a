//! Arithmetic over metrics: its text and its value.

use crate::error::{Result, Source, quoted, unknown};

/// The deepest nesting of brackets, signs and powers in a goal.
const MAX_NESTING: usize = 100;
/// The longest goal, in bytes.
const MAX_LEN: usize = 10_000;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum GoalOperator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Negate,
    Abs,
    Sqrt,
    Log,
    Exp,
}

const FUNCTIONS: [(&str, GoalOperator); 6] = [
    ("min", GoalOperator::Min),
    ("max", GoalOperator::Max),
    ("abs", GoalOperator::Abs),
    ("sqrt", GoalOperator::Sqrt),
    ("log", GoalOperator::Log),
    ("exp", GoalOperator::Exp),
];

impl GoalOperator {
    pub fn is_unary(self) -> bool {
        matches!(self, Self::Negate | Self::Abs | Self::Sqrt | Self::Log | Self::Exp)
    }

    /// An operator on one value ignores `b`. The platform's own `exp`, `log` and `pow` may differ in the last bit.
    pub fn apply(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Power => libm::pow(a, b),
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Negate => -a,
            Self::Abs => a.abs(),
            Self::Sqrt => a.sqrt(),
            Self::Log => libm::log(a),
            Self::Exp => libm::exp(a),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum PostfixItem {
    Number(f64),
    Variable(usize),
    Operator(GoalOperator),
}

/// An expression, in postfix order.
#[derive(Clone, Debug)]
pub(super) struct GoalExpression(Vec<PostfixItem>);

impl GoalExpression {
    /// Reads `text`, a slice of `source`, in which `variables` may be named.
    pub fn parse(source: &Source, text: &str, variables: &[&str]) -> Result<Self> {
        if text.len() > MAX_LEN {
            return Err(source.error(text, format!("a goal has at most {MAX_LEN} characters")));
        }
        let mut parser = GoalParser { source, rest: text.trim_start(), variables, terms: Vec::new() };
        parser.sum(0)?;
        if !parser.rest.is_empty() {
            return Err(source.error(parser.rest, "expected an operator (+, -, *, / or ^) or the end of the goal"));
        }
        Ok(Self(parser.terms))
    }

    pub fn variables(&self) -> impl Iterator<Item = usize> {
        self.0.iter().filter_map(|term| if let PostfixItem::Variable(variable) = term { Some(*variable) } else { None })
    }

    /// Folds it from the leaves up. `stack` is working memory.
    #[inline]
    pub fn fold<T: Copy>(
        &self,
        stack: &mut Vec<T>,
        number: impl Fn(f64) -> T,
        variable: impl Fn(usize) -> T,
        operator: impl Fn(GoalOperator, T, T) -> T,
    ) -> T {
        stack.clear();
        for &term in &self.0 {
            let value = match term {
                PostfixItem::Number(value) => number(value),
                PostfixItem::Variable(index) => variable(index),
                PostfixItem::Operator(op) => {
                    let first = stack.len() - if op.is_unary() { 1 } else { 2 };
                    let value = operator(op, stack[first], stack[stack.len() - 1]);
                    stack.truncate(first);
                    value
                }
            };
            stack.push(value);
        }
        stack[0]
    }
}

struct GoalParser<'a> {
    source: &'a Source,
    rest: &'a str,
    variables: &'a [&'a str],
    terms: Vec<PostfixItem>,
}

impl<'a> GoalParser<'a> {
    fn take(&mut self, len: usize) -> &'a str {
        let (token, rest) = self.rest.split_at(len);
        self.rest = rest.trim_start();
        token
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest.starts_with(token);
        if found {
            self.take(token.len());
        }
        found
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.source.error(self.rest, format!("expected `{token}`"))) }
    }

    fn chain(
        &mut self,
        operators: [(&str, GoalOperator); 2],
        mut operand: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        operand(self)?;
        while let Some(&(_, operator)) = operators.iter().find(|(token, _)| self.eat(token)) {
            operand(self)?;
            self.terms.push(PostfixItem::Operator(operator));
        }
        Ok(())
    }

    fn sum(&mut self, depth: usize) -> Result<()> {
        self.chain([("+", GoalOperator::Add), ("-", GoalOperator::Subtract)], |parser| {
            parser.chain([("*", GoalOperator::Multiply), ("/", GoalOperator::Divide)], |parser| parser.signed(depth))
        })
    }

    /// A power binds more tightly than the sign before it, so `-x^2` is negative.
    fn signed(&mut self, depth: usize) -> Result<()> {
        if depth > MAX_NESTING {
            return Err(self.source.error(self.rest, format!("the goal is nested more than {MAX_NESTING} deep")));
        }
        if self.eat("+") {
            return self.signed(depth + 1);
        }
        let operator = if self.eat("-") {
            GoalOperator::Negate
        } else {
            self.atom(depth)?;
            if !self.eat("^") && !self.eat("**") {
                return Ok(());
            }
            GoalOperator::Power
        };
        self.signed(depth + 1)?;
        self.terms.push(PostfixItem::Operator(operator));
        Ok(())
    }

    fn atom(&mut self, depth: usize) -> Result<()> {
        if self.eat("(") {
            self.sum(depth + 1)?;
            return self.expect(")");
        }
        let numeric = self.rest.starts_with(|c: char| c.is_ascii_digit() || c == '.');
        let continues = |i: usize, c: char| {
            c.is_alphanumeric()
                || c == '_'
                || numeric && (c == '.' || "+-".contains(c) && self.rest[..i].ends_with(['e', 'E']))
        };
        let len = self.rest.char_indices().find(|&(i, c)| !continues(i, c)).map_or(self.rest.len(), |(i, _)| i);
        let word = self.take(len);
        let term = if word.is_empty() {
            return Err(self.source.error(self.rest, "expected a metric, a number or `(`"));
        } else if numeric {
            let message = || format!("{} is not a number; a product is written like `5*messages`", quoted(word));
            PostfixItem::Number(word.parse().map_err(|_| self.source.error(word, message()))?)
        } else if self.eat("(") {
            let function = FUNCTIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
            let &(_, operator) =
                function.ok_or_else(|| self.source.error(word, unknown("function", word, FUNCTIONS.map(|f| f.0))))?;
            self.sum(depth + 1)?;
            if !operator.is_unary() {
                self.expect(",")?;
                self.sum(depth + 1)?;
            }
            self.expect(")")?;
            PostfixItem::Operator(operator)
        } else {
            let index = self.variables.iter().position(|name| name.eq_ignore_ascii_case(word));
            PostfixItem::Variable(
                index.ok_or_else(|| self.source.error(word, unknown("metric", word, self.variables)))?,
            )
        };
        self.terms.push(term);
        Ok(())
    }
}
