//! A fleet's program, compiled.

use std::sync::Arc;

use evoteam_core::comm::Channel;
use evoteam_core::program::{Compiler, TeamCode, Vocabulary};
use evoteam_core::{Design, Error, Result, RunOptions};

use crate::fleet::sensors::{PIBT, PRIORITY};

/// A compiled program, with the settings under which its agents run it.
#[derive(Clone)]
pub struct FleetProgram {
    pub(super) code: Arc<TeamCode>,
    pub(super) is_pibt: bool,
    pub(super) rounds: usize,
    pub(super) channel: Channel,
    pub(super) options: RunOptions,
}

impl FleetProgram {
    pub(in crate::fleet) fn new(
        design: &Design,
        vocabulary: &Vocabulary,
        rounds: usize,
        channel: Channel,
        options: RunOptions,
    ) -> Result<Self> {
        let Some(team) = Some(design.team()).filter(|team| team.programs.len() == 1) else {
            let message = "a fleet runs one program in all agents: label its trees `all.cost:`, `all.move:` and so on, and breed it homogeneously";
            return Err(Error::Input(message.to_owned()));
        };
        let mut compiler = Compiler::default();
        let code = Arc::new(if options.record {
            compiler.compile_traced(team, vocabulary)
        } else {
            compiler.compile(team, vocabulary, false)
        });
        Ok(Self { code, is_pibt: vocabulary.of(team.programs[0][PRIORITY][0]).name == PIBT, rounds, channel, options })
    }
}
