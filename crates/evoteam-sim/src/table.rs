//! The table into which a simulator writes what its agents observe.

use std::sync::Arc;

use evoteam_core::{Error, Result};

use crate::declaration::Content;
use crate::layout::Layout;
use crate::schema::Elements;

/// An array for each [column](crate::Schema::columns), in the order `(episode, agent[, element])`. Programs read these
/// very arrays.
///
/// A value stays until it is written again. At first it is NaN, or in a mask 1.
pub struct Table {
    layout: Arc<Layout>,
    rows: usize,
    /// One that has not been asked for is empty.
    columns: Vec<Vec<f32>>,
}

impl Table {
    /// A table for this many episodes.
    pub fn new(layout: &Arc<Layout>, episodes: usize) -> Self {
        Self {
            layout: layout.clone(),
            rows: episodes * layout.agents(),
            columns: vec![Vec::new(); layout.columns.len()],
        }
    }

    /// The declaration.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// Forgets every value.
    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
    }

    /// The columns with these names, which must hold numbers. Yes or no is 1 or 0.
    pub fn numbers<const N: usize>(&mut self, names: [&str; N]) -> Result<[&mut [f32]; N]> {
        self.named(names, false)
    }

    /// The columns with these names, which must hold vectors.
    pub fn vectors<const N: usize>(&mut self, names: [&str; N]) -> Result<[&mut [[f32; 2]]; N]> {
        Ok(self.named(names, true)?.map(|values| values.as_chunks_mut().0))
    }

    fn named<const N: usize>(&mut self, names: [&str; N], are_vectors: bool) -> Result<[&mut [f32]; N]> {
        let mut indices = [0; N];
        for (index, name) in indices.iter_mut().zip(names) {
            let column;
            (*index, column) = self.layout.column(name)?;
            if (column.content == Content::Vector) != are_vectors {
                let declared = if are_vectors { "number" } else { "vector" };
                return Err(Error::Failure(format!("`{name}` is declared as a {declared}")));
            }
            self.column(*index);
        }
        let columns = self.columns.get_disjoint_mut(indices);
        Ok(columns.map_err(|_| Error::Failure(format!("a name is repeated in {names:?}")))?.map(Vec::as_mut_slice))
    }

    /// The values of the column with this index.
    #[inline]
    pub fn column(&mut self, index: usize) -> &mut [f32] {
        if self.columns[index].is_empty() {
            let column = self.layout.columns[index];
            self.columns[index].resize(self.rows * column.width(), if column.is_mask { 1.0 } else { f32::NAN });
        }
        &mut self.columns[index]
    }

    /// Refuses a set whose fields were reported as lists of different lengths.
    pub(crate) fn check_lists(&self) -> Result<()> {
        let is_given = |column: usize, element: usize| {
            let parts = self.layout.columns[column].content.parts();
            self.columns[column].get(element * parts).is_some_and(|value| !value.is_nan())
        };
        for set in self.layout.sets.values().filter(|set| !matches!(set.elements, Elements::Neighbours)) {
            let mut fields = set.fields.iter().filter_map(|field| field.2);
            let Some(first) = fields.next() else { continue };
            let elements = self.layout.columns[first].elements.unwrap_or(1);
            for other in fields {
                if let Some(element) = (0..self.rows * elements).find(|&it| is_given(first, it) != is_given(other, it))
                {
                    let [first, other] = [first, other].map(|column| self.layout.name_of(column));
                    let agent = element / elements % self.layout.agents();
                    return Err(Error::Failure(format!(
                        "agent {agent} reports lists of different lengths for `{first}` and `{other}`"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Every column, as [`AgentBatch::decide`](crate::AgentBatch::decide) takes them.
    pub fn columns(&self) -> Vec<&[f32]> {
        self.columns.iter().map(Vec::as_slice).collect()
    }
}
