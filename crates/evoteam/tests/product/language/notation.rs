//! Infix and prefix text.

use evoteam::Design;
use evoteam::core::{Source, luck};
use evoteam::export::Language;
use rand::RngExt;

use super::partial;
use super::trial::{experiment, random_trees, team_text};
use crate::{Desk, design};

#[test]
fn both_notations_read_back_as_the_trees_that_they_print() {
    let (experiment, _) = experiment();
    for number in 0..1000 {
        let given = design(&experiment, &team_text(&random_trees(number)));
        for text in [given.text(experiment.spec()), given.prefix_text(experiment.spec())] {
            assert!(design(&experiment, &text) == given, "{text}");
        }
    }
}

#[test]
fn well_written_programs_print_as_they_were_written() {
    let (experiment, _) = experiment();
    for text in [
        "let target =
    argmin((1.19 + length(m2.at)) / min(length(p2.at - 0.66*m2.at) for p2 in peers) for m2 in marks)
all.go = unit(target.at - 0.22*a)\n",
        "all.go = a - b if p < 20 else last + 0.1*turn(b)\n",
        "let part = unit(a - b + m)\nall.go = 3*part + turn(part)\n",
        "all.go = p / length(a) * b - (a + b)/q\n",
        "all.go = a if not p > 0 else b if q > 1 else -m\n",
        "all.go =
    0.25*sum(unit(m2.at) / length2(m2.at) for m2 in marks)
    - 1.5*mean(p2.at for p2 in peers)
    + clamp(a - b, 2)\n",
    ] {
        let printed = partial(&experiment, text).text(experiment.spec());
        assert!(printed.starts_with(text), "{printed}");
    }
}

#[test]
fn bad_infix_is_refused_with_its_place_and_its_cause() {
    let (experiment, _) = experiment();
    // `^` stands before the place of the fault.
    for (formula, cause) in [
        ("a + ^bb", "did you mean `b`"),
        ("a ^+ p", "takes a vector and a vector here, but has a vector and a number"),
        ("^p", "this is a number, but a vector is needed"),
        ("^(a + b", "never closed"),
        ("a^)", "closes nothing"),
        ("a ^b", "expected an operator"),
        ("a +^", "not the end of the formula"),
        ("a if p > 0^", "expected `else`"),
        ("a if a ^> b else b", "only numbers can be compared"),
        ("a if p ^> 0 else q", "one branch of this test is a number"),
        ("a if p ^== 0 else b", "expected `else`"),
        ("^1e39*a", "must be finite"),
        ("^marks", "a set is read by a reducer"),
        ("sum(it.^pos for it in marks)", "field"),
        ("sum(it.at for it in ^mark)", "did you mean `marks`"),
        ("^total(it.at for it in marks)", "reducer"),
        ("^argmin(it.w for it in marks)", "take one of its fields"),
        ("sum(sum(sum(^i.at + j.at + k.at for k in marks) for j in marks) for i in marks)", "nested only twice"),
        ("sum(sum(^sum(j.w*k.at for k in marks) + i.at for j in peers) for i in marks)", "nested only twice"),
        ("option.^at", "not available in the tree `go`"),
        ("^unit", "is a function"),
    ] {
        let text = format!("all.fire = 1\nall.go = {}", formula.replace('^', ""));
        let error = Design::parse(&Source::new("a.team", &text), experiment.spec()).unwrap_err().to_string();
        let place = format!("a.team:2:{}", 10 + formula.find('^').unwrap());
        assert!(error.contains(cause) && error.contains(&place), "{formula} should fail at {place}:\n{error}");
    }
}

#[test]
fn damaged_infix_is_refused_or_goes_through_every_rewrite() {
    let (experiment, _) = experiment();
    let (spec, rng, mut accepted) = (experiment.spec(), &mut luck::rng(1, "damage", [0; 2]), 0);
    for number in 0..200 {
        let text = design(&experiment, &team_text(&random_trees(number))).text(spec);
        let words: Vec<&str> = text.split_inclusive([' ', '(', ')', '.', '\n']).collect();
        for _ in 0..20 {
            let mut damaged = words.clone();
            let other = words[rng.random_range(0..words.len())];
            damaged[rng.random_range(0..words.len())] = [other, other, other, "", "é", "-"][rng.random_range(0..6)];
            let Ok(given) = Design::parse(&Source::new("damaged", &damaged.concat()), spec) else { continue };
            assert!(design(&experiment, &given.text(spec)) == given, "{}", damaged.concat());
            experiment.export(&given, Language::C, 0).unwrap();
            accepted += 1;
        }
    }
    assert!((200..2000).contains(&accepted), "{accepted}");
}

#[test]
fn deep_and_huge_formulas_are_refused() {
    let desk = Desk::new();
    let nested =
        |opening: &str, closing: &str, depth| format!("all = {}Goal{}", opening.repeat(depth), closing.repeat(depth));
    let shapes = [
        ("(", ")"),
        ("-", ""),
        ("-(", ")"),
        ("turn(", ")"),
        ("Goal + ", ""),
        ("V1 if Rand.x > 0 else ", ""),
        ("[1, (", ").x]"),
    ];
    for (opening, closing) in shapes {
        desk.write("deep.team", nested(opening, closing, 100_000));
        desk.refuses("simplify navigation deep.team", &["nested more than 1000 deep"]);
    }
    let doubling: String = (0..40).map(|level| format!("let v{}x = v{level}x + v{level}x\n", level + 1)).collect();
    desk.write("huge.team", format!("let v0x = Goal\n{doubling}all = v40x"));
    desk.refuses("simplify navigation huge.team", &["more than 1000000 nodes"]);

    // The deepest trees that are allowed print and read back, on a thread's ordinary stack.
    let experiment = evoteam::Experiment::open("navigation", &[]).unwrap();
    for opening in ["-(", "turn(", "Rand - ("] {
        let deepest = design(&experiment, &nested(opening, ")", 1000));
        assert!(design(&experiment, &deepest.text(experiment.spec())) == deepest);
    }
}

#[test]
fn files_read_alike_with_any_line_ends_and_a_byte_order_mark() {
    let desk = Desk::new();
    let text = "let way = Goal ; a comment\n# another\nall = way\n  + Rand\n";
    desk.write("plain.team", text).write("windows.team", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    for name in ["plain", "windows"] {
        assert!(desk.run(&format!("simplify navigation {name}.team --pseudocode")).ends_with("\nall = Goal + Rand\n"));
    }
}
