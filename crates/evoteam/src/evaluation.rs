//! Scores given designs, with intervals.

use evoteam_core::{Design, Episode, Error, Goal, Job, Metrics, Result, Spec, Stage};
use indexmap::IndexMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use crate::statistics::{Estimate, UNBOUNDED};
use crate::{Control, Experiment};

/// The most episodes in one evaluation.
const MAX_EPISODES: usize = 10_000_000;

/// Every metric by name, and then every goal whose value is not simply that of a metric.
pub type Scores = IndexMap<String, Estimate>;

/// How one design did in some episodes.
#[derive(Clone, Debug)]
pub struct Evaluation {
    /// The episodes, which go through their maps in turn.
    pub episodes: Vec<Episode>,
    /// The metrics, with a row for each episode.
    pub metrics: Metrics,
    /// The mean of each metric and goal, with its interval.
    pub scores: Scores,
    /// What a reader of the scores could easily miss, a sentence each.
    pub cautions: Vec<String>,
    /// The [cautions](Experiment::cautions) of the experiment's settings.
    pub(crate) setting_cautions: Vec<String>,
}

impl Experiment {
    /// The test maps in order, `repeats` times over. Episode `e` has the seed `seed + e`.
    pub fn episodes(&self, seed: u32, repeats: usize) -> Result<Vec<Episode>> {
        let maps = self.spec().test_maps.clone();
        let count = maps.len().saturating_mul(repeats);
        if !(1..=MAX_EPISODES).contains(&count) {
            let message = format!("{repeats} repeats of {} maps: episodes must number 1 to {MAX_EPISODES}", maps.len());
            return Err(Error::Input(message));
        }
        let seeds = (0..count as u32).map(|episode| seed.wrapping_add(episode));
        Ok(maps.cycle().zip(seeds).map(|(map, seed)| Episode { map, layout: seed, seed }).collect())
    }

    /// The episodes in which a winner is scored. No search meets them.
    pub fn test_episodes(&self) -> Vec<Episode> {
        let count = self.test.episodes.next_multiple_of(self.spec().test_maps.len());
        self.spec().draw(Stage::Test, self.seed(), 0, count)
    }

    /// The names of the [`Scores`] of an evaluation.
    pub fn score_names(&self) -> Vec<String> {
        let goals = self.goals().iter().filter_map(|goal| self.own_score_name(goal));
        self.spec().metrics.iter().map(|metric| metric.name.clone()).chain(goals).collect()
    }

    /// The name of a goal's score, unless the score of a metric stands for it.
    fn own_score_name(&self, goal: &Goal) -> Option<String> {
        match self.spec().metric(goal.text()) {
            Some(metric) => self.normalize.then(|| normalized_name(&self.spec().metrics[metric].name)),
            None => Some(goal.text().to_owned()),
        }
    }

    /// Runs a design in some episodes.
    pub fn evaluate(&self, design: &Design, episodes: &[Episode], control: &Control) -> Result<Evaluation> {
        let metrics = control.run(self.world(), &Job::for_each([design.clone()], episodes), true)?.swap_remove(0);
        let columns = self.spec().metrics.iter().enumerate();
        let columns = columns.map(|(index, it)| (it.name.clone(), Some(it), metrics.column(index).collect::<Vec<_>>()));
        let goals = self.scaled_goals(control)?.iter();
        let goals =
            goals.filter_map(|goal| Some((self.own_score_name(goal)?, None, goal.values(design, &metrics).collect())));

        let mut scores = Scores::new();
        let mut cautions = Vec::new();
        for (name, metric, values) in columns.chain(goals) {
            let is_share = metric.is_some_and(|metric| metric.is_success);
            let estimate = if is_share { Estimate::share } else { Estimate::in_turns };
            let range = metric.map_or(UNBOUNDED, |metric| metric.range);
            cautions.extend(non_finite_values(&name, &values, episodes));
            scores.insert(name, estimate(&values, maps_in(episodes)).within(range, &values));
        }
        let setting_cautions = self.cautions().to_vec();
        Ok(Evaluation { episodes: episodes.to_vec(), metrics, scores, cautions, setting_cautions })
    }

    /// An evaluation as `eval --json` prints it. Its episodes are written one by one, so they take no memory.
    pub fn to_json<'a>(&'a self, evaluation: &'a Evaluation) -> impl Serialize + 'a {
        #[derive(Serialize)]
        struct Printed<'a> {
            #[serde(flatten)]
            summary: Value,
            episodes: EpisodeRows<'a>,
        }
        Printed { summary: evaluation.summary(), episodes: EpisodeRows(self.spec(), evaluation) }
    }
}

impl Evaluation {
    /// The cautions of the experiment's settings, and then those of the scores.
    pub fn notes(&self) -> Vec<&str> {
        self.setting_cautions.iter().chain(&self.cautions).map(String::as_str).collect()
    }

    /// The `mean` and the `interval` of each score, and the [notes](Self::notes) as `cautions`.
    pub fn summary(&self) -> Value {
        json!({ "mean": means(&self.scores), "interval": intervals(&self.scores), "cautions": self.notes() })
    }
}

struct EpisodeRows<'a>(&'a Spec, &'a Evaluation);

impl Serialize for EpisodeRows<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(spec, Evaluation { episodes, metrics, .. }) = *self;
        serializer.collect_seq(episodes.iter().zip(metrics.rows()).map(|(episode, row)| EpisodeRow(spec, episode, row)))
    }
}

struct EpisodeRow<'a>(&'a Spec, &'a Episode, &'a [f64]);

impl Serialize for EpisodeRow<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(spec, episode, row) = *self;
        let head = [("map", json!(spec.maps[episode.map as usize])), ("seed", json!(episode.seed))];
        let head = head.into_iter().filter(|(key, _)| spec.metrics.iter().all(|metric| metric.name != *key));
        let metrics = spec.metrics.iter().zip(row).map(|(metric, &value)| (metric.name.as_str(), number(value)));
        serializer.collect_map(head.chain(metrics))
    }
}

/// The name of the score of a normalised goal that is a bare metric. The metric's own score keeps its unit.
pub(crate) fn normalized_name(metric: &str) -> String {
    format!("{metric} (normalized)")
}

/// Counts the episodes in which a score was NaN and those in which it was infinite, and names the first seed of each.
fn non_finite_values(name: &str, values: &[f64], episodes: &[Episode]) -> impl Iterator<Item = String> + use<> {
    let note = |is_such: fn(f64) -> bool, what: &str, effect: &str| {
        let seed = episodes[values.iter().position(|&value| is_such(value))?].seed;
        let share = format!("{} of {}", values.iter().filter(|&&value| is_such(value)).count(), values.len());
        Some(format!("`{name}` was {what} in {share} episodes, {effect}. The first had the seed {seed}."))
    };
    let missing = note(f64::is_nan, "NaN", "which its score leaves out");
    missing.into_iter().chain(note(f64::is_infinite, "infinite", "so its score is not finite"))
}

/// The mean of a value of each episode.
pub(crate) fn estimate(values: impl Iterator<Item = f64>, episodes: &[Episode]) -> Estimate {
    Estimate::in_turns(&values.collect::<Vec<_>>(), maps_in(episodes))
}

fn maps_in(episodes: &[Episode]) -> usize {
    1 + episodes.iter().skip(1).take_while(|episode| episode.map != episodes[0].map).count()
}

/// A whole number is written without a point.
fn number(value: f64) -> Value {
    if value.fract() == 0.0 && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
}

pub(crate) fn means(scores: &Scores) -> Map<String, Value> {
    scores.iter().map(|(name, score)| (name.clone(), json!(score.mean))).collect()
}

pub(crate) fn intervals(scores: &Scores) -> Map<String, Value> {
    scores.iter().map(|(name, score)| (name.clone(), json!([score.low, score.high]))).collect()
}
