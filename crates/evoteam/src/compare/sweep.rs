//! Reads a sweep: one setting with several values.

use evoteam_core::{Result, Source};

/// Splits `KEY=A,B,C`. A comma inside brackets or quotes belongs to its value.
pub fn parse(sweep: &str) -> Result<(String, Vec<String>)> {
    let source = Source::new("--vary", sweep);
    let example = || source.error(source.text(), "expected KEY=A,B,C, such as search.population=100,500");
    let (key, values) = source.text().split_once('=').ok_or_else(example)?;
    let mut depth = 0;
    let mut quote = None;
    let mut in_word = false;
    let values = values.split(|sign: char| {
        match sign {
            _ if quote == Some(sign) => quote = None,
            _ if quote.is_some() => {}
            '"' => quote = Some(sign),
            // Within a word it is an apostrophe, as in the name of a file.
            '\'' if !in_word => quote = Some(sign),
            '(' | '[' | '{' => depth += 1,
            ')' | ']' | '}' => depth -= 1,
            _ => {}
        }
        in_word = sign.is_alphanumeric();
        sign == ',' && depth == 0 && quote.is_none()
    });
    Ok((key.trim().to_owned(), values.map(|value| value.trim().to_owned()).collect()))
}
