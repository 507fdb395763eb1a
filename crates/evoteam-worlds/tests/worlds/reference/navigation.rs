//! Navigation.

use std::collections::{BTreeSet, HashMap};

use super::language::{Expr, Vector, Word, unit};
use super::{Board, Cell, DIRECTIONS, Game, Words, add, manhattan};

/// For each cell that leads to a goal, the least (goals of others, other cells) that are left behind on the way.
type Costs = HashMap<Cell, (u32, u32)>;

fn costs(board: &Board, goal: Cell) -> Costs {
    let (mut costs, mut open) = (Costs::new(), BTreeSet::from([((0, 0), goal)]));
    while let Some(((goals, others), cell)) = open.pop_first() {
        if board.is_floor(cell) && !costs.contains_key(&cell) {
            costs.insert(cell, (goals, others));
            for next in DIRECTIONS.map(|way| add(cell, way)) {
                open.insert((
                    if board.goals.contains(&next) { (goals + 1, others) } else { (goals, others + 1) },
                    next,
                ));
            }
        }
    }
    costs
}

/// By goal, from when they are first needed.
#[derive(Default)]
struct Paths(HashMap<Cell, Costs>);

impl Words for Paths {
    fn evaluate(&mut self, game: &mut Game, expr: &Expr) -> Vector {
        let (here, goal) = (game.here(), game.board.goals[game.me]);
        if expr.word == Word::Goal {
            return game.to(goal);
        }
        let costs = self.0.entry(goal).or_insert_with(|| costs(game.board, goal));
        let least = DIRECTIONS.iter().filter_map(|&way| costs.get(&add(here, way))).min();
        let onward = |cell| least.is_some() && costs.get(&cell) == least;
        let (x, y) = game.first_way(onward);
        let if_free = |way| if game.is_free(add(here, way)) { way } else { (0, 0) };
        unit(match expr.word {
            Word::Path => (x, y),
            Word::Ahead => game.first_way(|cell| onward(cell) && game.is_free(cell)),
            Word::Left => if_free((-y, x)),
            Word::Right => if_free((y, -x)),
            Word::Back => if_free((-x, -y)),
            _ => game.first_way(|cell| game.is_free(cell)),
        })
    }
}

pub fn play(game: &mut Game) -> Vec<f64> {
    let (Board { starts, goals, .. }, mut paths) = (game.board, Paths::default());
    while game.at != *goals && game.next_step() {
        for (me, &goal) in goals.iter().enumerate() {
            if game.at[me] != goal {
                let target = add(game.at[me], game.turn(me, &mut paths));
                if game.is_free(target) {
                    game.at[me] = target;
                }
            }
        }
    }
    let under_way = (0..goals.len()).filter(|&i| game.at[i] != goals[i]);
    let progress: f64 =
        under_way.clone().map(|i| manhattan(starts[i], goals[i]) - manhattan(game.at[i], goals[i])).sum();
    let (arrived, solved) = ((goals.len() - under_way.count()) as f64, game.at == *goals);
    let fitness = 3000.0 * arrived + if solved { game.speed_bonus() } else { 100.0 * progress };
    vec![fitness, solved.into(), arrived, game.step.into(), game.turns, game.messages]
}
