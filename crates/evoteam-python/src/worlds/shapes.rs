//! The picture that a world in Python gives of itself.

use evoteam::core::trace::Shape;
use evoteam::{Error, Result};
use pyo3::prelude::*;

use crate::caller::in_python;

/// The answer of a world's `shapes`.
pub fn of(world: &Py<PyAny>) -> Result<Vec<Shape>> {
    let text: String = in_python(|py| {
        py.import("evoteam._worlds")?.call_method1("to_json", (world.call_method0(py, "shapes")?,))?.extract()
    })?;
    let shapes = serde_json::from_str(&text).and_then(serde_json::from_value);
    shapes.map_err(|cause| Error::Failure(format!("the world's shapes: {cause}")))
}
