//! Worlds that are written in Python.

mod batch;
mod looped;
mod plain;
mod shapes;
mod threaded;

use std::path::Path;
use std::sync::Arc;

use evoteam::core::World;
use evoteam::core::settings::Document;
use evoteam::core::sim::{Declaration, Layout, SimWorld};
use evoteam::{Error, Result, WorldMaker};
use pyo3::prelude::*;

use crate::caller::{Caller, in_python};
use crate::on_caller::OnCaller;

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
    /// A twin of a batch's `target` that any thread may call, or Python's `None`.
    #[pyo3(from_py_with = shared_unless_none)]
    threaded: Option<Arc<Py<PyAny>>>,
}

fn shared(object: &Bound<PyAny>) -> PyResult<Arc<Py<PyAny>>> {
    Ok(Arc::new(object.clone().unbind()))
}

fn shared_unless_none(object: &Bound<PyAny>) -> PyResult<Option<Arc<Py<PyAny>>>> {
    (!object.is_none()).then(|| shared(object)).transpose()
}

/// Runs a Python file on the calling thread, and gives its world.
pub fn load_script(caller: &Caller, path: &Path) -> Result<WorldMaker> {
    let (caller, path) = (caller.clone(), path.to_owned());
    let load = move |py: Python| py.import("evoteam._script")?.call_method1("load", (path,))?.extract::<Own>();
    let own = caller.call(move || in_python(load))?;
    Ok(Arc::new(move |document| own.build_on(&caller, document)))
}

impl Own {
    /// The world, for a thread that may run its Python.
    pub fn build(&self, document: &mut Document) -> Result<Box<dyn World>> {
        self.world(self.layout(document)?)
    }

    /// The world, for any thread.
    pub fn build_on(&self, caller: &Caller, document: &mut Document) -> Result<Box<dyn World>> {
        let layout = self.layout(document)?;
        let on_caller = OnCaller { world: self.world(layout.clone())?.into(), caller: caller.clone(), spreader: None };
        Ok(match &self.threaded {
            Some(target) => Box::new(threaded::Threaded::new(layout, self.at_once, target.clone(), on_caller)),
            None => Box::new(on_caller),
        })
    }

    fn layout(&self, document: &mut Document) -> Result<Layout> {
        // Going through a value keeps a place in a text that the user never saw out of the message.
        let declaration = serde_json::from_str(&self.declaration).and_then(serde_json::from_value::<Declaration>);
        let declaration = declaration.map_err(|cause| Error::Input(format!("the world's declaration: {cause}")))?;
        Layout::own(&declaration, document)
    }

    fn world(&self, layout: Layout) -> Result<Box<dyn World>> {
        let target = self.target.clone();
        Ok(match self.form.as_str() {
            "batch" => {
                Box::new(SimWorld::new(layout, self.at_once, move |context| batch::open(&target, context)).batched())
            }
            "looped" => Box::new(looped::Looped::new(layout, target)?),
            _ => Box::new(SimWorld::plain(layout, 1, move |_| Ok(plain::Plain::new(target.clone())))),
        })
    }
}
