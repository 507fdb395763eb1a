//! Evaluates a tree on many rows, such as the moves of all agents, a row in each SIMD lane.

use evoteam_core::lanes::{Ints, LaneJob, Lanes, MAX_LANES, Mask, Scalar, SimdLevel};
use evoteam_core::program::{Code, Host, Interpreter, Port, Value};
use evoteam_core::trace::TurnRecord;

use super::air::ordinal;
use crate::fleet::sensors::{READINGS, WORDS};

/// Rows of words, from which sensors are read.
pub struct Rows {
    /// A column for each word, with room for a full load of lanes at any row.
    columns: [Vec<i32>; WORDS],
    values: Vec<f32>,
    ordinals: Vec<u32>,
    count: usize,
    engine: Box<dyn Engine>,
}

/// Whether some code reads a word.
pub fn reads(code: &Code, word: usize) -> bool {
    code.sensors().iter().any(|sensor| READINGS[usize::from(sensor.kind)].word == word)
}

impl Rows {
    pub fn new(level: SimdLevel) -> Self {
        let engine = level.dispatch(level.most_lanes(), Start);
        Self { columns: Default::default(), values: Vec::new(), ordinals: Vec::new(), count: 0, engine }
    }

    /// Makes it this many rows, whose words are yet to be written.
    pub fn resize(&mut self, count: usize) {
        self.count = count;
        if self.values.len() < count + MAX_LANES {
            self.values.resize(count + MAX_LANES, 0.0);
            self.columns.iter_mut().for_each(|column| column.resize(count + MAX_LANES, 0));
        }
    }

    /// Some words of every row.
    pub fn columns<const N: usize>(&mut self, words: [usize; N]) -> [&mut [i32]; N] {
        self.columns.get_disjoint_mut(words).expect("the words differ").map(|column| &mut column[..self.count])
    }

    /// The value of a tree in every row.
    pub fn evaluate(&mut self, code: &Code) -> &[f32] {
        self.engine.run(code, &self.columns, self.count, &mut self.values);
        &self.values[..self.count]
    }

    /// All that traced code does in one row.
    pub fn record(&self, code: &Code, row: usize) -> TurnRecord {
        let mut interpreter = Interpreter::new(Scalar::new());
        run(Scalar::new(), &mut interpreter, code, &self.columns, row);
        interpreter.record(code, 0)
    }

    /// The value of a tree in every row, as [`ordinal`]s.
    pub fn ordinals(&mut self, code: &Code) -> &[u32] {
        self.evaluate(code);
        self.ordinals.clear();
        self.ordinals.extend(self.values[..self.count].iter().map(|&value| ordinal(value)));
        &self.ordinals
    }
}

/// Hides the instruction set, so that the planner is compiled once.
trait Engine: Send + Sync {
    fn run(&mut self, code: &Code, columns: &[Vec<i32>; WORDS], count: usize, values: &mut [f32]);
}

struct Start;

impl LaneJob for Start {
    type Output = Box<dyn Engine>;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        Box::new((lanes, Interpreter::new(lanes)))
    }
}

impl<L: Lanes> Engine for (L, Interpreter<L>) {
    fn run(&mut self, code: &Code, columns: &[Vec<i32>; WORDS], count: usize, values: &mut [f32]) {
        let (lanes, interpreter) = (self.0, &mut self.1);
        lanes.kernel(
            #[inline(always)]
            || {
                for first in (0..count).step_by(L::COUNT) {
                    run(lanes, interpreter, code, columns, first);
                    let output = &interpreter.output(code).x;
                    for (lane, value) in values[first..first + L::COUNT].iter_mut().enumerate() {
                        *value = output.get(lane);
                    }
                }
            },
        );
    }
}

/// Runs code on the rows from `first` on.
#[inline(always)]
fn run<L: Lanes>(lanes: L, interpreter: &mut Interpreter<L>, code: &Code, columns: &[Vec<i32>; WORDS], first: usize) {
    interpreter.run(code, Mask::first(L::COUNT), &mut Block { lanes, columns, first });
}

/// The rows from `first` on, as many as there are lanes.
struct Block<'a, L> {
    lanes: L,
    columns: &'a [Vec<i32>; WORDS],
    first: usize,
}

impl<L: Lanes> Host<L> for Block<'_, L> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        let reading = &READINGS[usize::from(sensor.kind)];
        let words = self.columns[reading.word][self.first..].first_chunk().expect("columns have room");
        out.x = (Ints::load(self.lanes, words) >> reading.shift & reading.mask).to_floats() * reading.scale;
    }
}
