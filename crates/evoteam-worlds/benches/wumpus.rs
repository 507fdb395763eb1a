//! Episodes a second on one core, for the Wumpus World and for its literal reference.

#[path = "../tests/worlds/wumpus/literal/mod.rs"]
mod literal;
#[path = "../tests/worlds/wumpus/pair.rs"]
mod pair;

use std::hint::black_box;
use std::time::Instant;

use pair::{MIN_ENERGY, Pair, episodes, max_comm};

/// The rate of the fastest of many short runs, which other work on the machine disturbs least.
fn rate<T>(episodes: u32, run: impl Fn() -> T) -> f64 {
    let once = |_| {
        let start = Instant::now();
        black_box(run());
        f64::from(episodes) / start.elapsed().as_secs_f64()
    };
    (0..40).map(once).fold(0.0, f64::max)
}

fn main() -> evoteam_core::Result<()> {
    let ten_times = "[world]\ncarriers = 50\nfighters = 30\nrooms = 120\nwumpuses = 50\ngold = 100";
    let cases = [
        ("min-comm", "", &[][..], 500),
        ("min-energy", "", MIN_ENERGY, 500),
        ("max-comm", "", &max_comm(5, 3), 500),
        ("min-energy, 30% loss", "channel.loss = 0.3", MIN_ENERGY, 500),
        ("min-energy, ten times", ten_times, &[[2, 1, 1, 5], [4, 2, 1, 1], [5, 1, 50, 17]], 4),
    ];
    println!("{:24}{:>10}{:>10}{:>8}", "episodes a second", "skipping", "literal", "ratio");
    for (name, toml, tuples, count) in cases {
        let (pair, episodes) = (Pair::new(toml)?, episodes(count));
        let fast = rate(count, || pair.fast(tuples, &episodes));
        let few = &episodes[..count.div_ceil(20) as usize];
        let literal = rate(few.len() as u32, || few.iter().map(|&one| pair.literal(tuples, one)).collect::<Vec<_>>());
        println!("{name:24}{fast:10.0}{literal:10.0}{:8.1}", fast / literal);
    }
    Ok(())
}
