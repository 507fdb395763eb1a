//! Makes random teams, and children from parents, within the limits of size.

use evoteam_core::Result;
use evoteam_core::luck::Rng;
use evoteam_core::program::{Program, Team, Tree, Vocabulary, depths};
use evoteam_core::settings::Document;
use rand::RngExt;
use rand::distr::weighted::WeightedIndex;

use super::operators::{Operator, shift_parameters};
use super::{Grammar, TreeSettings, function_set};

/// How often a change to one tree is tried before the child stays a copy.
const TRIES: usize = 16;

/// Makes teams.
#[derive(Clone, Debug)]
pub struct Breeder {
    settings: TreeSettings,
    /// One for each output.
    grammars: Vec<Grammar>,
    /// The outputs whose trees may change.
    evolving: Vec<usize>,
    /// Where the other trees come from.
    fixed: Option<Team>,
    /// The most nodes in a tree of the first generation.
    first_nodes: usize,
    operators: [Operator; 10],
    weights: WeightedIndex<f64>,
    has_parameters: bool,
}

impl Breeder {
    /// Reads the `[trees]` table. Only the trees of the `evolving` outputs vary, and the others are those of `fixed`.
    pub fn read(
        document: &mut Document,
        vocabulary: &Vocabulary,
        evolving: &[usize],
        fixed: Option<&Team>,
    ) -> Result<Self> {
        let fixed_nodes = |program: &Program| -> usize {
            program.iter().enumerate().filter(|(output, _)| !evolving.contains(output)).map(|it| it.1.len()).sum()
        };
        let fixed_nodes = fixed.and_then(|team| team.programs.iter().map(fixed_nodes).max()).unwrap_or(0);
        let mut settings: TreeSettings = document.read("trees")?;
        if document.is_current("trees.max_nodes") && !evolving.is_empty() {
            if settings.max_nodes < evolving.len() {
                return Err(document.error("trees.max_nodes", format!("{} trees evolve here", evolving.len())));
            }
            // Version 1 counted the fixed trees against the limit, which could leave the others no room.
            settings.max_nodes += fixed_nodes;
        }
        let vocabulary = &function_set(document, vocabulary)?;
        let weighted = [
            (Operator::Crossover, settings.crossover),
            (Operator::FunctionCrossover, settings.function_crossover),
            (Operator::Copy, settings.copy),
            (Operator::Subtree, settings.subtree),
            (Operator::Point, settings.point),
            (Operator::Hoist, settings.hoist),
            (Operator::Insert, settings.insert),
            (Operator::Tune, settings.tune),
            (Operator::Term, settings.term),
            (Operator::Rescale, settings.rescale),
        ];
        Ok(Self {
            operators: weighted.map(|(operator, _)| operator),
            weights: WeightedIndex::new(weighted.map(|(_, weight)| weight))
                .map_err(|_| document.error("trees.crossover", "some operator must have a weight above 0"))?,
            grammars: (0..vocabulary.outputs().len())
                .map(|output| Grammar::new(vocabulary, output, &settings))
                .collect(),
            evolving: evolving.to_vec(),
            fixed: fixed.cloned(),
            first_nodes: match document.is_current("trees.max_nodes") {
                true => settings.max_nodes.saturating_sub(fixed_nodes) / evolving.len().max(1),
                false => settings.max_nodes / vocabulary.outputs().len(),
            },
            has_parameters: vocabulary.primitives().iter().any(|primitive| primitive.parameter.is_some()),
            settings,
        })
    }

    /// A random team with this many programs.
    pub fn random(&self, programs: usize, rng: &mut Rng) -> Team {
        Team { programs: (0..programs).map(|agent| self.random_program(agent, rng)).collect() }
    }

    fn random_program(&self, agent: usize, rng: &mut Rng) -> Program {
        let TreeSettings { first_depth, max_depth, .. } = self.settings;
        let (outputs, mut nodes) = (self.grammars[0].vocabulary().outputs(), Vec::new());
        let tree = |(output, grammar): (usize, &Grammar)| {
            if let Some(fixed) = self.fixed.as_ref().filter(|_| !self.evolving.contains(&output)) {
                return fixed.program(agent)[output].clone();
            }
            // A tree that is too large, or has a faulty loop, is drawn again, in the end as a lone terminal.
            for depth in (0..=first_depth.min(max_depth)).rev().flat_map(|depth| [depth; 4]) {
                nodes.clear();
                grammar.grow(outputs[output].gives, depth, &[], rng, &mut nodes);
                let fits = nodes.len() <= self.first_nodes && depths(&nodes).all(|depth| depth <= max_depth);
                if fits && grammar.idle_loops(&nodes) == Some(0) {
                    break;
                }
            }
            Tree::new(&nodes)
        };
        self.grammars.iter().enumerate().map(tree).collect()
    }

    /// A child with its mother's shape. `father` is only called if one is needed.
    pub fn child<'a>(&self, mother: &'a Team, father: impl Fn(&mut Rng) -> &'a Team, rng: &mut Rng) -> Team {
        let mut child = mother.clone();
        let (programs, outputs) = (child.programs.len(), self.evolving.len());
        for _ in 0..TRIES {
            let operator = self.operators[rng.sample(&self.weights)];
            let crosses = matches!(operator, Operator::Crossover | Operator::FunctionCrossover);
            let father = if crosses { father(rng) } else { mother };
            let (agent, output) = (rng.random_range(0..programs), self.evolving[rng.random_range(0..outputs)]);
            if operator == Operator::Copy {
                if self.has_parameters {
                    let tree = &mut child.programs[agent][output];
                    *tree = shift_parameters(tree, &self.grammars[output], rng);
                }
                break;
            }
            let mut vary = |agent: usize, output: usize| {
                let partner = &father.programs[agent % father.programs.len()][output];
                self.vary(&mut child.programs[agent], output, operator, partner, rng)
            };
            if self.settings.vary_all {
                (0..programs * outputs).for_each(|tree| _ = vary(tree / outputs, self.evolving[tree % outputs]));
                break;
            }
            if vary(agent, output) {
                break;
            }
        }
        child
    }

    /// Applies an operator to one tree, and says whether that changed it. A change is not made if it breaks a limit or
    /// a rule of loops, or makes a reducer ignore its elements.
    fn vary(&self, program: &mut Program, output: usize, operator: Operator, father: &Tree, rng: &mut Rng) -> bool {
        let TreeSettings { max_nodes, max_depth, mutation_depth, .. } = self.settings;
        let (nodes, tree) = (program.iter().map(|tree| tree.len()).sum::<usize>(), &mut program[output]);
        let Some(edit) = operator.edit(tree, father, &self.grammars[output], mutation_depth, rng) else { return false };
        // A team that seeded the search may be over a limit, and must still be able to change.
        let depth = edit.depth_in(tree);
        let fits = nodes + edit.graft.len() - edit.cut.len() <= max_nodes.max(nodes)
            && edit.graft != tree[edit.cut.clone()]
            && (depth <= max_depth || depth <= tree.depth());
        if !fits {
            return false;
        }
        let (changed, grammar) = (tree.splice(edit.cut, &edit.graft), &self.grammars[output]);
        let is_sound =
            grammar.idle_loops(&changed).is_some_and(|idle| idle == 0 || Some(idle) <= grammar.idle_loops(tree));
        if is_sound {
            *tree = changed;
        }
        is_sound
    }
}
