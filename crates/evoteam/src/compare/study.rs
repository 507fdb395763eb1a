//! What a comparison found: its statistics, its table and its files.

use std::fmt;

use evoteam_core::error::unknown;
use evoteam_core::{Error, Result};
use indexmap::{IndexMap, IndexSet};
use serde::Serialize;
use serde_json::{Value, json};

use crate::Outcome;
use crate::run::Folder;
use crate::statistics::{Estimate, UNBOUNDED, holm, mean, median, rank_test, superiority};
use crate::text::{cell, count, csv, number, table};

/// The runs of one arm.
#[derive(Clone, Debug)]
pub struct Sample {
    /// What tables call it.
    pub label: String,
    /// The name of its experiment.
    pub experiment: String,
    /// The settings that were swept, each with its value.
    pub varied: Vec<(String, String)>,
    /// A run for each seed.
    pub runs: Vec<Outcome>,
}

impl Sample {
    /// Each run's mean test score under this name. One that is not finite is NaN, as it is when a run is read back from
    /// its folder.
    pub fn scores(&self, name: &str) -> Vec<f64> {
        let score = |run: &Outcome| run.best.test.get(name).map(|score| score.mean).filter(|mean| mean.is_finite());
        self.runs.iter().map(|run| score(run).unwrap_or(f64::NAN)).collect()
    }

    /// The mean of the runs' [scores](Self::scores), with its interval.
    pub fn estimate(&self, name: &str) -> Estimate {
        let scores = self.scores(name);
        Estimate::of(&scores).within(self.range(name), &scores)
    }

    /// The values that the score with this name can have.
    pub(crate) fn range(&self, name: &str) -> [f64; 2] {
        self.runs[0].ranges.get(name).copied().unwrap_or(UNBOUNDED)
    }

    /// The cautions of its runs. Of those that differ only in their figures, the first stands for all.
    pub fn cautions(&self) -> Vec<String> {
        let mut kinds = IndexMap::<String, (&str, IndexSet<u64>)>::new();
        for run in &self.runs {
            for caution in &run.cautions {
                kinds.entry(without_figures(caution)).or_insert((caution, IndexSet::new())).1.insert(run.seed);
            }
        }
        let note = |(caution, seeds): (&str, IndexSet<u64>)| {
            let share = format!("{} of {} runs", seeds.len(), self.runs.len());
            format!("{}, in {share}, first with seed {}: {caution}", self.label, seeds[0])
        };
        kinds.into_values().map(note).collect()
    }

    /// The mean of something over its runs.
    pub fn mean(&self, of: impl Fn(&Outcome) -> f64) -> f64 {
        mean(&self.runs.iter().map(of).collect::<Vec<_>>())
    }
}

/// A sentence without its numbers. Names in backticks keep their digits.
fn without_figures(sentence: &str) -> String {
    let strip = |(index, part): (usize, &str)| match index % 2 {
        0 => part.replace(|sign: char| sign.is_ascii_digit() || sign == ',', ""),
        _ => part.to_owned(),
    };
    sentence.split('`').enumerate().map(strip).collect()
}

/// How an arm's scores stand against the first arm's.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Contrast {
    /// The mean difference between runs with one seed.
    pub difference: Estimate,
    /// Vargha and Delaney's A: the chance that a run of this arm has the higher score.
    pub effect: f64,
    /// The p-value of the rank test, with Holm's correction for the number of arms.
    pub p: f64,
}

impl Contrast {
    /// Its p-value, to three decimals.
    pub fn p_text(&self) -> String {
        if self.p < 0.001 { "<0.001".to_owned() } else { format!("{:.3}", self.p) }
    }
}

/// What a comparison found.
#[derive(Clone, Debug)]
pub struct Study {
    /// The runs of each arm.
    pub samples: Vec<Sample>,
    /// The test score that is compared.
    pub metric: String,
}

impl Study {
    /// Compares samples by the first one's goal, or else by the first metric that all have.
    pub fn new(samples: Vec<Sample>) -> Result<Self> {
        let study = Self { samples, metric: String::new() };
        let goals = study.samples[0].runs[0].goal_scores();
        let shared = study.shared_scores();
        let metric = goals.into_iter().find(|goal| shared.contains(goal)).or(shared.first().copied());
        let metric = metric.ok_or_else(|| Error::Input("these worlds have no metric in common".to_owned()))?.to_owned();
        Ok(Self { metric, ..study })
    }

    /// The study, compared by another score.
    pub fn by(self, metric: &str) -> Result<Self> {
        let shared = self.shared_scores();
        let found = shared.iter().find(|name| name.eq_ignore_ascii_case(metric));
        let metric = found.ok_or_else(|| Error::Input(unknown("metric", metric, &shared)))?.to_string();
        Ok(Self { metric, ..self })
    }

    /// The names of the test scores that every arm has.
    pub fn shared_scores(&self) -> Vec<&str> {
        let names = self.samples[0].runs[0].best.test.keys().map(String::as_str);
        names.filter(|name| self.samples.iter().all(|sample| sample.runs[0].best.test.contains_key(*name))).collect()
    }

    /// Each arm's contrast with the first, which itself has none.
    pub fn contrasts(&self) -> Vec<Option<Contrast>> {
        let first = self.samples[0].scores(&self.metric);
        let others: Vec<Vec<f64>> = self.samples[1..].iter().map(|sample| sample.scores(&self.metric)).collect();
        let p_values = holm(&others.iter().map(|scores| rank_test(scores, &first)).collect::<Vec<_>>());
        let contrast = |(scores, p): (&Vec<f64>, f64)| {
            let differences: Vec<f64> = scores.iter().zip(&first).map(|(score, first)| score - first).collect();
            let [least, most] = self.samples[0].range(&self.metric);
            let difference = match most - least {
                span if span.is_finite() => Estimate::of(&differences).within([-span, span], &differences),
                _ => Estimate::of(&differences),
            };
            Some(Contrast { difference, effect: superiority(scores, &first), p })
        };
        [None].into_iter().chain(others.iter().zip(p_values).map(contrast)).collect()
    }

    /// The header and the rows of its table.
    pub fn table(&self) -> (Vec<&str>, Vec<Vec<String>>) {
        let success = self.samples[0].runs[0].success_score();
        let success = success.filter(|name| self.metric != *name && self.shared_scores().contains(name));
        let mut header =
            vec!["", &self.metric, "median", "range", "difference", "A", "p", "size", "episodes", "seconds"];
        header.extend(success);
        let row = |(sample, contrast): (&Sample, Option<Contrast>)| {
            let scores = sample.scores(&self.metric);
            let [least, most] = [f64::min, f64::max].map(|pick| number(scores.iter().copied().fold(f64::NAN, pick)));
            let mut row =
                vec![sample.label.clone(), sample.estimate(&self.metric).to_string(), number(median(&scores))];
            row.push(format!("{least} to {most}"));
            row.extend(contrast.map_or_else(Default::default, |it| {
                [it.difference.to_string(), format!("{:.2}", it.effect), it.p_text()]
            }));
            row.push(format!("{:.0}", sample.mean(|run| run.best.design.size() as f64)));
            row.push(count(sample.mean(|run| run.episodes as f64) as u64));
            row.push(format!("{:.1}", sample.mean(|run| run.seconds)));
            row.extend(success.map(|name| number(mean(&sample.scores(name)))));
            row
        };
        (header, self.samples.iter().zip(self.contrasts()).map(row).collect())
    }

    /// The [cautions](Sample::cautions) of every arm.
    pub fn cautions(&self) -> Vec<String> {
        self.samples.iter().flat_map(Sample::cautions).collect()
    }

    /// How to read its table.
    pub fn legend(&self) -> String {
        format!(
            "Test scores of {} seeds, with 95% intervals. Each row is set against the first: A is the chance that one of \
             its\nruns has the higher score, and p comes from Mann and Whitney's test, with Holm's correction.",
            self.samples[0].runs.len()
        )
    }

    /// As `compare --json` prints it.
    pub fn to_json(&self) -> Value {
        let arm = |(sample, contrast): (&Sample, Option<Contrast>)| {
            let scores = sample.scores(&self.metric);
            json!({
                "label": sample.label,
                "score": sample.estimate(&self.metric),
                "median": median(&scores),
                "contrast": contrast,
                "cautions": sample.cautions(),
                "runs": sample.runs.iter().map(Outcome::to_json).collect::<Value>(),
            })
        };
        json!({ "metric": self.metric, "arms": self.samples.iter().zip(self.contrasts()).map(arm).collect::<Value>() })
    }

    /// Writes `results.csv`, with a row for each score of each run, and `history.csv`, with one for each generation.
    pub(crate) fn write_tables(&self, folder: &Folder) -> Result<()> {
        let keys: Vec<&String> = self.samples[0].varied.iter().map(|(key, _)| key).collect();
        let header = |rest: &[&str]| {
            let columns = ["arm", "experiment"].into_iter().chain(keys.iter().map(|key| key.as_str())).chain(["seed"]);
            vec![columns.chain(rest.iter().copied()).map(cell).collect::<Vec<_>>()]
        };
        let mut results = header(&["metric", "value", "low", "high"]);
        let mut history = header(&["generation", "episodes", "best", "mean", "worst", "size"]);
        for (sample, run) in self.samples.iter().flat_map(|sample| sample.runs.iter().map(move |run| (sample, run))) {
            let varied = (0..keys.len()).map(|key| sample.varied.get(key).map_or("", |(_, value)| value));
            let names = [&sample.label, &sample.experiment].map(String::as_str).into_iter().chain(varied).map(cell);
            let head: Vec<String> = names.chain([run.seed.to_string()]).collect();
            let line = |name: Option<&str>, numbers: &[f64]| {
                let numbers =
                    numbers.iter().map(|number| if number.is_nan() { String::new() } else { number.to_string() });
                head.iter().cloned().chain(name.map(cell)).chain(numbers).collect()
            };
            let effort =
                [("size", run.best.design.size() as f64), ("episodes", run.episodes as f64), ("seconds", run.seconds)];
            results.extend(run.best.test.iter().map(|(name, it)| line(Some(name), &[it.mean, it.low, it.high])));
            results.extend(effort.map(|(name, value)| line(Some(name), &[value, f64::NAN, f64::NAN])));
            history.extend(run.history.iter().map(|row| {
                line(
                    None,
                    &[row.generation as f64, row.episodes as f64, row.best, row.mean, row.worst, row.size as f64],
                )
            }));
        }
        folder.write("results.csv", csv(&results)?)?;
        folder.write("history.csv", csv(&history)?)
    }
}

impl fmt::Display for Study {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (header, rows) = self.table();
        writeln!(f, "{}\n{}", table(&header, rows), self.legend())?;
        self.cautions().iter().try_for_each(|caution| writeln!(f, "Note: {caution}"))
    }
}
