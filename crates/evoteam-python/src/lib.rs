//! `evoteam._native`: what the Python package in `python/evoteam` is built on. Results cross as JSON.

mod caller;
mod comparison;
mod courier;
mod fleet;
mod on_caller;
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
    use std::path::PathBuf;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        comparison::Arms,
        courier::PyCourier,
        fleet::{FleetPlanner, FleetSimulator},
        policy::{Programs, PyAgentBatch},
        setup::Setup,
        stepper::PyStepper,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// How many cells an agent of a fleet sees in each direction.
    #[pymodule_export]
    const FLEET_SIGHT: usize = evoteam::worlds::fleet::SIGHT;

    /// Whether a folder holds a run, and a design is that folder or a file inside it.
    #[pyfunction]
    fn is_design_of_run(design: PathBuf, folder: PathBuf) -> bool {
        evoteam::is_design_of_run(&design, &folder)
    }

    /// Runs a command line as the `evoteam` binary does, signals and all, and gives its exit status.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> PyResult<u8> {
        crate::caller::serve(py, |caller| {
            let caller = caller.clone();
            evoteam::script::set_loader(Some(Box::new(move |path| crate::worlds::load_script(&caller, path))));
            let status = evoteam::signals::run_command(arguments);
            evoteam::script::set_loader(None);
            Ok(status)
        })
    }
}
