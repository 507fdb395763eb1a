//! Consecutive rows of a batch, one in each SIMD lane, as programs sense them.

use evoteam_core::lanes::{Bools, Floats, Ints, Lanes, MAX_LANES, Mask, Vec2};
use evoteam_core::luck::Luck;
use evoteam_core::program::{Host, Port, Value};
use evoteam_core::trace::EffectRecord;

use crate::language::{AGE, CHANCE, COLUMN, HEARD, LAST, MEMORY, RAND};
use crate::scene::Scene;
use crate::schema::{Elements, POSITION, Schema};
use crate::state::BatchState;

/// The rows from `first` on of a column with so many `parts` in a row. Lanes past its end get 0.
#[inline(always)]
pub(crate) fn load<L: Lanes>(lanes: L, column: &[f32], parts: usize, first: usize) -> Value<L> {
    let mut values = column.get(first * parts..).unwrap_or_default();
    let mut padded;
    if values.len() < L::COUNT * parts {
        padded = [0.0; 2 * MAX_LANES];
        padded[..values.len()].copy_from_slice(values);
        values = &padded;
    }
    if parts == 2 { Value::from_pairs(lanes, values) } else { number(Floats::from_slice(lanes, values)) }
}

/// Writes some lanes to the rows from `first` on of a column that has room for all.
#[inline(always)]
pub(crate) fn store<L: Lanes>(lanes: L, column: &mut [f32], parts: usize, first: usize, which: Mask, value: Value<L>) {
    let value = if which == Mask::first(L::COUNT) {
        value
    } else {
        Value::select(Bools::from_mask(lanes, which), value, load(lanes, std::hint::black_box(column), parts, first))
    };
    if parts == 2 { value.store_pairs(&mut column[2 * first..]) } else { value.x.store(&mut column[first..]) }
}

#[inline(always)]
pub(crate) fn number<L: Lanes>(x: Floats<L>) -> Value<L> {
    Vec2 { x, y: x.all(0.0) }
}

/// One value for each lane: that with the index `start + lane * step`, or 0 past the end of the column.
#[inline(always)]
fn load_strided<L: Lanes>(lanes: L, column: &[f32], parts: usize, start: usize, step: usize) -> Value<L> {
    let mut indices = [0; MAX_LANES];
    for (lane, index) in indices[..L::COUNT].iter_mut().enumerate() {
        *index = start + lane * step;
    }
    gather(lanes, column, parts, &indices)
}

/// The value with each lane's index, or 0 past the end of the column.
#[inline(always)]
fn gather<L: Lanes>(lanes: L, column: &[f32], parts: usize, indices: &[usize; MAX_LANES]) -> Value<L> {
    if parts == 2 {
        let mut pairs = [[0.0; 2]; MAX_LANES];
        for (pair, &index) in pairs[..L::COUNT].iter_mut().zip(indices) {
            *pair = column.as_chunks().0.get(index).copied().unwrap_or_default();
        }
        return Value::from_pairs(lanes, pairs.as_flattened());
    }
    let mut numbers = [0.0; MAX_LANES];
    for (number, &index) in numbers[..L::COUNT].iter_mut().zip(indices) {
        *number = column.get(index).copied().unwrap_or_default();
    }
    number(Floats::load(lanes, &numbers))
}

/// The fields of elements that have been transposed into lanes for the block at hand, so that nested loops and further
/// trees find them there.
pub(crate) struct ElementCache<L: Lanes> {
    /// For each set, its first slot. Its slots go field after field, and within those element after element.
    starts: Vec<usize>,
    values: Vec<Value<L>>,
    /// The block for which each slot was filled.
    stamps: Vec<u64>,
    block: u64,
}

impl<L: Lanes> ElementCache<L> {
    pub fn new(lanes: L, schema: &Schema) -> Self {
        let mut starts = vec![0];
        for set in schema.sets.values() {
            starts.push(starts[starts.len() - 1] + set.most * (set.fields.len() + 1));
        }
        let slots = starts[starts.len() - 1];
        Self { starts, values: vec![Value::splat(lanes, Vec2::default()); slots], stamps: vec![0; slots], block: 0 }
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.block += 1;
    }
}

pub(crate) struct Block<'a, L: Lanes> {
    pub lanes: L,
    pub scene: Scene<'a>,
    /// Whether each column was left out or has a NaN.
    pub gaps: &'a [bool],
    pub state: &'a mut BatchState,
    pub cache: &'a mut ElementCache<L>,
    /// The row in the first lane.
    pub first: usize,
    /// The tree that is running.
    pub output: usize,
}

impl<L: Lanes> Block<'_, L> {
    /// Those of `lanes` in which a mask allows an element.
    #[inline(always)]
    pub fn allowed(&self, mask: usize, element: usize, lanes: Mask) -> Mask {
        match self.scene.columns[mask] {
            [] => lanes,
            column => {
                let width = self.scene.layout.columns[mask].width();
                lanes & !load_strided(self.lanes, column, 1, self.first * width + element, width).x.is(0.0).mask()
            }
        }
    }

    #[inline(always)]
    fn column(&self, index: usize) -> Value<L> {
        load(self.lanes, self.scene.columns[index], self.scene.layout.columns[index].content.parts(), self.first)
    }

    #[inline(always)]
    fn luck(&self) -> Luck<L> {
        Luck::new(Ints::from_slice(self.lanes, &self.state.seeds[self.first..])).of(self.scene.step as usize)
    }

    /// A field of an element. One past the set's last field, it is the element's entry in the set's mask.
    #[inline(always)]
    fn cached(&mut self, set: usize, field: usize, element: usize) -> &Value<L> {
        let slot = self.cache.starts[set] + field * self.scene.layout.sets[set].most + element;
        if self.cache.stamps[slot] != self.cache.block {
            self.fill(slot, set, field, element);
        }
        &self.cache.values[slot]
    }

    #[inline(never)]
    fn fill(&mut self, slot: usize, set: usize, field: usize, element: usize) {
        self.lanes.kernel(
            #[inline(always)]
            || self.cache.values[slot] = self.transposed(set, field, element),
        );
        self.cache.stamps[slot] = self.cache.block;
    }

    #[inline(always)]
    fn transposed(&self, set: usize, field: usize, element: usize) -> Value<L> {
        let Scene { layout, columns, .. } = self.scene;
        let set = &layout.sets[set];
        let (Elements::Reported(mask) | Elements::Options(mask)) = set.elements else {
            return self.of_neighbour(set.fields[field].2, element);
        };
        let Some(column) = set.fields.get(field).map_or(Some(mask), |field| field.2) else {
            return number(Floats::splat(self.lanes, element as f32));
        };
        let (parts, most) = (layout.columns[column].content.parts(), layout.columns[column].elements.unwrap_or(1));
        load_strided(self.lanes, columns[column], parts, self.first * most + element, most)
    }

    /// What a neighbour has in a column, or 0 if it has nothing there. Without a column it is the way to the neighbour.
    #[inline(always)]
    fn of_neighbour(&self, column: Option<usize>, element: usize) -> Value<L> {
        let (lists, mut rows) = (&self.state.neighbours, [0; MAX_LANES]);
        let own = &lists.rows[self.first * lists.most..][..L::COUNT * lists.most];
        for (row, neighbours) in rows.iter_mut().zip(own.chunks_exact(lists.most)) {
            *row = neighbours[element] as usize;
        }
        let index = column.unwrap_or(POSITION);
        let Vec2 { x, y } =
            gather(self.lanes, self.scene.columns[index], self.scene.layout.columns[index].content.parts(), &rows);
        if column.is_some() {
            return Vec2 { x: x.only(x.equals(x)), y: y.only(y.equals(y)) };
        }
        let here = self.column(POSITION);
        Vec2 { x: x - here.x, y: y - here.y }
    }
}

impl<L: Lanes> Host<L> for Block<'_, L> {
    #[inline(always)]
    fn sense(&mut self, sensor: Port, out: &mut Value<L>) {
        let (Self { lanes, first, state, scene: Scene { layout, step, .. }, .. }, index) =
            (&*self, usize::from(sensor.index));
        let (lanes, first) = (*lanes, *first);
        *out = match sensor.kind {
            COLUMN => self.column(index),
            HEARD => state.hearsay.last.load(lanes, state.hearsay.slot(index, first)).0,
            AGE => {
                number(state.hearsay.last.age(lanes, state.hearsay.slot(index, first), *step, layout.declaration.steps))
            }
            MEMORY => load(lanes, &state.memory[index], layout.memory[index].parts(), first),
            LAST => load(lanes, &state.last[self.output], 2, first),
            RAND => self.luck().vector(),
            CHANCE => number((self.luck().of(1).bits() >> 8).to_floats() * (1.0 / (1 << 24) as f32)),
            _ => number(Floats::splat(lanes, *step as f32)),
        };
    }

    /// `Receive`.
    #[inline(always)]
    fn effect(&mut self, port: Port, lanes: Mask, out: &mut Value<L>) -> Mask {
        let BatchState { agents, networks, records, effects, .. } = &mut *self.state;
        let mut answered = Mask::NONE;
        for lane in lanes {
            let row = self.first + lane;
            let answer = networks[row / *agents].as_mut().and_then(|network| network.read(row % *agents));
            if let Some(value) = answer {
                out.set(lane, value);
                answered |= Mask(1 << lane);
            }
            if records.is_some() {
                effects.push(EffectRecord { port, answer, changes: Vec::new() });
            }
        }
        answered
    }

    #[inline(always)]
    fn has_sets(&self) -> bool {
        true
    }

    #[inline(always)]
    fn next_element(&mut self, set: u16, from: usize, lanes: Mask) -> Option<(usize, Mask)> {
        let (set, schema) = (usize::from(set), &self.scene.layout.sets[usize::from(set)]);
        let (Elements::Reported(mask) | Elements::Options(mask)) = schema.elements else {
            let counts = Ints::from_slice(self.lanes, &self.state.neighbours.counts[self.first..]);
            let present = lanes & counts.above(counts.all(from as i32)).mask();
            return present.any().then_some((from, present));
        };
        let first_field = schema.fields[0].2;
        if first_field.is_some_and(|column| self.scene.columns[column].is_empty()) {
            return None;
        }
        for element in from..schema.most {
            let mut present = lanes;
            if !self.scene.columns[mask].is_empty() {
                present &= !self.cached(set, schema.fields.len(), element).x.is(0.0).mask();
            }
            if present.any() && first_field.is_some_and(|column| self.gaps[column]) {
                let Vec2 { x, y } = *self.cached(set, 0, element);
                present &= (x.equals(x) & y.equals(y)).mask();
            }
            if present.any() {
                return Some((element, present));
            }
        }
        None
    }

    #[inline(always)]
    fn field(&mut self, field: Port, element: usize, out: &mut Value<L>) {
        *out = *self.cached(field.kind.into(), field.index.into(), element);
    }
}
