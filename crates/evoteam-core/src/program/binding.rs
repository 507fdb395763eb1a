//! Which loop each field of a tree belongs to, and which subtrees depend on which loops.

use super::{Binder, Node, Semantics, Vocabulary};

/// The loops whose elements a subtree reads, among those that enclose it. Bit 0 is the loop over options, and bit `i`
/// the `i`-th enclosing reducer from the root.
pub type Dependencies = u32;

/// How many loops may depend on each other's elements. Each multiplies the time by the size of a set.
const MOST_NESTED: u8 = 2;

/// The result of [`bind`].
#[derive(Clone, Debug, Default)]
pub struct Bindings {
    /// Those of the subtree at each node.
    pub dependencies: Vec<Dependencies>,
    /// How many reducers enclose each node.
    pub levels: Vec<u8>,
    /// How many reducers have an argument that ignores their element.
    pub idle_loops: usize,
}

/// A node that breaks a rule of loops, and that rule.
pub type BindingFault = (usize, &'static str);

/// Works out the dependencies of each node of a tree.
pub fn bind(nodes: &[Node], vocabulary: &Vocabulary) -> Result<Bindings, BindingFault> {
    let bindings =
        Bindings { dependencies: vec![0; nodes.len()], levels: Vec::with_capacity(nodes.len()), idle_loops: 0 };
    let mut walk = Walk { nodes, vocabulary, sets: Vec::new(), loops: Vec::new(), bindings };
    walk.subtree()?;
    // A loop runs inside the innermost one that it depends on, wherever it is written.
    let mut nesting = [0; Dependencies::BITS as usize];
    for (node, level) in walk.loops {
        let outer = (walk.bindings.dependencies[node] | 1).ilog2() as usize;
        nesting[level] = nesting[outer] + 1;
        if nesting[level] > MOST_NESTED {
            return Err((node, "reducers that use each other's elements may be nested only twice"));
        }
    }
    Ok(walk.bindings)
}

/// The level of the loop that a field belongs to, given the sets of the enclosing reducers from the root down.
fn level_of(set: u16, binder: Binder, enclosing: &[u16]) -> Option<usize> {
    let mut levels = (1..=enclosing.len()).rev().filter(|level| enclosing[level - 1] == set);
    match binder {
        Binder::Inner => levels.next(),
        Binder::Outer => levels.nth(1),
        Binder::Option => Some(0),
    }
}

struct Walk<'a> {
    nodes: &'a [Node],
    vocabulary: &'a Vocabulary,
    /// The set of each enclosing reducer.
    sets: Vec<u16>,
    /// Each reducer with its level, in prefix order.
    loops: Vec<(usize, usize)>,
    bindings: Bindings,
}

impl Walk<'_> {
    fn subtree(&mut self) -> Result<Dependencies, BindingFault> {
        let root = self.bindings.levels.len();
        self.bindings.levels.push(self.sets.len() as u8);
        let primitive = self.vocabulary.of(self.nodes[root]);
        let dependencies = if let Semantics::Field(port, binder) = primitive.semantics {
            1 << level_of(port.kind, binder, &self.sets)
                .ok_or((root, "this field stands outside a reducer over its set"))?
        } else if let Some(set) = primitive.semantics.loops_over() {
            self.sets.push(set);
            let level = self.sets.len();
            let own = 1_u32.checked_shl(level as u32).ok_or((root, "reducers are nested too deep"))?;
            self.loops.push((root, level));
            let body = self.subtree()?;
            self.sets.pop();
            self.bindings.idle_loops += usize::from(body & own == 0);
            body & !own
        } else if primitive.communicates() && !self.sets.is_empty() {
            return Err((root, "a message cannot be sent or read inside a reducer"));
        } else {
            (0..primitive.takes.len()).try_fold(0, |all, _| Ok(all | self.subtree()?))?
        };
        self.bindings.dependencies[root] = dependencies;
        Ok(dependencies)
    }
}
