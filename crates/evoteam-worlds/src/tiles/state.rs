//! Agents that push tiles into holes, in lanes. The Tile World and negotiation are both played here.

use evoteam_core::arena::Turn;
use evoteam_core::lanes::{Bools, Ints, Lanes, Mask};
use evoteam_core::program::{Port, TeamCode, Value};
use evoteam_core::trace::{Frame, Look};
use serde::{Deserialize, Serialize};

use crate::grid::{Cell, Cells, FIRST_OWN_SENSOR, GridAgents, GridBatch, Map, ints};

/// What counts as progress when time runs out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ProgressMeasure {
    /// How much nearer each open hole is to a tile.
    Holes,
    /// How much nearer each agent is to its nearest tile: Iba's equation 19.3.
    Agents,
}

pub const TILE: u16 = FIRST_OWN_SENSOR;
pub const HOLE: u16 = FIRST_OWN_SENSOR + 1;

pub fn tiles(map: &Map) -> Vec<Cell> {
    map.marked('t').collect()
}

pub fn holes(map: &Map) -> Vec<Cell> {
    map.goals.iter().copied().chain(map.marked('o')).collect()
}

/// A tile or a hole. A lane lacks it once it is used up, or if its map has fewer than the others.
#[derive(Clone, Copy)]
pub struct TileOrHole<L: Lanes> {
    pub cell: Cells<L>,
    pub present: Bools<L>,
}

impl<L: Lanes> TileOrHole<L> {
    /// Transposes each lane's list of cells into a list of lane values.
    fn all(lanes: L, cells: &[Vec<Cell>]) -> Vec<Self> {
        let thing = |index: usize| Self {
            cell: Cells::collect(lanes, cells.iter().map(|cells| cells.get(index).copied().unwrap_or_default())),
            present: ints(lanes, cells.iter().map(|cells| (index < cells.len()).into())).is(1),
        };
        (0..cells.iter().map(Vec::len).max().unwrap_or(0)).map(thing).collect()
    }

    #[inline(always)]
    fn is_at(&self, cell: Cells<L>) -> Bools<L> {
        self.present & self.cell.equals(cell)
    }
}

/// A running minimum: the way from a cell to the nearest of those considered. Ties go to the first.
struct Nearest<L: Lanes> {
    from: Cells<L>,
    way: Cells<L>,
    length2: Ints<L>,
}

impl<L: Lanes> Nearest<L> {
    #[inline(always)]
    fn new(from: Cells<L>) -> Self {
        Self { from, way: from.all(Cell::default()), length2: from.x().all(i32::MAX) }
    }

    #[inline(always)]
    fn consider(&mut self, cell: Cells<L>, lanes: Bools<L>) {
        let way = cell - self.from;
        let nearer = lanes & self.length2.above(way.length2());
        self.way = Cells::select(nearer, way, self.way);
        self.length2 = Ints::select(nearer, way.length2(), self.length2);
    }
}

/// The agents, tiles and holes of a batch of episodes.
pub struct TileState<L: Lanes> {
    /// Each agent's `own` counts its moves.
    pub agents: GridAgents<L, Ints<L>>,
    /// A hole is present while it is open.
    pub holes: Vec<TileOrHole<L>>,
    /// For each hole, the one agent that may fill it. Empty if all may fill any.
    pub holders: Vec<Ints<L>>,
    tiles: Vec<TileOrHole<L>>,
    first_holes: Vec<TileOrHole<L>>,
    first_tiles: Vec<TileOrHole<L>>,
    progress: ProgressMeasure,
    running: Mask,
    turns: Ints<L>,
}

impl<L: Lanes> TileState<L> {
    /// On maps where agents have goals, those are the holes, and each is at first held by its owner.
    pub fn new(batch: &GridBatch<L>, progress: ProgressMeasure) -> Self {
        let lanes = batch.lanes;
        let zero = Ints::splat(lanes, 0);
        let agents = GridAgents::new(batch, 2, |_, _| zero);
        let things =
            |of: fn(&Map) -> Vec<Cell>| TileOrHole::all(lanes, &Vec::from_iter(agents.maps.iter().map(|map| of(map))));
        let (holes, tiles) = (things(holes), things(tiles));
        Self {
            holders: vec![zero; agents.maps[0].goals.len()],
            first_holes: holes.clone(),
            first_tiles: tiles.clone(),
            agents,
            holes,
            tiles,
            progress,
            running: Mask::NONE,
            turns: zero,
        }
    }

    #[inline(always)]
    pub fn reset(&mut self, team: &TeamCode) {
        self.agents.reset(team);
        self.holes.copy_from_slice(&self.first_holes);
        self.tiles.copy_from_slice(&self.first_tiles);
        (self.running, self.turns) = (self.agents.used, self.turns.all(0));
        for agent in &mut self.agents.all {
            agent.own = self.turns;
        }
        for (owner, holder) in self.holders.iter_mut().enumerate() {
            *holder = holder.all(owner as i32);
        }
    }

    #[inline(always)]
    pub fn next(&mut self) -> Option<Turn> {
        self.agents.next(self.running)
    }

    /// The lanes in which a hole is open, and an agent may fill it.
    #[inline(always)]
    pub fn holds(&self, agent: usize, hole: usize) -> Bools<L> {
        match self.holders.get(hole) {
            Some(holder) => self.holes[hole].present & holder.is(agent as i32),
            None => self.holes[hole].present,
        }
    }

    #[inline(always)]
    fn has_work(&self, agent: usize) -> Bools<L> {
        let mut lanes = self.holds(agent, 0);
        for hole in 1..self.holes.len() {
            lanes = lanes | self.holds(agent, hole);
        }
        lanes
    }

    #[inline(always)]
    fn way_to_tile(&self, from: Cells<L>) -> Cells<L> {
        let mut nearest = Nearest::new(from);
        for tile in &self.tiles {
            nearest.consider(tile.cell, tile.present);
        }
        nearest.way
    }

    #[inline(always)]
    fn has_tile(&self, cell: Cells<L>) -> Bools<L> {
        let mut lanes = self.tiles[0].is_at(cell);
        for tile in &self.tiles[1..] {
            lanes = lanes | tile.is_at(cell);
        }
        lanes
    }

    #[inline(always)]
    pub fn sense(&self, sensor: Port) -> Value<L> {
        let here = self.agents.current().cell;
        match sensor.kind {
            TILE => self.way_to_tile(here).vector(),
            HOLE => {
                let mut nearest = Nearest::new(here);
                for (number, hole) in self.holes.iter().enumerate() {
                    nearest.consider(hole.cell, self.holds(self.agents.me, number));
                }
                nearest.way.vector()
            }
            _ => self.agents.sense(sensor),
        }
    }

    /// Moves the agent whose turn it is, and any tile in its way.
    #[inline(always)]
    pub fn walk(&mut self, output: &Value<L>) {
        let turn = Bools::from_mask(self.agents.lanes, self.running);
        self.turns = self.turns.count(turn);
        let step = self.agents.intend(output, turn & self.has_work(self.agents.me));
        let target = self.agents.current().cell + step;
        let mut blocked = self.agents.is_blocked(target);
        let pushing = self.has_tile(target);
        if pushing.mask().any() {
            blocked = blocked | pushing & !self.push(target, target + step, pushing);
        }
        self.agents.go(target, blocked);
        let agent = self.agents.current_mut();
        agent.own = agent.own.count(!blocked);
    }

    /// Tries to push a tile from one cell to the next, and gives the lanes in which it gave way.
    #[inline(always)]
    fn push(&mut self, from: Cells<L>, to: Cells<L>, lanes: Bools<L>) -> Bools<L> {
        let mut pushed = lanes & !self.agents.is_blocked(to) & !self.has_tile(to);
        let mut filled = Bools::from_mask(self.agents.lanes, Mask::NONE);
        let mut open = filled;
        for number in 0..self.holes.len() {
            let meets = pushed & self.holes[number].is_at(to);
            let mine = self.holds(self.agents.me, number);
            let hole = &mut self.holes[number];
            hole.present = hole.present & !(meets & mine);
            (pushed, filled, open) = (pushed & (mine | !meets), filled | meets & mine, open | hole.present);
        }
        for tile in &mut self.tiles {
            let moves = pushed & tile.is_at(from);
            *tile = TileOrHole { cell: Cells::select(moves, to, tile.cell), present: tile.present & !(moves & filled) };
        }
        self.running &= open.mask();
        pushed
    }

    /// The Manhattan distance from a hole to the nearest of some tiles.
    #[inline(always)]
    fn gap(hole: &TileOrHole<L>, tiles: &[TileOrHole<L>]) -> Ints<L> {
        let mut least = hole.cell.x().all(i32::MAX);
        for tile in tiles {
            least = Ints::select(tile.present, least.min((tile.cell - hole.cell).manhattan()), least);
        }
        least
    }

    /// The counts from which the metrics follow.
    #[inline(always)]
    pub fn counts(&self) -> TileCounts<L> {
        let zero = self.turns.all(0);
        let mut filled = zero;
        let mut moves = zero;
        let mut progress = zero;
        for (hole, first) in self.holes.iter().zip(&self.first_holes) {
            filled = filled.count(first.present & !hole.present);
            if self.progress == ProgressMeasure::Holes {
                progress =
                    progress + (Self::gap(hole, &self.first_tiles) - Self::gap(hole, &self.tiles)).only(hole.present);
            }
        }
        for (number, agent) in self.agents.all.iter().enumerate() {
            moves = moves + agent.own;
            if self.progress == ProgressMeasure::Agents {
                let way = self.way_to_tile(agent.cell);
                let gain = (agent.cell + way - agent.start).manhattan() - way.manhattan();
                progress = progress + gain.only(self.has_work(number));
            }
        }
        TileCounts { filled, moves, progress }
    }

    /// The [metrics](super::metrics) of the Tile World in one lane.
    #[inline(never)]
    pub fn metrics(&self, counts: &TileCounts<L>, lane: usize) -> [f64; 7] {
        let [filled, moves, progress, turns] =
            [&counts.filled, &counts.moves, &counts.progress, &self.turns].map(|counts| f64::from(counts.get(lane)));
        let solved = !self.running.has(lane);
        let steps = (turns / self.agents.all.len() as f64).ceil();
        let fitness = self.agents.fitness(filled, solved.then_some(steps), progress);
        [fitness, solved.into(), filled, moves, steps, turns, self.agents.messages(lane)]
    }

    pub fn frame(&mut self) -> Frame {
        let mut shapes = Vec::new();
        for (number, hole) in self.holes.iter().enumerate().filter(|(_, hole)| hole.present.mask().has(0)) {
            let shape = hole.cell.get(0).shape(Look::Goal);
            shapes.push(match self.holders.get(number) {
                Some(holder) => shape.of(holder.get(0) as usize).labelled(char::from(b'a' + number as u8)),
                None => shape,
            });
        }
        let tiles = self.tiles.iter().filter(|tile| tile.present.mask().has(0));
        shapes.extend(tiles.map(|tile| tile.cell.get(0).shape(Look::Item)));
        self.agents.frame(shapes)
    }
}

/// The totals of each episode of a batch.
pub struct TileCounts<L: Lanes> {
    filled: Ints<L>,
    moves: Ints<L>,
    progress: Ints<L>,
}
