//! Runs one program in every agent of a fleet: from positions and goals to actions.

mod air;
mod guide;
mod rows;
mod senses;
mod settle;

use std::sync::Arc;

use evoteam_core::RunOptions;
use evoteam_core::comm::Channel;
use evoteam_core::luck::scramble;
use evoteam_core::program::{Code, Compiler, TeamCode, Vocabulary};
use evoteam_core::trace::{Message, TurnRecord};
use evoteam_core::{Design, Error, Interrupt, Result};

use super::fields::Field;
use super::sensors::{COST, FLOW, MOVE, PIBT, PRIORITY, SPEAK};
use super::site::{Site, WAIT};
use air::{Air, Bid, Call};
use guide::Guide;
pub(super) use guide::{LAYERS, MOST_KEPT};
use rows::Rows;
use settle::{Choice, Pibt};

/// How many agents have their turns in a trace. All of a large fleet's would not fit in memory.
const RECORDED: usize = 4;

/// A compiled program, with all else that its agents have in common.
#[derive(Clone)]
pub struct Policy {
    code: Arc<TeamCode>,
    is_pibt: bool,
    rounds: usize,
    channel: Channel,
    options: RunOptions,
}

impl Policy {
    pub(super) fn new(
        design: &Design,
        vocabulary: &Vocabulary,
        rounds: usize,
        channel: Channel,
        options: RunOptions,
    ) -> Result<Self> {
        let Some(team) = Some(design.team()).filter(|team| team.programs.len() == 1) else {
            let message = "a fleet runs one program in all agents: label its trees `all.cost:`, `all.move:` and so on, and breed it homogeneously";
            return Err(Error::Input(message.to_owned()));
        };
        let mut compiler = Compiler::default();
        let code = Arc::new(if options.record {
            compiler.compile_traced(team, vocabulary)
        } else {
            compiler.compile(team, vocabulary, false)
        });
        Ok(Self { code, is_pibt: vocabulary.of(team.programs[0][PRIORITY][0]).name == PIBT, rounds, channel, options })
    }
}

/// What an agent remembers.
#[derive(Clone, Debug, Default)]
struct Agent {
    cell: u32,
    /// The last other cell that it was in.
    previous: u32,
    goal: u32,
    field: Field,
    layer: usize,
    /// The least cost-to-go of this trip so far.
    least: i32,
    /// The steps since it was on a goal, since it lowered `least`, and since it moved.
    age: u32,
    stuck: u32,
    waited: u32,
    /// The other agents and the cells that it has seen at the starts of its trips.
    met: u32,
    surveyed: u32,
    /// The parts of its [`OWN`](super::sensors::OWN) word that last for a trip, and all of it.
    lasting: i32,
    word: i32,
    /// Its random bits of this step.
    luck: u32,
    /// Its broadcasts in this step, and the action that the last of them named.
    spoken: u32,
    named: Option<u8>,
}

/// The minds of all agents in one episode.
pub struct Planner {
    policy: Policy,
    guide: Guide,
    seed: u32,
    step: u32,
    agents: Vec<Agent>,
    choices: Vec<Choice>,
    /// The agent in each cell, counted from 1.
    occupants: Vec<u32>,
    sights: senses::Sights,
    /// A row for each agent, and one for each of its actions.
    agent_rows: Rows,
    move_rows: Rows,
    air: Air,
    pibt: Pibt,
    actions: Vec<u8>,
    turns: Vec<TurnRecord>,
}

impl Planner {
    /// A planner for an episode with this seed. There may be at most [`MAX_AGENTS`](super::MAX_AGENTS) agents.
    pub fn new(policy: Policy, site: Arc<Site>, agents: usize, seed: u32) -> Self {
        let guide = Guide::new(site, policy.options.level);
        Self::with_guide(policy, guide, agents, seed)
    }

    /// A planner for the next episode. On the same site it keeps the cost-to-go fields that were built.
    pub fn restart(self, site: &Arc<Site>, agents: usize, seed: u32) -> Self {
        if Arc::ptr_eq(site, &self.guide.site) {
            Self::with_guide(self.policy, self.guide, agents, seed)
        } else {
            Self::new(self.policy, site.clone(), agents, seed)
        }
    }

    fn with_guide(policy: Policy, guide: Guide, agents: usize, seed: u32) -> Self {
        let [agent_rows, move_rows] = [agents, 5 * agents].map(|count| {
            let mut rows = Rows::new(policy.options.level);
            rows.resize(count);
            rows
        });
        Self {
            seed: scramble(seed),
            step: 0,
            agents: vec![Agent::default(); agents],
            choices: vec![Choice::default(); agents],
            occupants: vec![0; guide.site.area()],
            sights: senses::Sights::new(guide.site.survey()),
            air: Air::new(policy.channel, &guide.site, agents, seed, policy.options.record),
            pibt: Pibt::default(),
            actions: vec![0; agents],
            turns: Vec::new(),
            agent_rows,
            move_rows,
            policy,
            guide,
        }
    }

    /// The action of each agent for the next step, given its cell and its goal. No two agents may share a cell.
    pub fn plan(&mut self, cells: &[u32], goals: &[u32]) -> &[u8] {
        self.plan_until(cells, goals, &Interrupt::default()).expect("nothing can trigger that switch")
    }

    /// The same, unless it is interrupted, after which the planner is of no more use. A large fleet's first step is long.
    pub fn plan_until(&mut self, cells: &[u32], goals: &[u32], interrupt: &Interrupt) -> Result<&[u8]> {
        interrupt.check()?;
        assert!(cells.len() == self.agents.len() && goals.len() == cells.len(), "each agent needs a cell and a goal");
        let code = self.policy.code.clone();
        let [cost, score, priority, speak] = [COST, MOVE, PRIORITY, SPEAK].map(|tree| code.of(0, tree));
        if self.step == 0 && FLOW.iter().any(|reading| reading.is_in(cost) || reading.is_in(score)) {
            let site = &self.guide.site;
            site.survey().add_flow(site, self.policy.options.level, interrupt)?;
        }
        self.step += 1;
        self.look(cells);
        self.start_trips(cost, goals, interrupt)?;
        self.sense_agents();

        let (site, priorities) = (&self.guide.site, self.agent_rows.evaluate(priority));
        for (index, ((agent, choice), &priority)) in
            self.agents.iter().zip(&mut self.choices).zip(priorities).enumerate()
        {
            (choice.targets, choice.own) = (site.neighbours[agent.cell as usize], Bid::new(priority, index));
            let wish = agent.field.action(agent.cell);
            choice.bid = choice.own.to(wish, agent.field.action(choice.targets[wish]));
        }
        if self.policy.rounds > 0 {
            self.talk(speak, 1);
        }

        self.sense_moves(score);
        [PRIORITY, MOVE, COST].into_iter().for_each(|tree| self.record(tree));
        let scores = self.move_rows.ordinals(score).as_chunks().0;
        self.choices.iter_mut().zip(scores).for_each(|(choice, scores)| choice.rank(scores));
        if self.policy.is_pibt {
            self.air.sent += self.pibt.settle(&mut self.choices, &self.occupants);
        } else {
            for round in 2..=self.policy.rounds {
                self.talk(speak, round);
                for (agent, choice) in self.choices.iter_mut().enumerate() {
                    choice.answer(&self.air.heard_by(agent).notes);
                }
            }
        }
        self.actions.iter_mut().zip(&self.choices).for_each(|(action, choice)| *action = choice.bid.action() as u8);
        Ok(&self.actions)
    }

    /// One round: each agent whose `speak` tree is above 0 broadcasts its bid.
    #[inline(never)]
    fn talk(&mut self, speak: &Code, round: usize) {
        self.sense_round(speak, round);
        self.record(SPEAK);
        let urges = self.agent_rows.evaluate(speak);
        for ((agent, choice), &urge) in self.agents.iter_mut().zip(&self.choices).zip(urges) {
            if urge > 0.0 && agent.spoken < self.air.budget {
                (agent.spoken, agent.named) = (agent.spoken + 1, Some(choice.bid.action() as u8));
                self.air.call(Call { from: choice.targets[WAIT], to: choice.target(), bid: choice.bid });
            }
        }
        self.air.broadcast(&self.guide.site, &self.occupants, self.step, round);
    }

    /// How many broadcasts there have been.
    pub fn messages(&self) -> u64 {
        self.air.sent
    }

    /// In a trace, notes the turns of a tree in the first agents. For `cost` those are the moves that they have now.
    fn record(&mut self, tree: usize) {
        let (code, recorded) = (self.policy.code.of(0, tree), if self.policy.options.record { RECORDED } else { 0 });
        for (index, agent) in self.agents.iter().enumerate().take(recorded) {
            let moves = self.guide.site.exits(agent.cell).map(|(action, _)| action);
            let turns: Vec<TurnRecord> = match tree {
                COST => moves.map(|action| self.guide.record(code, agent.layer, agent.cell, action)).collect(),
                MOVE => [WAIT]
                    .into_iter()
                    .chain(moves)
                    .map(|action| self.move_rows.record(code, 5 * index + action))
                    .collect(),
                _ => vec![self.agent_rows.record(code, index)],
            };
            self.turns.extend(turns.into_iter().map(|turn| TurnRecord {
                agent: index as u32,
                output: tree as u32,
                ..turn
            }));
        }
    }

    /// The messages and turns since the last call, if they are recorded.
    pub(super) fn take_log(&mut self) -> (Vec<Message>, Vec<TurnRecord>) {
        (self.air.take_log(), std::mem::take(&mut self.turns))
    }
}
