//! What the agents of a batch have reported in one step, read where it lies.

use evoteam_core::lanes::Vec2;
use evoteam_core::{Error, Result};

use crate::layout::Layout;
use crate::schema::{Elements, POSITION, PRESENT, SetSchema};

/// The values of each [column](crate::Schema::columns). A *row* is an agent of an episode: `episode * agents + agent`.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub layout: &'a Layout,
    /// One that was left out is empty.
    pub columns: &'a [&'a [f32]],
    pub step: u32,
}

impl Scene<'_> {
    /// The value of an element, unless it was left out or is NaN.
    #[inline]
    pub fn element(self, column: usize, row: usize, element: usize) -> Option<Vec2<f32>> {
        let shape = &self.layout.columns[column];
        let values = self.columns[column].get(row * shape.width() + element * shape.content.parts()..)?;
        let value = Vec2 { x: *values.first()?, y: if shape.content.parts() == 2 { values[1] } else { 0.0 } };
        (!value.x.is_nan() && !value.y.is_nan()).then_some(value)
    }

    /// A value, unless it was left out or is NaN.
    #[inline]
    pub fn get(self, column: usize, row: usize) -> Option<Vec2<f32>> {
        self.element(column, row, 0)
    }

    #[inline]
    pub fn is_present(self, row: usize) -> bool {
        self.columns[PRESENT].get(row) != Some(&0.0)
    }

    /// Refuses a column of the wrong length.
    pub fn check_lengths(self, rows: usize) -> Result<()> {
        let mut columns = self.layout.columns.iter().zip(self.columns);
        match columns.find(|((_, column), values)| !values.is_empty() && values.len() != rows * column.width()) {
            None if self.columns.len() == self.layout.columns.len() => Ok(()),
            None => Err(Error::Failure(format!(
                "{} columns were given for {}",
                self.columns.len(),
                self.layout.columns.len()
            ))),
            Some(((name, column), values)) => Err(Error::Failure(format!(
                "`{name}` has {} numbers, but needs {}",
                values.len(),
                rows * column.width()
            ))),
        }
    }

    /// Whether a column was left out or has a NaN.
    #[inline(always)]
    pub fn has_gaps(self, column: usize) -> bool {
        let values = self.columns[column];
        values.is_empty() || values.iter().fold(false, |found, value| found | value.is_nan())
    }

    /// Refuses a report that lacks something that is needed. Only columns with `gaps` are looked at.
    pub fn check(self, roles: &[i32], gaps: &[bool]) -> Result<()> {
        let (layout, agents) = (self.layout, self.layout.agents());
        let needs_positions = if layout.channel.range.is_finite() {
            Some("channel.range")
        } else {
            layout.sets.values().any(|set| set.elements == Elements::Neighbours).then_some("`neighbours`")
        };
        for (number, role) in layout.roles.iter().enumerate() {
            let episodes = (0..roles.len()).step_by(agents);
            let rows = episodes.flat_map(|first| role.agents.clone().map(move |agent| first + agent));
            let rows = rows.filter(|&row| roles[row] == number as i32);
            let needed = role.sensors.iter().copied().chain(needs_positions.map(|_| POSITION));
            for column in needed.filter(|&column| gaps[column]) {
                if let Some(row) = rows.clone().find(|&row| self.get(column, row).is_none()) {
                    let why =
                        needs_positions.filter(|_| column == POSITION).map(|user| format!(", which {user} needs"));
                    return Err(self.lacking(row, layout.name_of(column), &why.unwrap_or_default()));
                }
            }
            role.sets.iter().try_for_each(|&set| self.check_set(&layout.sets[set], rows.clone(), gaps))?;
        }
        Ok(())
    }

    /// An element that is present, and has its first field, must have the others too.
    fn check_set(self, set: &SetSchema, rows: impl Iterator<Item = usize> + Clone, gaps: &[bool]) -> Result<()> {
        let (Elements::Reported(mask) | Elements::Options(mask)) = set.elements else { return Ok(()) };
        let mut columns = set.fields.iter().filter_map(|field| field.2);
        let Some(first) = columns.next() else { return Ok(()) };
        for column in columns.filter(|&column| gaps[column]) {
            let mut elements = rows.clone().flat_map(|row| (0..set.most).map(move |element| (row, element)));
            let is_lacking = |&(row, element): &(usize, usize)| {
                let is_present = self.element(mask, row, element).is_none_or(|it| it.x != 0.0);
                is_present
                    && self.element(first, row, element).is_some()
                    && self.element(column, row, element).is_none()
            };
            if let Some((row, element)) = elements.find(is_lacking) {
                return Err(self.lacking(row, self.layout.name_of(column), &format!(", for element {element}")));
            }
        }
        Ok(())
    }

    fn lacking(self, row: usize, name: &str, why: &str) -> Error {
        Error::Failure(format!(
            "in step {}, agent {} has no `{name}`, or NaN{why}",
            self.step,
            row % self.layout.agents()
        ))
    }
}
