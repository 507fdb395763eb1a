//! Runs one program in every agent of a fleet: from positions and goals to actions.

mod broadcasts;
mod cache;
mod conflicts;
mod program;
mod sensing;
mod state;
mod table;

use std::iter::once;
use std::sync::Arc;

use evoteam_core::luck::scramble;
use evoteam_core::program::Code;
use evoteam_core::trace::{Message, TurnRecord};
use evoteam_core::{Interrupt, Result};

use super::features::FleetMap;
use super::graph::WAIT;
use super::sensors::{COST, FLOW, MOVE, PRIORITY, SPEAK};
use broadcasts::{Bid, Broadcast, Broadcasts};
use cache::CostToGoCache;
pub(super) use cache::{LAYERS, MOST_KEPT};
use conflicts::{Choice, Pibt};
pub use program::FleetProgram;
pub use state::Planner;
use state::{AgentState, CellFlags};
use table::SensorTable;

/// How many agents have their turns in a trace. All of a large fleet's would not fit in memory.
const RECORDED: usize = 4;

impl Planner {
    /// A planner for an episode with this seed. There may be at most [`MAX_AGENTS`](super::MAX_AGENTS) agents.
    pub fn new(program: FleetProgram, map: Arc<FleetMap>, agents: usize, seed: u32) -> Self {
        let cache = CostToGoCache::new(map, program.options.level);
        Self::with_cache(program, cache, agents, seed)
    }

    /// A planner for the next episode. On an unchanged map it keeps the cached cost-to-go fields.
    pub fn restart(self, map: &Arc<FleetMap>, agents: usize, seed: u32) -> Self {
        if Arc::ptr_eq(map, &self.cache.map) {
            Self::with_cache(self.program, self.cache, agents, seed)
        } else {
            Self::new(self.program, map.clone(), agents, seed)
        }
    }

    fn with_cache(program: FleetProgram, cache: CostToGoCache, agents: usize, seed: u32) -> Self {
        let [agent_rows, move_rows] = [agents, 5 * agents].map(|count| {
            let mut rows = SensorTable::new(program.options.level);
            rows.resize(count);
            rows
        });
        Self {
            seed: scramble(seed),
            step: 0,
            agents: vec![AgentState::default(); agents],
            choices: vec![Choice::default(); agents],
            occupants: vec![0; cache.map.graph.area()],
            flags: CellFlags::new(cache.map.features()),
            broadcasts: Broadcasts::new(program.channel, &cache.map.graph, agents, seed, program.options.record),
            pibt: Pibt::default(),
            actions: vec![0; agents],
            turns: Vec::new(),
            agent_rows,
            move_rows,
            program,
            cache,
        }
    }

    /// The action of each agent for the next step, given its cell and its goal. No two agents may share a cell.
    pub fn plan(&mut self, cells: &[u32], goals: &[u32]) -> &[u8] {
        self.plan_until(cells, goals, &Interrupt::default()).expect("nothing can trigger that interrupt")
    }

    /// Like [`plan`](Self::plan), but interruptible, since a large fleet's first step is long. An interrupt spoils the planner.
    pub fn plan_until(&mut self, cells: &[u32], goals: &[u32], interrupt: &Interrupt) -> Result<&[u8]> {
        interrupt.check()?;
        assert!(cells.len() == self.agents.len() && goals.len() == cells.len(), "each agent needs a cell and a goal");
        let code = self.program.code.clone();
        let [cost, score, priority, speak] = [COST, MOVE, PRIORITY, SPEAK].map(|tree| code.of(0, tree));
        if self.step == 0 && FLOW.iter().any(|packed| packed.is_in(cost) || packed.is_in(score)) {
            let map = &self.cache.map;
            map.features().add_flow(&map.graph, self.program.options.level, interrupt)?;
        }
        self.step += 1;
        self.look(cells);
        self.start_trips(cost, goals, interrupt)?;
        self.sense_agents();

        let graph = &self.cache.map.graph;
        let priorities = self.agent_rows.evaluate(priority);
        for (index, ((agent, choice), &priority)) in
            self.agents.iter().zip(&mut self.choices).zip(priorities).enumerate()
        {
            (choice.targets, choice.own) = (graph.neighbours[agent.cell as usize], Bid::new(priority, index));
            let wish = agent.field.action(agent.cell);
            choice.bid = choice.own.to(wish, agent.field.action(choice.targets[wish]));
        }
        if self.program.rounds > 0 {
            self.broadcast_round(speak, 1);
        }

        self.sense_moves(score);
        [PRIORITY, MOVE, COST].into_iter().for_each(|tree| self.record(tree));
        let scores = self.move_rows.ordinals(score).as_chunks().0;
        self.choices.iter_mut().zip(scores).for_each(|(choice, scores)| choice.rank(scores));
        if self.program.is_pibt {
            self.broadcasts.sent += self.pibt.settle(&mut self.choices, &self.occupants);
        } else {
            for round in 2..=self.program.rounds {
                self.broadcast_round(speak, round);
                for (agent, choice) in self.choices.iter_mut().enumerate() {
                    choice.answer(&self.broadcasts.heard_by(agent).bids);
                }
            }
        }
        self.actions.iter_mut().zip(&self.choices).for_each(|(action, choice)| *action = choice.bid.action() as u8);
        Ok(&self.actions)
    }

    /// One round: each agent whose `speak` tree is above 0 broadcasts its bid.
    #[inline(never)]
    fn broadcast_round(&mut self, speak: &Code, round: usize) {
        self.sense_round(speak, round);
        self.record(SPEAK);
        let values = self.agent_rows.evaluate(speak);
        for ((agent, choice), &value) in self.agents.iter_mut().zip(&self.choices).zip(values) {
            if value > 0.0 && agent.spoken < self.broadcasts.budget {
                (agent.spoken, agent.named) = (agent.spoken + 1, Some(choice.bid.action() as u8));
                self.broadcasts.push(Broadcast { from: choice.targets[WAIT], to: choice.target(), bid: choice.bid });
            }
        }
        self.broadcasts.broadcast(&self.cache.map.graph, &self.occupants, self.step, round);
    }

    /// How many broadcasts there have been.
    pub fn messages(&self) -> u64 {
        self.broadcasts.sent
    }

    /// In a trace, notes the turns of a tree in the first agents. For `cost` those are the moves that they have now.
    fn record(&mut self, tree: usize) {
        let code = self.program.code.of(0, tree);
        let recorded = if self.program.options.record { RECORDED } else { 0 };
        for (index, agent) in self.agents.iter().enumerate().take(recorded) {
            let moves = self.cache.map.graph.exits(agent.cell).map(|(action, _)| action);
            let turns: Vec<TurnRecord> = match tree {
                COST => moves.map(|action| self.cache.record(code, agent.layer, agent.cell, action)).collect(),
                MOVE => once(WAIT).chain(moves).map(|action| self.move_rows.record(code, 5 * index + action)).collect(),
                _ => vec![self.agent_rows.record(code, index)],
            };
            for turn in turns {
                self.turns.push(TurnRecord { agent: index as u32, output: tree as u32, ..turn });
            }
        }
    }

    /// The messages and turns since the last call, if they are recorded.
    pub(super) fn take_log(&mut self) -> (Vec<Message>, Vec<TurnRecord>) {
        (self.broadcasts.take_log(), std::mem::take(&mut self.turns))
    }
}
