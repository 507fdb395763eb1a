//! Reads the chapter's prefix notation.

use super::words::{lacking, parse_number, set_parameter, skip_blanks, unavailable};
use crate::error::{Result, Source, quoted};
use crate::lanes::Vec2;
use crate::program::{MAX_DEPTH, MAX_NODES, Node, Primitive, Type, Vocabulary};

/// Reads the tree of an output from the start of `text`. Gives its nodes, the word of each, and the rest of the text.
pub fn parse<'a>(
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    output: usize,
    text: &'a str,
) -> Result<(Vec<Node>, Vec<&'a str>, &'a str)> {
    let mut parser = Parser { source, vocabulary, rest: text, output, nodes: Vec::new(), words: Vec::new() };
    parser.expression(vocabulary.outputs()[output].gives, 0)?;
    Ok((parser.nodes, parser.words, parser.rest))
}

struct Parser<'a> {
    source: &'a Source,
    vocabulary: &'a Vocabulary,
    rest: &'a str,
    /// The output whose tree is being read.
    output: usize,
    nodes: Vec<Node>,
    words: Vec<&'a str>,
}

impl<'a> Parser<'a> {
    /// The next bracket, vector, label or word.
    fn next(&mut self) -> Option<&'a str> {
        let text = skip_blanks(self.rest);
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
            self.words.push(first);
            return Ok(());
        }

        let name = self.expect("a function")?;
        let mut node = self.primitive(name, wanted)?;
        let primitive = self.vocabulary.of(node);
        if primitive.parameter.is_some() {
            let token = self.expect("a number")?;
            set_parameter(&mut node, self.number(token)?, self.vocabulary)
                .map_err(|it| self.source.error(token, it))?;
        }
        self.nodes.push(node);
        self.words.push(name);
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
        parse_number(self.source, token)
    }

    fn primitive(&self, name: &str, wanted: Type) -> Result<Node> {
        let vocabulary = self.vocabulary;
        let mut nodes = vocabulary.named(name).iter().map(|&symbol| vocabulary.node(symbol));
        let allowed = |node: &Node| vocabulary.allows(self.output, node.symbol);
        nodes.clone().find(|node| node.gives == wanted && allowed(node)).ok_or_else(|| {
            let message = if nodes.clone().any(|node| !allowed(&node)) {
                unavailable(name, vocabulary, self.output)
            } else if let Some(other) = nodes.next() {
                format!("`{name}` gives a {}, but a {wanted} is needed here", other.gives)
            } else if name.ends_with(':') || name == "(" || name == ")" {
                format!("expected a name, not {}", quoted(name))
            } else {
                lacking(
                    name,
                    vocabulary,
                    vocabulary.primitives().iter().map(|it| &*it.name).filter(|it| !it.is_empty()),
                )
            };
            self.source.error(name, message)
        })
    }
}

fn takes(primitive: &Primitive) -> String {
    let count = primitive.takes.len() + usize::from(primitive.parameter.is_some());
    format!("`{}` takes {count} argument{}", primitive.name, if count == 1 { "" } else { "s" })
}
