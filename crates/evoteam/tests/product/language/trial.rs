//! A simulator with every kind of sensor, set and action, whose observations are random, and random programs for it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use evoteam::core::luck::{self, Rng};
use evoteam::core::sim::{self, Action, Better, Content, Declaration, Orders, Report, Role, Set, Simulation};
use evoteam::{Experiment, Recipe, Result};
use rand::RngExt;
use rand::seq::IndexedRandom;

use super::reference::{Element, Observation, TREES, WAYS};

pub const AGENTS: usize = 3;
pub const STEPS: u64 = 4;

/// The actions of each agent in each step, by the seed of the episode, the agent and the step.
pub type Log = Arc<Mutex<BTreeMap<(u32, usize, u64), [f32; 7]>>>;

/// Few different numbers make ties, and large ones infinity and NaN. With an even seed, numbers are ordinary.
pub fn observation(seed: u32, agent: usize, step: u64) -> Observation {
    let rng = &mut luck::rng(seed.into(), "observation", [agent as u64, step]);
    let number = |rng: &mut Rng| match seed % 2 {
        0 => rng.random_range(-3.0..3.0),
        _ => *[0.0, 0.0, 1.0, 1.0, -1.0, 2.0, 0.1, 3e-30, -2e19, 3e38].choose(rng).unwrap(),
    };
    let vector = |rng: &mut Rng| [number(rng), number(rng)];
    let set = |rng: &mut Rng| {
        let density = *[0.0, 0.3, 0.7, 1.0].choose(rng).unwrap();
        (0..4).map(|_| Element { is_present: rng.random_bool(density), at: vector(rng), w: number(rng) }).collect()
    };
    Observation {
        vectors: [vector(rng), vector(rng)],
        numbers: vector(rng),
        marks: set(rng),
        peers: set(rng),
        options: set(rng),
        mask: [0; 3].map(|_| rng.random_bool(0.7)),
    }
}

struct Trial {
    seed: u32,
    step: u64,
    log: Log,
}

impl Simulation for Trial {
    fn reset(&mut self, seed: u32) -> Result<()> {
        (self.seed, self.step) = (seed, 0);
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        for agent in 0..AGENTS {
            let seen = observation(self.seed, agent, self.step);
            for (index, (vector, number)) in [("a", "p"), ("b", "q")].into_iter().enumerate() {
                report.set(agent, vector, seen.vectors[index])?;
                report.set(agent, number, seen.numbers[index])?;
            }
            let sets =
                [("marks", "present", seen.marks), ("peers", "present", seen.peers), ("pick", "mask", seen.options)];
            for (name, mask, set) in sets {
                report.set(agent, &format!("{name}.at"), Vec::from_iter(set.iter().map(|it| it.at)))?;
                report.set(agent, &format!("{name}.w"), Vec::from_iter(set.iter().map(|it| it.w)))?;
                report.set(agent, &format!("{name}.{mask}"), Vec::from_iter(set.iter().map(|it| it.is_present)))?;
            }
            report.set(agent, "job.mask", seen.mask)?;
            report.set(agent, "way.mask", seen.mask)?;
        }
        Ok(())
    }

    fn step(&mut self, orders: &Orders) -> Result<bool> {
        for agent in 0..AGENTS {
            let ([x, y], job) = (orders.vector(agent, "go")?, orders.choice(agent, "job")?);
            let job = ["wait", "load", "drop"].iter().position(|it| *it == job).unwrap();
            let [job, way, pick] =
                [job, orders.option_index(agent, "way")?, orders.option_index(agent, "pick")?].map(|it| it as f32);
            let actions = [x, y, orders.number(agent, "amount")?, orders.truth(agent, "fire")?.into(), job, way, pick];
            self.log.lock().unwrap().insert((self.seed, agent, self.step), actions);
        }
        self.step += 1;
        Ok(false)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("score", 0.0)])
    }
}

pub fn experiment() -> (Experiment, Log) {
    let set = || Set::new(4).field("at", Content::Vector).field("w", Content::Number);
    let role = Role::new(AGENTS)
        .sensor("a", Content::Vector)
        .sensor("b", Content::Vector)
        .sensor("p", Content::Number)
        .sensor("q", Content::Number)
        .set("marks", set())
        .set("peers", set())
        .action("go", Action::Value(Content::Vector))
        .action("amount", Action::Value(Content::Number))
        .action("fire", Action::Value(Content::Bool))
        .action("job", Action::choice(&["wait", "load", "drop"]))
        .action("way", Action::Nearest(WAYS.map(|way| way.map(f64::from)).into()))
        .action("pick", Action::Among(set()))
        .memory("m", Content::Vector)
        .memory("flag", Content::Bool);
    let declaration = Declaration::new(STEPS as u32).role("walker", role).metric("score", Better::Max);
    let log = Log::default();
    let shared = log.clone();
    let world = sim::maker(declaration, move || Trial { seed: 0, step: 0, log: shared.clone() });
    (Recipe::parse("trial", "test.episodes = 12").unwrap().in_world(world).build().unwrap(), log)
}

/// The functions that give a number and those that give a vector, each with the types that it takes.
const FUNCTIONS: [&str; 2] = [
    "+:nn -:nn *:nn /:nn min:nn max:nn clamp:nn neg:n sqrt:n abs:n if<:nnnn dot:vv cross:vv length:v length2:v x:v y:v",
    "+:vv -:vv *2:v /2:v ->90:v inv:v scale:nv vector:nn /:vn clamp:vn unit:v if<:nnvv if_dot:vvvv if>=:vvvv",
];

struct Grower<'a> {
    rng: &'a mut Rng,
    tree: usize,
    /// The set of each enclosing reducer.
    loops: Vec<&'static str>,
    /// Subtrees that may recur, each with its type and its enclosing reducers.
    earlier: Vec<(bool, Vec<&'static str>, String)>,
}

impl Grower<'_> {
    fn leaf(&mut self, is_vector: bool) -> String {
        let field = if is_vector { "at" } else { "w" };
        let mut fields: Vec<String> = self.loops.iter().map(|set| format!("{set}.{field}")).collect();
        fields
            .extend(matches!(self.loops[..], [outer, inner] if outer == inner).then(|| format!("outer.{}", fields[0])));
        if TREES[self.tree].0 == "pick" {
            fields.extend([field, if is_vector { field } else { "index" }].map(|field| format!("option.{field}")));
        }
        if !fields.is_empty() && self.rng.random_bool(0.6) {
            return fields.choose(self.rng).unwrap().clone();
        }
        let words = if is_vector { "a b a b m V1 [0,0] [1.5,-2]" } else { "p q p q flag step count@marks 0 1 2 -0.7" };
        let has_last = TREES[self.tree].1 == is_vector && !TREES[self.tree].0.starts_with("next");
        Vec::from_iter(words.split(' ').chain(has_last.then_some("last"))).choose(self.rng).unwrap().to_string()
    }

    fn grow(&mut self, is_vector: bool, depth: usize) -> String {
        let fitting = self.earlier.iter().filter(|it| it.0 == is_vector && (it.1 == self.loops || it.1.is_empty()));
        let fitting: Vec<&String> = fitting.map(|it| &it.2).filter(|text| text.len() < 150).collect();
        if !fitting.is_empty() && self.rng.random_bool(0.2) {
            return fitting.choose(self.rng).unwrap().to_string();
        } else if depth == 0 || self.rng.random_bool(0.1) {
            return self.leaf(is_vector);
        }
        let text = if self.loops.len() < 2 && self.rng.random_bool(0.3) {
            let set = *["marks", "marks", "peers"].choose(self.rng).unwrap();
            let reducers = &["sum", "mean", "argmin", "min", "max"][..if is_vector { 3 } else { 5 }];
            let reducer = *reducers.choose(self.rng).unwrap();
            let field = if reducer != "argmin" { "" } else { [".w", ".at"][usize::from(is_vector)] };
            self.loops.push(set);
            let body = self.grow(is_vector && field.is_empty(), depth - 1);
            self.loops.pop();
            format!("({reducer}@{set}{field} {body})")
        } else {
            let functions: Vec<&str> = FUNCTIONS[usize::from(is_vector)].split(' ').collect();
            let (name, takes) = functions.choose(self.rng).unwrap().split_once(':').unwrap();
            let arguments: Vec<String> = takes.chars().map(|it| self.grow(it == 'v', depth - 1)).collect();
            format!("({name} {})", arguments.join(" "))
        };
        self.earlier.push((is_vector, self.loops.clone(), text.clone()));
        text
    }
}

/// The prefix text of each tree of a random program.
pub fn random_trees(number: u64) -> Vec<String> {
    let rng = &mut luck::rng(1, "program", [number, 0]);
    let grow = |tree: usize| {
        Grower { rng, tree, loops: Vec::new(), earlier: Vec::new() }.grow(TREES[tree].1, 1 + number as usize % 5)
    };
    (0..TREES.len()).map(grow).collect()
}

/// The team file of these trees.
pub fn team_text(trees: &[String]) -> String {
    TREES.iter().zip(trees).map(|((name, _), tree)| format!("all.{name}: {tree}\n")).collect()
}
