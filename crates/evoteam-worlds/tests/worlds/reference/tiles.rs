//! The Tile World, with and without negotiation.

use std::collections::VecDeque;

use super::language::{Expr, Vector, Word};
use super::{Cell, Game, Words, add, manhattan, squared};

struct Hole {
    cell: Cell,
    open: bool,
    /// `None` if anybody may fill it.
    holder: Option<usize>,
    /// The recipient and the share of its owner's offer.
    offer: Option<(usize, f32)>,
    share: f32,
}

/// What is said, about whose hole, with whom, and at what share.
type Talk = (Word, usize, usize, f32);

struct TileState {
    tiles: Vec<Cell>,
    holes: Vec<Hole>,
    /// The offers of this turn.
    offers: Vec<Talk>,
    under_way: VecDeque<(u32, Talk)>,
}

impl TileState {
    fn held(&self, agent: usize) -> impl Iterator<Item = Cell> {
        self.holes
            .iter()
            .filter(move |hole| hole.open && hole.holder.is_none_or(|holder| holder == agent))
            .map(|hole| hole.cell)
    }

    fn for_sale(&self, owner: usize) -> bool {
        self.holes[owner].open && self.holes[owner].holder == Some(owner)
    }

    fn say(&mut self, game: &mut Game, talk @ (word, owner, partner, _): Talk) {
        let arrives = match word {
            Word::Propose => game.transmit(owner, partner, 0),
            Word::Accept => game.transmit(partner, owner, 1),
            _ => game.transmit(partner, owner, 2),
        };
        self.under_way.extend(arrives.map(|step| (step, talk)));
        self.hear(game.step);
    }

    fn hear(&mut self, step: u32) {
        while let Some((_, (word, owner, partner, share))) = self.under_way.pop_front_if(|talk| talk.0 <= step) {
            let (for_sale, hole) = (self.for_sale(owner), &mut self.holes[owner]);
            if for_sale && word == Word::Propose {
                hole.offer = Some((partner, share));
            } else if for_sale && hole.offer == Some((partner, share)) {
                hole.offer = None;
                if word == Word::Accept {
                    (hole.holder, hole.share) = (Some(partner), share);
                }
            }
        }
    }

    /// Whether the agent moved.
    fn walk(&mut self, game: &mut Game, way: Cell) -> bool {
        let (target, me) = (add(game.here(), way), game.me);
        if !game.is_free(target) || self.held(me).next().is_none() {
            return false;
        }
        if let Some(tile) = self.tiles.iter().position(|&tile| tile == target) {
            let behind = add(target, way);
            let hole = self.holes.iter().position(|hole| hole.open && hole.cell == behind);
            let foreign = hole.is_some() && !self.held(me).any(|cell| cell == behind);
            if !game.is_free(behind) || self.tiles.contains(&behind) || foreign {
                return false;
            }
            self.tiles[tile] = behind;
            if let Some(hole) = hole {
                self.holes[hole].open = false;
                self.tiles.remove(tile);
            }
        }
        game.at[me] = target;
        true
    }

    fn progress(&self, game: &Game) -> f64 {
        let gap = |hole: Cell, tiles: &[Cell]| tiles.iter().map(|&tile| manhattan(hole, tile)).fold(1e9, f64::min);
        let of_hole = |hole: &Hole| gap(hole.cell, &game.board.tiles) - gap(hole.cell, &self.tiles);
        let of_agent = |agent: usize| {
            let tile = nearest(game.at[agent], self.tiles.iter().copied());
            manhattan(game.board.starts[agent], tile) - manhattan(game.at[agent], tile)
        };
        if game.rules.agents_progress {
            (0..game.at.len()).filter(|&agent| self.held(agent).next().is_some()).map(of_agent).sum()
        } else {
            self.holes.iter().filter(|hole| hole.open).map(of_hole).sum()
        }
    }
}

fn nearest(here: Cell, cells: impl Iterator<Item = Cell>) -> Cell {
    cells.min_by_key(|&cell| squared(here, cell)).unwrap_or(here)
}

impl Words for TileState {
    fn evaluate(&mut self, game: &mut Game, expr: &Expr) -> Vector {
        let (me, other) = (game.me, game.others[expr.address]);
        match expr.word {
            Word::Propose if other != me && self.for_sale(me) => {
                self.offers.push((expr.word, me, other, expr.literal.0))
            }
            Word::Accept | Word::Reject if self.for_sale(other) => {
                if let Some((_, share)) = self.holes[other].offer.filter(|offer| offer.0 == me) {
                    self.say(game, (expr.word, other, me, share));
                }
            }
            _ => {}
        }
        game.to(match expr.word {
            Word::Hole | Word::Accept => nearest(game.here(), self.held(me)),
            _ => nearest(game.here(), self.tiles.iter().copied()),
        })
    }
}

pub fn play(game: &mut Game, owned: bool) -> Vec<f64> {
    let (board, agents) = (game.board, game.at.len());
    let hole = |(i, &cell)| Hole { cell, open: true, holder: owned.then_some(i), offer: None, share: 0.0 };
    let holes = if owned { &board.goals } else { &board.holes }.iter().enumerate().map(hole).collect();
    let mut state = TileState { tiles: board.tiles.clone(), holes, offers: Vec::new(), under_way: VecDeque::new() };
    let (mut moves, mut solved) = (vec![0.0; agents], false);
    while !solved && game.next_step() {
        state.hear(game.step);
        for (me, moves) in moves.iter_mut().enumerate() {
            if !solved {
                let way = game.turn(me, &mut state);
                for offer in std::mem::take(&mut state.offers) {
                    state.say(game, offer);
                }
                *moves += f64::from(state.walk(game, way));
                solved = state.holes.iter().all(|hole| !hole.open);
            }
        }
    }

    let filled = state.holes.iter().filter(|hole| !hole.open).count() as f64;
    let rest = if solved { game.speed_bonus() } else { 100.0 * state.progress(game) };
    let (all_moves, steps) = (moves.iter().sum(), game.step.into());
    let mut metrics = vec![3000.0 * filled + rest, solved.into(), filled, all_moves, steps, game.turns, game.messages];
    if owned {
        let (mut utilities, mut deals): (Vec<f64>, _) = (moves.iter().map(|moves| -moves).collect(), 0.0);
        for (owner, hole) in state.holes.iter().enumerate().filter(|(_, hole)| !hole.open) {
            let (reward, holder) = (f64::from(game.rules.solo_costs[owner]), hole.holder.unwrap());
            utilities[owner] += reward * (1.0 - f64::from(hole.share));
            utilities[holder] += reward * f64::from(hole.share);
            deals += f64::from(holder != owner);
        }
        if solved {
            let slack = f64::from(game.rules.steps + 1);
            let product: f64 = utilities.iter().map(|utility| slack + utility).product();
            metrics[0] = 3000.0 * filled + 80.0 * product / slack.powi(agents as i32 - 1);
        }
        metrics.push(deals);
        metrics.extend(utilities);
    }
    metrics
}
