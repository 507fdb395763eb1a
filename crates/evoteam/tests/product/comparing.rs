//! `compare`.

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
    assert!((episodes(0) * 8 / 10..=episodes(0)).contains(&episodes(2)), "the control has the first arm's budget");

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
    let (first, second) = (desk.json(&line("--seeds 2")), desk.json(&line("--seeds 3")));
    // Its seconds would differ if it had been run again.
    assert_eq!(first["arms"][0]["runs"][1], second["arms"][0]["runs"][1]);
    desk.refuses(&line("search.elites=1"), &["other settings"]);
    desk.refuses("compare tiles --out all/1-tiles/seed-1", &["in use"]);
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
    let page = desk.read("runs/reproduction/reproduction.md");
    for figure in page.split("src=\"").skip(1).filter_map(|rest| rest.split('"').next()) {
        assert!(desk.read(&format!("runs/reproduction/{figure}")).starts_with("<svg"));
    }
}
