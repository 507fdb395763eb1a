//! Lexicase selection, crowding, the mining of hard episodes and migration.

use std::sync::Arc;

use evoteam_core::program::Vocabulary;
use evoteam_core::{Cost, Costs, Design, Job, Spec, luck};
use evoteam_search::selection::{Selection, Selector};
use evoteam_search::{Problem, pareto};

use crate::strategies::{build, method, spec};

/// How often each member is drawn, out of 1.
fn frequencies(selection: Selection, costs: &[Costs]) -> Vec<f64> {
    const DRAWS: usize = 30_000;
    let (selector, rng) = (Selector::new(selection, 2, costs), &mut luck::rng(1, "test", [0; 2]));
    let mut shares = vec![0.0; costs.len()];
    (0..DRAWS).for_each(|_| shares[selector.draw(rng)] += 1.0 / DRAWS as f64);
    shares
}

#[test]
fn lexicase_draws_specialists_where_a_tournament_draws_the_generalist() {
    // Member 0 is the best in two episodes and member 1 in one. Member 2 has the best mean, and is best in none.
    // Most costs of an episode are equal, so epsilon is 0.
    let rows = [[0.0, 0.0, 90.0], [90.0, 90.0, 0.0], [5.0, 5.0, 5.0], [9.0; 3], [9.0; 3], [9.0; 3], [9.0; 3]];
    let costs = rows.map(|row| Costs::new(3, row));
    let lexicase = frequencies(Selection::Lexicase, &costs);
    assert!((lexicase[0] - 2.0 / 3.0).abs() < 0.01 && (lexicase[1] - 1.0 / 3.0).abs() < 0.01, "{lexicase:?}");
    // The best of seven wins a tournament of two unless both entrants are others.
    assert!((frequencies(Selection::Tournament, &costs)[2] - (1.0 - 36.0 / 49.0)).abs() < 0.01);
}

#[test]
fn lexicase_lets_pass_what_is_within_the_median_absolute_deviation_of_the_best() {
    let costs = [0.0, 1.5, 3.0, 5.0, 9.0].map(|cost| Costs::new(1, [cost]));
    let shares = frequencies(Selection::Lexicase, &costs);
    assert!((shares[0] - 0.5).abs() < 0.01 && (shares[1] - 0.5).abs() < 0.01, "{shares:?}");
}

#[test]
fn a_front_is_ordered_by_crowding_distance_with_its_ends_first() {
    // The distances of the inner points are 0.4, 1.0 and 1.6. The last two points are a repeat and a dominated one.
    let points = [[0.0, 10.0], [1.0, 9.0], [2.0, 8.0], [6.0, 4.0], [10.0, 0.0], [2.0, 8.0], [7.0, 7.0]];
    assert_eq!(pareto::order(&points.map(|point| point.map(Cost::from).to_vec())), [0, 4, 3, 2, 1, 6, 5]);
}

fn steering_problem() -> Problem {
    Problem::new(
        Arc::new(Spec { vocabulary: Vocabulary::steering(), facts: Default::default(), agents: 2, ..spec() }),
        1,
    )
}

#[test]
fn the_layouts_in_which_the_champion_did_worst_return_with_new_luck() {
    let settings = "search = { population = 4, episodes_each = 8, hard = 0.25, probes = 10 }";
    let mut search = build(method("evolution"), settings, steering_problem()).unwrap();
    let costs = |job: &Job| Costs::new(job.episodes.len(), job.episodes.iter().map(|it| f64::from(it.layout)));
    let mut probed = Vec::new();
    for _ in 0..2 {
        let jobs = search.ask();
        probed = jobs[jobs.len() - 1].episodes.to_vec();
        search.tell(jobs.clone(), jobs.iter().map(costs).collect());
    }
    assert_eq!(probed.len(), 20);
    probed.sort_by_key(|episode| std::cmp::Reverse(episode.layout));
    let episodes = search.ask().swap_remove(0).episodes;
    let met_again: Vec<_> = probed.iter().filter(|old| episodes.iter().any(|new| new.layout == old.layout)).collect();
    assert_eq!(met_again, [&probed[0], &probed[1]]);
    assert!(episodes.iter().all(|new| probed.iter().all(|old| old.seed != new.seed)));
}

#[test]
fn the_best_shared_program_migrates_into_each_agents_subpopulation() {
    let settings = r#"search = { population = 30, breeding = "coevolutionary", episodes_each = 1, hard = 0.0 }"#;
    let mut search = build(method("evolution"), settings, steering_problem()).unwrap();
    let jobs = search.ask();
    // Slots 20 to 29 hold shared programs. Slot 25 is the best of those, and slot 3 the best of all.
    let cost = |slot| Costs::new(1, [[(3, 0.0), (25, 1.0)].iter().find(|it| it.0 == slot).map_or(2.0, |it| it.1)]);
    search.tell(jobs.clone(), (0..30).map(cost).collect());
    let program = |design: &Design, agent| design.team().program(agent).clone();
    let (migrant, partners, next) = (&jobs[25].design, &jobs[3].design, search.ask());
    for (agent, slot) in [(0, 9), (1, 19)] {
        assert_eq!(program(&next[slot].design, agent), program(migrant, agent));
        assert_eq!(program(&next[slot].design, 1 - agent), program(partners, 1 - agent));
    }
}
