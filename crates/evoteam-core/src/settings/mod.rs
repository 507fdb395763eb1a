//! Settings: each is declared once, with its default, its range and the comment that `evoteam init` prints.

mod convert;
mod document;
mod files;
mod input;
mod resolved;

use std::fmt::Display;
use std::ops::RangeInclusive;

pub use document::{Document, VERSION};
pub use resolved::{Setting, Stored};

use crate::error::Result;

/// Settings that lie in one table of an experiment. Declare them with [`settings!`](crate::settings!).
pub trait Settings: Default {
    /// Reads them from `table`, which is "" for the top of the file.
    fn read(document: &mut Document, table: &str) -> Result<Self>;
}

/// Says what is wrong with a value that lies outside its range.
pub fn outside<T: PartialOrd + Display>(value: &T, range: &RangeInclusive<T>) -> Option<String> {
    (!range.contains(value)).then(|| format!("must be from {} to {}", range.start(), range.end()))
}

/// Declares a struct of [`Settings`]. Each field has a comment, a default and optionally a range.
///
/// ```
/// evoteam_core::settings! {
///     /// How a race is run.
///     pub struct Race {
///         /// The number of laps.
///         laps: u32 = 3, in 1..=100;
///     }
/// }
/// assert_eq!(Race::default().laps, 3);
/// ```
#[macro_export]
macro_rules! settings {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident {
            $($(#[doc = $note:literal])+ $field:ident: $kind:ty = $default:expr $(, in $range:expr)?;)*
        }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug)]
        $visibility struct $name {
            $($(#[doc = $note])+ pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $crate::settings::Settings for $name {
            fn read(document: &mut $crate::settings::Document, table: &str) -> $crate::Result<Self> {
                Ok(Self {
                    $($field: document.take(table, stringify!($field), &[$($note),+], $default, |_value: &$kind| {
                        None$(.or($crate::settings::outside(_value, &$range)))?
                    })?,)*
                })
            }
        }
    };
}
