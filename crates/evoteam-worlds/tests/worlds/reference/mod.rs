//! The rules of the grid worlds, plainly: one episode at a time, walking the trees. It shares no code with the engine.

mod language;
mod navigation;
mod pursuit;
mod tiles;

use std::collections::VecDeque;

pub use language::Expr;
use language::{Letter, Vector, tidy};

pub type Cell = (i32, i32);

const DIRECTIONS: [Cell; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];

fn add(a: Cell, b: Cell) -> Cell {
    (a.0 + b.0, a.1 + b.1)
}

fn manhattan(a: Cell, b: Cell) -> f64 {
    ((a.0 - b.0).abs() + (a.1 - b.1).abs()).into()
}

fn squared(a: Cell, b: Cell) -> i32 {
    (a.0 - b.0).pow(2) + (a.1 - b.1).pow(2)
}

fn mix(mut x: u32) -> u32 {
    x = (x ^ x >> 16).wrapping_mul(0x7feb_352d);
    x = (x ^ x >> 15).wrapping_mul(0x846c_a68b);
    x ^ x >> 16
}

fn hash(seed: u32, parts: &[u32]) -> u32 {
    parts.iter().fold(mix(seed), |hash, &part| mix(hash.wrapping_add(part)))
}

/// A map, from its rows of signs.
pub struct Board {
    rows: Vec<Vec<u8>>,
    starts: Vec<Cell>,
    goals: Vec<Cell>,
    tiles: Vec<Cell>,
    holes: Vec<Cell>,
    prey: Option<Cell>,
}

impl Board {
    pub fn new(text: &str) -> Self {
        let rows: Vec<Vec<u8>> = text.lines().filter(|line| !line.starts_with(';')).rev().map(Into::into).collect();
        let find = |signs: &str| -> Vec<Cell> {
            let cells = || (0..rows.len()).rev().flat_map(|y| (0..rows[0].len()).map(move |x| (x, y)));
            let rows = &rows;
            let places = signs.bytes().flat_map(|sign| cells().filter(move |&(x, y)| rows[y][x] == sign));
            places.map(|(x, y)| (x as i32, y as i32)).collect()
        };
        let (starts, goals, tiles, holes) = (find("0123456789"), find("abcdefghij"), find("T"), find("O"));
        Self { starts, goals, tiles, holes, prey: find("P").pop(), rows }
    }

    fn is_floor(&self, (x, y): Cell) -> bool {
        self.rows.get(y as usize).and_then(|row| row.get(x as usize)).is_some_and(|&sign| sign != b'#')
    }
}

/// The settings that differ between tests.
#[derive(Clone, Debug)]
pub struct Rules {
    pub world: &'static str,
    pub steps: u32,
    pub by_number: bool,
    pub loss: f64,
    pub delay: u32,
    pub range: f64,
    pub budget: f64,
    pub sight: f64,
    pub agents_progress: bool,
    pub solo_costs: Vec<u32>,
}

impl Rules {
    pub fn of(world: &'static str) -> Self {
        Self {
            world,
            steps: 51,
            by_number: false,
            loss: 0.0,
            delay: 0,
            range: f64::INFINITY,
            budget: f64::INFINITY,
            sight: 3.0,
            agents_progress: false,
            solo_costs: Vec::new(),
        }
    }

    /// The metrics of one episode, in the world's order. `team` has one program, or one for each agent.
    pub fn play(&self, team: &[Expr], board: &Board, seed: u32) -> Vec<f64> {
        let agents = board.starts.len();
        let mut game = Game {
            rules: self,
            board,
            team,
            seed,
            step: 0,
            me: 0,
            at: board.starts.clone(),
            last: (0..agents).map(|agent| language::random_vector(hash(seed, &[0, agent as u32]))).collect(),
            others: Vec::new(),
            mail: vec![VecDeque::new(); agents],
            letters: VecDeque::new(),
            tried: 0,
            spent: vec![0.0; agents],
            turns: 0.0,
            messages: 0.0,
        };
        match self.world {
            "navigation" => navigation::play(&mut game),
            "pursuit" => pursuit::play(&mut game),
            world => tiles::play(&mut game, world == "negotiation"),
        }
    }
}

/// What all the worlds have.
struct Game<'a> {
    rules: &'a Rules,
    board: &'a Board,
    team: &'a [Expr],
    seed: u32,
    step: u32,
    me: usize,
    at: Vec<Cell>,
    last: Vec<Vector>,
    /// The agent at each address.
    others: Vec<usize>,
    mail: Vec<VecDeque<Letter>>,
    /// The step of arrival, the recipient and the letter.
    letters: VecDeque<(u32, usize, Letter)>,
    /// Messages in this turn.
    tried: u32,
    /// Each agent's messages in this step.
    spent: Vec<f64>,
    turns: f64,
    messages: f64,
}

/// A world's own primitives.
trait Words {
    fn evaluate(&mut self, game: &mut Game, expr: &Expr) -> Vector;
}

impl Game<'_> {
    fn next_step(&mut self) -> bool {
        let more = self.step < self.rules.steps;
        self.step += u32::from(more);
        self.spent.fill(0.0);
        more
    }

    fn here(&self) -> Cell {
        self.at[self.me]
    }

    fn to(&self, cell: Cell) -> Vector {
        ((cell.0 - self.here().0) as f32, (cell.1 - self.here().1) as f32)
    }

    fn is_free(&self, cell: Cell) -> bool {
        self.board.is_floor(cell) && !self.at.contains(&cell)
    }

    fn luck(&self) -> u32 {
        hash(self.seed, &[self.step, self.me as u32])
    }

    /// The first step that passes a test, from this turn's random direction on.
    fn first_way(&self, test: impl Fn(Cell) -> bool) -> Cell {
        let first = (self.luck() >> 16 & 3) as usize;
        (0..4).map(|i| DIRECTIONS[(first + i) % 4]).find(|&way| test(add(self.here(), way))).unwrap_or((0, 0))
    }

    /// Runs an agent's program, and gives the step that it asks for.
    fn turn(&mut self, me: usize, words: &mut impl Words) -> Cell {
        (self.me, self.tried, self.turns) = (me, 0, self.turns + 1.0);
        self.others.clear();
        self.others.extend(0..self.at.len());
        if !self.rules.by_number {
            self.others.sort_by_key(|&other| squared(self.at[me], self.at[other]));
        }
        while let Some((_, to, letter)) = self.letters.pop_front_if(|letter| letter.0 <= self.step) {
            if self.mail[to].len() < 4 {
                self.mail[to].push_back(letter);
            }
        }
        let team = self.team;
        let (x, y) = self.evaluate(&team[me % team.len()], words);
        self.last[me] = tidy((x, y));
        match (x * x + y * y >= 1.0, x.abs() >= y.abs()) {
            (false, _) => (0, 0),
            (true, true) => (x.signum() as i32, 0),
            (true, false) => (0, y.signum() as i32),
        }
    }

    /// The step in which a message arrives, if it does.
    fn transmit(&mut self, from: usize, to: usize, topic: u32) -> Option<u32> {
        let Rules { loss, delay, range, budget, .. } = *self.rules;
        let parts = [self.step, (from << 16 ^ to) as u32, topic << 16 | self.tried];
        self.tried += 1;
        self.spent[from] += 1.0;
        if self.spent[from] > budget {
            return None;
        }
        self.messages += 1.0;
        let lost = loss > 0.0 && f64::from(hash(self.seed ^ 0x6c69_6e6b, &parts)) / 4_294_967_296.0 < loss;
        (!lost && f64::from(squared(self.at[from], self.at[to])) <= range * range).then_some(self.step + delay)
    }

    fn speed_bonus(&self) -> f64 {
        80.0 * f64::from(self.rules.steps + 1 - self.step)
    }
}
