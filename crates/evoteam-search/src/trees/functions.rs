//! The function set: which of a world's primitives evolution may draw.

use evoteam_core::Result;
use evoteam_core::error::unknown;
use evoteam_core::program::{Primitive, Vocabulary};
use evoteam_core::settings::Document;
use indexmap::IndexSet;

const KEY: &str = "trees.functions";

/// Reads `trees.functions`, and gives the vocabulary in which all other functions have the weight 0.
pub fn function_set(document: &mut Document, vocabulary: &Vocabulary) -> Result<Vocabulary> {
    let functions = || vocabulary.primitives().iter().filter(|primitive| primitive.is_function());
    let is_current = document.is_current(KEY);
    let mut usual: Vec<String> = Vec::new();
    for function in functions().filter(|function| function.weight > 0.0 && (is_current || function.since == 1)) {
        if !lists(&usual, function) {
            usual.push(function.family().to_owned());
        }
    }
    // A run folder lists the functions that its own world had. With fewer agents, say, some of them are gone.
    let is_chosen = document.is_chosen(KEY);
    let known: IndexSet<&str> = functions().map(Primitive::family).collect();
    let check = |names: &Vec<String>| {
        let is_unknown = |name: &&String| !known.iter().any(|known| known.eq_ignore_ascii_case(name));
        names.iter().filter(|_| is_chosen).find(is_unknown).map(|name| unknown("function", name, &known))
    };
    let note = &[" What evolution builds programs of, besides the world's sensors and random constants."];
    let names = document.take("trees", "functions", note, usual, check)?;

    let is_drawn = |family: &str| functions().any(|function| function.family() == family && function.weight > 0.0);
    Ok(vocabulary.reweighted(|primitive| match primitive.weight {
        weight if !primitive.is_function() => weight,
        _ if !lists(&names, primitive) => 0.0,
        0.0 if !is_drawn(primitive.family()) => 1.0,
        weight => weight,
    }))
}

fn lists(names: &[String], function: &Primitive) -> bool {
    names.iter().any(|name| name.eq_ignore_ascii_case(function.family()))
}
