//! Writes the chapter's prefix notation.

use super::words::{WIDTH, number};
use crate::program::{Node, Semantics, Team, Tree, Type, Vocabulary};

impl Team {
    /// The team file, in prefix notation.
    pub fn prefix_text(&self, vocabulary: &Vocabulary) -> String {
        let mut text = String::new();
        for (agent, program) in self.programs.iter().enumerate() {
            for (output, tree) in program.iter().enumerate() {
                let label = self.label(agent, output, vocabulary) + ":";
                text += &label;
                text.push(' ');
                Printer::new(tree, vocabulary, &mut text).write(0, Some(label.len() + 1));
                text.push('\n');
            }
        }
        text
    }
}

impl Tree {
    /// The subtree at node `root`, on one line in prefix notation.
    pub fn prefix_text(&self, root: usize, vocabulary: &Vocabulary) -> String {
        let mut text = String::new();
        Printer::new(self, vocabulary, &mut text).write(root, None);
        text
    }
}

struct Printer<'a> {
    tree: &'a Tree,
    /// Each node's own text, without its arguments and its closing bracket.
    heads: Vec<String>,
    out: &'a mut String,
}

impl<'a> Printer<'a> {
    fn new(tree: &'a Tree, vocabulary: &Vocabulary, out: &'a mut String) -> Self {
        Self { tree, heads: tree.iter().map(|&node| head(node, vocabulary)).collect(), out }
    }

    /// Writes a subtree that starts in `column`, or all on one line without one, and returns the node after it.
    fn write(&mut self, root: usize, column: Option<usize>) -> usize {
        let column = column.filter(|&column| !self.fits(root, WIDTH.saturating_sub(column).max(WIDTH / 4)));
        *self.out += &self.heads[root];
        let arity = self.tree[root].arity;
        let mut next = root + 1;
        for argument in 0..arity {
            // The first argument stays beside its function while there is room, and the others line up below it.
            let hanging = column.is_some_and(|column| column < WIDTH / 2);
            let indent = column.map(|column| if hanging { column + self.heads[root].len() + 1 } else { column + 1 });
            match indent {
                Some(indent) if argument > 0 || !hanging => self.out.extend(["\n", &" ".repeat(indent.min(WIDTH))]),
                _ => self.out.push(' '),
            }
            next = self.write(next, indent);
        }
        if arity > 0 {
            self.out.push(')');
        }
        next
    }

    fn fits(&self, root: usize, room: usize) -> bool {
        let (mut owed, mut width) = (1, 0);
        for (node, head) in self.tree[root..].iter().zip(&self.heads[root..]) {
            owed += usize::from(node.arity);
            owed -= 1;
            width += head.len() + 1 + usize::from(node.arity > 0);
            if owed == 0 || width > room {
                break;
            }
        }
        width <= room
    }
}

fn head(node: Node, vocabulary: &Vocabulary) -> String {
    let primitive = vocabulary.of(node);
    let (name, x, y) = (&primitive.name, node.literal.x, node.literal.y);
    let close = if node.arity == 0 { ")" } else { "" };
    match primitive.semantics {
        Semantics::Literal if node.gives == Type::Vector => format!("[{},{}]", number(x), number(y)),
        Semantics::Literal => number(x),
        _ if primitive.parameter.is_some() => format!("({name} {}{close}", number(x)),
        _ if node.arity > 0 || primitive.communicates() => format!("({name}{close}"),
        _ => name.clone(),
    }
}
