//! An `evoteam.BatchWorld`. Its tables cross as bytes, which `_batch.py` turns into arrays.

use evoteam::Result;
use evoteam::core::lanes::Vec2;
use evoteam::core::sim::{AgentBatch, Content, Context, Rows, Sim};
use evoteam::core::trace::Shape;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::caller::in_python;

struct Batch {
    /// A `Tables` of `_batch.py`.
    tables: Py<PyAny>,
    agents: usize,
}

/// The masks of one action: its place, its number of options, and a byte for each episode, agent and option.
type Masks = (usize, usize, PyBackedBytes);

pub fn open(make: &Py<PyAny>, context: &Context) -> Result<Box<dyn Sim>> {
    let (layout, agents) = (&context.layout, context.layout.spec.agents);
    let [fields, actions] = [&layout.fields, &layout.actions]
        .map(|all| all.iter().map(|(name, &content)| (name, content == Content::Vector)).collect::<Vec<_>>());
    Ok(Box::new(Batch { tables: in_python(|py| make.call1(py, (agents, fields, actions)))?, agents }))
}

impl Sim for Batch {
    fn reset(&mut self, seeds: &[u32]) -> Result<()> {
        in_python(|py| self.tables.call_method1(py, "reset", (seeds,)).map(drop))
    }

    fn observe(&mut self, _: &[bool], out: &mut Rows) -> Result<()> {
        let (bytes, masks): (PyBackedBytes, Vec<Masks>) =
            in_python(|py| self.tables.call_method0(py, "observe")?.extract(py))?;
        for (value, &[x, y]) in out.values_mut().iter_mut().zip(bytes.as_chunks().0.as_chunks().0) {
            *value = Vec2 { x: f32::from_ne_bytes(x), y: f32::from_ne_bytes(y) };
        }
        for (action, options, truths) in masks {
            for (row, truths) in truths.chunks_exact(options).enumerate() {
                let mask = truths.iter().map(|&truth| truth != 0).collect();
                out.set_mask(action, row / self.agents, row % self.agents, mask);
            }
        }
        Ok(())
    }

    fn step(&mut self, agents: &AgentBatch, running: &mut [bool]) -> Result<()> {
        let actions: Vec<_> = agents.actions().values().iter().map(|it| [it.x, it.y].map(f32::to_ne_bytes)).collect();
        let heard = (0..running.len()).flat_map(|episode| agents.heard(episode).iter().map(move |it| (episode, it)));
        let heard = heard.map(|(episode, it)| {
            let [episode, from, to, fact] = [episode, it.from, it.to, it.fact].map(|number| number as f32);
            [episode, from, to, fact, it.value.x, it.value.y].map(f32::to_ne_bytes)
        });
        let heard: Vec<_> = heard.collect();
        let over: PyBackedBytes = in_python(|py| {
            let [actions, heard] =
                [actions.as_flattened(), heard.as_flattened()].map(|table| PyBytes::new(py, table.as_flattened()));
            Ok(self.tables.call_method1(py, "step", (actions, heard))?.extract(py)?)
        })?;
        running.iter_mut().zip(over.iter()).for_each(|(running, &over)| *running &= over == 0);
        Ok(())
    }

    fn measure(&mut self, episodes: &[usize]) -> Result<Vec<Vec<f64>>> {
        in_python(|py| self.tables.call_method1(py, "measure", (episodes,))?.extract(py))
    }

    fn shapes(&mut self) -> Result<Vec<Shape>> {
        super::shapes(&self.tables)
    }
}
