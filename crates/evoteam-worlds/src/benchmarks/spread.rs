//! Spread: agents must cover as many landmarks, without touching. The rules are those of `simple_spread` in mpe2.

use evoteam_core::settings::Document;
use evoteam_core::trace::{Look, Shape};
use evoteam_core::{Result, World, WorldKind, luck, settings};
use evoteam_sim::{Action, AgentBatch, Better, Content, Declaration, Layout, Observations, Role, Set, Sim, SimWorld};
use rand::RngExt;

/// Its line in the registry.
pub const KIND: WorldKind =
    WorldKind { name: "spread", about: "Particles that must cover as many landmarks, without touching", build };

settings! {
    /// The `[world]` table.
    pub struct SpreadSettings {
        /// How many agents there are, and how many landmarks.
        agents: usize = 3, in 2..=1000;
        /// The steps in an episode.
        steps: u32 = 25, in 1..=100_000;
    }
}

const MOVES: [[f64; 2]; 5] = [[0.0, 0.0], [-1.0, 0.0], [1.0, 0.0], [0.0, -1.0], [0.0, 1.0]];
const THRUST: f32 = 5.0;
const TIME_STEP: f32 = 0.1;
/// The share of its velocity that an agent keeps in a step.
const INERTIA: f32 = 0.75;
/// Two agents touch if their centres are nearer than this.
const DIAMETER: f32 = 0.3;
const CONTACT_FORCE: f32 = 100.0;
/// The depth over which the contact force sets in.
const CONTACT_MARGIN: f32 = 1e-3;
/// Beyond this distance, the contact force is lost in rounding.
const CONTACT_REACH: f32 = DIAMETER + 20.0 * CONTACT_MARGIN;

const NEAREST: &str = "all.move = unit(argmin(length(m.at) for m in marks).at - 0.3*velocity)";

fn build(document: &mut Document) -> Result<Box<dyn World>> {
    let SpreadSettings { agents, steps } = document.read("world")?;
    let role = Role::new(agents)
        .sensor("velocity", Content::Vector)
        .set("marks", Set::new(agents).field("at", Content::Vector))
        .set("peers", Set::new(agents - 1).field("at", Content::Vector))
        .action("move", Action::Nearest(MOVES.into()));
    let declaration =
        Declaration::new(steps).role("agent", role).metric("reward", Better::Max).baseline("nearest", NEAREST);
    Ok(Box::new(SimWorld::of(Layout::new(declaration, document)?, move || Spread::new(agents))))
}

type Point = [f32; 2];

fn way(from: Point, to: Point) -> Point {
    [to[0] - from[0], to[1] - from[1]]
}

fn length2([x, y]: Point) -> f32 {
    x * x + y * y
}

/// A batch of episodes. Each array holds them one after another.
#[derive(Default)]
pub struct Spread {
    agents: usize,
    /// Where each agent is.
    pub positions: Vec<Point>,
    /// Where each landmark is.
    pub marks: Vec<Point>,
    velocities: Vec<Point>,
    /// The mean return per agent of each episode.
    rewards: Vec<f64>,
}

impl Spread {
    /// A simulator for this many agents.
    pub fn new(agents: usize) -> Self {
        Self { agents, ..Self::default() }
    }
}

impl Sim for Spread {
    fn reset(&mut self, seeds: &[u32]) -> Result<()> {
        *self = Self::new(self.agents);
        for &seed in seeds {
            let mut rng = luck::rng(seed.into(), "spread", [0, 0]);
            for points in [&mut self.positions, &mut self.marks] {
                points.extend((0..self.agents).map(|_| [(); 2].map(|()| rng.random_range(-1.0..1.0))));
            }
        }
        self.velocities = vec![[0.0; 2]; self.positions.len()];
        self.rewards = vec![0.0; seeds.len()];
        Ok(())
    }

    fn observe(&mut self, out: &mut Observations) -> Result<()> {
        let n = self.agents;
        let [velocity, to_marks, to_peers] = out.vectors(["velocity", "marks.at", "peers.at"])?;
        velocity.copy_from_slice(&self.velocities);
        let mut rows = to_marks.chunks_exact_mut(n).zip(to_peers.chunks_exact_mut(n - 1));
        for (positions, marks) in self.positions.chunks_exact(n).zip(self.marks.chunks_exact(n)) {
            for ((agent, &here), (to_marks, to_peers)) in positions.iter().enumerate().zip(&mut rows) {
                to_marks.iter_mut().zip(marks).for_each(|(seen, &mark)| *seen = way(here, mark));
                for (peer, seen) in to_peers.iter_mut().enumerate() {
                    *seen = way(here, positions[peer + usize::from(peer >= agent)]);
                }
            }
        }
        Ok(())
    }

    fn step(&mut self, agents: &AgentBatch, _: &mut [bool]) -> Result<()> {
        let n = self.agents;
        let pushes = MOVES.map(|push| push.map(|part| part as f32 * THRUST));
        let mut forces = vec![[0.0; 2]; n];
        let states = self.positions.chunks_exact_mut(n).zip(self.velocities.chunks_exact_mut(n));
        let tasks = self.marks.chunks_exact(n).zip(agents.numbers("move")?.chunks_exact(n));
        for (((positions, velocities), (marks, moves)), reward) in states.zip(tasks).zip(&mut self.rewards) {
            forces.iter_mut().zip(moves).for_each(|(force, &option)| *force = pushes[option as usize]);
            add_contact_forces(positions, &mut forces);
            for ((position, velocity), force) in positions.iter_mut().zip(velocities).zip(&forces) {
                for axis in 0..2 {
                    position[axis] += velocity[axis] * TIME_STEP;
                    velocity[axis] = velocity[axis] * INERTIA + force[axis] * TIME_STEP;
                }
            }
            *reward -= f64::from(cost(positions, marks));
        }
        Ok(())
    }

    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<f64>> {
        Ok(episodes.iter().map(|&episode| self.rewards[episode]).collect())
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        let marks = self.marks.iter().map(|&[x, y]| Shape::new(Look::Goal, x, y).sized(0.1, 0.1));
        let agent =
            |(agent, &[x, y]): (usize, &Point)| Shape::new(Look::Agent, x, y).of(agent).sized(DIAMETER, DIAMETER);
        Ok(marks.take(self.agents).chain(self.positions.iter().take(self.agents).enumerate().map(agent)).collect())
    }
}

/// Pushes apart the agents that overlap, by a softplus of how deep they do.
fn add_contact_forces(positions: &[Point], forces: &mut [Point]) {
    for (a, &here) in positions.iter().enumerate() {
        for (b, &there) in positions[..a].iter().enumerate() {
            let apart = way(there, here);
            if length2(apart) < CONTACT_REACH * CONTACT_REACH {
                let distance = length2(apart).sqrt();
                let depth = (DIAMETER - distance) / CONTACT_MARGIN;
                let softplus = if depth > 20.0 { depth } else { libm::log1pf(libm::expf(depth)) };
                let strength = CONTACT_FORCE * CONTACT_MARGIN * softplus / distance.max(f32::MIN_POSITIVE.sqrt());
                for axis in 0..2 {
                    forces[a][axis] += strength * apart[axis];
                    forces[b][axis] -= strength * apart[axis];
                }
            }
        }
    }
}

/// Half the sum of each landmark's distance to its nearest agent, and half the mean of how many others an agent touches.
fn cost(positions: &[Point], marks: &[Point]) -> f32 {
    let nearest = |&mark: &Point| {
        let distances = positions.iter().map(|&here| length2(way(here, mark)));
        distances.fold(f32::MAX, |least, it| if it < least { it } else { least }).sqrt()
    };
    let touched = |(a, &here): (usize, &Point)| {
        positions[..a].iter().filter(|&&there| length2(way(here, there)) < DIAMETER * DIAMETER).count()
    };
    let contacts: usize = positions.iter().enumerate().map(touched).sum();
    0.5 * marks.iter().map(nearest).sum::<f32>() + contacts as f32 / positions.len() as f32
}
