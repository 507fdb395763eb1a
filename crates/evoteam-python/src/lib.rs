//! `evoteam._native`: what the Python package in `python/evoteam` is built on. Results cross as JSON.

mod comparison;
mod courier;
mod fleet;
mod host;
mod hosted;
mod policy;
mod setup;
mod stepper;
mod worlds;

use pyo3::prelude::*;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The native part of evoteam. Use the package instead.
#[pymodule]
mod _native {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        comparison::Arms,
        courier::PyCourier,
        fleet::{FleetPlanner, FleetSimulator},
        policy::{Pilot, PyCrew},
        setup::Setup,
        stepper::PyStepper,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> PyResult<u8> {
        crate::host::serve(py, |host| Ok(evoteam::cli::main(arguments, host.interrupt.clone())))
    }
}
