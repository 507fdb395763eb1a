//! Evaluates a tree on many rows, such as the moves of all agents, a row in each SIMD lane.

use evoteam_core::lanes::{Ints, LaneJob, Lanes, MAX_LANES, Mask, Scalar, SimdLevel};
use evoteam_core::program::{Code, Host, Interpreter, Port, Value};
use evoteam_core::trace::TurnRecord;

use super::broadcasts::ordinal;
use crate::fleet::sensors::{SENSORS, WORDS};

/// Rows of words, from which sensors are read.
pub struct SensorTable {
    /// A column for each word, with room for a full load of lanes at any row.
    columns: [Vec<i32>; WORDS],
    values: Vec<f32>,
    ordinals: Vec<u32>,
    count: usize,
    evaluator: Box<dyn TableEvaluator>,
}

/// Whether some code reads a word.
pub fn reads(code: &Code, word: usize) -> bool {
    code.sensors().iter().any(|sensor| SENSORS[usize::from(sensor.kind)].word == word)
}

impl SensorTable {
    pub fn new(level: SimdLevel) -> Self {
        let evaluator = level.dispatch(level.most_lanes(), NewEvaluator);
        Self { columns: Default::default(), values: Vec::new(), ordinals: Vec::new(), count: 0, evaluator }
    }

    /// Sets the number of rows. Their words are yet to be written.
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
        self.evaluator.run(code, &self.columns, self.count, &mut self.values);
        &self.values[..self.count]
    }

    /// The trace of some code in one row.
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
trait TableEvaluator: Send + Sync {
    fn run(&mut self, code: &Code, columns: &[Vec<i32>; WORDS], count: usize, values: &mut [f32]);
}

struct NewEvaluator;

impl LaneJob for NewEvaluator {
    type Output = Box<dyn TableEvaluator>;

    fn run<L: Lanes>(self, lanes: L) -> Self::Output {
        Box::new((lanes, Interpreter::new(lanes)))
    }
}

impl<L: Lanes> TableEvaluator for (L, Interpreter<L>) {
    fn run(&mut self, code: &Code, columns: &[Vec<i32>; WORDS], count: usize, values: &mut [f32]) {
        let lanes = self.0;
        let interpreter = &mut self.1;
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
    interpreter.run(code, Mask::first(L::COUNT), &mut RowBlock { lanes, columns, first });
}

/// The rows from `first` on, as many as there are lanes.
struct RowBlock<'a, L> {
    lanes: L,
    columns: &'a [Vec<i32>; WORDS],
    first: usize,
}

impl<L: Lanes> Host<L> for RowBlock<'_, L> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        let packed = &SENSORS[usize::from(sensor.kind)];
        let words = self.columns[packed.word][self.first..].first_chunk().expect("columns have room");
        out.x = (Ints::load(self.lanes, words) >> packed.shift & packed.mask).to_floats() * packed.scale;
    }
}
