//! Writes infix notation, with only the brackets that are needed, and a `let` for each part that is used twice.

use pretty::RcDoc;
use rustc_hash::FxHashMap;

use super::words::{CALLS, WIDTH, number};
use crate::program::library::OPTION;
use crate::program::{Binder, Node, Op, Semantics, Team, Tree, Type, Vocabulary, bind};

/// A smaller part is shorter than its `let` would be.
const LEAST_NAMED: usize = 5;

type Doc = RcDoc<'static>;

impl Team {
    /// The team file.
    pub fn text(&self, vocabulary: &Vocabulary) -> String {
        let mut printer = Printer::new(vocabulary);
        let roots: Vec<usize> = self.trees().map(|tree| printer.share(tree)).collect();
        for (index, root) in roots.into_iter().enumerate() {
            let outputs = vocabulary.outputs().len();
            let formula = printer.write(root, Precedence::Conditional);
            printer.line(self.label(index / outputs, index % outputs, vocabulary), formula);
        }
        printer.text
    }
}

impl Tree {
    /// The subtree at node `root`, on one line and without any `let`. It must lie in no reducer.
    pub fn text(&self, root: usize, vocabulary: &Vocabulary) -> String {
        let mut printer = Printer { names_parts: false, ..Printer::new(vocabulary) };
        let root = printer.share(&self[self.subtree(root)]);
        printer.write(root, Precedence::Conditional).pretty(usize::MAX / 2).to_string()
    }
}

/// How tightly a formula binds.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Precedence {
    Conditional,
    Comparison,
    Sum,
    Product,
    Sign,
    Atom,
}

/// A subtree, which stands for all that equal it.
struct Part {
    node: Node,
    arguments: Vec<usize>,
    size: usize,
    /// How many different parts and trees have it as an argument or a root.
    uses: usize,
    /// Whether it has no message, and no sensor whose type depends on the tree.
    is_pure: bool,
    /// Whether it means one thing wherever it stands: it is pure, and reads no enclosing loop's element.
    is_closed: bool,
}

struct Printer<'a> {
    vocabulary: &'a Vocabulary,
    names_parts: bool,
    parts: Vec<Part>,
    indices: FxHashMap<(Node, Vec<usize>), usize>,
    /// The name of each part that has one, and with a set, of the element for which that part is the least.
    names: FxHashMap<(usize, Option<u16>), String>,
    /// How many parts and how many elements have names.
    named: [usize; 2],
    /// The variable and the set of each enclosing reducer.
    variables: Vec<(String, u16)>,
    text: String,
}

impl<'a> Printer<'a> {
    fn new(vocabulary: &'a Vocabulary) -> Self {
        let (parts, indices, names, named, variables, text) = Default::default();
        Self { vocabulary, names_parts: true, parts, indices, names, named, variables, text }
    }

    /// Adds the parts of a tree that are new, and gives its root.
    fn share(&mut self, nodes: &[Node]) -> usize {
        let dependencies = bind(nodes, self.vocabulary).expect("fields are bound").dependencies;
        let mut stack: Vec<usize> = Vec::new();
        for (&node, dependencies) in nodes.iter().zip(dependencies).rev() {
            let arguments: Vec<usize> = stack.drain(stack.len() - usize::from(node.arity)..).rev().collect();
            stack.push(*self.indices.entry((node, arguments.clone())).or_insert_with(|| {
                arguments.iter().for_each(|&argument| self.parts[argument].uses += 1);
                let size = 1 + arguments.iter().map(|&argument| self.parts[argument].size).sum::<usize>();
                let primitive = self.vocabulary.of(node);
                let is_overloaded = node.arity == 0 && self.vocabulary.named(&primitive.name).len() > 1;
                let is_pure = !primitive.communicates()
                    && !is_overloaded
                    && arguments.iter().all(|&argument| self.parts[argument].is_pure);
                self.parts.push(Part {
                    node,
                    arguments,
                    size,
                    uses: 0,
                    is_pure,
                    is_closed: dependencies == 0 && is_pure,
                });
                self.parts.len() - 1
            }));
        }
        self.parts[stack[0]].uses += 1;
        stack[0]
    }

    fn line(&mut self, label: String, formula: Doc) {
        let line = Doc::text(label + " = ").append(formula.nest(4).group());
        self.text += &format!("{}\n", line.pretty(WIDTH));
    }

    /// The name of a part, or of the element that it is the key of. The first use writes the `let`.
    fn name(&mut self, part: usize, set: Option<u16>) -> Doc {
        if !self.names.contains_key(&(part, set)) {
            let outer = std::mem::take(&mut self.variables);
            let formula = match set {
                Some(set) => self.generator("argmin", set, part),
                None => self.formula(part).0,
            };
            self.variables = outer;
            let (stem, kind) = if set.is_some() { ("target", 1) } else { ("part", 0) };
            let name = loop {
                self.named[kind] += 1;
                let name = if self.named[kind] == 1 { stem.to_owned() } else { format!("{stem}{}", self.named[kind]) };
                if self.vocabulary.named(&name).is_empty() {
                    break name;
                }
            };
            self.line(format!("let {name}"), formula);
            self.names.insert((part, set), name);
        }
        Doc::text(self.names[&(part, set)].clone())
    }

    fn is_named(&self, part: usize) -> bool {
        let Part { uses, size, is_closed, node, .. } = self.parts[part];
        let is_pick = matches!(self.vocabulary.of(node).semantics, Semantics::Pick(_));
        self.names_parts && is_closed && uses > 1 && size >= LEAST_NAMED && !is_pick
    }

    /// A part, in brackets if it binds less tightly than its position needs.
    fn write(&mut self, part: usize, least: Precedence) -> Doc {
        if self.is_named(part) {
            return self.name(part, None);
        }
        match self.formula(part) {
            (formula, precedence) if precedence < least => enclosed("(", formula, ")"),
            (formula, _) => formula,
        }
    }

    fn formula(&mut self, part: usize) -> (Doc, Precedence) {
        let (node, arguments) = (self.parts[part].node, self.parts[part].arguments.clone());
        let primitive = self.vocabulary.of(node);
        let field = || primitive.name.rsplit('.').next().unwrap_or_default();
        let atom = match primitive.semantics {
            Semantics::Literal if node.gives == Type::Number => {
                let is_signed = node.literal.x.is_sign_negative();
                return (
                    Doc::text(number(node.literal.x)),
                    if is_signed { Precedence::Sign } else { Precedence::Atom },
                );
            }
            Semantics::Literal => Doc::text(format!("[{}, {}]", number(node.literal.x), number(node.literal.y))),
            Semantics::Apply(op) if !primitive.marks_root => return self.operation(op, &arguments),
            Semantics::If(test) => return self.conditional(test, &arguments),
            Semantics::Field(port, binder) => {
                let mut variables = self.variables.iter().rev().filter(|variable| variable.1 == port.kind);
                let variable = variables.nth(usize::from(binder == Binder::Outer)).map_or(OPTION, |it| &it.0);
                Doc::text(format!("{variable}.{}", field()))
            }
            Semantics::Reduce(reducer, set) => self.generator(reducer.name(), set, arguments[0]),
            Semantics::Pick(port) if self.names_parts && self.parts[part].is_closed => {
                self.name(arguments[0], Some(port.kind)).append(format!(".{}", field()))
            }
            Semantics::Pick(port) => self.generator("argmin", port.kind, arguments[0]).append(format!(".{}", field())),
            Semantics::Count(set) => Doc::text(format!("count({})", self.vocabulary.sets()[usize::from(set)])),
            Semantics::Constant(_) | Semantics::Sense(_) => Doc::text(primitive.name.clone()),
            _ => {
                let parameter = primitive.parameter.as_ref().map(|_| Doc::text(number(node.literal.x)));
                self.call(&primitive.name, parameter, &arguments)
            }
        };
        (atom, Precedence::Atom)
    }

    fn operation(&mut self, op: Op, arguments: &[usize]) -> (Doc, Precedence) {
        use Precedence::{Atom, Product, Sign, Sum};
        let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
        // A plain `2` beside a vector reads as doubling or halving, which are primitives of their own.
        let factor = |printer: &mut Self, part, least| match printer.literal(part) {
            Some(2.0) if matches!(op, Op::Scale | Op::Divide) => Doc::text("2.0"),
            _ => printer.write(part, least),
        };
        match op {
            Op::Add | Op::Sum | Op::Subtract | Op::Difference => {
                let sign = if matches!(op, Op::Add | Op::Sum) { "+ " } else { "- " };
                let left = self.write(a, Sum);
                (left.append(Doc::line().append(sign).append(self.write(b, Product).group()).group()), Sum)
            }
            Op::Scale | Op::Product => (factor(self, a, Product).append("*").append(self.write(b, Sign)), Product),
            Op::Divide | Op::Quotient => (self.write(a, Product).append("/").append(factor(self, b, Sign)), Product),
            Op::Double => (Doc::text("2*").append(self.write(a, Sign)), Product),
            Op::Halve => (self.write(a, Product).append("/2"), Product),
            Op::Invert | Op::Negate if self.literal(a).is_some() => (enclosed("-(", self.write(a, Sign), ")"), Sign),
            Op::Invert | Op::Negate => (Doc::text("-").append(self.write(a, Atom)), Sign),
            Op::X | Op::Y => (self.write(a, Atom).append(if op == Op::X { ".x" } else { ".y" }), Atom),
            _ => {
                let (name, _) = CALLS.iter().find(|call| call.1 == op).expect("every other operation is a call");
                (self.call(name, None, arguments), Atom)
            }
        }
    }

    fn conditional(&mut self, test: Op, arguments: &[usize]) -> (Doc, Precedence) {
        let &[a, b, then, otherwise] = arguments else { unreachable!("a conditional has four arguments") };
        let is_dot = self.vocabulary.of(self.parts[b].node).semantics == Semantics::Apply(Op::Dot);
        let condition = match test {
            Op::Aligned => self.call("dot", None, &[a, b]).append(" > 0"),
            Op::NoShorter => self.call("length", None, &[a]).append(" >= ").append(self.call("length", None, &[b])),
            // A number reads best on the right, but `dot(a, b) > 0` is the test above.
            _ if self.literal(a).is_some() && !is_dot => {
                self.write(b, Precedence::Sum).append(" > ").append(self.write(a, Precedence::Sum))
            }
            _ => self.write(a, Precedence::Sum).append(" < ").append(self.write(b, Precedence::Sum)),
        };
        let is = |part: usize, value: f32| self.parts[part].node == self.vocabulary.number(value);
        if is(then, 1.0) && is(otherwise, 0.0) {
            return (condition, Precedence::Comparison);
        }
        let then = self.write(then, Precedence::Comparison).group();
        let condition = Doc::line().append("if ").append(condition.nest(2).group());
        let otherwise = Doc::line().append("else ").append(self.write(otherwise, Precedence::Conditional));
        (then.append(condition.group()).append(otherwise), Precedence::Conditional)
    }

    fn call(&mut self, name: &str, parameter: Option<Doc>, arguments: &[usize]) -> Doc {
        let mut written = Vec::from_iter(parameter);
        written.extend(arguments.iter().map(|&argument| self.write(argument, Precedence::Conditional).group()));
        enclosed(&format!("{name}("), Doc::intersperse(written, Doc::text(",").append(Doc::line())), ")")
    }

    fn generator(&mut self, reducer: &str, set: u16, body: usize) -> Doc {
        let name = &self.vocabulary.sets()[usize::from(set)];
        let initial = name[..name.ceil_char_boundary(1)].to_lowercase();
        let is_free =
            |it: &String| self.vocabulary.named(it).is_empty() && self.variables.iter().all(|outer| outer.0 != *it);
        let variable =
            [initial.clone()].into_iter().chain((2..).map(|number| format!("{initial}{number}"))).find(is_free);
        let variable = variable.expect("there are endless names");
        let clause = format!("for {variable} in {name}");
        self.variables.push((variable, set));
        let body = self.write(body, Precedence::Conditional).group();
        self.variables.pop();
        enclosed(&format!("{reducer}("), body.append(Doc::line()).append(clause), ")")
    }

    fn literal(&self, part: usize) -> Option<f32> {
        let node = self.parts[part].node;
        (node == self.vocabulary.number(node.literal.x)).then_some(node.literal.x)
    }
}

fn enclosed(opening: &str, inside: Doc, closing: &'static str) -> Doc {
    Doc::text(opening.to_owned()).append(Doc::line_().append(inside).nest(2)).append(closing).group()
}
