//! The claims of Iba's chapter.

use evoteam_core::{Design, Result, Source};

use super::{ClaimStatus, Findings, Lab};
use crate::Outcome;
use crate::compare::{Sample, Study};
use crate::report::{Chart, learning_curve};
use crate::statistics::{Estimate, mean};
use crate::text::number;

/// The fitness of four arrivals.
const ALL_ARRIVE: f64 = 12_000.0;

const TABLE_19_4: &str = "Agent0: (Receive Goal)
Agent1: (if>= Goal Ag1 (if>= (Receive Goal) (Send1_Y Goal) (if>= (if>= Goal Goal (Receive Goal) Goal) (Send1 Goal Goal)
        (*2 (Receive Goal)) (Receive Goal)) Goal) Goal)
Agent2: (Receive Goal)
Agent3: (if>= (if>= Ag1 V1 (Receive Goal) V1) V1 (Send1_Y Goal) (if>= Ag1 Goal Goal (Receive Goal)))";

fn curves(stem: &str, title: &str, samples: &[&Sample]) -> (String, Chart) {
    let series = samples.iter().map(|sample| learning_curve(sample, |row| row.best));
    (stem.to_owned(), Chart::new(title, "generation", "best training fitness", series))
}

fn all(study: &Study) -> Vec<&Sample> {
    study.samples.iter().collect()
}

/// Whether the first arm's test scores are above those of another, by the rank test.
fn beats(study: &Study, other: usize) -> (String, ClaimStatus) {
    let contrast = study.contrasts()[other].expect("only the first arm has no contrast");
    let [first, second] = [0, other].map(|arm| number(mean(&study.samples[arm].scores(&study.metric))));
    let measured = format!("{} {first} against {second}, p {}", study.metric, contrast.p_text());
    (measured, if contrast.p < 0.05 { (contrast.effect < 0.5).into() } else { ClaimStatus::Unclear })
}

fn count(sample: &Sample, holds: impl Fn(&Outcome) -> bool) -> (usize, usize) {
    (sample.runs.iter().filter(|run| holds(run)).count(), sample.runs.len())
}

/// The first generation in which the best training fitness, in the mean over runs, is that of four arrivals.
fn arrival(sample: &Sample) -> Option<f64> {
    learning_curve(sample, |row| row.best).points.iter().find(|(_, best)| best.mean >= ALL_ARRIVE).map(|point| point.0)
}

pub fn q_learning(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let (shared, separate) = (("Q, shared", "open-field-q"), ("Q, separate", "open-field-q search.tables=separate"));
    let field = lab.compare("open-field", 20, &[("GP", "open-field-paper"), shared, separate])?;
    let last = |sample: &Sample| {
        Estimate::of(&sample.runs.iter().filter_map(|run| Some(run.history.last()?.best)).collect::<Vec<_>>())
    };
    let [gp, q_shared, q_separate] = [0, 1, 2].map(|arm| last(&field.samples[arm]));
    let measured = format!(
        "best training fitness in the last generation {gp}, against {q_shared} shared and {q_separate} separate"
    );
    let verdict = match gp {
        _ if gp.low > q_shared.high && gp.low > q_separate.high => ClaimStatus::Holds,
        _ if gp.high < q_shared.low || gp.high < q_separate.low => ClaimStatus::Fails,
        _ => ClaimStatus::Unclear,
    };
    found.claim("On the open field GP does better than Q-learning", measured, verdict);
    let best_trial = q_shared.mean.max(q_separate.mean);
    let arrived = [1, 2].map(|arm| mean(&field.samples[arm].scores("arrived")));
    let frozen = arrived.map(number).join(" and ");
    let measured = format!(
        "a generation's best trial scores {}, where four arrivals give 12000; under the frozen tables {frozen} arrive",
        number(best_trial)
    );
    found.claim("With Q-learning at most three agents learn to arrive", measured, best_trial < ALL_ARRIVE);

    let others = [
        ("QGP", "open-field-qgp"),
        ("Q, large state", "open-field-q search.state=large search.memory=128"),
        ("Q, modular", "open-field-q search.state=modular"),
    ];
    let others = lab.compare("other-learners", 3, &others)?;
    let solved = mean(&others.samples[0].scores("solved"));
    found.claim("QGP learns to navigate", format!("it solves {:.0}% of test episodes", 100.0 * solved), solved > 0.5);
    let in_passage =
        ["open-field-paper", "open-field-q", "open-field-qgp"].map(|name| format!("{name} world.maps=passage-train"));
    let in_passage = [
        ("GP", &*format!("{} search.episodes_each=1", in_passage[0])),
        ("Q, shared", &in_passage[1]),
        ("QGP", &in_passage[2]),
    ];
    let passage = lab.compare("learners-in-the-passage", 3, &in_passage)?;

    found.study("The open field", &field);
    found.study("The other learners there; the large state stops when its table fills 128 MB", &others);
    found.study("The passage, without commands, and with one episode for each team or trial", &passage);
    found.charts.push(curves(
        "q-learning",
        "The open field (Iba's Figure 19.3)",
        &[all(&field), all(&others)].concat(),
    ));
    found.charts.push(curves("q-learning-passage", "The learners in the passage", &all(&passage)));
    Ok(found)
}

pub fn passage(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let study = lab.compare("passage", 10, &[("commands", "navigation-paper"), ("mute", "navigation-paper-mute")])?;
    let words = |sample: &Sample| {
        let (touched, runs) = count(sample, |run| run.history.iter().any(|row| row.best >= ALL_ARRIVE));
        let curve =
            arrival(sample).map_or("never does".to_owned(), |generation| format!("does in generation {generation}"));
        format!("the mean of the runs {curve}; {touched} of {runs} runs touch it")
    };
    let (commands, mute) = (&study.samples[0], &study.samples[1]);
    let on_time = arrival(commands).is_some_and(|generation| (40.0..=80.0).contains(&generation));
    found.claim(
        "With commands the best fitness reaches 12000 at about generation 60 (taken as 40 to 80)",
        words(commands),
        on_time,
    );
    found.claim("Without commands it does not within 100 generations", words(mute), arrival(mute).is_none());
    let (measured, verdict) = beats(&study, 1);
    found.claim("Commands also win on the test maps", measured, verdict);

    let training = lab.experiment("navigation-paper world.test_maps=passage-train")?;
    let printed = Design::parse(&Source::new("Table 19.4", TABLE_19_4), training.spec())?;
    let scores = training.evaluate(&printed, &training.test_episodes(), lab.control)?.scores;
    let measured = format!(
        "on our training maps it scores {} and solves {:.0}%",
        number(scores["fitness"].mean),
        100.0 * scores["solved"].mean
    );
    found.claim(
        "The team of Table 19.4 solves most training cases (13520 on the chapter's maps)",
        measured,
        scores["solved"].mean > 0.5,
    );
    found.study("The test maps", &study);
    found.charts.push(curves("passage", "The passage (Iba's Figure 19.4)", &all(&study)));
    Ok(found)
}

pub fn breeding(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let lines =
        ["homogeneous", "coevolutionary"].map(|breeding| format!("navigation-paper search.breeding={breeding}"));
    // This comparison's first arm has the index, the label and the folder of the passage's, so those runs are not
    // repeated.
    let arms = [("commands", "navigation-paper"), ("homogeneous", &lines[0]), ("co-evolutionary", &lines[1])];
    let mut study = lab.run("passage", 10, &arms)?;
    "heterogeneous".clone_into(&mut study.samples[0].label);
    lab.save("breeding", &study)?;
    found.study("The chapter names the three and uses the first. The passage with commands", &study);
    found.charts.push(curves("breeding", "Three ways of breeding", &all(&study)));
    Ok(found)
}

pub fn tiles(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let study = lab.compare("tiles", 10, &[("GP", "tiles-paper")])?;
    let (optimal, runs) = count(&study.samples[0], |run| run.best.test["steps"].mean < 12.5);
    let measured = format!("{optimal} of {runs} runs find it");
    found.claim(
        "Two agents can cooperate to finish in 12 steps, where alone they need 17 and 26",
        measured,
        optimal > 0,
    );
    found.study("The Tile World", &study);
    Ok(found)
}

pub fn negotiation(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let study =
        lab.compare("negotiation", 10, &[("deals", "negotiation-paper"), ("mute", "negotiation-paper-mute")])?;
    let (formed, runs) =
        count(&study.samples[0], |run| run.remarks.iter().any(|remark| remark.contains("{{0,2},{1}}")));
    found.claim(
        "The coalition structure {{0,2},{1}} evolves",
        format!("it does in {formed} of {runs} runs"),
        2 * formed > runs,
    );
    let (measured, verdict) = beats(&study, 1);
    found.claim("Negotiation lowers the agents' costs", measured, verdict);
    found
        .study("Our map and our rule that only a hole's holder can fill it build in the loss of the mute team", &study);
    Ok(found)
}

pub fn pursuit(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let study =
        lab.compare("pursuit", 10, &[("requests", "pursuit-paper"), ("mute", "pursuit-paper-mute")])?.by("solved")?;
    let [asking, mute] = [0, 1].map(|arm| study.samples[arm].estimate("solved"));
    found.claim(
        "Pursuers that can ask each other enclose the prey",
        format!("the share of captures is {asking}"),
        asking.mean > 0.5,
    );
    let distance = number(mean(&study.samples[1].scores("distance")));
    found.claim(
        "Mute ones mostly fail",
        format!("it is {mute}, and they end {distance} cells from the prey"),
        mute.mean < 0.5,
    );
    found.study("Unseen starts", &study);
    Ok(found)
}
