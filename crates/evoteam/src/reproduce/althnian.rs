//! The claims of Althnian and Agah's paper, and the study that it leaves for later.

use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Result, Source, luck};
use evoteam_search::strategy::variation::StrategySpace;

use super::{ClaimStatus, Findings, Lab};
use crate::compare::Sample;
use crate::evaluation::estimate;
use crate::report::{Chart, Mark, Series, learning_curve};
use crate::statistics::{Estimate, mean};
use crate::text::{Section, number};
use crate::{Evaluation, Experiment};

const NAMES: [&str; 4] = ["min-comm", "max-comm", "min-energy", "min-time"];
const MIN_COMM: usize = 0;
const MAX_COMM: usize = 1;
const MIN_ENERGY: usize = 2;
const MIN_TIME: usize = 3;
/// Two means count as equal within this share of the larger.
const NEAR: f64 = 0.05;

/// The paper's duplication is the two roles' together.
const DUPLICATION: &str = "duplication";
const METRICS: [&str; 8] = [
    "time",
    "energy",
    "moves",
    "messages",
    "energy_variance",
    "carrier_load_variance",
    "fighter_load_variance",
    DUPLICATION,
];
const LOAD_VARIANCES: [&str; 2] = ["carrier_load_variance", "fighter_load_variance"];

/// The paper's four strategies, evaluated in the same episodes.
struct PaperStrategies {
    experiment: Experiment,
    tried: Vec<Evaluation>,
}

/// A relation between two strategies, in words, and whether it holds.
type Relation = (String, ClaimStatus);

impl PaperStrategies {
    fn values(&self, strategy: usize, metric: &str) -> Vec<f64> {
        if metric == DUPLICATION {
            let [carriers, fighters] =
                ["carrier_duplication", "fighter_duplication"].map(|part| self.values(strategy, part));
            return carriers.iter().zip(fighters).map(|(carriers, fighters)| carriers + fighters).collect();
        }
        self.tried[strategy].metrics.column(self.experiment.spec().metric(metric).expect("the world has it")).collect()
    }

    fn words(&self, metric: &str, a: usize, b: usize) -> String {
        let [first, second] =
            [a, b].map(|strategy| format!("{} {}", NAMES[strategy], number(mean(&self.values(strategy, metric)))));
        format!("{metric}: {first}, {second}")
    }

    fn less(&self, metric: &str, a: usize, b: usize) -> Relation {
        let differences = self.values(a, metric).into_iter().zip(self.values(b, metric)).map(|(a, b)| a - b);
        let gap = estimate(differences, &self.tried[0].episodes);
        (self.words(metric, a, b), if gap.is_clear_of_zero() { (gap.mean < 0.0).into() } else { ClaimStatus::Unclear })
    }

    fn near(&self, metric: &str, a: usize, b: usize) -> Relation {
        let [first, second] = [a, b].map(|strategy| mean(&self.values(strategy, metric)));
        (self.words(metric, a, b), ((first - second).abs() <= NEAR * first.max(second)).into())
    }

    /// The relation that a strategy has less than the least of the others, or more than the most.
    fn extreme(&self, metric: &str, strategy: usize, least: bool) -> Relation {
        let key = |other: &usize| mean(&self.values(*other, metric)) * if least { 1.0 } else { -1.0 };
        let rival =
            (0..4).filter(|&other| other != strategy).min_by(|a, b| key(a).total_cmp(&key(b))).unwrap_or(strategy);
        if least { self.less(metric, strategy, rival) } else { self.less(metric, rival, strategy) }
    }
}

/// A claim holds if all of its relations do. One that does not shows only those that are to blame.
fn record_claim(found: &mut Findings, claim: &str, relations: impl IntoIterator<Item = Relation>) {
    let relations: Vec<Relation> = relations.into_iter().collect();
    let has = |verdict: &ClaimStatus| relations.iter().any(|relation| relation.1 == *verdict);
    let verdict = [ClaimStatus::Fails, ClaimStatus::Unclear].into_iter().find(has).unwrap_or(ClaimStatus::Holds);
    let shown: Vec<&str> =
        relations.iter().filter(|relation| relation.1 == verdict).map(|relation| &*relation.0).collect();
    found.claim(claim, shown.join("; "), verdict);
}

pub fn strategies(lab: &Lab) -> Result<Findings> {
    let experiment = lab.experiment("wumpus test.episodes=20000")?;
    let episodes = experiment.test_episodes();
    let spec = experiment.spec();
    let evaluate = |design: &Design| experiment.evaluate(design, &episodes, lab.control);
    let tried = NAMES.iter().map(|name| evaluate(&experiment.design(name)?)).collect::<Result<_>>()?;
    let strategies = PaperStrategies { experiment: experiment.clone(), tried };
    let mut found = Findings::default();
    let rising = |metric, order: &[usize]| {
        order.windows(2).map(|pair| strategies.less(metric, pair[0], pair[1])).collect::<Vec<_>>()
    };
    let not_least = |metric| {
        let (words, verdict) = strategies.extreme(metric, MAX_COMM, true);
        (words, if verdict == ClaimStatus::Unclear { verdict } else { (verdict == ClaimStatus::Fails).into() })
    };
    let mut claim = |claim, relations: Vec<Relation>| record_claim(&mut found, claim, relations);

    claim(
        "Energy rises from min-energy to min-time, max-comm and min-comm",
        rising("energy", &[MIN_ENERGY, MIN_TIME, MAX_COMM, MIN_COMM]),
    );
    claim(
        "Min-time and max-comm take equal time (taken as within 5%)",
        vec![strategies.near("time", MIN_TIME, MAX_COMM)],
    );
    claim("So does min-energy", vec![strategies.near("time", MIN_ENERGY, MAX_COMM)]);
    let quickest = lab.compare("least-time", 1, &[("racing", "wumpus goal=time")])?;
    let (ours, theirs) =
        (evaluate(&quickest.samples[0].runs[0].best.design)?.scores["time"], strategies.tried[MIN_TIME].scores["time"]);
    let measured = format!("time: a strategy found by racing {ours}, min-time {theirs}");
    claim("That time is the least possible", vec![(measured, (ours.high >= theirs.low).into())]);
    let messages = [rising("messages", &[MIN_COMM, MIN_ENERGY, MIN_TIME]), rising("messages", &[MIN_ENERGY, MAX_COMM])];
    claim("Min-comm sends least, and min-energy next", messages.concat());
    claim("Min-energy moves less than min-time", vec![strategies.less("moves", MIN_ENERGY, MIN_TIME)]);
    let all_but_messages = METRICS.into_iter().filter(|&metric| metric != "messages");
    claim(
        "Min-comm is worst in all but messages",
        all_but_messages.map(|metric| strategies.extreme(metric, MIN_COMM, false)).collect(),
    );
    claim(
        "Max-comm has the least variance of energy and of load",
        ["energy_variance"].iter().chain(&LOAD_VARIANCES).map(|it| strategies.extreme(it, MAX_COMM, true)).collect(),
    );
    claim(
        "It does not have the least energy, moves or duplication",
        ["energy", "moves", DUPLICATION].map(not_least).into(),
    );
    claim("Min-energy has the least duplication", vec![strategies.extreme(DUPLICATION, MIN_ENERGY, true)]);
    let second = [
        rising("energy_variance", &[MAX_COMM, MIN_ENERGY, MIN_TIME]),
        rising("energy_variance", &[MIN_ENERGY, MIN_COMM]),
    ];
    claim("It has the second least variance of energy", second.concat());
    claim(
        "Min-time's load variance is near max-comm's",
        LOAD_VARIANCES.map(|it| strategies.near(it, MIN_TIME, MAX_COMM)).into(),
    );
    claim(
        "Min-time matches max-comm in moves and duplication",
        ["moves", DUPLICATION].map(|it| strategies.near(it, MIN_TIME, MAX_COMM)).into(),
    );

    let [thrifty, quick] = [MIN_ENERGY, MIN_TIME].map(|it| experiment.design(NAMES[it]).map(|it| it.strategy));
    let (thrifty, quick) = (thrifty?, quick?);
    let wider = thrifty.rows().iter().map(|row| {
        let count = quick.row(row.pair()).map_or(0, |other| other.count);
        let words = format!("fact {} goes to {count} against {}", row.fact + 1, row.count);
        (words, (count >= row.count + usize::from([2, 4].contains(&(row.fact + 1)))).into())
    });
    claim("Min-time sends all of min-energy's facts, and facts 2 and 4 to more recipients", wider.collect());

    let solved = |design: &Design| {
        Ok(experiment.evaluate(design, &episodes[..episodes.len().min(200)], lab.control)?.scores["solved"].mean)
    };
    let warned: f64 = solved(&Design::parse(&Source::new("warning", "(4,1,5,1)"), spec)?)?;
    let measured = format!("{:.0}% of its episodes finish", 100.0 * warned);
    claim(
        "Warning all carriers of a wumpus, and never of its death, prevents finishing",
        vec![(measured, (warned < 0.5).into())],
    );
    let space = StrategySpace::new(&experiment.problem);
    let random = space.iter().flat_map(|space| (0..30).map(|slot| space.random(&mut luck::rng(1, "first", [slot, 0]))));
    let failures = random
        .map(|it| solved(&it.into()))
        .collect::<Result<Vec<_>>>()?
        .into_iter()
        .filter(|&share| share < 0.5)
        .count();
    claim(
        "A first population holds such failures",
        vec![(format!("{failures} of 30 random strategies mostly fail"), (failures > 0).into())],
    );
    let finishes = strategies.values(MIN_COMM, "time").into_iter().zip(strategies.values(MIN_COMM, "solved"));
    let late = finishes.filter(|&(time, solved)| time > 1400.0 && solved == 1.0).count();
    let measured = format!("{late} of min-comm's {} episodes finish later", episodes.len());
    claim("An episode that is unfinished at step 1400 never finishes", vec![(measured, (late == 0).into())]);

    let scores = |metric: &str| [0, 1, 2, 3].map(|strategy| Estimate::of(&strategies.values(strategy, metric)));
    let rows =
        METRICS.map(|metric| [metric.to_owned()].into_iter().chain(scores(metric).map(|it| number(it.mean))).collect());
    found.tables.push(Section::new(
        &format!("Means of {} worlds", episodes.len()),
        [""].into_iter().chain(NAMES),
        rows,
    ));
    for metric in METRICS {
        let bars = Series::new("", Mark::Bars, [0.0, 1.0, 2.0, 3.0].into_iter().zip(scores(metric)));
        let chart = Chart::new(&format!("{metric} (the paper's Figures 7 and 8)"), "", metric, [bars]);
        found.charts.push((format!("wumpus-{metric}"), Chart { categories: NAMES.map(str::to_owned).into(), ..chart }));
    }
    Ok(found)
}

fn winners(sample: &Sample) -> impl Iterator<Item = &Strategy> {
    sample.runs.iter().map(|run| &run.best.design.strategy)
}

pub fn ga(lab: &Lab) -> Result<Findings> {
    let mut found = Findings::default();
    let arms = |goal| [format!("wumpus-paper goal={goal}"), format!("wumpus goal={goal}")];
    let compare = |goal| {
        let [paper, ours] = arms(goal);
        lab.compare(&format!("wumpus-{goal}"), 10, &[("the paper's GA", &paper), ("racing", &ours)])
    };
    let (energy, time) = (compare("energy")?, compare("time")?);
    let (thrifty, quick) = (&energy.samples[0], &time.samples[0]);
    let [few, many] = [thrifty, quick].map(|sample| sample.mean(|run| run.best.design.rows() as f64));
    found.claim(
        "Evolving for time keeps more rows than for energy (12 against 3)",
        format!("{many:.1} against {few:.1}"),
        many > few,
    );

    let experiment = lab.experiment("wumpus goal=time test.episodes=200")?;
    let times = |design: &Design| {
        Ok(experiment.evaluate(design, &experiment.test_episodes(), lab.control)?.scores["time"].mean)
    };
    let mut useless = 0;
    for design in quick.runs.iter().map(|run| &run.best.design) {
        let whole: f64 = times(design)?;
        for row in 0..design.rows() {
            useless += usize::from(times(&design.without_row(row))? == whole);
        }
    }
    let measured = format!("{:.1} rows of a winner change no time", useless as f64 / quick.runs.len() as f64);
    found.claim("Some of those rows are useless", measured, useless > 0);

    let sends = |strategy: &Strategy, fact: usize| strategy.rows().iter().any(|row| row.fact + 1 == fact);
    let mut most = |claim, holds: &dyn Fn(&Strategy) -> bool| {
        let count = winners(thrifty).filter(|strategy| holds(strategy)).count();
        let runs = thrifty.runs.len();
        found.claim(claim, format!("so do {count} of {runs} winners"), 2 * count > runs);
    };
    most("Evolving for energy sends a carrier's goal room (fact 2) without its goal (fact 1)", &|it| {
        sends(it, 2) && !sends(it, 1)
    });
    most("It sends neither gold locations (fact 3) nor safe rooms (fact 8)", &|it| !sends(it, 3) && !sends(it, 8));
    for (goal, study) in [("energy", &energy), ("time", &time)] {
        found.study(&format!("For {goal}"), study);
        let curve = |name: &str, of| Series { name: name.to_owned(), ..learning_curve(&study.samples[0], of) };
        let curves = [curve("best", |row| row.best), curve("mean", |row| row.mean)];
        found.charts.push((
            format!("wumpus-ga-{goal}"),
            Chart::new(&format!("The GA, evolving for {goal}"), "generation", goal, curves),
        ));
    }
    Ok(found)
}

pub fn future_work(lab: &Lab) -> Result<Findings> {
    let weights = [1.0, 0.75, 0.5, 0.25].map(|weight: f64| format!("goal={weight}*time+{}*messages", 1.0 - weight));
    let teams = [(2, 1), (5, 3), (10, 6)]
        .map(|(carriers, fighters)| format!("world.carriers={carriers} world.fighters={fighters}"));
    let sweeps = [
        ("weights", "The weights of time and messages", weights.to_vec()),
        (
            "message-cost",
            "The cost of a message",
            [0.0, 1.0, 5.0, 25.0].map(|cost| format!("world.message_cost={cost}")).to_vec(),
        ),
        ("team-size", "The size of the team", teams.to_vec()),
        ("gold", "The amount of gold", [3, 10, 30].map(|gold| format!("world.gold={gold} world.steps=5000")).to_vec()),
    ];
    let mut found = Findings::default();
    for (name, title, settings) in sweeps {
        let lines: Vec<String> = settings
            .iter()
            .map(|settings| format!("wumpus search.episodes=10000 test.episodes=1000 {settings}"))
            .collect();
        let arms: Vec<(&str, &str)> = settings.iter().zip(&lines).map(|(label, line)| (&**label, &**line)).collect();
        let study = lab.compare(name, 5, &arms)?;
        let row = |sample: &Sample| {
            let goal = sample.runs[0].goal_scores()[0];
            let baselines = sample.runs[0].baselines.iter().map(|baseline| baseline.test[goal].mean);
            let means = ["time", "moves", "messages"].map(|metric| mean(&sample.scores(metric)));
            let numbers = baselines.chain(means).chain([sample.mean(|run| run.best.design.rows() as f64)]).map(number);
            [format!("`{}`", sample.label), sample.estimate(goal).to_string()].into_iter().chain(numbers).collect()
        };
        let header = ["", "goal, evolved", "goal, min-comm", "goal, max-comm", "time", "moves", "messages", "rows"];
        let title = format!(
            "{title}, by racing, {} runs each. The goal is energy unless it is named",
            study.samples[0].runs.len()
        );
        found.tables.push(Section::new(&title, header, study.samples.iter().map(row)));
    }
    Ok(found)
}
