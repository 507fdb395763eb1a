//! An experiment in a form that can be sent to another interpreter.

use crate::Experiment;
use crate::run::EXPERIMENT_FILE;

impl Experiment {
    /// The path and the text of each file of a folder that opens as this very experiment. The files that its settings
    /// name are among them, as they were when it was built.
    pub fn snapshot(&self) -> Vec<(String, String)> {
        let stored = self.stored();
        stored.files.into_iter().chain([(EXPERIMENT_FILE.to_owned(), stored.toml)]).collect()
    }
}
