//! The `[trees]` table.

use evoteam_core::program::{MAX_DEPTH, MAX_NODES};
use evoteam_core::settings;

settings! {
    /// The `[trees]` table. Each child is made by one operator, drawn in proportion to these weights.
    pub struct TreeSettings {
        /// The most nodes in those trees of a program that evolve.
        max_nodes: usize = 40, in 1..=MAX_NODES;
        /// The greatest depth of a tree. A lone terminal has depth 0.
        max_depth: usize = 17, in 0..=MAX_DEPTH;
        /// The greatest depth of a tree in the first generation.
        first_depth: usize = 3, in 0..=MAX_DEPTH;
        /// The greatest depth of a subtree that mutation adds.
        mutation_depth: usize = 2, in 0..=MAX_DEPTH;
        /// The chance that a new terminal is a random constant.
        constants: f64 = 0.0, in 0.0..=1.0;
        /// The chance that a new function is an idiom: a whole reducer over a set, such as "the nearest one".
        idioms: f64 = 0.0, in 0.0..=1.0;
        /// Whether an operator acts on every tree of a team, rather than on one.
        vary_all: bool = false;
        /// The weight of crossover at any node.
        crossover: f64 = 0.3, in 0.0..=1e6;
        /// The weight of crossover at functions.
        function_crossover: f64 = 0.0, in 0.0..=1e6;
        /// The weight of copying a parent.
        copy: f64 = 0.0, in 0.0..=1e6;
        /// The weight of putting a new subtree in place of one.
        subtree: f64 = 0.15, in 0.0..=1e6;
        /// The weight of changing one node.
        point: f64 = 0.2, in 0.0..=1e6;
        /// The weight of putting a part of a subtree in its place.
        hoist: f64 = 0.1, in 0.0..=1e6;
        /// The weight of putting a new function above a subtree.
        insert: f64 = 0.2, in 0.0..=1e6;
        /// The weight of moving one constant a little.
        tune: f64 = 0.05, in 0.0..=1e6;
        /// The weight of adding a constant times a new subtree to a subtree.
        term: f64 = 0.0, in 0.0..=1e6;
        /// The weight of multiplying a subtree, or its constants, by a factor.
        rescale: f64 = 0.0, in 0.0..=1e6;
    }
}
