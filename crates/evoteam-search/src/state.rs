//! What a checkpoint holds of a search.

use std::sync::Arc;

use evoteam_core::program::Tree;
use evoteam_core::{Behaviour, Design, Result, binary};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// Turns a stored tree into one of today's vocabulary.
pub type Translate<'a> = &'a dyn Fn(&Tree) -> Result<Tree>;

/// Something that may hold trees.
pub trait HoldsTrees {
    /// Replaces each of them by its translation.
    fn translate(&mut self, translate: Translate) -> Result<()>;
}

impl HoldsTrees for Design {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        match &mut self.behaviour {
            Behaviour::Given => {}
            Behaviour::Team(team) => {
                for tree in team.programs.iter_mut().flatten() {
                    *tree = translate(tree)?;
                }
            }
            Behaviour::Policy(policy) => Arc::make_mut(policy).translate(translate)?,
        }
        Ok(())
    }
}

impl HoldsTrees for evoteam_core::policy::Policy {
    fn translate(&mut self, translate: Translate) -> Result<()> {
        for tree in self.modules.iter_mut().flat_map(|module| &mut module.trees) {
            *tree = translate(tree)?;
        }
        Ok(())
    }
}

/// All that changes as a search runs. A field that is added to one needs `#[serde(default)]`.
pub trait State {
    /// Its bytes.
    fn save(&self) -> Result<Vec<u8>>;
    /// Becomes what these bytes were saved from.
    fn load(&mut self, bytes: &[u8], translate: Translate) -> Result<()>;
}

impl<T: Serialize + DeserializeOwned + HoldsTrees> State for T {
    fn save(&self) -> Result<Vec<u8>> {
        binary::encode_named(self)
    }

    fn load(&mut self, bytes: &[u8], translate: Translate) -> Result<()> {
        *self = binary::decode_named(bytes)?;
        self.translate(translate)
    }
}
