//! Tree operators, growth, Pareto sorting and validation.

use std::path::Path;
use std::sync::Arc;

use evoteam_core::program::{Node, Op, Output, Primitive, Semantics, Team, Type, Vocabulary, bind, library};
use evoteam_core::settings::Document;
use evoteam_core::{Cost, Costs, Design, Job, Source, Spec, luck};
use evoteam_search::trees::Breeder;
use evoteam_search::{Problem, pareto, validation};
use rand::RngExt;

use crate::strategies::{build, method, spec};

pub fn vocabulary() -> Vocabulary {
    let mut vocabulary = Vocabulary::new(vec![Output::new("move", Type::Vector), Output::new("speed", Type::Number)]);
    let functions = [library::vector_functions(), library::number_functions(), library::mixed_functions()];
    functions.into_iter().flatten().for_each(|function| vocabulary.add(function));
    vocabulary
}

#[test]
fn every_operator_keeps_trees_well_typed_and_within_the_limits() {
    const OPERATORS: [&str; 9] =
        ["crossover", "function_crossover", "subtree", "point", "hoist", "insert", "tune", "term", "rescale"];
    let mut vocabulary = vocabulary();
    let fields = [("at".to_owned(), Type::Vector, 1.0), ("size".to_owned(), Type::Number, 1.0)];
    ["marks", "peers"].iter().for_each(|set| vocabulary.add_set(set, &fields, |_| true));
    for operator in OPERATORS {
        let weights: String =
            OPERATORS.iter().map(|name| format!("{name} = {}\n", u8::from(*name == operator))).collect();
        let toml = format!("[trees]\nmax_nodes = 30\nmax_depth = 8\nconstants = 0.3\nidioms = 0.3\n{weights}");
        let breeder = Breeder::read(
            &mut Document::parse(Source::new("", &toml), Path::new("")).unwrap(),
            &vocabulary,
            &[0, 1],
            None,
        )
        .unwrap();
        let (rng, mut changed) = (&mut luck::rng(1, operator, [0; 2]), 0);
        for _ in 0..200 {
            let (mut mother, father) = (breeder.random(2, rng), breeder.random(2, rng));
            for _ in 0..5 {
                let child = breeder.child(&mother, |_| &father, rng);
                // The parser checks every type and arity.
                assert_eq!(
                    Team::parse(&Source::new("", &child.prefix_text(&vocabulary)), &vocabulary, 2).unwrap(),
                    child
                );
                assert!(child.nodes() <= 30 && child.trees().all(|tree| tree.depth() <= 8));
                assert!(child.trees().all(|tree| bind(tree, &vocabulary).unwrap().idle_loops == 0));
                let differing = child.trees().zip(mother.trees()).filter(|(a, b)| a != b).count();
                assert!(differing <= 1);
                (changed, mother) = (changed + differing, child);
            }
        }
        assert!(changed > 700, "{operator} changed {changed} of 1000");
    }
}

#[test]
fn growth_keeps_a_worlds_own_sum_at_the_root() {
    let mut vocabulary = Vocabulary::new(vec![Output::new("priority", Type::Number)]);
    vocabulary.add_numbers();
    let own = Primitive::new("own", &[Type::Number; 2], Type::Number, Semantics::Apply(Op::Sum));
    vocabulary.add_for(own.weighted(0.0), |_| true);
    let start = Team::parse(&Source::new("", "all.priority: (own 2 (+ 3 4))"), &vocabulary, 1).unwrap();
    let root = |team: &Team| team.programs[0][0][0];
    let spec = Arc::new(Spec { vocabulary, facts: Default::default(), ..spec() });
    let problem =
        Problem { start: evoteam_search::Start { team: Some(start.clone()), strategy: None }, ..Problem::new(spec, 1) };
    let mut search = build(method("growth"), "search.season = 2", problem).unwrap();
    for _ in 0..6 {
        let jobs = search.ask();
        let designs = jobs.iter().map(|job| job.design.clone()).chain(search.finalists());
        assert!(designs.map(|design| design.team().clone()).all(|team| root(&team) == root(&start)));
        let costs = (0..jobs.len()).map(|job| Costs::new(1, vec![job as f64])).collect();
        search.tell(jobs, costs);
    }
}

#[test]
fn fronts_agree_with_brute_force() {
    let rng = &mut luck::rng(1, "fronts", [0; 2]);
    for round in 0..300 {
        let mut cost = || Some(f64::from(rng.random_range(0..7))).filter(|&cost| cost < 6.0).unwrap_or(f64::INFINITY);
        let points: Vec<Vec<Cost>> =
            (0..1 + round % 40).map(|_| (0..2 + round % 3).map(|_| cost().into()).collect()).collect();
        let beats =
            |a: usize, b: usize| points[a] != points[b] && points[a].iter().zip(&points[b]).all(|(a, b)| a <= b);
        let mut left: Vec<usize> = (0..points.len()).collect();
        for mut front in pareto::fronts(&points) {
            let (unbeaten, rest): (Vec<usize>, _) =
                left.iter().partition(|&&point| !left.iter().any(|&other| beats(other, point)));
            front.sort_unstable();
            assert_eq!(front, unbeaten);
            left = rest;
        }
        let mut order = pareto::order(&points);
        assert!(left.is_empty() && !(0..points.len()).any(|other| beats(other, order[0])));
        order.sort_unstable();
        assert!(order.into_iter().eq(0..points.len()));
    }
}

#[test]
fn a_weak_design_that_leads_the_finalists_does_not_win() {
    // A design is a constant: its true cost. An episode's noise is twenty times the gap between two designs.
    let design = |cost: f32| {
        let node: Node = vocabulary().literal(Type::Number, evoteam_core::lanes::Vec2 { x: cost, y: 0.0 });
        Design::from(Team { programs: vec![vec![evoteam_core::program::Tree::new(&[node])]] })
    };
    let truth = |design: &Design| design.team().programs[0][0][0].literal.x;
    let spec = Arc::new(spec());
    for seed in 0..20 {
        let (problem, mut spent) = (Problem::new(spec.clone(), seed), 0);
        let run = |jobs: &[Job]| {
            let costs = jobs.iter().map(|job| {
                spent += job.episodes.len();
                let noise = |seed: u32| {
                    luck::rng(seed.into(), "noise", [truth(&job.design) as u64, 0]).random_range(-20.0..20.0)
                };
                Costs::new(
                    job.episodes.len(),
                    job.episodes.iter().map(|it| f64::from(truth(&job.design)) + noise(it.seed)),
                )
            });
            Ok(costs.collect())
        };
        let finalists = (0..30).rev().map(|cost| design(cost as f32)).collect();
        let winner = validation::choose(&problem, finalists, 20_000, run).unwrap().swap_remove(0);
        assert!(truth(&winner) <= 1.0 && spent <= 20_000);
    }
}
