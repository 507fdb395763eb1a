//! The numbers that are printed can be trusted, and no goal can be gamed.

use evoteam::Experiment;
use evoteam::core::luck;
use evoteam::statistics::{holm, rank_test, superiority};
use rand::RngExt;

use crate::{Desk, design, scores};

#[test]
fn intervals_hold_the_true_mean_as_often_as_they_claim() {
    let open = |seed: u32, episodes: u32| {
        let settings = [format!("seed={seed}"), format!("test.episodes={episodes}"), "world.maps=passage-train".into()];
        Experiment::open("navigation", &settings.each_ref().map(String::as_str)).unwrap()
    };
    let team = design(&open(0, 9), "all: (+ Goal (*2 (*2 Rand)))");
    let truth = scores(&open(0, 200_000), &team);
    let samples: Vec<_> = (1..=400).map(|seed| scores(&open(seed, 180), &team)).collect();
    for metric in ["fitness", "solved"] {
        let hits =
            samples.iter().filter(|sample| (sample[metric].low..=sample[metric].high).contains(&truth[metric].mean));
        let hits = hits.count();
        assert!((366..=394).contains(&hits), "{metric}: {hits} of 400, with a truth of {}", truth[metric].mean);
    }
}

#[test]
fn test_episodes_are_none_of_those_that_a_search_meets() {
    use evoteam::core::Stage;
    let experiment = Experiment::open("wumpus", &[]).unwrap();
    let seeds =
        |stage| (0..50).flat_map(|round| experiment.spec().draw(stage, 1, round, 2000)).map(|it| it.seed).collect();
    let [training, validation, test]: [std::collections::HashSet<u32>; 3] =
        [Stage::Training, Stage::Validation, Stage::Test].map(seeds);
    assert!(training.is_disjoint(&test) && validation.is_disjoint(&test) && training.is_disjoint(&validation));
}

#[test]
fn the_rank_test_equals_a_count_of_all_splits() {
    let rng = &mut luck::rng(1, "ranks", [0; 2]);
    for _ in 0..50 {
        let (all, cut): (Vec<f64>, usize) =
            ((0..11).map(|_| rng.random_range(0..8).into()).collect(), rng.random_range(1..11));
        let part = |bits: u32| -> Vec<f64> { (0..11).filter(|i| bits >> i & 1 == 1).map(|i| all[i]).collect() };
        let lead = |bits: u32| (superiority(&part(bits), &part(!bits)) - 0.5).abs();
        let splits: Vec<u32> = (0..1_u32 << 11).filter(|bits| bits.count_ones() as usize == cut).collect();
        let extreme = splits.iter().filter(|&&bits| lead(bits) >= lead((1 << cut) - 1) - 1e-12).count();
        assert!((rank_test(&all[..cut], &all[cut..]) - extreme as f64 / splits.len() as f64).abs() < 1e-12);
    }
    assert_eq!(holm(&[0.25, 0.0625, 0.1875, 0.75]), [0.5625, 0.25, 0.5625, 0.75]);
}

#[test]
fn eval_goes_through_the_maps_in_order_with_rising_seeds() {
    let desk = Desk::new();
    desk.write("two.txt", "; near\n0a\n\n; far\n0..a\n");
    let result = desk.json("eval navigation greedy --maps two.txt --seed 7 --repeats 2");
    let row = |episode: &serde_json::Value| format!("{} {} {}", episode["map"], episode["seed"], episode["fitness"]);
    let rows: Vec<String> = result["episodes"].as_array().unwrap().iter().map(row).collect();
    assert_eq!(rows, [r#""near" 7 7080"#, r#""far" 8 6920"#, r#""near" 9 7080"#, r#""far" 10 6920"#]);
    assert_eq!(result["mean"]["steps"], 2.0);
}

#[test]
fn other_maps_for_a_run_folder_are_also_its_test_maps() {
    let desk = Desk::new();
    desk.write("sealed.txt", "; sealed\n0#a\n")
        .run("evolve navigation --population 4 --generations 1 test.episodes=9 --out run");
    let map = |line: &str| desk.json(line)["episodes"][0]["map"].as_str().unwrap().to_owned();
    assert!(map("eval run greedy world.maps=sealed.txt").contains("sealed"));

    desk.write("mine.toml", "world.test_maps = 'passage-test'");
    assert_eq!(map("eval mine.toml greedy world.maps=sealed.txt"), map("eval run greedy"));
}

#[test]
fn a_run_says_what_could_mislead_in_its_scores() {
    let desk = Desk::new();
    desk.write("sealed.txt", "; vault\n0.a\n1#.\n#b#\n").write("idle.team", "all: [0,0]");
    let cautions =
        |line: &str| desk.json(&format!("evolve {line} --generations 1 test.episodes=9"))["cautions"].to_string();
    let found = cautions("navigation-paper --maps sealed.txt --population 1 search.team=idle.team");
    for words in ["`vault`: walls part agent 1", "world.walls", "world.test_maps", "`greedy` did better"] {
        assert!(found.contains(words), "{words} is not in {found}");
    }
    assert_eq!(
        cautions("navigation --population 1 search.team=shortest-path validation.prune=false")
            .matches("world.")
            .count(),
        0
    );
}

#[test]
fn eval_says_what_could_mislead_in_its_settings() {
    let desk = Desk::new();
    desk.write("vault.txt", "; vault\n0.a\n1#.\n#b#\n");
    let line = "eval navigation greedy --maps vault.txt";
    for text in [desk.run(line), desk.json(line)["cautions"].to_string()] {
        assert!(text.contains("`vault`: walls part agent 1") && !text.contains("world.test_maps"), "{text}");
    }
}

#[test]
fn intervals_of_shares_and_counts_stay_in_their_range() {
    let desk = Desk::new();
    let in_range = |interval: &[Option<f64>; 2], most: f64| interval[0] >= Some(0.0) && interval[1] <= Some(most);
    let study = desk.json("compare pursuit --seeds 2 --population 60 --generations 8 test.episodes=30 --metric solved");
    let score = &study["arms"][0]["score"];
    assert!(
        score["low"] != score["high"] && in_range(&[score["low"].as_f64(), score["high"].as_f64()], 1.0),
        "{score}"
    );
    let interval = &desk.json("eval wumpus min-energy --repeats 2 --seed 2")["interval"]["messages"];
    assert!(interval[0] == 0.0 && in_range(&[interval[0].as_f64(), interval[1].as_f64()], f64::MAX), "{interval}");
}
