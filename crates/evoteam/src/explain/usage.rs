//! What a design does in recorded episodes: which of its nodes run, and who sends what to whom.

use std::collections::BTreeMap;

use evoteam_core::ablation::Site;
use evoteam_core::trace::Trace;
use evoteam_core::{Design, Episode, Result, Spec};
use rayon::prelude::*;

use super::OwnCount;
use crate::{Control, Experiment};

/// The most episodes that are recorded.
const MOST_EPISODES: usize = 200;
/// No further episode is recorded once the recorded ones hold this many agent-steps.
const MOST_AGENT_STEPS: usize = 2_000_000;

/// Counts over the recorded episodes.
#[derive(Default)]
pub struct Usage {
    pub episodes: usize,
    /// By sender, recipient and topic.
    pub messages: BTreeMap<(u32, u32, u16), u64>,
    /// The sum of the metric `messages`.
    metric: f64,
    /// How often each branch was taken, by its program, tree and first node. Node 0 counts the tree's turns.
    branches: BTreeMap<(usize, usize, usize), u64>,
    /// The greatest distance at the start of an episode between two agents, or things that belong to them.
    pub span: f32,
}

impl Usage {
    pub fn record(experiment: &Experiment, design: &Design, episodes: &[Episode], control: &Control) -> Result<Self> {
        let mut usage = Self::default();
        let mut agent_steps = 0;
        let trace = |&episode: &Episode| experiment.world().trace(design, episode, control.interrupt());
        for batch in episodes[..episodes.len().min(MOST_EPISODES)].chunks(4) {
            for trace in control.install(|| batch.par_iter().map(trace).collect::<Result<Vec<_>>>())? {
                agent_steps += trace.frames.len() * experiment.spec().agents;
                usage.add(design, experiment.spec(), &trace);
            }
            if agent_steps > MOST_AGENT_STEPS {
                break;
            }
        }
        Ok(usage)
    }

    fn add(&mut self, design: &Design, spec: &Spec, trace: &Trace) {
        self.episodes += 1;
        self.metric += spec.metric("messages").and_then(|index| trace.metrics.get(index)).unwrap_or(&0.0);
        for message in trace.frames.iter().flat_map(|frame| &frame.messages) {
            *self.messages.entry((message.from, message.to, message.topic)).or_default() += 1;
        }
        for turn in trace.frames.iter().flat_map(|frame| &frame.turns).filter(|_| design.policy().is_none()) {
            for &node in [0].iter().chain(&turn.branches) {
                let site = (design.team().index_of(turn.agent as usize), turn.output as usize, node as usize);
                *self.branches.entry(site).or_default() += 1;
            }
        }
        let agents =
            || trace.frames.iter().take(1).flat_map(|frame| &frame.shapes).filter(|shape| shape.agent.is_some());
        let distances = agents().take(100).flat_map(|a| agents().map(move |b| (a.x - b.x).hypot(a.y - b.y)));
        self.span = distances.fold(self.span, f32::max);
    }

    /// The metric `messages`, unless it is the number of messages in the traces.
    pub fn own_count(&self, spec: &Spec) -> Option<OwnCount> {
        let about = spec.metrics[spec.metric("messages")?].about.clone();
        let differs = self.metric != self.messages.values().sum::<u64>() as f64;
        differs.then(|| OwnCount { mean: self.metric / self.episodes as f64, about })
    }

    /// Whether any turn of the tree at this site was recorded.
    pub fn covers(&self, site: Site) -> bool {
        self.branches.contains_key(&(site.program, site.output, 0))
    }

    /// How often, in an episode, the branch that starts at this site is taken.
    pub fn rate(&self, branch: Site) -> f64 {
        let count = self.branches.get(&(branch.program, branch.output, branch.node));
        count.map_or(0.0, |&count| count as f64 / self.episodes as f64)
    }

    /// How many of the messages that are `wanted`, by sender, recipient and topic, are sent in an episode.
    pub fn sent(&self, wanted: impl Fn(usize, usize, usize) -> bool) -> f64 {
        let chosen =
            self.messages.iter().filter(|&(&(from, to, topic), _)| wanted(from as usize, to as usize, topic.into()));
        chosen.map(|(_, &count)| count).sum::<u64>() as f64 / self.episodes as f64
    }
}
