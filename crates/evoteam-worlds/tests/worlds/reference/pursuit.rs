//! Pursuit.

use super::language::{Expr, Vector, Word};
use super::{Cell, DIRECTIONS, Game, Words, add, hash, manhattan};

struct Prey(Cell);

impl Words for Prey {
    fn evaluate(&mut self, game: &mut Game, expr: &Expr) -> Vector {
        let (me, asked, now) = (game.me, game.others[expr.address], Some(game.step));
        if expr.word == Word::Prey {
            if game.sees(me, self.0) { game.to(self.0) } else { (0.0, 0.0) }
        } else if asked != me
            && game.transmit(me, asked, 0) == now
            && game.sees(asked, self.0)
            && game.transmit(asked, me, 1) == now
        {
            game.to(self.0)
        } else {
            game.evaluate(&expr.arguments[0], self)
        }
    }
}

pub fn play(game: &mut Game) -> Vec<f64> {
    let (board, agents) = (game.board, game.at.len());
    let (mut prey, mut caught) = (Prey(board.prey.unwrap()), false);
    let around = |cell| DIRECTIONS.map(|way| add(cell, way));
    while !caught && game.next_step() {
        for me in 0..agents {
            let target = add(game.at[me], game.turn(me, &mut prey));
            if game.is_free(target) && target != prey.0 {
                game.at[me] = target;
            }
        }
        caught = around(prey.0).iter().all(|cell| game.at.contains(cell));
        if game.step.is_multiple_of(2) {
            let open = |cell: &Cell| game.is_free(*cell) && around(*cell).iter().all(|&cell| board.is_floor(cell));
            let ways: Vec<Cell> = around(prey.0).into_iter().filter(open).collect();
            let draw = hash(game.seed, &[game.step, agents as u32]) as usize >> 16;
            prey.0 = ways.get((draw * ways.len()) >> 16).copied().unwrap_or(prey.0);
        }
    }
    let distance = |agent: usize| manhattan(game.at[agent], prey.0);
    let earned = |agent: usize| match distance(agent) {
        1.0 => 3000.0,
        now => 100.0 * (manhattan(board.starts[agent], board.prey.unwrap()) - now),
    };
    let fitness = if caught { 3000.0 * agents as f64 + game.speed_bonus() } else { (0..agents).map(earned).sum() };
    let mean = (0..agents).map(distance).sum::<f64>() / agents as f64;
    vec![fitness, caught.into(), mean, game.step.into(), game.turns, game.messages]
}
