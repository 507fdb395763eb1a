//! Turns a TOML value into the type of its setting.

use serde::de::DeserializeOwned;
use toml::Value;

use crate::error::unknown;

/// Reads a value, or says in a user's words why it does not fit. `typed` is its text, as it was written.
///
/// A value of another type fits where only one thing can be meant: `1e4` for a count, `2024` for the name of a file,
/// and `a, b` for a list of names.
pub(super) fn convert<T: DeserializeOwned>(value: &Value, typed: impl FnOnce() -> Option<String>) -> Result<T, String> {
    T::deserialize(value.clone()).or_else(|error| {
        let whole = value.as_float().filter(|number| number.fract() == 0.0 && number.abs() < 2_f64.powi(53));
        let readings = match value {
            Value::String(text) => vec![text.split(',').map(str::trim).collect::<Vec<_>>().into()],
            Value::Array(_) | Value::Table(_) => Vec::new(),
            _ => whole.map(|number| Value::from(number as i64)).into_iter().chain(typed().map(Value::from)).collect(),
        };
        readings.into_iter().find_map(|reading| T::deserialize(reading).ok()).ok_or_else(|| plainly(error.message()))
    })
}

/// Puts serde's complaint in a user's words.
fn plainly(message: &str) -> String {
    if message.starts_with("unknown variant") {
        let mut words = message.split('`').skip(1).step_by(2);
        return unknown("value", words.next().unwrap_or_default(), words);
    }
    let (found, wanted) = message.rsplit_once("expected ").unwrap_or((message, ""));
    let wanted = match wanted.trim() {
        "usize" | "u8" | "u16" | "u32" | "u64" => "a whole number that is not negative or huge",
        "f32" | "f64" => "a number",
        "a boolean" => "true or false",
        "" => return message.to_owned(),
        other => other,
    };
    format!("{found}expected {wanted}")
}
