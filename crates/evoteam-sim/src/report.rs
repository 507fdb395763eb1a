//! What a simulation of one episode reports, name by name.

use evoteam_core::{Error, Result};

use crate::declaration::Content;
use crate::layout::Layout;
use crate::schema::{POSITION, PRESENT};
use crate::table::Table;

/// A value that is reported. A truth is 1 or 0.
#[derive(Clone, Debug, PartialEq)]
pub enum Reading {
    /// One number.
    Number(f32),
    /// Two.
    Vector([f32; 2]),
    /// A number for each element of a set, or a truth for each option of a choice.
    Numbers(Vec<f32>),
    /// A vector for each element of a set.
    Vectors(Vec<[f32; 2]>),
}

macro_rules! readings {
    ($($kind:ty: $value:ident => $reading:expr,)*) => {
        $(impl From<$kind> for Reading {
            fn from($value: $kind) -> Self {
                $reading
            }
        })*
    };
}

readings! {
    f32: value => Self::Number(value),
    f64: value => Self::Number(value as f32),
    bool: value => Self::Number(value.into()),
    [f32; 2]: value => Self::Vector(value),
    [f64; 2]: value => Self::Vector(value.map(|part| part as f32)),
    &[bool]: value => Self::Numbers(value.iter().map(|&truth| truth.into()).collect()),
    Vec<bool>: value => value.as_slice().into(),
    &[f32]: value => Self::Numbers(value.to_vec()),
    Vec<f32>: value => Self::Numbers(value),
    &[[f32; 2]]: value => Self::Vectors(value.to_vec()),
    Vec<[f32; 2]>: value => Self::Vectors(value),
}

impl<const N: usize> From<[bool; N]> for Reading {
    fn from(value: [bool; N]) -> Self {
        value.as_slice().into()
    }
}

/// Where a simulation writes what its agents know in this step.
pub struct Report<'a> {
    table: &'a mut Table,
    episode: usize,
}

impl<'a> Report<'a> {
    /// The report of one episode of a table.
    pub fn new(table: &'a mut Table, episode: usize) -> Self {
        Self { table, episode }
    }

    /// The declaration.
    pub fn layout(&self) -> &Layout {
        self.table.layout()
    }

    /// Reports a sensor, fact, event or state, `position`, `SET.FIELD` or `ACTION.mask`. A fact that is left out has no
    /// news, a set has as many elements as its lists, and a mask that is left out allows every option.
    pub fn set(&mut self, agent: usize, name: &str, value: impl Into<Reading>) -> Result<()> {
        let (index, _) = self.layout().column(name)?;
        self.set_column(agent, index, value.into())
    }

    /// [`set`](Self::set) for the [column](crate::Schema::columns) with this index.
    pub fn set_column(&mut self, agent: usize, index: usize, value: Reading) -> Result<()> {
        let layout = self.layout();
        layout.check_agent(agent)?;
        let (column, row) = (layout.columns[index], self.episode * layout.agents() + agent);
        let refuse =
            |fault: String| Err(Error::Failure(format!("`{}` of agent {agent}: {fault}", layout.name_of(index))));
        let is_vector = column.content == Content::Vector;
        let values: &[f32] = match (&value, column.elements) {
            (Reading::Number(x), None) if !is_vector => &[*x],
            (Reading::Number(x), None) if index == POSITION => &[*x, 0.0],
            (Reading::Vector(vector), None) if is_vector => vector,
            (Reading::Numbers(numbers), Some(_)) if !is_vector || numbers.is_empty() => numbers,
            (Reading::Vectors(vectors), Some(_)) if is_vector || vectors.is_empty() => vectors.as_flattened(),
            (_, elements) => {
                let declared = ["a number", "a vector", "a list of numbers", "a list of vectors"];
                let given = match value {
                    Reading::Number(_) => declared[0],
                    Reading::Vector(_) => declared[1],
                    Reading::Numbers(_) => declared[2],
                    Reading::Vectors(_) => declared[3],
                };
                let declared = declared[2 * usize::from(elements.is_some()) + usize::from(is_vector)];
                return refuse(format!("it is declared as {declared}, but is {given}"));
            }
        };
        let choice = layout.role_of(agent).actions.iter().find(|action| action.mask == Some(index));
        let elements = values.len() / column.content.parts();
        match choice.and_then(|choice| choice.action.named_options()) {
            Some(options) if elements != options => {
                return refuse(format!("it must have a truth for each of the {options} options"));
            }
            _ if values.len() > column.width() => {
                return refuse(format!(
                    "it has {elements} elements, but at most {} are declared",
                    column.elements.unwrap_or(1)
                ));
            }
            _ if column.elements.is_some() && values.iter().any(|value| value.is_nan()) => {
                return refuse("it holds NaN; leave an absent element out of the list".to_owned());
            }
            _ => {}
        }
        let own = &mut self.table.column(index)[row * column.width()..][..column.width()];
        own[..values.len()].copy_from_slice(values);
        own[values.len()..].fill(if column.is_mask { 0.0 } else { f32::NAN });
        Ok(())
    }

    /// Reports that an agent takes no part in this step. It neither acts, nor sends, nor hears.
    pub fn set_absent(&mut self, agent: usize) -> Result<()> {
        self.set_column(agent, PRESENT, Reading::Number(0.0))
    }

    /// Refuses a list of reports that does not have one for each agent.
    pub fn expect_agents(&self, count: usize) -> Result<()> {
        match self.layout().agents() {
            agents if agents == count => Ok(()),
            agents => Err(Error::Failure(format!("the world reports {count} agents, but declares {agents}"))),
        }
    }
}
