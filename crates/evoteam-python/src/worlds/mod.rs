//! Worlds that are written in Python.

mod batch;
mod looped;
mod plain;
mod shapes;

use std::sync::Arc;

use evoteam::core::World;
use evoteam::core::settings::Document;
use evoteam::core::sim::{Declaration, Layout, SimWorld};
use evoteam::{Error, Result};
use pyo3::prelude::*;

pub use plain::{actions, fill_in};

/// A `Driver` of `_worlds.py`.
#[derive(FromPyObject)]
pub struct Own {
    /// Which of the three forms it has.
    form: String,
    /// As JSON.
    declaration: String,
    /// The most episodes in one call.
    at_once: usize,
    /// What the engine calls.
    #[pyo3(from_py_with = shared)]
    target: Arc<Py<PyAny>>,
}

fn shared(object: &Bound<PyAny>) -> PyResult<Arc<Py<PyAny>>> {
    Ok(Arc::new(object.clone().unbind()))
}

impl Own {
    pub fn build(&self, document: &mut Document) -> Result<Box<dyn World>> {
        // Going through a value keeps a place in a text that the user never saw out of the message.
        let declaration = serde_json::from_str(&self.declaration).and_then(serde_json::from_value::<Declaration>);
        let declaration = declaration.map_err(|cause| Error::Input(format!("the world's declaration: {cause}")))?;
        let (layout, target) = (Layout::own(&declaration, document)?, self.target.clone());
        Ok(match self.form.as_str() {
            "batch" => {
                Box::new(SimWorld::new(layout, self.at_once, move |context| batch::open(&target, context)).batched())
            }
            "looped" => Box::new(looped::Looped::new(layout, target)?),
            _ => Box::new(SimWorld::plain(layout, 1, move |_| Ok(plain::Plain::new(target.clone())))),
        })
    }
}
