//! The arguments that name an experiment and a design.

use std::path::{Path, PathBuf};

use clap::Args;
use evoteam_core::{Design, Error, Result, Source};

use super::shared::Overrides;
use crate::designs::{self, DesignSource};
use crate::run_files::{is_design_of_run, is_file_of_run};
use crate::{Experiment, Recipe};

/// A design, and the maps to try it on.
#[derive(Args)]
pub struct Subject {
    /// A built-in name, a TOML file, a Python file with a world, or a run folder.
    experiment: String,
    /// A file, a run folder or the name of a baseline. [default: the best of the run folder that EXPERIMENT names]
    design: Option<String>,
    /// A file of maps, or a MovingAI .scen. [default: the experiment's test maps]
    #[arg(long, value_name = "FILE")]
    pub maps: Option<String>,
    #[command(flatten)]
    overrides: Overrides,
}

impl Subject {
    pub fn open(&self) -> Result<(Experiment, Design)> {
        // A run folder may have the name of a built-in experiment or of a baseline.
        let run = Some(Path::new(&self.experiment)).filter(|path| path.is_dir());
        let run = run.filter(|run| self.design.as_ref().is_none_or(|design| is_design_of_run(Path::new(design), run)));
        let mut recipe =
            run.map_or_else(|| Recipe::open(&self.experiment), Recipe::of_run)?.with(&self.overrides.set)?;
        if let Some(maps) = &self.maps {
            let file = toml::Value::from(maps.as_str());
            recipe = recipe.with([format!("world.maps={file}"), format!("world.test_maps={file}")])?;
        }
        let experiment = recipe.build()?;
        let design = experiment.design(&self.design_name()?)?;
        Ok((experiment, design))
    }

    fn design_name(&self) -> Result<String> {
        match &self.design {
            Some(name) => Ok(name.clone()),
            None if Path::new(&self.experiment).is_dir() => {
                Ok(Path::new(".").join(&self.experiment).display().to_string())
            }
            None => {
                Err(Error::Input("name a design after the experiment: a file, a run folder or a baseline".to_owned()))
            }
        }
    }

    /// Refuses to write over a file that the command has read, or that a run needs.
    pub fn check_output(&self, output: &Path, experiment: &Experiment) -> Result<()> {
        let name = self.design_name()?;
        let mut inputs = vec![PathBuf::from(&self.experiment)];
        if let DesignSource::Files(files) = designs::locate(&name, Path::new(&name), experiment.spec())? {
            inputs.extend(files);
        }
        check_output(output, &inputs, experiment)
    }
}

fn is_same_file(a: &Path, b: &Path) -> bool {
    a.canonicalize().is_ok_and(|a| b.canonicalize().is_ok_and(|b| a == b))
}

/// Refuses an output that is one of the `inputs`, a file of the experiment, or a file that any run folder needs.
pub fn check_output(output: &Path, inputs: &[PathBuf], experiment: &Experiment) -> Result<()> {
    let is_named_by_setting = || {
        let present = Some(output).filter(|output| output.is_file()).and_then(|output| Source::read(output).ok());
        present.is_some_and(|present| experiment.stored().files.iter().any(|(_, text)| text == present.text()))
    };
    let fault = if inputs.iter().any(|input| is_same_file(input, output)) || is_named_by_setting() {
        "is an input of this command"
    } else if is_file_of_run(output) {
        "belongs to a stored run"
    } else {
        return Ok(());
    };
    Err(Error::Input(format!("{} {fault}; name another file to write", output.display())))
}
