//! The built-in worlds against plain references, their rules and bad input.

mod exactness;
mod fleet;
mod maps;
mod navigation;
mod pursuit;
mod reference;
mod tiles;
mod traces;
mod trial;
mod wumpus;

use evoteam_core::{Job, World};

/// One metric of a team in the first `count` episodes.
fn measure(world: &dyn World, team: &str, metric: &str, count: u32) -> Vec<f64> {
    let jobs = Job::for_each([trial::team(world, team).unwrap().into()], trial::episodes(world, count));
    world.run(&jobs, trial::options(), &Default::default()).unwrap()[0]
        .column(world.spec().metric(metric).unwrap())
        .collect()
}

/// Its mean.
fn mean(world: &dyn World, team: &str, metric: &str, count: u32) -> f64 {
    measure(world, team, metric, count).iter().sum::<f64>() / f64::from(count)
}

/// What a world warns of.
fn cautions(world: &str, toml: &str, files: &[(&str, &str)]) -> String {
    trial::read(world, toml, files).unwrap().1.cautions().join("\n")
}

#[track_caller]
fn assert_refused<T>(result: evoteam_core::Result<T>, words: &str) {
    let Err(evoteam_core::Error::Input(message)) = result else { panic!("no error, where one should say: {words}") };
    assert!(message.contains(words), "`{words}` is missing from:\n{message}");
}
