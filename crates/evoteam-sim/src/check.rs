//! The conformance check for authors of worlds.

use evoteam_core::lanes::{SimdLevel, Vec2};
use evoteam_core::program::{Node, Output, Primitive, Semantics, Team, Tree, Vocabulary};
use evoteam_core::{Design, Episode, Error, Interrupt, Job, Metrics, Result, Spec, World};
use evoteam_core::{RunOptions, Stage};

const TEAMS: usize = 3;
const EPISODES: usize = 4;

/// Runs a few designs in a world, and says what is wrong if it fails, or if an episode's metrics depend on anything but
/// its design and its seed. Every search, checkpoint and cluster relies on that.
pub fn check(world: &dyn World) -> Result<()> {
    let (spec, level) = (world.spec(), SimdLevel::from_env()?);
    let options = RunOptions { level, costly_metrics: true, record: false };
    let never = &Interrupt::default();
    let episodes = spec.draw(Stage::Training, 0, 0, EPISODES);
    let jobs = Job::for_each(probes(spec), episodes.as_slice());
    let (first, second) = (world.run(&jobs, options, never)?, world.run(&jobs, options, never)?);
    let cases = jobs.iter().flat_map(|job| job.episodes.iter().map(|&episode| (&job.design, episode)));
    let cases: Vec<_> = cases.zip(first.iter().flat_map(Metrics::rows)).collect();

    for (&((_, episode), first), second) in cases.iter().zip(second.iter().flat_map(Metrics::rows)) {
        let why = "when it is run again. Draw all luck from the seed, and let reset forget the last episode";
        agree(spec, episode, first, second, why)?;
    }
    let run_alone = |&((design, episode), first): &((&Design, Episode), &[f64])| {
        let why = "when it is run alone. Let reset forget the last episode, and give each luck and state of its own";
        let alone = world.run(&Job::for_each([design.clone()], [episode]), options, never)?;
        alone[0].rows().try_for_each(|alone| agree(spec, episode, first, alone, why))
    };
    // Each episode follows another one and then itself before anything is drawn. So drawing is not blamed for what an
    // episode leaves behind.
    cases.iter().rev().try_for_each(|case| run_alone(case).and_then(|()| run_alone(case)))?;
    for case @ &((design, episode), first) in cases.iter().rev() {
        let drawn = world.trace(design, episode, never)?.metrics;
        let why = "when it is drawn. Drawing must change nothing";
        agree(spec, episode, first, &drawn, why).or_else(|fault| run_alone(case).and(Err(fault)))?;
    }
    Ok(())
}

fn agree(spec: &Spec, episode: Episode, first: &[f64], other: &[f64], when: &str) -> Result<()> {
    let differs = |(a, b): (&f64, &f64)| a != b && !(a.is_nan() && b.is_nan());
    let Some(metric) = first.iter().zip(other).position(differs) else { return Ok(()) };
    let (seed, name, first, other) = (episode.layout, &spec.metrics[metric].name, first[metric], other[metric]);
    Err(Error::Failure(format!("in the episode with seed {seed}, `{name}` is {first}, but {other} {when}")))
}

/// A few designs to try a world with: teams that act on different sensors, with silence and with broadcast in turn.
pub fn probes(spec: &Spec) -> Vec<Design> {
    let Spec { vocabulary, facts, .. } = spec;
    let design = |number: usize| {
        let tree = |(index, output)| Tree::new(&[terminal(vocabulary, index, output, number + index)]);
        let program = spec.has_programs().then(|| vocabulary.outputs().iter().enumerate().map(tree).collect());
        Design::new(
            Team { programs: program.into_iter().collect() },
            if number == 1 { facts.silence() } else { facts.broadcast() },
        )
    };
    (0..TEAMS).map(design).collect()
}

/// The `number`-th of the sensors that a tree could be, with a constant after the last.
fn terminal(vocabulary: &Vocabulary, place: usize, output: &Output, number: usize) -> Node {
    let nodes = (0..vocabulary.primitives().len() as u16).map(|symbol| vocabulary.node(symbol));
    let fits = |node: &Node| node.gives == output.gives && vocabulary.allows(place, node.symbol);
    let is_sensor = |it: &Primitive| matches!(it.semantics, Semantics::Sense(_)) && !it.is_function();
    let sensors = nodes.filter(fits).filter(|&node| is_sensor(vocabulary.of(node)));
    let terminals: Vec<Node> = sensors.chain([vocabulary.literal(output.gives, Vec2 { x: 1.0, y: 0.0 })]).collect();
    terminals[number % terminals.len()]
}
