//! The agents' part of a step in a batch of episodes: their messages, and their programs with a row in each lane.

use std::ops::Range;
use std::sync::Arc;

use super::language::{FIELD, HEARD};
use super::layout::POSITION;
use super::network::{Network, Scene};
use super::{Action, Content, Heard, Layout, Rows, Slot, dot};
use evoteam_core::RunOptions;
use evoteam_core::lanes::{LaneJob, Lanes, MAX_LANES, Mask, SimdLevel, Vec2};
use evoteam_core::program::{Code, Compiler, Host, Interpreter, Port, TeamCode, Type, Value};
use evoteam_core::strategy::Strategy;
use evoteam_core::trace::{EffectRecord, Frame, Shape, TurnRecord};
use evoteam_core::{Design, Result};

/// A design that is ready to run.
pub struct Plan {
    team: Option<TeamCode>,
    /// Whether all agents run one program, and so can share lanes.
    shared: bool,
    strategy: Strategy,
}

impl Plan {
    /// Compiles a design. To `record`, its code tells which branches it takes.
    pub fn new(layout: &Layout, design: &Design, compiler: &mut Compiler, record: bool) -> Result<Arc<Self>> {
        let vocabulary = &layout.spec.vocabulary;
        let team = match layout.spec.has_programs() {
            true if record => Some(compiler.compile_traced(design.required_team()?, vocabulary)),
            true => Some(compiler.compile(design.required_team()?, vocabulary, true)),
            false => None,
        };
        let shared = design.team().programs.len() <= 1;
        Ok(Arc::new(Self { team, shared, strategy: design.strategy.clone() }))
    }
}

/// An episode and an agent.
type Row = (usize, usize);

/// The agents of a batch of episodes. In each step, fill in what they [observe](Self::observations), let them
/// [decide](Self::decide), and read their [actions](Self::actions).
pub struct AgentBatch {
    layout: Arc<Layout>,
    level: SimdLevel,
    /// Each plan with its episodes.
    plans: Vec<(Arc<Plan>, Range<usize>)>,
    step: u32,
    observations: Rows,
    actions: Rows,
    networks: Vec<Network>,
    turns: Vec<u64>,
    /// The commands of this step: the sender, the rank of the recipient and the value.
    commands: Vec<(Row, usize, Vec2<f32>)>,
    /// The turns since the last frame, and the effects of the one at hand. Recorded turns are taken one at a time.
    records: Option<Vec<TurnRecord>>,
    effects: Vec<EffectRecord>,
}

impl AgentBatch {
    /// Starts an episode for each plan, with the seed of its channel's luck.
    pub fn new(layout: &Arc<Layout>, episodes: &[(Arc<Plan>, u32)], options: RunOptions) -> Self {
        let mut plans: Vec<(Arc<Plan>, Range<usize>)> = Vec::new();
        for run in episodes.chunk_by(|a, b| Arc::ptr_eq(&a.0, &b.0)) {
            let start = plans.last().map_or(0, |(_, before)| before.end);
            plans.push((run[0].0.clone(), start..start + run.len()));
        }
        let network = |(plan, seed): &(Arc<Plan>, u32)| Network::new(layout, &plan.strategy, *seed, options.record);
        Self {
            layout: layout.clone(),
            level: options.level,
            plans,
            step: 0,
            observations: Rows::new(layout.fields.len(), episodes.len(), layout.spec.agents),
            actions: Rows::new(layout.actions.len(), episodes.len(), layout.spec.agents),
            networks: episodes.iter().map(network).collect(),
            turns: vec![0; episodes.len()],
            commands: Vec::new(),
            records: options.record.then(Vec::new),
            effects: Vec::new(),
        }
    }

    /// The declaration.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The step that was last decided, counted from 1.
    pub fn step(&self) -> u32 {
        self.step
    }

    /// Forgets what was observed, and gives the table for the next step.
    pub fn observations(&mut self) -> &mut Rows {
        self.observations.clear();
        &mut self.observations
    }

    /// Takes the next step in the episodes that are `running`.
    pub fn decide(&mut self, running: &[bool]) -> Result<()> {
        self.step += 1;
        let scene = Scene { layout: &self.layout, rows: &self.observations, episode: 0, step: self.step };
        for (episode, network) in self.networks.iter_mut().enumerate() {
            if running[episode] {
                Scene { episode, ..scene }.check()?;
                network.exchange(Scene { episode, ..scene });
            } else {
                network.heard.clear();
            }
        }
        self.actions.values_mut().fill(Vec2::default());
        let rows = |(plan, episodes): &(Arc<Plan>, Range<usize>)| {
            episodes.len() * if plan.shared { self.layout.spec.agents } else { 1 }
        };
        let lanes = self.plans.iter().map(rows).max().unwrap_or(1).min(self.level.most_lanes());
        self.level.dispatch(lanes, Step { agents: self, running });
        self.post_commands();
        Ok(())
    }

    /// Sends the commands in the order of their senders, whatever lanes those had.
    fn post_commands(&mut self) {
        self.commands.sort_by_key(|&(sender, ..)| sender);
        for own in self.commands.chunk_by(|a, b| a.0 == b.0) {
            let (episode, agent) = own[0].0;
            let scene = Scene { layout: &self.layout, rows: &self.observations, episode, step: self.step };
            self.networks[episode].post(scene, agent, own.iter().map(|&(_, rank, value)| (rank, value)));
        }
        self.commands.clear();
    }

    /// What was decided, by [action](Layout::actions). It is 0 for an agent that took no turn.
    pub fn actions(&self) -> &Rows {
        &self.actions
    }

    /// The facts that have arrived in this step of an episode.
    pub fn heard(&self, episode: usize) -> &[Heard] {
        &self.networks[episode].heard
    }

    /// Whether an agent took part in this step.
    pub fn is_present(&self, episode: usize, agent: usize) -> bool {
        self.scene(episode).is_present(agent)
    }

    fn scene(&self, episode: usize) -> Scene<'_> {
        Scene { layout: &self.layout, rows: &self.observations, episode, step: self.step }
    }

    /// An episode's messages, steps and turns.
    pub(super) fn counts(&self, episode: usize) -> [u64; 3] {
        [self.networks[episode].messages, self.step.into(), self.turns[episode]]
    }

    /// What has happened in the first episode since the last call. Without `shapes`, it shows the agents' positions.
    pub(super) fn frame(&mut self, mut shapes: Vec<Shape>) -> Frame {
        if shapes.is_empty() {
            let scene = self.scene(0);
            let disc = |agent| scene.get(POSITION, agent).map(|at| dot(agent, at.x, at.y));
            shapes.extend(scene.agents().filter_map(disc));
        }
        let turns = self.records.as_mut().map(std::mem::take).unwrap_or_default();
        Frame { step: self.step, shapes, messages: self.networks[0].take_log(), turns }
    }

    /// Decides one action of rows that share a program. Where a mask allows nothing, the first option is taken.
    #[inline(always)]
    fn act<L: Lanes>(&mut self, interpreter: &mut Interpreter<L>, team: &TeamCode, slot: &Slot, rows: &[Row]) {
        let mut highest = [None; MAX_LANES];
        for (option, output) in slot.outputs.clone().enumerate() {
            let code = team.of(rows[0].1, output);
            self.run(interpreter, code, rows);
            for (lane, &(episode, agent)) in rows.iter().enumerate() {
                let value = match slot.action {
                    Action::Value(Content::Vector) | Action::Nearest(_) => interpreter.output(code).get(lane),
                    _ => number(interpreter.output(code).x.get(lane)),
                };
                let action = &mut self.actions[(slot.field, episode, agent)];
                let allows = |option| self.observations.allows(slot.field, episode, agent, option);
                match &slot.action {
                    Action::Value(_) => *action = finite(value),
                    Action::Nearest(options) => *action = number(nearest(options, finite(value), allows) as f32),
                    Action::Choice(_) if allows(option) && highest[lane].is_none_or(|highest| value.x > highest) => {
                        // Any number beats NaN, which `max` passes over.
                        (highest[lane], *action) = (Some(value.x.max(f32::NEG_INFINITY)), number(option as f32));
                    }
                    Action::Choice(_) => {}
                }
                self.turns[episode] += 1;
                if let Some(records) = &mut self.records {
                    let (agent, output, effects) = (agent as u32, output as u32, std::mem::take(&mut self.effects));
                    records.push(TurnRecord { agent, output, value, effects, ..interpreter.record(code, lane) });
                }
            }
        }
    }

    /// Runs a tree, and notes its commands.
    #[inline(always)]
    fn run<L: Lanes>(&mut self, interpreter: &mut Interpreter<L>, code: &Code, rows: &[Row]) {
        let effects = self.records.is_some().then_some(&mut self.effects);
        interpreter.run(
            code,
            Mask::first(rows.len()),
            &mut Readers {
                networks: &mut self.networks,
                rows,
                effects,
                observations: &self.observations,
                step: self.step,
                steps: self.layout.declaration.steps,
            },
        );
        let sent = interpreter.sent(code.posts());
        for post in sent.posts() {
            for lane in sent.lanes(post) {
                let value = sent.value(post).get(lane).tidy();
                let value = if post.port.kind == Type::Number as u16 { number(value.x) } else { value };
                self.commands.push((rows[lane], post.port.index.into(), value));
            }
        }
    }
}

fn number(x: f32) -> Vec2<f32> {
    Vec2 { x, y: 0.0 }
}

/// NaN becomes 0, and infinity the largest number.
fn finite(value: Vec2<f32>) -> Vec2<f32> {
    let [x, y] = [value.x, value.y].map(|part| if part.is_nan() { 0.0 } else { part.clamp(f32::MIN, f32::MAX) });
    Vec2 { x, y }
}

/// The first of the allowed options that are nearest to a value.
fn nearest(options: &[[f64; 2]], value: Vec2<f32>, allows: impl Fn(usize) -> bool) -> usize {
    let distance2 = |&option: &usize| {
        let [x, y] = options[option];
        (x - f64::from(value.x)).powi(2) + (y - f64::from(value.y)).powi(2)
    };
    (0..options.len())
        .filter(|&option| allows(option))
        .min_by(|a, b| distance2(a).total_cmp(&distance2(b)))
        .unwrap_or(0)
}

/// The programs of one step.
struct Step<'a> {
    agents: &'a mut AgentBatch,
    running: &'a [bool],
}

impl LaneJob for Step<'_> {
    type Output = ();

    fn run<L: Lanes>(self, lanes: L) {
        let Self { agents, running } = self;
        let (layout, plans) = (agents.layout.clone(), std::mem::take(&mut agents.plans));
        let (mut interpreter, mut rows) = (Interpreter::new(lanes), Vec::new());
        let width = if agents.records.is_some() { 1 } else { L::COUNT };
        for (plan, episodes) in &plans {
            let Some(team) = &plan.team else { continue };
            for role in layout.roles.iter().filter(|role| !role.actions.is_empty()) {
                let all = role.agents.clone().flat_map(|agent| episodes.clone().map(move |episode| (episode, agent)));
                rows.clear();
                rows.extend(all.filter(|&(episode, agent)| running[episode] && agents.is_present(episode, agent)));
                for rows in rows.chunk_by(|a, b| plan.shared || a.1 == b.1).flat_map(|rows| rows.chunks(width)) {
                    for slot in &role.actions {
                        lanes.kernel(
                            #[inline(always)]
                            || agents.act(&mut interpreter, team, slot, rows),
                        );
                    }
                }
            }
        }
        agents.plans = plans;
    }
}

/// The mailboxes of the rows in the lanes.
struct Readers<'a> {
    networks: &'a mut [Network],
    observations: &'a Rows,
    step: u32,
    steps: u32,
    rows: &'a [Row],
    effects: Option<&'a mut Vec<EffectRecord>>,
}

impl<L: Lanes> Host<L> for Readers<'_> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        for (lane, &(episode, agent)) in self.rows.iter().enumerate() {
            let (index, network) = (usize::from(sensor.index), &self.networks[episode]);
            let value = match sensor.kind {
                FIELD => self.observations[(index, episode, agent)],
                HEARD => network.value(agent, index),
                _ => number(network.sent(agent, index).map_or(self.steps, |sent| self.step - sent) as f32),
            };
            out.set(lane, value);
        }
    }

    /// `Receive`.
    #[inline(always)]
    fn effect(&mut self, port: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let mut answered = Mask::NONE;
        for lane in lanes {
            let (episode, agent) = self.rows[lane];
            let answer = self.networks[episode].read(agent);
            if let Some(value) = answer {
                out.set(lane, value);
                answered |= Mask(1 << lane);
            }
            if let Some(effects) = &mut self.effects {
                effects.push(EffectRecord { port, answer, changes: Vec::new() });
            }
        }
        answered
    }
}
