//! The outcome of a run in words, as `evolve` prints it.

use std::fmt::{self, Write};

use evoteam_core::Metric;

use crate::evaluation::{Scores, normalized_name};
use crate::run::{Outcome, Scored, Stop};
use crate::text::{ScoreColumn, count, scores, table};

impl ScoreColumn for Scored {
    fn title(&self) -> &str {
        &self.name
    }

    fn scores(&self) -> &Scores {
        &self.test
    }
}

impl Outcome {
    /// The scores that the goals name.
    pub fn goal_scores(&self) -> Vec<&str> {
        let named = |goal: &String| {
            let text = goal.split_once(' ')?.1;
            let find = |wanted: &str| self.best.test.keys().find(|name| name.eq_ignore_ascii_case(wanted));
            find(&normalized_name(text)).or_else(|| find(text)).map(String::as_str)
        };
        self.goals.iter().filter_map(named).collect()
    }

    /// The name of the score that is the share of finished episodes, if the world has one.
    pub fn success_score(&self) -> Option<&'static str> {
        Some(Metric::SOLVED).filter(|&name| self.best.test.contains_key(name))
    }

    /// What the run took and why it stopped, in a sentence.
    pub fn effort(&self) -> String {
        let (generations, episodes) = (count(self.history.len() as u64), count(self.episodes));
        format!("{generations} generations and {episodes} episodes took {:.1} s; {}.", self.seconds, self.stopped)
    }

    /// A row for each of some designs, with its size and its scores under the goals.
    fn table_of(&self, designs: &[Scored]) -> String {
        let mut columns = self.goal_scores();
        columns.extend(self.success_score().filter(|success| !columns.contains(success)));
        let row = |point: &Scored| {
            let scores = columns.iter().map(|&name| point.test[name].to_string());
            let mark = if self.front.is_empty() && point.design == self.best.design { " (best)" } else { "" };
            [format!("{}{mark}", point.name), point.design.size().to_string()].into_iter().chain(scores).collect()
        };
        table(&[&["", "size"], &columns[..]].concat(), designs.iter().map(row))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.best.text)?;
        if !self.remarks.is_empty() {
            writeln!(f, "In the first test episode:\n{}\n", self.remarks.join("\n"))?;
        }
        if self.stopped != Stop::Interrupted {
            writeln!(f, "Means of {} unseen episodes, with 95% intervals:", count(self.test_episodes as u64))?;
            writeln!(f, "{}", scores(&[&self.best].into_iter().chain(&self.baselines).collect::<Vec<_>>()))?;
        }
        if !self.front.is_empty() {
            writeln!(f, "The Pareto front:\n{}", self.table_of(&self.front))?;
        }
        if self.ladder.len() > 1 {
            writeln!(f, "The best design of each size:\n{}", self.table_of(&self.ladder))?;
        }
        self.cautions.iter().try_for_each(|caution| writeln!(f, "Note: {caution}"))?;
        writeln!(f, "Goal: {}. Seed {}. {}", self.goals.join(", "), self.seed, self.effort())?;
        match (&self.folder, self.stopped) {
            (Some(folder), Stop::Interrupted) => {
                write!(f, "That is the best so far. Go on with: evoteam resume {}", folder.display())
            }
            (Some(folder), _) => write!(f, "Saved in {}", folder.display()),
            (None, _) => return Ok(()),
        }?;
        f.write_char('\n')
    }
}
