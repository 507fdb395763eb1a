//! `compare`.

use evoteam::Recipe;
use evoteam::compare::Comparison;
use evoteam::report::{Chart, Mark, Series};
use evoteam::statistics::{Estimate, holm, median, rank_test, superiority};
use evoteam::text::number;

use crate::Desk;

const SMALL: &str = "search.generations=4 search.episodes_each=8 test.episodes=45";

#[test]
fn each_run_of_a_comparison_is_the_run_that_evolve_makes() {
    let desk = Desk::new();
    let study =
        desk.json(&format!("compare navigation --vary search.population=2,100 --seeds 6 --control {SMALL} --out all"));
    let alone = desk.json(&format!("evolve navigation search.population=100 --seed 4 {SMALL}"));
    assert_eq!(study["arms"][1]["runs"][3]["test"], alone["test"]);

    let contrast = &study["arms"][1]["contrast"];
    assert!(contrast["effect"] == 1.0 && contrast["difference"]["low"].as_f64() > Some(0.0), "{contrast}");
    // All six runs are ahead: 2 of the 924 splits are so extreme, and Holm doubles that.
    assert!((contrast["p"].as_f64().unwrap() - 4.0 / 924.0).abs() < 1e-12);
    let episodes = |arm: usize| study["arms"][arm]["runs"][0]["episodes"].as_u64().unwrap();
    assert!(
        (episodes(0) - 100..=episodes(0)).contains(&episodes(2)),
        "the control has the first arm's budget, less a generation"
    );

    let results = desk.read("all/results.csv");
    assert!(results.starts_with("arm,experiment,search.population,seed,metric,value,low,high\n"));
    assert!(results.contains(&format!(
        "search.population=100,navigation,100,4,fitness,{},",
        alone["test"]["fitness"].as_f64().unwrap()
    )));
}

#[test]
fn a_comparison_picks_up_its_own_runs_and_no_others() {
    let desk = Desk::new();
    let line = |more: &str| format!("compare tiles search.population=10 {SMALL} --out all {more}");
    let (first, file) = (desk.json(&line("--seeds 2")), "all/1-tiles/seed-2/experiment.toml");
    let second = desk.write(file, desk.read(file).replace("# ", "# In other words: ")).json(&line("--seeds 3"));
    // Its seconds would differ if it had been run again.
    assert_eq!(first["arms"][0]["runs"][1], second["arms"][0]["runs"][1]);
    desk.refuses(&line("search.elites=1"), &["other settings"]);
    desk.refuses("compare tiles --out all/1-tiles/seed-1", &["in use"]);
}

#[test]
fn a_run_that_was_finished_elsewhere_loses_its_checkpoint_too() {
    let desk = Desk::new();
    let line = format!("compare tiles --seeds 1 search.population=4 {SMALL} --out all");
    desk.run(&line);
    desk.write("all/1-tiles/seed-1/checkpoint.bin", "left by a worker").run(&line);
    assert!(!desk.path().join("all/1-tiles/seed-1/checkpoint.bin").exists());
}

#[test]
fn arms_of_one_name_are_told_apart() {
    let study = Desk::new().json(&format!("compare tiles tiles --seeds 1 search.population=4 {SMALL}"));
    assert_eq!([&study["arms"][0]["label"], &study["arms"][1]["label"]], ["tiles (1)", "tiles (2)"]);
}

#[test]
fn a_comma_in_brackets_or_quotes_belongs_to_its_value() {
    let values = ["'steps, turns'", r#""(, ""#, "{a=1,b=2}", "bob's.txt", "min(steps,9)"];
    let sweep = format!("goal={}", values.join(","));
    let arms = Comparison::new(vec![Recipe::open("tiles").unwrap()], &[sweep], 1).unwrap().arms;
    assert_eq!(arms.iter().map(|arm| arm.varied[0].1.as_str()).collect::<Vec<_>>(), values);
}

#[test]
fn nan_wins_no_comparison_and_zeros_tie() {
    let others = [1.0, 2.0, 3.0, 4.0];
    for nan in [f64::NAN, -f64::NAN] {
        assert!(superiority(&[nan; 4], &others).is_nan() && rank_test(&[nan; 4], &others).is_nan());
        assert!(median(&[1.0, 2.0, nan]).is_nan());
        let corrected = holm(&[nan, 0.25]);
        assert!(corrected[0].is_nan() && corrected[1] == 0.5);
    }
    assert_eq!((superiority(&[0.0; 4], &[-0.0; 4]), rank_test(&[0.0; 4], &[-0.0; 4])), (0.5, 1.0));
}

#[test]
fn numbers_that_are_small_or_close_keep_their_digits() {
    let texts = [-0.0, 3e-9, 0.0125, 12.0, 4321.4, f64::INFINITY, f64::NAN].map(number);
    assert_eq!(texts, ["0", "3.000e-9", "0.01250", "12", "4321", "inf", "NaN"]);

    let svg = |low: f64, high: f64| {
        let points = [(0.0, Estimate::from(low)), (1.0, Estimate::from(high))];
        Chart::new("", "", "", [Series::new("", Mark::Line, points)]).svg()
    };
    for (low, high, label) in [(12_000.0, 12_001.1, ">12000.4<"), (0.0, 1.1e-8, ">4e-9<"), (0.0, 11_000.0, ">4k<")] {
        assert!(svg(low, high).contains(label), "{label}");
    }
    assert!(svg(0.0, 5e-324).starts_with("<svg"));
}

#[test]
fn a_users_text_stays_text_in_a_spreadsheet() {
    let desk = Desk::new();
    desk.run(&format!("compare tiles --vary goal=-steps,min(steps,9) --seeds 1 search.population=4 {SMALL} --out all"));
    assert!(desk.read("all/results.csv").contains("goal=-steps,tiles,'-steps,1,'-steps,-"));
}

#[test]
fn a_verdict_follows_from_its_measurement() {
    let desk = Desk::new();
    // Two generations of five designs reach nothing that takes evolving, but what needs no search still holds.
    let claims = desk.json("reproduce --seeds 2 search.population=5 search.generations=2 test.episodes=100");
    assert_eq!([&claims["passage"][0]["verdict"], &claims["passage"][2]["verdict"]], ["fails", "unclear"]);
    assert_eq!([&claims["strategies"][0]["verdict"], &claims["strategies"][2]["verdict"]], ["holds", "fails"]);
    let results = |topic: &str| desk.read(&format!("runs/reproduction/{topic}/results.csv"));
    assert!(results("passage").contains("\nmute,") && results("breeding").contains("\nheterogeneous,"));
    let page = desk.read("runs/reproduction/reproduction.md");
    for figure in page.split("src=\"").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(desk.read(&format!("runs/reproduction/{figure}")).starts_with("<svg"));
    }
}
