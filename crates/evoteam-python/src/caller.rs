//! Lets work run without the GIL, while the thread that asked for it watches for Ctrl-C and runs all of its Python.
//!
//! So a user's code never meets another thread: debuggers, signals and thread-bound handles work as they always do.

use std::cell::RefCell;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

use evoteam::{Control, Error, Interrupt, Result};
use pyo3::exceptions::PyKeyboardInterrupt;
use pyo3::import_exception;
use pyo3::prelude::*;

import_exception!(evoteam._errors, InputError);
import_exception!(evoteam._errors, RunError);

/// How often signals are looked for.
const PATIENCE: Duration = Duration::from_millis(50);

thread_local! {
    /// The exception behind the [`Error`] that is on its way out of the engine.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Runs Python code for the engine. An exception is kept until [`to_python`] raises it again, traceback and all.
pub fn in_python<T>(code: impl FnOnce(Python) -> PyResult<T>) -> Result<T> {
    Python::attach(|py| {
        code(py).map_err(|exception| {
            if exception.is_instance_of::<PyKeyboardInterrupt>(py) {
                return Error::Interrupted;
            }
            let error = match exception.value(py).to_string() {
                message if exception.is_instance_of::<InputError>(py) => Error::Input(message),
                message if exception.is_instance_of::<RunError>(py) => Error::Failure(message),
                _ => Error::Failure(exception.to_string()),
            };
            RAISED.with_borrow_mut(|raised| _ = raised.get_or_insert(exception));
            error
        })
    })
}

/// Drops the exception that this thread has kept.
pub fn forget_exception() {
    RAISED.take();
}

/// Adds a line to the exception that is on its way out, where Python is new enough.
pub fn add_note(note: &str) {
    Python::attach(|py| {
        let exception = RAISED.with_borrow(|raised| raised.as_ref().map(|exception| exception.clone_ref(py)));
        _ = exception.map(|exception| exception.value(py).call_method1("add_note", (note,)));
    });
}

/// Gives the engine's errors their classes.
pub fn to_python<T>(result: Result<T>) -> PyResult<T> {
    match (result, RAISED.take()) {
        (_, Some(exception)) => Err(exception),
        (Ok(value), None) => Ok(value),
        (Err(Error::Input(message)), None) => Err(InputError::new_err(message)),
        (Err(Error::Failure(message)), None) => Err(RunError::new_err(message)),
        (Err(Error::Interrupted), None) => Err(PyKeyboardInterrupt::new_err(())),
    }
}

enum Request {
    Call(Box<dyn FnOnce() + Send>),
    Finish,
}

/// The way back to the calling thread.
#[derive(Clone)]
pub struct Caller {
    requests: Sender<Request>,
    /// Ctrl-C triggers it.
    pub interrupt: Interrupt,
}

impl Caller {
    /// Runs `work` on the calling thread, and waits for it.
    pub fn call<T: Send + 'static>(&self, work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
        let ((answer, answered), interrupt) = (mpsc::channel(), self.interrupt.clone());
        let call = move || {
            let result = interrupt.check().and_then(|()| work());
            // An exception ends all work, also that of other threads.
            if matches!(result, Err(Error::Interrupted)) || RAISED.with_borrow(Option::is_some) {
                interrupt.trigger();
            }
            _ = answer.send(result);
        };
        _ = self.requests.send(Request::Call(Box::new(call)));
        answered.recv().unwrap_or(Err(Error::Interrupted))
    }

    /// This many threads, or one for each core.
    pub fn control(&self, threads: Option<usize>) -> Result<Control> {
        Control::new(threads.unwrap_or(0), self.interrupt.clone())
    }
}

/// Ends the service, also if the work panics.
struct Finisher(Caller);

impl Drop for Finisher {
    fn drop(&mut self) {
        _ = self.0.requests.send(Request::Finish);
    }
}

/// Runs `work` on another thread, and serves its calls until it ends.
pub fn serve<T: Send>(py: Python, work: impl FnOnce(&Caller) -> Result<T> + Send) -> PyResult<T> {
    let ((requests, mut asked), interrupt) = (mpsc::channel(), Interrupt::default());
    let finisher = Finisher(Caller { requests, interrupt: interrupt.clone() });
    let joined = std::thread::scope(|scope| {
        let worker = scope.spawn(move || work(&{ finisher }.0));
        loop {
            let waiting = &mut asked;
            match py.detach(move || waiting.recv_timeout(PATIENCE)) {
                Ok(Request::Call(call)) => call(),
                Ok(Request::Finish) | Err(RecvTimeoutError::Disconnected) => break,
                Err(RecvTimeoutError::Timeout) => {}
            }
            if in_python(|py| py.check_signals()).is_err() {
                interrupt.trigger();
            }
        }
        py.detach(|| worker.join())
    });
    to_python(joined.unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
}
