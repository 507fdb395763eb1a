//! Writes strategies as words.

use super::{Facts, Row, Strategy, Timing};

impl Row {
    /// Its line in a strategy file.
    pub fn text(&self, facts: &Facts) -> String {
        format!("send {} to {} {}", facts.facts[self.fact].name, self.to_whom(facts), self.when(facts))
    }

    /// Its recipients, such as "the 3 nearest carriers".
    pub fn to_whom(&self, facts: &Facts) -> String {
        match self.count {
            count if count >= facts.members(self.role).count() => format!("all {}", facts.plural(self.role)),
            1 => format!("the nearest {}", facts.roles[self.role].name),
            count => format!("the {count} nearest {}", facts.plural(self.role)),
        }
    }

    /// Its timing, such as "every 5 steps".
    pub fn when(&self, facts: &Facts) -> String {
        match self.timing {
            Timing::OnUpdate => "on every update".to_owned(),
            Timing::Every(steps) => format!("every {steps} steps"),
            Timing::InState(state) => format!("while {}", facts.producer(self.fact).states[state]),
        }
    }
}

impl Strategy {
    /// Its file: a line for each row, and a comment for each of the world's default rows that applies.
    pub fn text(&self, facts: &Facts) -> String {
        let own = self.rows().iter().map(|row| row.text(facts));
        let defaults = facts.defaults.iter().filter(|row| self.row(row.pair()).is_none());
        let lines: Vec<String> = own.chain(defaults.map(|row| format!("; by default: {}", row.text(facts)))).collect();
        if lines.is_empty() { "; send nothing\n".to_owned() } else { lines.join("\n") + "\n" }
    }
}
