//! Reads team files: labels with their trees, and the `let`s between them.

use super::infix_parser::InfixParser;
use super::prefix_parser;
use super::tokens::{Statement, statement};
use super::words::{label, skip_blanks};
use crate::error::{Result, Source, quoted, unknown};
use crate::program::{Team, Tree, Vocabulary, bind};

impl Team {
    /// Reads a team of `agents` agents.
    pub fn parse(source: &Source, vocabulary: &Vocabulary, agents: usize) -> Result<Self> {
        let outputs = vocabulary.outputs();
        let mut trees = read_trees(source, vocabulary, agents)?;
        // A text without any tree is a mistake, even where each tree may be left out.
        let has_trees = trees.iter().flatten().any(Option::is_some);
        let shared = trees.pop().unwrap_or_default();
        if trees.iter().flatten().all(Option::is_none) {
            trees.truncate(1);
        }
        let tree = |agent: usize, output: usize| {
            let fallback = vocabulary.fallback(output).filter(|_| has_trees);
            trees[agent][output].as_ref().or(shared[output].as_ref()).or(fallback).cloned().ok_or_else(|| {
                let (own, all) = (label(Some(agent), vocabulary, output), label(None, vocabulary, output));
                source.error(source.end(), format!("agent {agent} has no program; add `{own} = …` or `{all} = …`"))
            })
        };
        let program = |agent| (0..outputs.len()).map(|output| tree(agent, output)).collect();
        Ok(Self { programs: (0..trees.len()).map(program).collect::<Result<_>>()? })
    }
}

/// The trees that a text gives: a row for each agent, and a last one for `all`.
fn read_trees(source: &Source, vocabulary: &Vocabulary, agents: usize) -> Result<Vec<Vec<Option<Tree>>>> {
    let mut trees = vec![vec![None; vocabulary.outputs().len()]; agents + 1];
    let mut infix = InfixParser::new(source, vocabulary);
    let mut rest = skip_blanks(source.text());
    while !rest.is_empty() {
        let (kind, name, body) = statement(rest).ok_or_else(|| no_label(source, rest))?;
        if kind == Statement::Let {
            rest = skip_blanks(infix.define(name, body)?);
            continue;
        }
        let (agent, output) = resolve_label(name, vocabulary, agents).map_err(|fault| source.error(name, fault))?;
        if trees[agent][output].is_some() {
            return Err(source.error(name, format!("{} is given twice", quoted(name))));
        }
        let (nodes, words, after) = match kind {
            Statement::Prefix => prefix_parser::parse(source, vocabulary, output, body)?,
            _ => infix.tree(output, body)?,
        };
        bind(&nodes, vocabulary).map_err(|(node, rule)| source.error(words[node], rule))?;
        trees[agent][output] = Some(Tree::new(&nodes));
        rest = skip_blanks(after);
    }
    Ok(trees)
}

fn no_label(source: &Source, rest: &str) -> crate::Error {
    let end = rest.find(|sign: char| sign.is_whitespace() || "()".contains(sign)).unwrap_or(rest.len());
    match &rest[..rest.ceil_char_boundary(end.max(1))] {
        word @ ")" => source.error(word, "this `)` closes nothing"),
        word => {
            let message = format!("expected a label such as `all =` or `Agent0:`, not {}", quoted(word));
            source.error(word, format!("{message}; a comment starts with `;`"))
        }
    }
}

/// The agent (or `agents`, for all) and the output that a label names.
fn resolve_label(label: &str, vocabulary: &Vocabulary, agents: usize) -> Result<(usize, usize), String> {
    let name = label.to_lowercase();
    let (who, tree) = name.split_once('.').unwrap_or((&name, ""));
    let agent = match who.strip_prefix("agent").map(str::parse::<usize>) {
        None if who == "all" => agents,
        Some(Ok(agent)) if agent < agents => agent,
        Some(Ok(agent)) => return Err(format!("there is no agent {agent}: the last is Agent{}", agents - 1)),
        _ => return Err(unknown("label", label, ["all", "Agent0", "Agent1"])),
    };
    let outputs = vocabulary.outputs();
    let output = outputs.iter().position(|it| it.name.to_lowercase() == tree || outputs.len() == 1 && tree.is_empty());
    let names = outputs.iter().map(|output| &output.name).filter(|name| !name.is_empty());
    Ok((agent, output.ok_or_else(|| unknown("tree", tree, names))?))
}
