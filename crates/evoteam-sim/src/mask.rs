//! Action masks: which options of a choice an agent may take in a step.

use super::layout::MAX_NAMES;

/// What follows the name of an action in that of its mask.
pub const MASK_SUFFIX: &str = ".mask";

/// A truth for each option of a choice, collected from an iterator. The default allows every option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ActionMask {
    /// A bit for each option.
    forbidden: [u64; MAX_NAMES / 64],
    /// How many truths it was made of.
    pub(super) options: usize,
}

impl ActionMask {
    #[inline]
    pub(super) fn allows(&self, option: usize) -> bool {
        self.forbidden[option / 64] >> (option % 64) & 1 == 0
    }
}

impl FromIterator<bool> for ActionMask {
    fn from_iter<I: IntoIterator<Item = bool>>(truths: I) -> Self {
        let mut mask = Self::default();
        for is_allowed in truths {
            if let Some(word) = mask.forbidden.get_mut(mask.options / 64) {
                *word |= u64::from(!is_allowed) << (mask.options % 64);
            }
            mask.options += 1;
        }
        mask
    }
}
