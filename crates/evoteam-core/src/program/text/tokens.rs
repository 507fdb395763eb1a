//! Splits a team file into statements, and an infix statement into tokens.

use super::words::skip_blanks;

/// How a statement starts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Statement {
    /// `LABEL:`
    Prefix,
    /// `LABEL =`
    Infix,
    /// `let NAME =`
    Let,
}

fn in_word(sign: char) -> bool {
    sign.is_alphanumeric() || sign == '_' || sign == '#'
}

/// Whether a token is a name.
pub fn is_word(token: &str) -> bool {
    token.starts_with(|sign: char| sign.is_alphabetic() || sign == '_')
}

/// Whether a token is a number.
pub fn is_number(token: &str) -> bool {
    token.strip_prefix('.').unwrap_or(token).starts_with(|sign: char| sign.is_ascii_digit())
}

/// The kind, the label or name, and the rest of the text, if a statement starts here.
pub fn statement(text: &str) -> Option<(Statement, &str, &str)> {
    let split = |text| str::split_at(text, text.find(|sign| !in_word(sign) && sign != '.').unwrap_or(text.len()));
    let (label, rest) = split(text);
    let rest = rest.trim_start_matches([' ', '\t']);
    let after_equals = |rest| str::strip_prefix(rest, '=').filter(|body| !body.starts_with('='));
    if !is_word(label) {
        None
    } else if let Some(body) = rest.strip_prefix(':') {
        Some((Statement::Prefix, label, body))
    } else if let Some(body) = after_equals(rest) {
        Some((Statement::Infix, label, body))
    } else {
        let (name, rest) = split(rest);
        let body = after_equals(rest.trim_start()).filter(|_| label.eq_ignore_ascii_case("let") && is_word(name))?;
        Some((Statement::Let, name, body))
    }
}

/// The tokens up to the next statement, and the text from there on.
pub fn tokens(text: &str) -> (Vec<&str>, &str) {
    let mut tokens = Vec::new();
    let mut rest = skip_blanks(text);
    while !rest.is_empty() && (tokens.last() == Some(&".") || statement(rest).is_none()) {
        let (token, after) = rest.split_at(token_len(rest));
        tokens.push(token);
        rest = skip_blanks(after);
    }
    (tokens, rest)
}

fn token_len(text: &str) -> usize {
    let is_numeric = is_number(text);
    let continues = |&(index, sign): &(usize, char)| {
        in_word(sign) || is_numeric && (sign == '.' || "+-".contains(sign) && text[..index].ends_with(['e', 'E']))
    };
    match text.char_indices().find(|it| !continues(it)) {
        None => text.len(),
        Some((0, _)) if ["<=", ">=", "==", "!=", "**"].iter().any(|sign| text.starts_with(sign)) => 2,
        Some((0, sign)) => sign.len_utf8(),
        Some((end, _)) => end,
    }
}
