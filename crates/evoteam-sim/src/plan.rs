//! A design that is ready to run in a simulator.

use std::sync::Arc;

use evoteam_core::program::{Compiler, TeamCode};
use evoteam_core::strategy::Strategy;
use evoteam_core::{Design, Result};

use crate::layout::Layout;

/// A compiled design.
pub struct Plan {
    pub(crate) team: Option<TeamCode>,
    /// Whether all agents run one program, and so can share lanes.
    pub(crate) is_shared: bool,
    pub(crate) strategy: Strategy,
}

impl Plan {
    /// Compiles a design. To `record`, its code tells which branches it takes.
    pub fn new(layout: &Layout, design: &Design, compiler: &mut Compiler, record: bool) -> Result<Arc<Self>> {
        let vocabulary = &layout.spec.vocabulary;
        let team = match layout.spec.has_programs() {
            true if record => Some(compiler.compile_traced(design.required_team()?, vocabulary)),
            true => Some(compiler.compile(design.required_team()?, vocabulary, true)),
            false => None,
        };
        Ok(Arc::new(Self { team, is_shared: design.team().programs.len() <= 1, strategy: design.strategy.clone() }))
    }

    /// Whether it sends any fact or command.
    pub(crate) fn sends(&self) -> bool {
        let mut codes = self.team.iter().flat_map(TeamCode::all);
        !self.strategy.rows().is_empty() || codes.any(|code| !code.posts().is_empty())
    }

    /// Whether any of its trees loops over a set.
    pub(crate) fn reads_set(&self, set: usize) -> bool {
        self.team.iter().flat_map(TeamCode::all).any(|code| code.reads_set(set as u16))
    }
}
