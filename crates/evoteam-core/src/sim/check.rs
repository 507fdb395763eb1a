//! The conformance check for authors of worlds.

use crate::lanes::{SimdLevel, Vec2};
use crate::program::{Meaning, Node, Output, Team, Tree, Vocabulary};
use crate::world::{RunOptions, Stage};
use crate::{Design, Episode, Error, Job, Result, Spec, World};

const TEAMS: usize = 3;
const EPISODES: usize = 4;

/// Runs a few designs in a world, and says what is wrong if it fails, or if an episode's metrics depend on anything but
/// its design and its seed. Every search, checkpoint and cluster relies on that.
pub fn check(world: &dyn World) -> Result<()> {
    let (spec, level) = (world.spec(), SimdLevel::from_env()?);
    let options = RunOptions { level, costly_metrics: true, record: false };
    let episodes = spec.draw(Stage::Training, 0, 0, EPISODES);
    let jobs = Job::for_each(probes(spec), episodes.as_slice());
    let (first, second) = (world.run(&jobs, options)?, world.run(&jobs, options)?);

    for (job, (first, second)) in jobs.iter().zip(first.iter().zip(&second)).rev() {
        for (&episode, (first, second)) in episodes.iter().zip(first.rows().zip(second.rows())).rev() {
            let same = |other: &[f64], when: &str| agree(spec, episode, first, other, when);
            same(second, "when it is run again. Draw all luck from the seed, and let reset forget the last episode")?;
            let alone = world.run(&Job::for_each([job.design.clone()], [episode]), options)?;
            let why = "when it is run alone. Give each episode luck and state of its own";
            alone[0].rows().try_for_each(|alone| same(alone, why))?;
            same(&world.trace(&job.design, episode)?.metrics, "when it is drawn. Drawing must change nothing")?;
        }
    }
    Ok(())
}

fn agree(spec: &Spec, episode: Episode, first: &[f64], other: &[f64], when: &str) -> Result<()> {
    let differs = |(a, b): (&f64, &f64)| a != b && !(a.is_nan() && b.is_nan());
    let Some(metric) = first.iter().zip(other).position(differs) else { return Ok(()) };
    let (seed, name, first, other) = (episode.layout, &spec.metrics[metric].name, first[metric], other[metric]);
    Err(Error::Failure(format!("in the episode with seed {seed}, `{name}` is {first}, but {other} {when}")))
}

/// Teams that act on different sensors, with silence and with broadcast in turn.
fn probes(spec: &Spec) -> Vec<Design> {
    let design = |number: usize| Design {
        team: spec.vocabulary.as_ref().map(|vocabulary| {
            let tree = |(place, output)| Tree::new(&[terminal(vocabulary, place, output, number + place)]);
            Team { programs: vec![vocabulary.outputs().iter().enumerate().map(tree).collect()] }
        }),
        strategy: spec.facts.as_ref().map(|facts| if number == 1 { facts.silence() } else { facts.broadcast() }),
        policy: None,
    };
    (0..TEAMS).map(design).collect()
}

/// The `number`-th of the sensors that a tree could be, with a constant after the last.
fn terminal(vocabulary: &Vocabulary, place: usize, output: &Output, number: usize) -> Node {
    let nodes = (0..vocabulary.primitives().len() as u16).map(|symbol| vocabulary.node(symbol));
    let fits = |node: &Node| node.gives == output.gives && vocabulary.allows(place, node.symbol);
    let sensors = nodes.filter(fits).filter(|&node| matches!(vocabulary.of(node).meaning, Meaning::Sense(_)));
    let terminals: Vec<Node> = sensors.chain([vocabulary.literal(output.gives, Vec2 { x: 1.0, y: 0.0 })]).collect();
    terminals[number % terminals.len()]
}
