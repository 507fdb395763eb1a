//! Reads an experiment's goals.

use evoteam_core::goal::{Ambiguity, Unfinished};
use evoteam_core::settings::Document;
use evoteam_core::{Goal, Result, Source, Spec};

use crate::progress::Effort;

/// The most goals.
const MAX_GOALS: usize = 8;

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
