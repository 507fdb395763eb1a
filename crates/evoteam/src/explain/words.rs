//! An explanation in words and tables.

use std::fmt;

use evoteam_core::Design;
use evoteam_core::ablation::Site;
use evoteam_core::program::Vocabulary;

use super::{Explanation, OwnCount, Part, Verdict};
use crate::statistics::Estimate;
use crate::text::{Section, count, number};

/// The most unused branches that are shown.
const SHOWN: usize = 12;

/// The start of the subtree at a site, and where it stands.
pub(super) fn site(design: &Design, site: Site, vocabulary: &Vocabulary) -> String {
    let text = design.tree(site).text(site.node, vocabulary);
    let start = &text[..text.floor_char_boundary(36)];
    let label = design.team().label(site.program, site.output, vocabulary);
    format!("{label}, node {}, {start}{}", site.node, if start.len() < text.len() { "…" } else { "" })
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Helps => "helps",
            Self::Harms => "harms",
            Self::Unclear => "no clear effect",
            Self::Useless => "changes nothing",
        })
    }
}

impl Explanation {
    fn goal_name(&self) -> &str {
        self.goal.split_once(' ').map_or(&self.goal, |(_, name)| name)
    }

    pub(super) fn conclude(&self) -> String {
        let (goal, loss) = (self.goal_name(), self.silence.loss);
        let gain = Estimate { mean: -loss.mean, low: -loss.high, high: -loss.low };
        let unfinished = self.silence.unfinished;
        match self.silence.verdict {
            verdict @ (Verdict::Helps | Verdict::Harms) if unfinished.is_clear_of_zero() => {
                let (share, way) =
                    (number(100.0 * unfinished.mean.abs()), if unfinished.mean > 0.0 { "more" } else { "fewer" });
                format!(
                    "Communication {verdict} this design: without it, {share} {way} of 100 episodes are unfinished."
                )
            }
            Verdict::Useless if self.messages == 0.0 && self.own_count.is_some() => {
                "The link makes no difference here. What the world counts as messages goes another way, or reaches \
                 nobody."
                    .to_owned()
            }
            Verdict::Useless if self.messages == 0.0 => "This design sends nothing.".to_owned(),
            Verdict::Useless => {
                format!("Communication does not help this design: without it, {goal} is the same in every episode.")
            }
            Verdict::Helps => {
                format!("Communication helps this design: without it, {goal} is worse by {loss}.")
            }
            Verdict::Harms => {
                format!("Communication harms this design: without it, {goal} is better by {gain}.")
            }
            Verdict::Unclear => {
                format!("Communication does not clearly help this design: what {goal} loses without it is {loss}.")
            }
        }
    }

    /// Which episodes its figures come from, and what they count.
    pub fn basis(&self) -> String {
        let [episodes, recorded] = [self.episodes, self.recorded].map(|it| count(it as u64));
        let mut text = format!("Every score comes from the same {episodes} episodes, with its 95% interval.");
        if self.recorded < self.episodes {
            text += &format!(" Counts come from the first {recorded}.");
        }
        if let Some(OwnCount { mean, about }) = &self.own_count {
            text += "\nMessages are counted as a replay shows them, one for each recipient.";
            text += &format!(" The metric `messages` ({about}) is {}.", number(*mean));
        }
        text
    }

    /// Its tables. Those that would be empty are left out.
    pub fn sections(&self) -> Vec<Section> {
        let lost = format!("{} lost without it", self.goal_name());
        let fails = self.parts.iter().any(|part| part.without.unfinished.mean != 0.0);
        let parts = self.parts.iter().map(|Part { name, per_episode, without }| {
            let cells = [name.clone(), number(*per_episode), without.loss.to_string()].into_iter();
            cells.chain(fails.then(|| without.unfinished.to_string())).chain([without.verdict.to_string()]).collect()
        });
        let header =
            ["", "per episode", &lost].into_iter().chain(fails.then_some("share unfinished without it")).chain([""]);

        let mut names: Vec<&str> = self.traffic.iter().flat_map(|pair| [pair.from.as_str(), &pair.to]).collect();
        names.sort_by_key(|name| (name.rsplit(' ').next().and_then(|number| number.parse::<u32>().ok()), *name));
        names.dedup();
        let sender = |from: &&str| {
            let find = |to: &&str| self.traffic.iter().find(|pair| pair.from == *from && pair.to == *to);
            let counts = names.iter().map(|to| find(to).map_or("-".to_owned(), |pair| number(pair.messages)));
            [from.to_string()].into_iter().chain(counts).collect()
        };

        let coverage = self.coverage.iter().flat_map(|coverage| {
            let (all, unused) = (coverage.branches, &coverage.unused_branches);
            let lists = [("Sensors read", &coverage.sensors), ("Never read", &coverage.unused_sensors)];
            let lists =
                lists.into_iter().filter(|(_, list)| !list.is_empty()).map(|(title, list)| (title, list.join(", ")));
            let taken = ("Branches taken", format!("{} of {all}", all - unused.len()));
            let rows =
                lists.chain([taken]).chain(unused.iter().take(SHOWN).map(|branch| ("Never taken", branch.clone())));
            rows.map(|(title, text)| vec![title.to_owned(), text])
        });

        let link = self.channel.iter().map(|degraded| {
            let setting = format!("{} = {}", degraded.setting, degraded.value);
            [setting, degraded.score.to_string()].into_iter().chain(degraded.solved.map(number)).collect()
        });
        let solved = self.channel.first().and_then(|degraded| degraded.solved).map(|_| "solved");
        let sections = [
            Section::new("What each message is worth", header, parts),
            Section::new(
                "Who talks to whom, in messages per episode",
                ["from \\ to"].iter().chain(&names).copied(),
                names.iter().map(sender),
            ),
            Section::new(&format!("What the programs use, in {} episodes", self.recorded), [], coverage),
            Section::new("As the link gets worse", ["", self.goal_name()].into_iter().chain(solved), link),
        ];
        sections.into_iter().filter(|section| !section.rows.is_empty()).collect()
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let messages = number(self.messages);
        writeln!(f, "Goal: {}. The design scores {}, with {messages} messages an episode.", self.goal, self.score)?;
        writeln!(f, "{}\n", self.basis())?;
        self.sections().iter().try_for_each(|section| writeln!(f, "{section}"))?;
        writeln!(f, "{}", self.conclusion)
    }
}
