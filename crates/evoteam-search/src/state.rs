//! What a checkpoint holds of a search.

use std::sync::Arc;

use evoteam_core::program::Tree;
use evoteam_core::{Design, Result, sealed};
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
        for tree in self.team.iter_mut().flat_map(|team| &mut team.programs).flatten() {
            *tree = translate(tree)?;
        }
        self.policy.iter_mut().try_for_each(|policy| Arc::make_mut(policy).translate(translate))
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
        sealed::encode_named(self)
    }

    fn load(&mut self, bytes: &[u8], translate: Translate) -> Result<()> {
        *self = sealed::decode_named(bytes)?;
        self.translate(translate)
    }
}
