//! Times the scoring of a fixed population on one thread, for `bench/rivals.py`.
//!
//! `populations FILE REPEATS` prints the mean fitness, the turns and the median seconds. Each line of the file is a
//! team, with `;` between its programs. Compiling the teams is timed; parsing them is not.

use std::path::Path;
use std::time::Instant;

use evoteam_core::lanes::SimdLevel;
use evoteam_core::program::Team;
use evoteam_core::settings::Document;
use evoteam_core::world::RunOptions;
use evoteam_core::{Episode, Job, Source, evaluator};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [file, repeats] = &arguments[..] else { return Err("usage: populations FILE REPEATS".into()) };
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global()?;

    let world = (evoteam_worlds::navigation::KIND.build)(&mut Document::parse(Source::new("", ""), Path::new(""))?)?;
    let spec = world.spec();
    let vocabulary = spec.vocabulary.as_ref().ok_or("navigation has a vocabulary")?;
    let mut designs = Vec::new();
    for line in Source::read(Path::new(file))?.text().lines() {
        let text: String =
            line.split(';').enumerate().map(|(agent, program)| format!("Agent{agent}: {program}\n")).collect();
        designs.push(Team::parse(&Source::new(file, &text), vocabulary, spec.agents)?.into());
    }
    let episodes: Vec<_> = spec.training_maps.clone().map(|map| Episode { map, layout: 0, seed: 1 + map }).collect();
    let jobs = Job::for_each(designs, episodes);

    let options = RunOptions { level: SimdLevel::from_env()?, costly_metrics: false, record: false };
    let (mut tables, mut seconds) = (Vec::new(), Vec::new());
    for _ in 0..repeats.parse::<usize>()?.max(1) {
        let start = Instant::now();
        tables = evaluator::evaluate(world.as_ref(), &jobs, options)?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    let total = |name| {
        spec.metric(name).map_or(0.0, |metric| tables.iter().flat_map(|table| table.column(metric)).sum::<f64>())
    };
    let fitness = total("fitness") / (jobs.len() * jobs[0].episodes.len()) as f64;
    println!("mean fitness {fitness:.4}, {} turns, {:.6} s", total("turns"), seconds[seconds.len() / 2]);
    Ok(())
}
