//! Reads strategies, as words or as the paper's tuples.

use super::facts::{in_name, same_name};
use super::{Facts, Row, Strategy, Timing};
use crate::error::{Error, Result, Source, quoted, unknown};

/// The longest interval in a file, in steps.
const MAX_INTERVAL: usize = 1_000_000;

const ROW: &str = "a row, such as `send FACT to the 2 nearest ROLE every 5 steps` or `(2,1,1,5)`; \
                   a comment starts with `;`";
const TIMING: &str = "`on every update`, `every N steps` or `while STATE`";

impl Strategy {
    /// Reads a strategy file.
    pub fn parse(source: &Source, facts: &Facts) -> Result<Self> {
        let mut rows: Vec<(Row, usize)> = Vec::new();
        for (number, line) in source.text().trim_start_matches('\u{feff}').lines().enumerate() {
            let mut line = LineParser { source, facts, rest: line.split([';', '#']).next().unwrap_or(line).trim() };
            while !line.rest.is_empty() {
                let start = line.rest;
                let row = if line.accept(&["("]) { line.tuple()? } else { line.sentence()? };
                if let Some((_, first)) = rows.iter().find(|(other, _)| other.pair() == row.pair()) {
                    let (fact, role) = (&facts.facts[row.fact].name, facts.plural(row.role));
                    let message = format!("repeated row: line {first} already sends `{fact}` to {role}; keep one");
                    return Err(source.error(start[..start.len() - line.rest.len()].trim_end(), message));
                }
                rows.push((row, number + 1));
                line.accept(&[",", "."]);
            }
        }
        Ok(Self::new(rows.into_iter().map(|(row, _)| row)))
    }
}

/// What is left of a line.
struct LineParser<'a> {
    source: &'a Source,
    facts: &'a Facts,
    rest: &'a str,
}

impl<'a> LineParser<'a> {
    /// The next word or mark, which is empty at the end of the line.
    fn peek(&self) -> &'a str {
        let word = self.rest.find(|letter| !in_name(letter)).unwrap_or(self.rest.len());
        &self.rest[..self.rest.ceil_char_boundary(word.max(1))]
    }

    fn take(&mut self) -> &'a str {
        let word = self.peek();
        self.rest = self.rest[word.len()..].trim_start();
        word
    }

    fn accept(&mut self, words: &[&str]) -> bool {
        let found = words.iter().any(|word| word.eq_ignore_ascii_case(self.peek()));
        if found {
            self.take();
        }
        found
    }

    fn expected(&self, what: &str) -> Error {
        let found = if self.rest.is_empty() { "the end of the line".to_owned() } else { quoted(self.peek()) };
        self.source.error(self.peek(), format!("found {found}, expected {what}"))
    }

    fn expect(&mut self, words: &[&str], what: &str) -> Result<()> {
        if self.accept(words) { Ok(()) } else { Err(self.expected(what)) }
    }

    fn at_number(&self) -> bool {
        self.rest.starts_with(|letter: char| letter.is_ascii_digit() || letter == '-')
    }

    fn number(&mut self, what: &str, most: usize) -> Result<usize> {
        let number = self.peek().parse().ok().filter(|number| (1..=most).contains(number));
        let number = number.ok_or_else(|| self.expected(&format!("{what} from 1 to {most}")))?;
        self.take();
        Ok(number)
    }

    /// The index of the next word among `names`.
    fn name(&mut self, what: &str, names: &[&str]) -> Result<usize> {
        if !self.rest.starts_with(in_name) {
            return Err(self.expected(&format!("a {what}")));
        }
        let word = self.take();
        let index = names.iter().position(|name| same_name(name, word));
        index.ok_or_else(|| self.source.error(word, unknown(what, word, names)))
    }

    /// A role that has agents, in the singular or the plural, and how many it has.
    fn role(&mut self) -> Result<(usize, usize)> {
        let (roles, word) = (&self.facts.roles, self.peek());
        let plurals: Vec<String> = (0..roles.len()).map(|role| self.facts.plural(role)).collect();
        let is_singular = roles.iter().any(|role| same_name(&role.name, word));
        let names = roles.iter().zip(&plurals).map(|(role, plural)| if is_singular { &role.name } else { plural });
        let role = self.name("role", &names.map(String::as_str).collect::<Vec<_>>())?;
        match self.facts.members(role).count() {
            0 => Err(self.source.error(word, format!("this world has no {}", plurals[role]))),
            members => Ok((role, members)),
        }
    }

    /// `send FACT to (all | the [N] nearest) ROLE [TIMING]`
    fn sentence(&mut self) -> Result<Row> {
        self.expect(&["send"], ROW)?;
        let fact = self.name("fact", &self.facts.facts.iter().map(|fact| fact.name.as_str()).collect::<Vec<_>>())?;
        self.expect(&["to"], "`to`")?;
        let count = self.count()?;
        let (role, members) = self.role()?;
        // A count above the role's size means all of it, so that a file still works in a smaller team.
        Ok(Row { fact, role, count: count.min(members), timing: self.timing(fact)? })
    }

    fn count(&mut self) -> Result<usize> {
        if self.accept(&["all", "every"]) {
            return Ok(usize::MAX);
        }
        self.accept(&["the"]);
        let nearest_first = self.accept(&["nearest"]);
        let count = if self.at_number() { self.number("a number of recipients", 1 << 16)? } else { 1 };
        if !nearest_first {
            self.expect(&["nearest"], "`all`, `the nearest` or `the N nearest`, and then a role")?;
        }
        Ok(count)
    }

    fn timing(&mut self, fact: usize) -> Result<Timing> {
        if matches!(self.peek(), "" | "," | ".") {
            return Ok(Timing::OnUpdate);
        }
        if self.accept(&["while", "when"]) {
            let producer = self.facts.producer(fact);
            let states: Vec<&str> = producer.states.iter().map(String::as_str).collect();
            return self.name(&format!("{} state", producer.name), &states).map(Timing::InState);
        }
        self.accept(&["on"]);
        self.expect(&["every"], TIMING)?;
        if self.accept(&["update", "step"]) {
            return Ok(Timing::OnUpdate);
        }
        let steps = self.number("`update`, or a number of steps", MAX_INTERVAL)?;
        self.expect(&["steps", "step"], "`steps`")?;
        Ok(if steps == 1 { Timing::OnUpdate } else { Timing::Every(steps as u32) })
    }

    /// `FACT,ROLE,COUNT,TIMING)`, each a number from 1.
    fn tuple(&mut self) -> Result<Row> {
        let facts = self.facts;
        let fact = self.number("the number of a fact,", facts.facts.len())? - 1;
        self.accept(&[","]);
        let role = self.number("the number of a role,", facts.roles.len())? - 1;
        self.accept(&[","]);
        let count = self.number(&format!("a number of {}", facts.plural(role)), facts.members(role).count())?;
        self.accept(&[","]);
        let timings = facts.timings(fact);
        let what = format!("the number of an interval or of a {} state,", facts.producer(fact).name);
        let timing = timings[self.number(&what, timings.len())? - 1];
        self.expect(&[")"], "`)` after the four numbers of a row")?;
        Ok(Row { fact, role, count, timing })
    }
}
