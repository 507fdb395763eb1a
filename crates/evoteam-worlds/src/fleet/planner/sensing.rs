//! Fills the rows with what each agent remembers, sees and hears. Nothing here looks beyond an agent's sight.

use std::hint::select_unpredictable;
use std::sync::LazyLock;

use evoteam_core::lanes::MAX_LANES;
use evoteam_core::luck::scramble;
use evoteam_core::program::Code;
use evoteam_core::{Interrupt, Result};

use super::broadcasts::{CellBids, CellSummary, HeardBids};
use super::cache::CostToGoCache;
use super::conflicts::Choice;
use super::state::{AgentState, BESIDE, CellFlags, NARROW, OCCUPIED, Planner, STILL};
use super::table::reads;
use crate::fleet::graph::{GridGraph, REVERSE, WAIT};
use crate::fleet::sensors as sense;

/// `Crowd` is 1 where one cell in this many holds an agent.
const CROWDED: f32 = 8.0;
/// How many cells of the path beyond a move are looked at. The last of them is just in sight.
const LOOKAHEAD: usize = 4;
/// How many agents' paths are followed together, to hide the latency of their look-ups.
const BLOCK: usize = 16;

/// The cheapest paths beyond an agent's four moves, step by step: each cell above the action that enters it.
type Paths = [[u32; 4]; LOOKAHEAD];

impl Planner {
    /// Notes where the agents are now.
    #[inline(never)]
    pub(super) fn look(&mut self, cells: &[u32]) {
        let (neighbours, CellFlags { cells: flags, empty }) = (&self.cache.map.graph.neighbours[..], &mut self.flags);
        flags.copy_from_slice(empty);
        for &cell in cells {
            flags[cell as usize] += OCCUPIED + STILL * u8::from(self.occupants[cell as usize] != 0);
            for &next in &neighbours[cell as usize][1..] {
                flags[next as usize] += BESIDE * u8::from(next != cell);
            }
        }
        self.agents.iter().for_each(|agent| self.occupants[agent.cell as usize] = 0);
        for ((number, agent), &cell) in (1..).zip(&mut self.agents).zip(cells) {
            if self.step == 1 {
                (agent.cell, agent.previous) = (cell, cell);
            } else {
                let moved = cell != agent.cell;
                agent.previous = select_unpredictable(moved, agent.cell, agent.previous);
                agent.waited = select_unpredictable(moved, 0, agent.waited.saturating_add(1));
            }
            (agent.cell, self.occupants[cell as usize]) = (cell, number);
        }
    }

    /// Gives each agent that has a new goal its cost-to-go field, for the crowds that it has seen.
    #[inline(never)]
    pub(super) fn start_trips(&mut self, cost: &Code, goals: &[u32], interrupt: &Interrupt) -> Result<()> {
        let mut starters = Vec::new();
        for (index, (agent, &goal)) in self.agents.iter_mut().zip(goals).enumerate() {
            if goal != agent.goal || self.step == 1 {
                // Halving keeps the counts within their bits on a fleet that never stops.
                let halve = u32::from(agent.cells_seen > 1 << 20);
                let (mut agents_seen, mut cells_seen) = (agent.agents_seen >> halve, agent.cells_seen >> halve);
                for cells in self.cache.map.graph.view(agent.cell) {
                    cells_seen += cells.len() as u32;
                    agents_seen += self.occupants[cells].iter().map(|&occupant| u32::from(occupant != 0)).sum::<u32>();
                }
                (agent.agents_seen, agent.cells_seen) = (agents_seen - 1, cells_seen);
                let crowd = CROWDED * agent.agents_seen as f32 / cells_seen as f32;
                agent.lasting =
                    sense::CROWD.near(crowd) | sense::RANK.of(scramble(self.seed.wrapping_add(index as u32)) >> 22);
                (agent.goal, agent.layer, agent.least, agent.age) =
                    (goal, CostToGoCache::layer(cost, crowd), i32::MAX, 0);
                starters.push((agent.layer, index));
            }
        }
        starters.sort_unstable_by_key(|&(layer, agent)| (layer, goals[agent]));
        for starters in starters.chunk_by(|a, b| a.0 == b.0).flat_map(|layer| layer.chunks(MAX_LANES)) {
            interrupt.check()?;
            let goals: Vec<u32> = starters.iter().map(|&(_, agent)| goals[agent]).collect();
            for (&(_, agent), field) in starters.iter().zip(self.cache.fields(cost, starters[0].0, &goals)) {
                self.agents[agent].field = field;
            }
        }
        Ok(())
    }

    /// Fills the rows for `priority`, and what the other trees share with it.
    #[inline(never)]
    pub(super) fn sense_agents(&mut self) {
        let graph = &self.cache.map.graph;
        let features = self.cache.map.features();
        let luck = scramble(self.seed.wrapping_sub(self.step));
        let [own, ages, costs, seen] =
            self.agent_rows.columns([sense::OWN, sense::TRIP_AGE, sense::TRIP_COST, sense::SEEN]);
        for (index, agent) in self.agents.iter_mut().enumerate() {
            let cell = agent.cell as usize;
            let to_go = agent.field.to_go(agent.cell);
            let is_home = agent.cell == agent.goal;
            let next = graph.neighbours[cell][agent.field.action(agent.cell)];
            agent.stuck = select_unpredictable((to_go < agent.least) | is_home, 0, agent.stuck.saturating_add(1));
            agent.least = agent.least.min(to_go);
            agent.age = if is_home { 0 } else { agent.age.saturating_add(1) };
            agent.word = agent.lasting
                | sense::STUCK.of(agent.stuck)
                | sense::WAITED.of(agent.waited)
                | sense::HOME.of(is_home)
                | sense::LEAVING.of(features.depths[next as usize] < features.depths[cell])
                | sense::HEMMED.of(features.exits[cell] <= 2);
            (agent.luck, agent.spoken, agent.named) = (scramble(luck.wrapping_add(index as u32)), 0, None);
            (own[index], ages[index], costs[index]) = (agent.word, agent.age as i32, to_go);
            seen[index] = sense::NOISE.of(scramble(agent.luck) & 63);
        }
    }

    /// Fills the rows for `speak`.
    #[inline(never)]
    pub(super) fn sense_round(&mut self, speak: &Code, round: usize) {
        if !reads(speak, sense::TALK) {
            return;
        }
        let [talk] = self.agent_rows.columns([sense::TALK]);
        for (index, (agent, choice)) in self.agents.iter().zip(&self.choices).enumerate() {
            let action = choice.bid.action();
            let here = agent.cell as usize;
            let there = choice.target() as usize;
            let contested = self.flags.beside(there) + u8::from(self.occupants[there] != 0) - 1;
            talk[index] = sense::ROUND.of(round as u32)
                | sense::CHANGED.of(agent.named != Some(action as u8))
                | sense::CONTESTED.of(contested)
                | sense::TOUCHING.of(self.flags.beside(here))
                | sense::TROUBLED.of(round > 1 && choice.is_troubled(self.broadcasts.heard_by(index)));
        }
    }

    /// Fills the words of the rows for `move` that the tree reads.
    #[inline(never)]
    pub(super) fn sense_moves(&mut self, score: &Code) {
        let Self { agents, choices, flags, cache, move_rows: rows, broadcasts, .. } = self;
        let graph = &cache.map.graph;
        let flags = &mut flags.cells[..];
        let edges = cache.map.features().edges();
        let words =
            [sense::OWN, sense::EDGE, sense::MOVE_EXTRA, sense::MOVE_RISE, sense::SEEN, sense::HEARD, sense::PATH];
        let [own, edge, extra, rise, seen, heard, path] =
            rows.columns(words).map(|column| &mut column.as_chunks_mut::<5>().0[..agents.len()]);
        let choices = &choices[..agents.len()];

        for (index, (agent, choice)) in agents.iter().zip(choices).enumerate() {
            let costs = &cache.costs(agent.layer)[agent.cell as usize];
            let to_go = agent.field.to_go(agent.cell);
            (own[index], edge[index]) = ([agent.word; 5], edges[agent.cell as usize]);
            for (action, &target) in choice.targets.iter().enumerate() {
                let climb = agent.field.to_go(target) - to_go;
                (rise[index][action], extra[index][action]) =
                    (climb, if action == WAIT { 0 } else { climb + costs[action] });
                seen[index][action] = see(agent, action, target, flags[target as usize] & !NARROW);
            }
        }
        if reads(score, sense::HEARD) {
            for (index, (choice, words)) in choices.iter().zip(heard).enumerate() {
                hear(choice, broadcasts.heard_by(index), words);
            }
        }
        if reads(score, sense::PATH) {
            let mut paths = [[[0; 4]; LOOKAHEAD]; BLOCK];
            for (block, (agents, words)) in agents.chunks(BLOCK).zip(path.chunks_mut(BLOCK)).enumerate() {
                follow(graph, agents, &mut paths);
                for (index, ((agent, paths), words)) in (BLOCK * block..).zip(agents.iter().zip(&paths).zip(words)) {
                    // A path may lead back through the agent's own cell, which it will have left.
                    flags[agent.cell as usize] ^= OCCUPIED;
                    look_ahead(paths, flags, &broadcasts.heard_by(index).summaries, words);
                    flags[agent.cell as usize] ^= OCCUPIED;
                    // A wait gets the word of the wished move, or 0 on the goal.
                    words[WAIT] = 0;
                    words[WAIT] = words[agent.field.action(agent.cell)];
                }
            }
        }
    }
}

/// What an agent sees of the cell that an action leads to.
#[inline(always)]
fn see(agent: &AgentState, action: usize, target: u32, flags: u8) -> i32 {
    let noise = sense::NOISE.of(agent.luck >> (6 * action) & 63);
    if action == WAIT {
        noise | sense::WAIT.of(agent.cell != agent.goal) | i32::from(flags & !(OCCUPIED | STILL))
    } else {
        // The agent itself is beside the cell. For a move into a wall the word means nothing.
        noise | sense::BACK.of(target == agent.previous) | i32::from(flags.wrapping_sub(BESIDE))
    }
}

/// What the wishes say about the cell that each action leads to.
#[inline(always)]
fn hear(choice: &Choice, heard: &HeardBids, words: &mut [i32; 5]) {
    let (bids, summaries) = (&heard.bids[..], &heard.summaries[..heard.bids.len()]);
    let own = bids[choice.targets[WAIT] as usize].occupant;
    let mut in_way = 0;
    let mut parts = [0; 5];
    for (action, (part, &target)) in parts.iter_mut().zip(&choice.targets).enumerate() {
        let CellBids { top, occupant } = bids[target as usize];
        let head_on = (target != choice.targets[WAIT]) & (occupant.action() == REVERSE[action]);
        in_way |= u32::from(head_on) << occupant.then();
        *part = sense::HEAD_ON.of(head_on)
            | sense::YIELD.of(head_on & occupant.beats(choice.own))
            | sense::OUTBID.of(top.beats(choice.own))
            | sense::RIVALS.of(summaries[target as usize].count.wrapping_sub(u8::from(own.names(action))) & 7);
    }
    for (action, word) in words.iter_mut().enumerate() {
        *word = parts[action] | sense::IN_WAY.of(in_way >> action & 1);
    }
}

/// What a cell adds to the [`PATH`](sense::PATH) word: by its [`OCCUPIED`] and [`NARROW`] bits with its occupant's wish
/// between them, and by the action that enters it.
static ENCOUNTERS: LazyLock<[[u16; 8]; 256]> = LazyLock::new(|| {
    let encounter = |state: u8, action: usize| {
        let is_met = state & OCCUPIED != 0 && (1..5).contains(&action);
        let oncoming = is_met && usize::from(state >> 1 & 7) == REVERSE[action];
        sense::QUEUE.of(is_met) | sense::ONCOMING.of(oncoming) | sense::BARRING.of(oncoming && state & NARROW != 0)
    };
    std::array::from_fn(|state| std::array::from_fn(|action| encounter(state as u8, action) as u16))
});

/// Finds the paths of some agents.
#[inline(never)]
fn follow(graph: &GridGraph, agents: &[AgentState], paths: &mut [Paths; BLOCK]) {
    let neighbours = graph.neighbours.as_flattened();
    for depth in 0..LOOKAHEAD {
        for (agent, paths) in agents.iter().zip(&mut *paths) {
            for way in 0..4 {
                let cell =
                    if depth == 0 { neighbours[5 * agent.cell as usize + 1 + way] } else { paths[depth - 1][way] >> 3 };
                let action = agent.field.action(cell);
                paths[depth][way] = neighbours[5 * cell as usize + action] << 3 | action as u32;
            }
        }
    }
}

/// Who stands on the path beyond each move. The nearest cell counts 4, and the farthest 1.
#[inline(always)]
fn look_ahead(paths: &Paths, flags: &[u8], summaries: &[CellSummary], words: &mut [i32; 5]) {
    let summaries = &summaries[..flags.len()];
    let encounters = &*ENCOUNTERS;
    for (way, word) in words[1..].iter_mut().enumerate() {
        let mut so_far = 0;
        let mut sum = 0;
        for steps in paths {
            let (cell, action) = (steps[way] as usize >> 3, steps[way] as usize & 7);
            let state = flags[cell] & (OCCUPIED | NARROW) | summaries[cell].action << 1;
            so_far += i32::from(encounters[usize::from(state)][action]);
            sum += so_far;
        }
        *word = sum;
    }
}
