//! Times each grid world against its scalar reference, on one thread: `cargo bench -p evoteam-worlds --bench grids`.
//!
//! Both score 300 random teams in 32 episodes. The engine's time includes compiling the teams.

#[path = "../tests/worlds/reference/mod.rs"]
mod reference;
#[path = "../tests/worlds/trial.rs"]
mod trial;

use std::time::Instant;

use evoteam_core::{Design, Job, luck};
use reference::{Board, Expr, Rules};

/// The least seconds of several runs, and the total fitness.
fn time(mut score: impl FnMut() -> f64) -> (f64, f64) {
    let mut once = || {
        let (start, fitness) = (Instant::now(), score());
        (start.elapsed().as_secs_f64(), fitness)
    };
    (0..4).fold(once(), |best, _| (best.0.min(once().0), best.1))
}

fn main() {
    let rng = &mut luck::rng(1, "bench", [0; 2]);
    let hunts: Vec<_> = (0..32).map(|_| trial::random_map(rng, (11, 11), "0123P", 0.0)).collect();
    println!("SIMD level {}\nworld        engine ms  reference ms  ratio", trial::options().level.name());
    for (name, maps, settings) in [
        ("navigation", include_str!("../maps/passage-train.txt"), ""),
        ("tiles", include_str!("../maps/tile-world.txt"), ""),
        ("negotiation", include_str!("../maps/three-holes.txt"), "solo_costs = [16, 17, 4]"),
        ("pursuit", &hunts.join("\n"), ""),
    ] {
        let world = &*trial::on_maps(name, &format!("[world]\n{settings}"), maps).unwrap();
        let episodes = trial::episodes(world, 32);
        let team = |_| trial::team(world, &trial::random_team(rng, world, 5, &["@"])).unwrap();
        let teams: Vec<_> = (0..300).map(team).collect();

        let jobs = Job::for_each(teams.iter().cloned().map(Design::from), episodes.clone());
        let tables = || world.run(&jobs, trial::options(), &Default::default()).unwrap();
        let (engine, fitness) = time(|| tables().iter().flat_map(|table| table.column(0)).sum());

        let rules = Rules { solo_costs: vec![16, 17, 4], ..Rules::of(name) };
        let boards: Vec<_> = maps.trim().split("\n\n").map(Board::new).collect();
        let programs: Vec<_> = teams.iter().map(|team| Expr::of(team, trial::vocabulary(world))).collect();
        let games = || programs.iter().flat_map(|team| episodes.iter().map(move |episode| (team, episode)));
        let (plain, expected) = time(|| {
            games().map(|(team, episode)| rules.play(team, &boards[episode.map as usize], episode.seed)[0]).sum()
        });

        assert!((fitness - expected).abs() < 1e-3, "{name}: the engine gives {fitness}, the reference {expected}");
        println!("{name:12} {:9.1} {:13.1} {:6.1}", 1e3 * engine, 1e3 * plain, plain / engine);
    }
}
