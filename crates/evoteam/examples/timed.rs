//! Times the Rust API, for the scripts in `bench/`.
//!
//! - `timed evolve EXPERIMENT [KEY=VALUE]...` and `timed eval EXPERIMENT DESIGN [KEY=VALUE]...` print their seconds.
//! - `timed population FILE REPEATS` scores fixed teams on one thread, and prints their mean fitness, their turns and the
//!   median seconds. Each line is a team, with `;` between its programs. Compiling is timed; parsing is not.

use std::error::Error;
use std::path::Path;
use std::time::Instant;

use evoteam::core::{Job, Source};
use evoteam::{Control, Design, Experiment};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> Result<(), Box<dyn Error>> {
    let (arguments, start): (Vec<String>, _) = (std::env::args().skip(1).collect(), Instant::now());
    match arguments.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        ["population", file, repeats] => return population(file, repeats.parse()?),
        ["evolve", name, ref settings @ ..] => drop(Experiment::open(name, settings)?.evolve()?),
        ["eval", name, design, ref settings @ ..] => {
            let experiment = Experiment::open(name, settings)?;
            experiment.evaluate(&experiment.design(design)?, &experiment.test_episodes(), &Control::all_cores()?)?;
        }
        _ => return Err("expected population, evolve or eval; the top of this example's source has their forms".into()),
    }
    println!("{:.6} s", start.elapsed().as_secs_f64());
    Ok(())
}

fn population(file: &str, repeats: usize) -> Result<(), Box<dyn Error>> {
    let experiment = Experiment::open("navigation-paper", &["world.test_maps=passage-train"])?;
    let (spec, control) = (experiment.spec(), Control::new(1, Default::default())?);
    let parse = |line: &str| {
        let text: String =
            line.split(';').enumerate().map(|(agent, program)| format!("Agent{agent}: {program}\n")).collect();
        Design::parse(&Source::new(file, &text), spec)
    };
    let designs = Source::read(Path::new(file))?.text().lines().map(parse).collect::<Result<Vec<_>, _>>()?;
    let jobs = Job::for_each(designs, experiment.episodes(1, 1)?);

    let (mut tables, mut seconds) = (Vec::new(), Vec::new());
    for _ in 0..repeats.max(1) {
        let start = Instant::now();
        tables = control.run(experiment.world(), &jobs, false)?;
        seconds.push(start.elapsed().as_secs_f64());
    }
    seconds.sort_by(f64::total_cmp);
    let total =
        |name| spec.metric(name).map_or(0.0, |metric| tables.iter().flat_map(|it| it.column(metric)).sum::<f64>());
    let fitness = total("fitness") / (jobs.len() * jobs[0].episodes.len()) as f64;
    println!("mean fitness {fitness:.4}, {} turns, {:.6} s", total("turns"), seconds[seconds.len() / 2]);
    Ok(())
}
