//! Reruns the experiments of the two papers, and sets each claim beside what we measure.

mod althnian;
mod iba;

use std::fmt::{self, Write};

use evoteam_core::error::unknown;
use evoteam_core::{Error, Result};
use serde::Serialize;

use crate::compare::{Arm, Comparison, Study};
use crate::report::Chart;
use crate::run::Folder;
use crate::text::Section;
use crate::{Control, Experiment, Recipe};

/// One experiment of a paper.
#[derive(Clone, Copy)]
pub struct Topic {
    /// What `reproduce` calls it.
    pub name: &'static str,
    /// Its heading.
    pub title: &'static str,
    run: fn(&Lab) -> Result<Findings>,
}

/// Every topic, in the order of the papers.
pub const TOPICS: [Topic; 9] = [
    Topic {
        name: "q-learning",
        title: "Genetic programming against Q-learning (Iba 19.4, 19.6.2)",
        run: iba::q_learning,
    },
    Topic { name: "passage", title: "Commands in the passage (Iba 19.5.1)", run: iba::passage },
    Topic { name: "breeding", title: "Three ways of breeding (Iba 19.1)", run: iba::breeding },
    Topic { name: "tiles", title: "The Tile World (Iba 19.2)", run: iba::tiles },
    Topic { name: "negotiation", title: "Negotiation (Iba 19.5.2)", run: iba::negotiation },
    Topic { name: "pursuit", title: "Requests in pursuit (Iba 19.6.1)", run: iba::pursuit },
    Topic {
        name: "strategies",
        title: "Four strategies in the Wumpus World (Althnian and Agah)",
        run: althnian::strategies,
    },
    Topic { name: "ga", title: "What the genetic algorithm evolves (Althnian and Agah)", run: althnian::ga },
    Topic {
        name: "future-work",
        title: "The study that Althnian and Agah leave for later",
        run: althnian::future_work,
    },
];

/// What the page says before its topics.
pub const PREFACE: &str = "# Reproduction

This page is the output of `evoteam reproduce`. Each verdict is computed from the measurement beside it. Intervals are
95%, and scores come from test episodes unless they are called training scores.

The papers are Iba, *Evolving Multiple Agents by Genetic Programming* (1999), and Althnian and Agah, *Evolutionary
Learning of Goal-Oriented Communication Strategies in Multi-Agent Systems* (2015). We did not have their figures, so every
map and the Wumpus World's floor plan are ours, and so is each rule that the [worlds' pages](worlds) mark [ours]. A claim
that fails here may hold on the authors' maps. Our choices for the Wumpus World were made with the paper's orderings in
view, so a match there is not independent evidence.
";

/// Whether a claim is borne out here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClaimStatus {
    /// The measurements bear the claim out.
    Holds,
    /// The measurements do not bear the claim out.
    Fails,
    /// The measurement cannot tell.
    Unclear,
}

impl From<bool> for ClaimStatus {
    fn from(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }
}

/// A paper's claim and our measurement.
#[derive(Clone, Debug, Serialize)]
pub struct Claim {
    /// What the paper says, in our words.
    pub claim: String,
    /// What we measured.
    pub measured: String,
    /// What that comes to.
    pub verdict: ClaimStatus,
}

/// What a topic found.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// The claims.
    pub claims: Vec<Claim>,
    /// The measurements in full.
    pub tables: Vec<Section>,
    /// Each with the stem of its file.
    pub charts: Vec<(String, Chart)>,
}

impl Findings {
    fn claim(&mut self, claim: &str, measured: String, verdict: impl Into<ClaimStatus>) {
        self.claims.push(Claim { claim: claim.to_owned(), measured, verdict: verdict.into() });
    }

    /// Adds a comparison's table, without the timings, which are no part of a result.
    fn study(&mut self, title: &str, study: &Study) {
        let (mut header, mut rows) = study.table();
        if let Some(column) = header.iter().position(|&head| head == "seconds") {
            header.remove(column);
            rows.iter_mut().for_each(|row| _ = row.remove(column));
        }
        self.tables.push(Section::new(&format!("{title}, {} runs each", study.samples[0].runs.len()), header, rows));
    }
}

/// Where and how topics run.
pub struct Lab<'a> {
    /// The folder that keeps the runs, so that a second command picks up where the first was stopped.
    pub folder: &'a Folder,
    /// The threads.
    pub control: &'a Control,
    /// Fewer runs than the papers', for a quick look.
    pub most_seeds: usize,
    /// Settings for every experiment.
    pub overrides: &'a [String],
    /// The progress callback. It gets the name of the current comparison, and its finished and total runs.
    pub watch: &'a (dyn Fn(&str, usize, usize) + Sync),
}

impl Lab<'_> {
    /// `line` is the name of an experiment, and then settings, with spaces between them.
    fn recipe(&self, line: &str) -> Result<Recipe> {
        let mut words = line.split(' ');
        Recipe::open(words.next().unwrap_or_default())?.with(words)?.with(self.overrides)
    }

    fn experiment(&self, line: &str) -> Result<Experiment> {
        self.recipe(line)?.build()
    }

    /// Compares some [recipes](Self::recipe), each after its label, in the folder with this name.
    fn compare(&self, name: &str, seeds: usize, arms: &[(&str, &str)]) -> Result<Study> {
        let study = self.run(name, seeds, arms)?;
        self.save(name, &study).map(|()| study)
    }

    /// Makes the runs of a comparison that the folder with this name does not hold yet.
    fn run(&self, name: &str, seeds: usize, arms: &[(&str, &str)]) -> Result<Study> {
        let arms =
            arms.iter().map(|(label, line)| Ok(Arm::new(label, self.recipe(line)?))).collect::<Result<Vec<_>>>()?;
        let seeds = seeds.min(self.most_seeds).max(1);
        let folder = Folder::open(&self.folder.path().join(name))?;
        let runs = arms.len() * seeds;
        Comparison { arms, seeds }.run(Some(&folder), self.control, &|done| (self.watch)(name, done, runs))
    }

    /// Writes the tables and the report of a comparison in the folder with this name.
    fn save(&self, name: &str, study: &Study) -> Result<()> {
        study.write(&Folder::open(&self.folder.path().join(name))?)
    }
}

impl Topic {
    /// The topic with this name.
    pub fn named(name: &str) -> Result<Self> {
        let found = TOPICS.into_iter().find(|topic| topic.name.eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::Input(unknown("topic", name, TOPICS.map(|topic| topic.name))))
    }

    /// Runs it, and saves its charts in the lab's folder `figures`.
    pub fn run(&self, lab: &Lab) -> Result<Findings> {
        let findings = (self.run)(lab)?;
        findings
            .charts
            .iter()
            .try_for_each(|(stem, chart)| lab.folder.write(&format!("figures/{stem}.svg"), chart.svg()))?;
        Ok(findings)
    }
}

fn markdown(f: &mut fmt::Formatter<'_>, Section { header, rows, .. }: &Section) -> fmt::Result {
    [header, &vec!["---".to_owned(); header.len()]]
        .into_iter()
        .chain(rows)
        .try_for_each(|row| writeln!(f, "| {} |", row.join(" | ")))?;
    f.write_char('\n')
}

/// As Markdown.
impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let row = |Claim { claim, measured, verdict }: &Claim| {
            vec![claim.clone(), measured.clone(), format!("**{verdict:?}**").to_lowercase()]
        };
        if !self.claims.is_empty() {
            markdown(f, &Section::new("", ["Claim", "Measured", "Verdict"], self.claims.iter().map(row)))?;
        }
        for table in &self.tables {
            writeln!(f, "{}:\n", table.title)?;
            markdown(f, table)?;
        }
        self.charts.iter().try_for_each(|(stem, chart)| {
            writeln!(f, r#"<img src="figures/{stem}.svg" width="420" alt="{}">"#, chart.title)
        })
    }
}
