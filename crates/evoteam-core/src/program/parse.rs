//! Reads team files.

use super::{MAX_DEPTH, MAX_NODES, Node, Primitive, Team, Tree, Type, Vocabulary};
use crate::error::{Result, Source, quoted, unknown};
use crate::lanes::Vec2;

impl Team {
    /// Reads a team of `agents` agents.
    pub fn parse(source: &Source, vocabulary: &Vocabulary, agents: usize) -> Result<Self> {
        let outputs = vocabulary.outputs();
        let mut parser = Parser { source, vocabulary, rest: source.text(), output: 0, nodes: Vec::new() };
        // A row for each agent, and a last one for `all`.
        let mut trees: Vec<Vec<Option<Tree>>> = vec![vec![None; outputs.len()]; agents + 1];
        while let Some(label) = parser.next() {
            let (agent, output) = parser.label(label, agents)?;
            if trees[agent][output].is_some() {
                return Err(source.error(label, format!("{} is given twice", quoted(label))));
            }
            parser.output = output;
            parser.nodes.clear();
            parser.expression(outputs[output].gives, 0)?;
            trees[agent][output] = Some(Tree::new(&parser.nodes));
        }

        let shared = trees.pop().unwrap_or_default();
        if trees.iter().flatten().all(Option::is_none) {
            trees.truncate(1);
        }
        let tree = |agent: usize, output: usize| {
            // A text without any tree is a mistake, even where each tree may be left out.
            let fallback = vocabulary.fallback(output).filter(|_| !parser.nodes.is_empty());
            trees[agent][output].as_ref().or(shared[output].as_ref()).or(fallback).cloned().ok_or_else(|| {
                let (own, all) = (label(Some(agent), vocabulary, output), label(None, vocabulary, output));
                source.error(source.end(), format!("agent {agent} has no program; add one after `{own}` or `{all}`"))
            })
        };
        let program = |agent| (0..outputs.len()).map(|output| tree(agent, output)).collect();
        Ok(Self { programs: (0..trees.len()).map(program).collect::<Result<_>>()? })
    }
}

/// The label of one agent's tree, or of the tree that all share.
pub(super) fn label(agent: Option<usize>, vocabulary: &Vocabulary, output: usize) -> String {
    let who = agent.map_or_else(|| "all".to_owned(), |agent| format!("Agent{agent}"));
    match vocabulary.outputs() {
        [_] => format!("{who}:"),
        outputs => format!("{who}.{}:", outputs[output].name),
    }
}

struct Parser<'a> {
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    rest: &'a str,
    /// The output whose tree is being read.
    output: usize,
    nodes: Vec<Node>,
}

impl<'a> Parser<'a> {
    /// The next bracket, vector, label or word.
    fn next(&mut self) -> Option<&'a str> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self.rest[self.rest.find('\n').unwrap_or(self.rest.len())..].trim_start();
        }
        let text = self.rest;
        let len = match text.chars().next()? {
            '(' | ')' => 1,
            '[' => text.find([']', '(', ')']).map_or(text.len(), |end| end + usize::from(text[end..].starts_with(']'))),
            _ => {
                let end = text.find(|c: char| c.is_whitespace() || "()[:;".contains(c)).unwrap_or(text.len());
                let after = text[end..].trim_start_matches([' ', '\t']);
                if after.starts_with(':') { text.len() - after.len() + 1 } else { end }
            }
        };
        let (token, rest) = text.split_at(len);
        self.rest = rest;
        Some(token)
    }

    fn expect(&mut self, what: impl std::fmt::Display) -> Result<&'a str> {
        self.next().ok_or_else(|| self.source.error(self.source.end(), format!("the text ends where {what} should be")))
    }

    /// The agent (or `agents`, for all) and the output that a label names.
    fn label(&self, token: &str, agents: usize) -> Result<(usize, usize)> {
        let error = |message: String| self.source.error(token, message);
        let Some(name) = token.strip_suffix(':') else {
            return Err(error(match token {
                ")" => "this `)` closes nothing".to_owned(),
                _ => format!(
                    "expected a label such as `all:` or `Agent0:`, not {}; a comment starts with `;`",
                    quoted(token)
                ),
            }));
        };
        let name = name.trim_end().to_lowercase();
        let (who, tree) = name.split_once('.').unwrap_or((&name, ""));
        let agent = match who.strip_prefix("agent").map(str::parse::<usize>) {
            None if who == "all" => agents,
            Some(Ok(agent)) if agent < agents => agent,
            Some(Ok(agent)) => {
                return Err(error(format!("there is no agent {agent}: the last is Agent{}", agents - 1)));
            }
            _ => return Err(error(unknown("label", token, ["all:", "Agent0:", "Agent1:"]))),
        };
        let outputs = self.vocabulary.outputs();
        let output =
            outputs.iter().position(|o| o.name.to_lowercase() == tree || outputs.len() == 1 && tree.is_empty());
        let names = outputs.iter().map(|output| &output.name).filter(|name| !name.is_empty());
        Ok((agent, output.ok_or_else(|| error(unknown("tree", tree, names)))?))
    }

    fn expression(&mut self, wanted: Type, depth: usize) -> Result<()> {
        let first = self.expect(format_args!("a {wanted}"))?;
        if depth > MAX_DEPTH {
            return Err(self.source.error(first, format!("the program is nested more than {MAX_DEPTH} deep")));
        }
        if self.nodes.len() >= MAX_NODES {
            return Err(self.source.error(first, format!("the program has more than {MAX_NODES} nodes")));
        }
        if first != "(" {
            let node = self.terminal(first, wanted)?;
            self.nodes.push(node);
            return Ok(());
        }

        let name = self.expect("a function")?;
        let mut node = self.primitive(name, wanted)?;
        let primitive = self.vocabulary.of(node);
        if let Some(range) = &primitive.parameter {
            let token = self.expect("a number")?;
            node.literal.x = self.number(token)?;
            if !range.contains(&node.literal.x) {
                let message = format!("`{name}` takes a number from {} to {}", range.start(), range.end());
                return Err(self.source.error(token, message));
            }
        }
        self.nodes.push(node);
        for (given, &argument) in primitive.takes.iter().enumerate() {
            let before = self.rest;
            if self.next() == Some(")") {
                return Err(self.source.error(name, format!("{}, but has {given} here", takes(primitive))));
            }
            self.rest = before;
            self.expression(argument, depth + 1)?;
        }
        match self.next() {
            Some(")") => Ok(()),
            Some(extra) if !extra.ends_with(':') => {
                Err(self.source.error(extra, format!("{}, so a `)` should be here", takes(primitive))))
            }
            _ => Err(self.source.error(first, "this `(` is never closed")),
        }
    }

    fn terminal(&self, token: &str, wanted: Type) -> Result<Node> {
        let (gives, value) = if let Some(inner) = token.strip_prefix('[') {
            let parts = inner.strip_suffix(']').and_then(|inner| inner.split_once(','));
            let (x, y) = parts.ok_or_else(|| self.source.error(token, "a vector is written like `[1.5,-2]`"))?;
            (Type::Vector, Vec2 { x: self.number(x.trim())?, y: self.number(y.trim())? })
        } else if self.vocabulary.named(token).is_empty() && token.parse::<f64>().is_ok() {
            (Type::Number, Vec2 { x: self.number(token)?, y: 0.0 })
        } else {
            let node = self.primitive(token, wanted)?;
            let primitive = self.vocabulary.of(node);
            if node.arity > 0 || primitive.parameter.is_some() {
                return Err(self.source.error(token, format!("{}: write `({token} …)`", takes(primitive))));
            }
            return Ok(node);
        };
        if gives != wanted {
            return Err(self.source.error(token, format!("this is a {gives}, but a {wanted} is needed here")));
        }
        Ok(self.vocabulary.literal(gives, value))
    }

    fn number(&self, token: &str) -> Result<f32> {
        match token.parse::<f64>().map(|number| number as f32) {
            Ok(number) if number.is_finite() => Ok(number),
            Ok(_) => Err(self.source.error(token, "a number must be finite, and at most 3.4e38 in size")),
            Err(_) => Err(self.source.error(token, format!("expected a number, not {}", quoted(token)))),
        }
    }

    fn primitive(&self, name: &str, wanted: Type) -> Result<Node> {
        let vocabulary = self.vocabulary;
        let mut nodes = vocabulary.named(name).iter().map(|&symbol| vocabulary.node(symbol));
        let allowed = |node: &Node| vocabulary.allows(self.output, node.symbol);
        nodes.clone().find(|node| node.gives == wanted && allowed(node)).ok_or_else(|| {
            let message = if nodes.clone().any(|node| !allowed(&node)) {
                format!("`{name}` is not available in the tree `{}`", vocabulary.outputs()[self.output].name)
            } else if let Some(other) = nodes.next() {
                format!("`{name}` gives a {}, but a {wanted} is needed here", other.gives)
            } else if let Some(reason) = vocabulary.why_withheld(name) {
                format!("`{name}` is not available: {reason}")
            } else if name.ends_with(':') || name == "(" || name == ")" {
                format!("expected a name, not {}", quoted(name))
            } else {
                unknown("name", name, vocabulary.primitives().iter().map(|p| &p.name).filter(|name| !name.is_empty()))
            };
            self.source.error(name, message)
        })
    }
}

fn takes(primitive: &Primitive) -> String {
    let count = primitive.takes.len() + usize::from(primitive.parameter.is_some());
    format!("`{}` takes {count} argument{}", primitive.name, if count == 1 { "" } else { "s" })
}
