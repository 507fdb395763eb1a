//! An `evoteam.BatchWorld`. Programs read the arrays that it reports where they lie.

use evoteam::Result;
use evoteam::core::sim::{Action, AgentBatch, Content, Context, Layout, Observations, Sim};
use evoteam::core::trace::Shape;
use numpy::{PyArray1, PyReadonlyArrayDyn};
use pyo3::intern;
use pyo3::prelude::*;

use crate::caller::in_python;

struct Batch {
    /// A `Tables` of `_batch.py`.
    tables: Py<PyAny>,
    /// The NumPy type of each action.
    actions: Vec<Dtype>,
    /// Whether the world wants to be told of the facts that arrive.
    listens: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Dtype {
    Float,
    Integer,
    Bool,
}

/// `make` is given the number of agents, and then the name and the shape for one agent of each column and each action.
pub fn open(make: &Py<PyAny>, context: &Context) -> Result<Box<dyn Sim>> {
    let layout = &context.layout;
    let shape =
        |elements: Option<usize>, content| elements.into_iter().chain((content == Content::Vector).then_some(2));
    let columns = layout.columns.iter().map(|(name, it)| (name, shape(it.elements, it.content).collect::<Vec<_>>()));
    let actions = layout.actions.iter().map(|(name, &content)| (name, shape(None, content).collect::<Vec<_>>()));
    let (tables, listens) = in_python(|py| {
        let tables = make.call1(py, (layout.agents(), columns.collect::<Vec<_>>(), actions.collect::<Vec<_>>()))?;
        let listens = tables.getattr(py, "listens")?.extract(py)?;
        Ok((tables, listens))
    })?;
    Ok(Box::new(Batch { tables, actions: dtypes(layout), listens }))
}

fn dtypes(layout: &Layout) -> Vec<Dtype> {
    let mut dtypes = vec![Dtype::Float; layout.actions.len()];
    for schema in layout.roles.iter().flat_map(|role| &role.actions) {
        match schema.action {
            Action::Value(Content::Bool) => dtypes[schema.index] = Dtype::Bool,
            Action::Value(_) => {}
            _ => dtypes[schema.index] = Dtype::Integer,
        }
    }
    dtypes
}

impl Batch {
    /// Tells the world of the facts that have arrived: a row of episode, sender, recipient, fact, x and y for each.
    fn tell(&self, py: Python, agents: &AgentBatch, episodes: usize) -> PyResult<()> {
        let heard = (0..episodes).flat_map(|episode| agents.heard(episode).iter().map(move |it| (episode, it)));
        let rows = heard.flat_map(|(episode, it)| {
            let [episode, from, to, fact] = [episode, it.from, it.to, it.fact].map(|number| number as f64);
            [episode, from, to, fact, it.value.x.into(), it.value.y.into()]
        });
        self.tables.call_method1(py, intern!(py, "hear"), (PyArray1::from_iter(py, rows),)).map(drop)
    }
}

impl Sim for Batch {
    fn reset(&mut self, seeds: &[u32]) -> Result<()> {
        in_python(|py| {
            let seeds = PyArray1::from_iter(py, seeds.iter().map(|&seed| i64::from(seed)));
            self.tables.call_method1(py, intern!(py, "reset"), (seeds,)).map(drop)
        })
    }

    fn observe(&mut self, out: &mut Observations) -> Result<()> {
        in_python(|py| {
            let arrays: Vec<Option<PyReadonlyArrayDyn<f32>>> =
                self.tables.bind(py).call_method0(intern!(py, "observe"))?.extract()?;
            let columns = arrays.iter().map(|array| array.as_ref().map_or(Ok(&[][..]), |array| array.as_slice()));
            let columns = columns.collect::<Result<Vec<_>, _>>()?;
            Ok(py.detach(|| out.lend(&columns)))
        })?
    }

    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()> {
        in_python(|py| {
            if self.listens {
                self.tell(py, agents, running.len())?;
            }
            let array = |(index, dtype): (usize, &Dtype)| {
                let values = agents.action(index).iter().copied();
                match dtype {
                    Dtype::Float => PyArray1::from_iter(py, values.map(f64::from)).into_any(),
                    // Adding 2²³ leaves a small whole number in the low bits, and unlike a cast it is vectorised.
                    Dtype::Integer => {
                        PyArray1::from_iter(py, values.map(|it| i64::from((it + 8_388_608.0).to_bits() & 0x7f_ffff)))
                            .into_any()
                    }
                    Dtype::Bool => PyArray1::from_iter(py, values.map(|it| it != 0.0)).into_any(),
                }
            };
            let actions: Vec<_> = self.actions.iter().enumerate().map(array).collect();
            let over: Option<PyReadonlyArrayDyn<bool>> =
                self.tables.bind(py).call_method1(intern!(py, "step"), (actions,))?.extract()?;
            if let Some(over) = over {
                running.iter_mut().zip(over.as_slice()?).for_each(|(running, &over)| *running &= !over);
            }
            Ok(())
        })
    }

    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<f64>> {
        in_python(|py| {
            let episodes = PyArray1::from_iter(py, episodes.iter().map(|&episode| episode as i64));
            let metrics: PyReadonlyArrayDyn<f64> =
                self.tables.bind(py).call_method1(intern!(py, "measure"), (episodes,))?.extract()?;
            Ok(metrics.as_slice()?.to_vec())
        })
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        super::shapes::of(&self.tables)
    }
}
