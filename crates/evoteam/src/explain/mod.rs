//! Finds out which messages earn their cost, by running a design without each in the same episodes.

mod usage;
mod words;

use std::collections::BTreeSet;
use std::sync::Arc;

use evoteam_core::ablation::Site;
use evoteam_core::comm::Channel;
use evoteam_core::program::{Semantics, Vocabulary};
use evoteam_core::{Cost, Design, Episode, Error, Job, Result, Spec};
use serde::Serialize;

use crate::evaluation::estimate;
use crate::run::Scorer;
use crate::statistics::Estimate;
use crate::{Control, Experiment};
use usage::Usage;

/// What taking something away did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// The goal is clearly worse without it.
    Helps,
    /// The goal is clearly better without it.
    Harms,
    /// The interval includes 0.
    Unclear,
    /// No episode's score changed.
    Useless,
}

/// What the first goal loses without something.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Loss {
    /// In the goal's units. It is positive if the goal gets worse.
    pub loss: Estimate,
    /// The share of episodes that are then left unfinished besides, where the goal itself measures no progress.
    pub unfinished: Estimate,
    /// What that comes to.
    pub verdict: Verdict,
}

/// A row of the strategy, or a message primitive of a program.
#[derive(Clone, Debug, Serialize)]
pub struct Part {
    /// What it is and where.
    pub name: String,
    /// The messages that it sends in an episode, or for a primitive how often it runs.
    pub per_episode: f64,
    /// What the goal loses without it.
    #[serde(flatten)]
    pub without: Loss,
}

/// The messages from one agent to another, or in a large team from one role to another.
#[derive(Clone, Debug, Serialize)]
pub struct Traffic {
    /// The sender.
    pub from: String,
    /// The recipient.
    pub to: String,
    /// In an episode.
    pub messages: f64,
}

/// What a team's programs make use of.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Coverage {
    /// The sensors that were read.
    pub sensors: Vec<String>,
    /// The world's other sensors.
    pub unused_sensors: Vec<String>,
    /// How many branches the programs have.
    pub branches: usize,
    /// The branches that were never taken.
    pub unused_branches: Vec<String>,
}

/// The score over a worse channel.
#[derive(Clone, Debug, Serialize)]
pub struct DegradedScore {
    /// Such as `channel.loss`.
    pub setting: &'static str,
    /// Its value.
    pub value: f64,
    /// The first goal.
    pub score: Estimate,
    /// The share of episodes that were solved, where the world has a job to finish.
    pub solved: Option<f64>,
}

/// The metric `messages` of a world that counts them otherwise than its traces show them.
#[derive(Clone, Debug, Serialize)]
pub struct OwnCount {
    /// Its mean in the recorded episodes.
    pub mean: f64,
    /// What it measures.
    pub about: String,
}

/// What a design's communication is good for.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The first goal.
    pub goal: String,
    /// The episodes behind each score.
    pub episodes: usize,
    /// The episodes in which messages and branches were counted.
    pub recorded: usize,
    /// The design's own score.
    pub score: Estimate,
    /// Its messages in an episode, as traces show them: one for each recipient.
    pub messages: f64,
    /// The metric `messages`, if that is something else.
    pub own_count: Option<OwnCount>,
    /// Each row and message primitive.
    pub parts: Vec<Part>,
    /// Who talks to whom.
    pub traffic: Vec<Traffic>,
    /// `None` without programs, or in a world that records no turns.
    pub coverage: Option<Coverage>,
    /// The score as the channel gets worse.
    #[serde(rename = "link")]
    pub channel: Vec<DegradedScore>,
    /// What the goal loses without all communication.
    pub silence: Loss,
    /// Whether this design gains by its messages. Another design may do as well without any.
    pub conclusion: String,
}

/// Agents are listed one by one up to this many.
const MOST_LISTED: usize = 10;

/// The worse channels that are tried: chances of loss, added steps of delay, and shares of the span as ranges.
const LOSSES: [f64; 4] = [0.1, 0.3, 0.6, 1.0];
const DELAYS: [u32; 3] = [1, 3, 10];
const RANGES: [f64; 3] = [0.5, 0.25, 0.125];

impl Loss {
    /// The paired difference between the costs of the same episodes with a part and without it.
    fn between(with: &[Cost], without: &[Cost], episodes: &[Episode]) -> Self {
        // Costs can be infinite, and two of those do not differ.
        let difference = |part: fn(&Cost) -> f64| {
            let pairs = without.iter().map(part).zip(with.iter().map(part));
            estimate(pairs.map(|(a, b)| if a == b { 0.0 } else { a - b }), episodes)
        };
        let (loss, unfinished) = (difference(|cost| cost.value), difference(|cost| cost.violation));
        let verdict = match if unfinished.is_clear_of_zero() { unfinished } else { loss } {
            _ if without == with => Verdict::Useless,
            Estimate { low, .. } if low > 0.0 => Verdict::Helps,
            Estimate { high, .. } if high < 0.0 => Verdict::Harms,
            _ => Verdict::Unclear,
        };
        Self { loss, unfinished, verdict }
    }
}

impl Experiment {
    /// Explains a design by these episodes.
    pub fn explain(&self, design: &Design, episodes: &[Episode], control: &Control) -> Result<Explanation> {
        let usage = Usage::record(self, design, episodes, control)?;
        let (mut scorer, shared): (_, Arc<[Episode]>) = (Scorer::new(self, control)?, episodes.into());
        let costs = |scorer: &mut Scorer, design: Design| -> Result<Vec<Cost>> {
            Ok(control.install(|| scorer.costs(&[Job { design, episodes: shared.clone() }]))?[0].of(0).to_vec())
        };
        let own = costs(&mut scorer, design.clone())?;
        let loss = |without: Vec<Cost>| Loss::between(&own, &without, episodes);
        let part =
            |(name, per_episode, without)| Ok(Part { name, per_episode, without: loss(costs(&mut scorer, without)?) });
        let parts = self.ablations(design, &usage).into_iter().map(part).collect::<Result<Vec<_>>>()?;

        // Where messages are the world's own doing, only a dead channel takes them away.
        let messages = usage.sent(|_, _, _| true);
        let muted = design.muted(self.spec());
        let silence = loss(match self.with_channel("channel.loss", 1.0) {
            Ok(dead) if muted == *design && !self.spec().has_facts() => {
                costs(&mut Scorer::new(&dead, control)?, muted)?
            }
            _ => costs(&mut scorer, muted)?,
        });
        let mut explanation = Explanation {
            goal: self.goals()[0].to_string(),
            episodes: episodes.len(),
            recorded: usage.episodes,
            score: self.score(design, episodes, control)?.0,
            messages,
            own_count: usage.own_count(self.spec()),
            parts,
            traffic: self.traffic(&usage),
            coverage: coverage(design, &self.spec().vocabulary, &usage),
            channel: if messages > 0.0 {
                self.degraded_scores(design, episodes, usage.span, control)?
            } else {
                Vec::new()
            },
            silence,
            conclusion: String::new(),
        };
        explanation.conclusion = explanation.conclude();
        Ok(explanation)
    }

    /// Each row and message primitive: its name, how busy it is, and the design without it.
    fn ablations(&self, design: &Design, usage: &Usage) -> Vec<(String, f64, Design)> {
        let Spec { vocabulary, facts, .. } = self.spec();
        let mut ablations = Vec::new();
        for (index, row) in design.strategy.rows().iter().enumerate() {
            let sent = usage.sent(|_, to, topic| (topic, facts.agents[to]) == row.pair());
            ablations.push((row.text(facts), sent, design.without_row(index)));
        }
        for site in design.message_sites(vocabulary) {
            let branch = Site { node: design.tree(site).branch_of_each(vocabulary)[site.node], ..site };
            ablations.push((
                words::site(design, site, vocabulary),
                usage.rate(branch),
                design.muted_at(site, vocabulary),
            ));
        }
        ablations
    }

    fn traffic(&self, usage: &Usage) -> Vec<Traffic> {
        let spec = self.spec();
        let name = |agent: u32| {
            let role = spec.facts.agents.get(agent as usize).map_or("agent", |&role| &spec.facts.roles[role].name);
            if spec.agents <= MOST_LISTED { format!("{role} {agent}") } else { format!("any {role}") }
        };
        let mut pairs = indexmap::IndexMap::<_, u64>::new();
        for (&(from, to, _), count) in &usage.messages {
            *pairs.entry((name(from), name(to))).or_default() += count;
        }
        let traffic = |((from, to), count)| Traffic { from, to, messages: count as f64 / usage.episodes as f64 };
        pairs.into_iter().map(traffic).collect()
    }

    /// The experiment with another channel. It keeps the goals' calibration, since baselines score otherwise there.
    fn with_channel(&self, setting: &str, value: f64) -> Result<Self> {
        let mut changed = self.recipe().with([format!("{setting}={value}")])?.build()?;
        changed.calibration.clone_from(&self.calibration);
        Ok(changed)
    }

    /// The first goal's score, and the share that was solved.
    fn score(&self, design: &Design, episodes: &[Episode], control: &Control) -> Result<(Estimate, Option<f64>)> {
        let metrics = self.evaluate(design, episodes, control)?.metrics;
        let solved = self.spec().success().map(|solved| metrics.mean(solved));
        Ok((estimate(self.scaled_goals(control)?[0].values(design, &metrics), episodes), solved))
    }

    /// The score over each worse channel that this world can have.
    fn degraded_scores(
        &self,
        design: &Design,
        episodes: &[Episode],
        span: f32,
        control: &Control,
    ) -> Result<Vec<DegradedScore>> {
        let Some(Channel { loss, delay, range, .. }) = self.channel() else { return Ok(Vec::new()) };
        let losses = LOSSES.into_iter().filter(|&worse| worse > loss).map(|it| ("channel.loss", it));
        let delays = DELAYS.map(|more| ("channel.delay", f64::from(delay + more)));
        let mut ranges = RANGES.map(|share| (f64::from(span).min(range) * share * 10.0).round() / 10.0).to_vec();
        ranges.dedup();
        let ranges = ranges.into_iter().filter(|&range| range > 0.0).map(|it| ("channel.range", it));

        let mut degraded_scores = Vec::new();
        for (setting, value) in losses.chain(delays).chain(ranges) {
            // A delay can lie beyond the setting's limit.
            let Ok(worse) = self.with_channel(setting, value) else { continue };
            match worse.score(design, episodes, control) {
                Ok((score, solved)) => degraded_scores.push(DegradedScore { setting, value, score, solved }),
                // A simulator can draw its agents, and yet report none of the positions that a range needs.
                Err(Error::Failure(_)) if setting == "channel.range" && range.is_infinite() => break,
                Err(error) => return Err(error),
            }
        }
        Ok(degraded_scores)
    }
}

fn coverage(design: &Design, vocabulary: &Vocabulary, usage: &Usage) -> Option<Coverage> {
    let mut coverage = Coverage::default();
    let mut read = BTreeSet::new();
    let roots = design.roots();
    if !roots.iter().any(|&root| usage.covers(root)) {
        return None;
    }
    for root in roots {
        let tree = design.tree(root);
        let is_taken = |node: usize| usage.rate(Site { node, ..root }) > 0.0;
        let owners = tree.branch_of_each(vocabulary);
        let evaluated = tree.iter().zip(&owners).filter(|&(_, &branch)| is_taken(branch));
        read.extend(evaluated.filter_map(|(&node, _)| match vocabulary.of(node).semantics {
            Semantics::Sense(sensor) | Semantics::Post(_, Some(sensor)) | Semantics::Do(_, sensor) => Some(sensor.port),
            _ => None,
        }));
        for node in tree.branches(vocabulary) {
            coverage.branches += 1;
            coverage
                .unused_branches
                .extend((!is_taken(node)).then(|| words::site(design, Site { node, ..root }, vocabulary)));
        }
    }
    for primitive in vocabulary.primitives() {
        let Semantics::Sense(sensor) = primitive.semantics else { continue };
        if read.contains(&sensor.port) {
            coverage.sensors.push(primitive.name.clone());
        } else if primitive.weight > 0.0 {
            coverage.unused_sensors.push(primitive.name.clone());
        }
    }
    // `last` is two primitives: a number and a vector.
    coverage.sensors.dedup();
    coverage.unused_sensors.dedup();
    Some(coverage)
}
