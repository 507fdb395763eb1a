//! Reads an experiment's goals, and calibrates those that depend on the world's baselines.

use evoteam_core::Stage;
use evoteam_core::goal::{Ambiguity, Unfinished};
use evoteam_core::settings::Document;
use evoteam_core::{Goal, Job, Result, Source, Spec};

use crate::run::Effort;
use crate::{Control, Experiment};

/// The most goals.
const MAX_GOALS: usize = 8;
/// The episodes in which each baseline is measured, where goals need that.
const CALIBRATION_EPISODES: usize = 32;

/// Reads `goal`, `unfinished` and `normalize`. Gives the goals, and whether they are normalised.
pub(crate) fn read(document: &mut Document, spec: &Spec) -> Result<(Vec<Goal>, bool)> {
    let mut goals = parse(document, spec)?;
    let note = &[
        r#" Under goals that measure no progress, a design that leaves more episodes unfinished comes "last". With"#,
        r#" "penalty", an unfinished episode has a cost in the goal's own units."#,
    ];
    Goal::set_unfinished(&mut goals, document.take("", "unfinished", note, Unfinished::Last, |_| None)?, spec);
    if spec.success().is_none() {
        document.rule_out("unfinished", "this world has no metric that tells whether an episode was finished")?;
    } else if let Some(metric) = goals.iter().flat_map(Goal::metrics).find(|&metric| spec.metrics[metric].progress) {
        let reason = format!("the goal reads `{}`, which already rewards finishing", spec.metrics[metric].name);
        document.rule_out("unfinished", &reason)?;
    }

    let note = &[" Whether goals see each metric divided by the largest of its means under the baselines."];
    let normalize = document.take("", "normalize", note, false, |_| None)?;
    if !spec.baselines.iter().any(|baseline| baseline.shown) {
        document.rule_out("normalize", "this world has no baseline")?;
        return Ok((goals, false));
    }
    Ok((goals, normalize))
}

fn parse(document: &mut Document, spec: &Spec) -> Result<Vec<Goal>> {
    #[derive(serde::Serialize, serde::Deserialize)]
    #[serde(untagged, expecting = "expected an expression over the world's metrics, or a list of them")]
    enum Texts {
        One(String),
        Several(Vec<String>),
    }
    let note = &[
        " An expression over the world's metrics, `nodes` and `rows`. It may start with maximize or minimize.",
        " Several goals, with commas between them, give a Pareto front.",
    ];
    let texts = match document.take("", "goal", note, Texts::One(spec.metrics[0].name.clone()), |_| None)? {
        Texts::One(text) => vec![text],
        Texts::Several(texts) => texts,
    };
    let parse_all = |ambiguity| -> Result<Vec<Goal>> {
        let parse = |text: &String| {
            let alone = Source::new("goal", text);
            let (source, text) = document.source_of("goal", text).unwrap_or((&alone, alone.text()));
            Goal::parse_list(source, text, spec, ambiguity)
        };
        Ok(texts.iter().map(parse).collect::<Result<Vec<_>>>()?.concat())
    };
    let mut goals = parse_all(Ambiguity::Refuse);
    if !document.is_current("goal") {
        let describe = |goals: &[Goal]| goals.iter().map(Goal::to_string).collect::<Vec<_>>().join(", ");
        let stored = parse_all(Ambiguity::AsInVersion1)?;
        if !goals.is_ok_and(|goals| describe(&goals) == describe(&stored)) {
            document.caution(format!("This experiment has version 1, in which its goal means: {}.", describe(&stored)));
        }
        goals = Ok(stored);
    }
    let goals = goals?;
    if !(1..=MAX_GOALS).contains(&goals.len()) {
        return Err(document.error("goal", format!("there must be from 1 to {MAX_GOALS} goals")));
    }
    Ok(goals)
}

/// Goals that are ready for a search, and what it took to measure the baselines for them.
#[derive(Clone)]
pub(crate) struct Calibration {
    pub goals: Vec<Goal>,
    pub effort: Effort,
}

impl Experiment {
    /// Its goals as searches see them. If one is scaled by the baselines or takes its penalty from them, the first call
    /// measures those.
    pub(crate) fn calibration(&self, control: &Control) -> Result<&Calibration> {
        if let Some(calibration) = self.calibration.get() {
            return Ok(calibration);
        }
        let spec = self.spec();
        let mut calibration = Calibration { goals: self.goals.clone(), effort: Effort::default() };
        if self.normalize || self.goals.iter().any(Goal::needs_baselines) {
            let baselines = spec.baselines.iter().filter(|baseline| baseline.shown);
            // The episodes do not depend on the seed, so that all runs of an experiment have one goal.
            let episodes = spec.draw(Stage::Training, 0, u64::from(u32::MAX), CALIBRATION_EPISODES);
            let jobs = Job::for_each(baselines.map(|baseline| baseline.design.clone()), episodes);
            let tables = control.run(self.world(), &jobs, true)?;
            tables.iter().for_each(|table| calibration.effort.add(table, spec));
            let measured: Vec<_> = jobs.iter().map(|job| &job.design).zip(&tables).collect();
            calibration.goals.iter_mut().for_each(|goal| goal.calibrate(&measured, self.normalize));
        }
        Ok(self.calibration.get_or_init(|| calibration))
    }

    /// Its goals, with the values that searches optimise: normalised, if the experiment says so.
    pub(crate) fn scaled_goals(&self, control: &Control) -> Result<&[Goal]> {
        Ok(if self.normalize { &self.calibration(control)?.goals } else { &self.goals })
    }
}
