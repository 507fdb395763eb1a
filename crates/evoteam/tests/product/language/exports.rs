//! Exported steps of a simulator's agents.

use std::process::Command;

use evoteam::core::sim::{self, Action, Better, Content, Declaration, Neighbours, Orders, Report, Role, Simulation};
use evoteam::export::Language;
use evoteam::{Design, Experiment, Recipe, Result};

use super::trial::{experiment, random_trees, team_text};
use super::{assert_agrees, partial};
use crate::shipping::{compile, compilers, idling, self_tests};
use crate::{Desk, design, succeed};

/// What a program in C, one in Rust and one in Python print. Each may use the export as `robot`.
fn printed(experiment: &Experiment, design: &Design, [c, rust, python]: [&str; 3]) -> [String; 3] {
    let desk = Desk::new();
    for (name, language) in [("robot.c", Language::C), ("robot.rs", Language::Rust), ("robot.py", Language::Python)] {
        desk.write(name, experiment.export(design, language, 0).unwrap());
    }
    desk.write("main.c", format!("#include <stdio.h>\n#include \"robot.c\"\nint main(void) {{ {c} }}\n"));
    desk.write("main.rs", format!("mod robot;\nuse robot::*;\nfn main() {{ {rust} }}\n"));
    succeed(Command::new("rustc").args(["--edition=2021", "main.rs"]).current_dir(desk.path()));
    [
        succeed(&mut compile(&desk, compilers()[0], &["main.c"])),
        succeed(&mut Command::new(desk.path().join("main"))),
        succeed(
            Command::new("python3").args(["-c", &format!("from robot import *\n{python}")]).current_dir(desk.path()),
        ),
    ]
}

#[test]
fn exports_repeat_recorded_steps_that_are_those_of_the_reference() {
    let (experiment, log) = experiment();
    for number in [2, 3, 4, 8, 9, 14] {
        let trees = random_trees(number);
        let design = design(&experiment, &team_text(&trees));
        for output in self_tests(&experiment, &design, 24) {
            assert!(output.status.success(), "{output:?}\n{}", design.text(experiment.spec()));
        }
        assert_agrees(&log, 8, &trees);
        let desk = Desk::new();
        desk.write("design.c", experiment.export(&design, Language::C, 2).unwrap());
        for compiler in compilers() {
            compile(&desk, compiler, &["-fsyntax-only", "-DEVOTEAM_SELF_TEST", "design.c"]);
        }
    }
}

#[test]
fn a_caller_passes_sets_masks_and_memory_to_one_function() {
    let (experiment, _) = experiment();
    let text = "all.go = argmin(length(it.at) for it in marks).at + m\nall.next.m = m + [10, 0]
        all.job.drop = 2\nall.job.load = 1\nall.pick = option.w";
    let c = "MarksElement marks[] = {{{3, 4}}, {{1, 2}}, {{0, 9}}};
        PickOptionsElement options[] = {{1, false}, {5, true}, {2, false}};
        bool mask[] = {true, true, false};
        Senses senses = {.marks = marks, .marks_count = 3, .pick_options = options, .pick_options_count = 3};
        senses.memory = evoteam_decide(0, senses, NULL, NULL, NULL).memory;
        Decision it = evoteam_decide(0, senses, NULL, mask, NULL);
        printf(\"%.1f %d %d\\n\", it.go.x, it.job, it.pick);";
    let rust = "let marks = [vec2(3., 4.), vec2(1., 2.), vec2(0., 9.)].map(|at| MarksElement { at });
        let options = [1., 5., 2.].map(|w| PickOptionsElement { w, forbidden: w == 5. });
        let mut senses = Senses { marks: &marks, pick_options: &options, ..Senses::default() };
        senses.memory = decide(0, senses, &mut (), &[], &[]).memory;
        let it = decide(0, senses, &mut (), &[true, true, false], &[]);
        println!(\"{:?} {} {}\", it.go.x, it.job, it.pick);";
    let python = "marks = [MarksElement(vec2(*at)) for at in [(3, 4), (1, 2), (0, 9)]]
senses = Senses(marks=marks, pick_options=[PickOptionsElement(w, forbidden=w == 5) for w in [1, 5, 2]])
senses.memory = decide(0, senses, None).memory
it = decide(0, senses, None, job_mask=[True, True, False])
print(it.go.x, it.job, it.pick)";
    assert_eq!(printed(&experiment, &partial(&experiment, text), [c, rust, python]), ["11.0 1 2\n"; 3]);
}

#[test]
fn shared_parts_are_written_once_and_stand_before_their_loops() {
    let (experiment, _) = experiment();
    let text = "all.go = sum(cross(a, b)*it.at for it in marks) + unit(a + m) + turn(unit(a + m))";
    let code = experiment.export(&partial(&experiment, text), Language::Python, 0).unwrap();
    assert_eq!(code.matches("unit(add(s.a").count(), 1, "{code}");
    assert!(code.find("cross(s.a, s.b)").unwrap() < code.find("in range(len(s.marks))").unwrap(), "{code}");
}

#[test]
fn square_roots_without_a_math_library_are_correctly_rounded() {
    let role = Role::new(1).sensor("p", Content::Number).action("go", Action::Value(Content::Number));
    let (experiment, design) = idling(1, role, "all = sqrt(p)");
    // Each sums the bits of the roots of numbers from the least subnormal one to the greatest finite one.
    let c = "unsigned long long sum = 0;
        for (uint32_t bits = 1; bits < 0x7f800000; bits += 9973) {
            union { uint32_t bits; float number; } it = {bits};
            it.number = evoteam_act(0, (Senses){it.number}, NULL);
            sum += it.bits;
        }
        printf(\"%llu\\n\", sum);";
    let rust = "let root = |bits| u64::from(act(0, Senses { p: f32::from_bits(bits) }, &mut ()).to_bits());
        println!(\"{}\", (1..0x7f80_0000).step_by(9973).map(root).sum::<u64>());";
    let python = "from array import array
squares = array('f', array('I', range(1, 0x7f800000, 9973)).tobytes())
print(sum(array('I', array('f', [act(0, Senses(p), None) for p in squares]).tobytes())))";
    let sum: u64 = (1..0x7f80_0000).step_by(9973).map(|bits| u64::from(f32::from_bits(bits).sqrt().to_bits())).sum();
    assert_eq!(printed(&experiment, &design, [c, rust, python]), [0; 3].map(|_| format!("{sum}\n")));
}

/// Four agents that drift apart, the last of which is absent in every other step.
struct Drifting(f32);

impl Simulation for Drifting {
    fn reset(&mut self, _: u32) -> Result<()> {
        self.0 = 0.0;
        Ok(())
    }

    fn observe(&mut self, report: &mut Report) -> Result<()> {
        for agent in 0..4 {
            report.set(agent, "position", [0.3 * agent as f32 * self.0, agent as f32])?;
            report.set(agent, "memory", self.0 - agent as f32)?;
        }
        if self.0 % 2.0 == 1.0 { report.set_absent(3) } else { Ok(()) }
    }

    fn step(&mut self, _: &Orders) -> Result<bool> {
        self.0 += 1.0;
        Ok(false)
    }

    fn measure(&mut self) -> Result<Vec<(impl AsRef<str>, f64)>> {
        Ok(vec![("score", 0.0)])
    }
}

#[test]
fn each_role_has_its_own_step_with_neighbours_and_commands() {
    let role = || Role::new(2).sensor("memory", Content::Number).memory("seen", Content::Vector);
    let hunter = role()
        .neighbours(Neighbours::new(2.5, 2).showing("memory"))
        .action("move", Action::Value(Content::Vector))
        .action("job", Action::choice(&["wait", "go"]));
    let declaration = Declaration::new(8)
        .role("hunter", hunter)
        .role("big_prey", role().action("class", Action::Value(Content::Bool)))
        .metric("score", Better::Max);
    let world = sim::maker(declaration, || Drifting(0.0));
    let experiment = Recipe::parse("drift", "world.commands = true").unwrap().in_world(world).build().unwrap();
    let text = "all.hunter.move = mean(n.memory*n.at for n in neighbours) + Receive(seen)
        Agent1.hunter.move = Send1(Rand, last + argmax(n.memory for n in neighbours).at)
        all.hunter.job.wait = Receive(Chance) - last
        all.hunter.job.go = Send2(memory, count(neighbours)/4) if step > 3 else 0.3
        all.hunter.next.seen = 0.9*seen + Rand
        all.big_prey.class = seen.x > last
        all.big_prey.next.seen = turn(seen) + [memory, 1]";
    let design = design(&experiment, text);
    for output in self_tests(&experiment, &design, 100) {
        assert!(output.status.success(), "{output:?}");
    }
    let code = experiment.export(&design, Language::Python, 100).unwrap();
    assert!(code.contains("result = decide_hunter(1, ") && code.contains("result = decide_big_prey(3, "), "{code}");
}
