//! The primitives that all grid worlds share.

use evoteam_core::program::{Node, Team, Vocabulary};

use super::{Cell, Game, Words, squared};

pub type Vector = (f32, f32);

#[derive(Clone, Copy)]
pub enum Letter {
    Vector(Vector),
    Stop,
    Random,
    Yield,
}

/// Declares the words with their spelling, less any address, so that no text is compared while a program runs.
macro_rules! words {
    ($($word:ident $text:literal)*) => {
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub enum Word { $($word),* }
        const SPELLING: &[(Word, &str)] = &[$((Word::$word, $text)),*];
    };
}

words! {
    Literal "" V1 "V1" Last "last" Rand "Rand" Ag "Ag"
    Add "+" Subtract "-" Double "*2" Halve "/2" Turn "->90" Invert "inv" IfDot "if_dot" IfLonger "if>="
    Send "Send" SendStop "Send_S" SendRandom "Send_R" SendYield "Send_Y" Receive "Receive"
    Goal "Goal" Path "Path" Ahead "Ahead" Left "Left" Right "Right" Back "Back" Free "Free"
    Tile "Tile" Hole "Hole" Propose "Propose_" Accept "Accept_" Reject "Reject_" Prey "Prey" Request "Request_"
}

pub struct Expr {
    pub word: Word,
    pub address: usize,
    pub literal: Vector,
    pub arguments: Vec<Expr>,
}

impl Expr {
    /// The programs of a team.
    pub fn of(team: &Team, vocabulary: &Vocabulary) -> Vec<Self> {
        team.trees().map(|tree| Self::read(&mut tree.iter(), vocabulary)).collect()
    }

    fn read(nodes: &mut std::slice::Iter<Node>, vocabulary: &Vocabulary) -> Self {
        let node = *nodes.next().unwrap();
        let name = &vocabulary.of(node).name;
        let stem = name.replace(|sign: char| sign == '#' || sign.is_ascii_digit(), "");
        let word = SPELLING.iter().find(|word| word.1 == name || word.1 == stem).unwrap().0;
        let address = name.replace(|sign: char| !sign.is_ascii_digit(), "").parse().unwrap_or(0);
        let arguments = (0..node.arity).map(|_| Self::read(nodes, vocabulary)).collect();
        Self { word, address, literal: (node.literal.x, node.literal.y), arguments }
    }
}

pub fn tidy((x, y): Vector) -> Vector {
    let tidy = |c: f32| if c.abs() >= 1.0 / 1_048_576.0 { c.clamp(-1_048_576.0, 1_048_576.0) } else { 0.0 };
    (tidy(x), tidy(y))
}

pub fn random_vector(luck: u32) -> Vector {
    (((luck & 255) as f32 - 127.5) / 64.0, ((luck >> 8 & 255) as f32 - 127.5) / 64.0)
}

pub fn unit((x, y): Cell) -> Vector {
    (x as f32, y as f32)
}

fn dot(a: Vector, b: Vector) -> f32 {
    a.0 * b.0 + a.1 * b.1
}

impl Game<'_> {
    pub fn sees(&self, agent: usize, cell: Cell) -> bool {
        self.rules.world != "pursuit" || f64::from(squared(self.at[agent], cell)) <= self.rules.sight * self.rules.sight
    }

    pub fn evaluate(&mut self, expr: &Expr, words: &mut impl Words) -> Vector {
        let mut argument = |game: &mut Self, i: usize| game.evaluate(&expr.arguments[i], words);
        match expr.word {
            Word::Literal => expr.literal,
            Word::V1 => (1.0, 0.0),
            Word::Last => self.last[self.me],
            Word::Rand => random_vector(self.luck()),
            Word::Ag => {
                let cell = self.at[self.others[expr.address]];
                if self.sees(self.me, cell) { self.to(cell) } else { (0.0, 0.0) }
            }
            Word::Double | Word::Halve | Word::Turn | Word::Invert => {
                let (x, y) = argument(self, 0);
                match expr.word {
                    Word::Double => (x * 2.0, y * 2.0),
                    Word::Halve => (x / 2.0, y / 2.0),
                    Word::Turn => (y, -x),
                    _ => (-x, -y),
                }
            }
            Word::Add | Word::Subtract | Word::IfDot | Word::IfLonger => {
                let (a, b) = (argument(self, 0), argument(self, 1));
                match expr.word {
                    Word::Add => (a.0 + b.0, a.1 + b.1),
                    Word::Subtract => (a.0 - b.0, a.1 - b.1),
                    Word::IfDot => argument(self, if dot(a, b) > 0.0 { 2 } else { 3 }),
                    _ => argument(self, if dot(a, a) >= dot(b, b) { 2 } else { 3 }),
                }
            }
            Word::Send | Word::SendStop | Word::SendRandom | Word::SendYield => {
                let (topic, letter) = match expr.word {
                    Word::Send => (0, Letter::Vector(tidy(argument(self, 0)))),
                    Word::SendStop => (1, Letter::Stop),
                    Word::SendRandom => (2, Letter::Random),
                    _ => (3, Letter::Yield),
                };
                let to = self.others[expr.address];
                if let Some(arrives) = self.transmit(self.me, to, topic).filter(|_| to != self.me) {
                    self.letters.push_back((arrives, to, letter));
                }
                argument(self, expr.arguments.len() - 1)
            }
            Word::Receive => match self.mail[self.me].pop_front() {
                None => argument(self, 0),
                Some(Letter::Vector(vector)) => vector,
                Some(Letter::Stop) => (0.0, 0.0),
                Some(Letter::Random) => unit(self.first_way(|_| true)),
                Some(Letter::Yield) => unit(self.first_way(|cell| self.is_free(cell))),
            },
            _ => words.evaluate(self, expr),
        }
    }
}
