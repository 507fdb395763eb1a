//! Writes infix notation, with only the brackets that are needed, and a `let` for each part that is used twice.

use rustc_hash::FxHashMap;

use super::layout::{Doc, Printed, enclosed, indented, operator};
use super::words::{CALLS, NOT, number};
use crate::program::library::OPTION;
use crate::program::{Binder, Node, Op, Semantics, Team, Tree, Type, Vocabulary, bind};

/// A smaller part is shorter than its `let` would be.
const LEAST_NAMED: usize = 5;

impl Team {
    /// The team file.
    pub fn text(&self, vocabulary: &Vocabulary) -> String {
        self.statements(vocabulary).iter().map(|statement| format!("{statement}\n")).collect()
    }

    /// The statements of the team file.
    pub fn statements(&self, vocabulary: &Vocabulary) -> Vec<Printed> {
        let mut printer = Printer::new(vocabulary);
        let roots: Vec<Use> = self.trees().map(|tree| printer.share(tree)).collect();
        let outputs = vocabulary.outputs().len();
        for (index, root) in roots.into_iter().enumerate() {
            let (program, output) = (index / outputs, index % outputs);
            let formula = printer.write(root, Precedence::Conditional);
            let label = self.label(program, output, vocabulary);
            printer.statements.push(Printed::new(Some((program, output)), label, formula));
        }
        printer.statements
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

/// A part where it stands in a tree.
#[derive(Clone, Copy)]
struct Use {
    part: usize,
    /// The index of its first node.
    node: usize,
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
    statements: Vec<Printed>,
}

impl<'a> Printer<'a> {
    fn new(vocabulary: &'a Vocabulary) -> Self {
        let (parts, indices, names, named, variables, statements) = Default::default();
        Self { vocabulary, names_parts: true, parts, indices, names, named, variables, statements }
    }

    /// Adds the parts of a tree that are new, and gives its root.
    fn share(&mut self, nodes: &[Node]) -> Use {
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
        Use { part: stack[0], node: 0 }
    }

    fn arguments(&self, of: Use) -> Vec<Use> {
        let place = |node: &mut usize, &part: &usize| {
            *node += self.parts[part].size;
            Some(Use { part, node: *node - self.parts[part].size })
        };
        self.parts[of.part].arguments.iter().scan(of.node + 1, place).collect()
    }

    /// The name of a part, or of the element that it is the key of. The first use writes the `let`.
    fn name(&mut self, it: Use, set: Option<u16>) -> Doc {
        if !self.names.contains_key(&(it.part, set)) {
            let outer = std::mem::take(&mut self.variables);
            let formula = match set {
                Some(set) => self.generator("argmin", set, it),
                None => self.formula(it).0,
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
            self.statements.push(Printed::new(None, format!("let {name}"), formula));
            self.names.insert((it.part, set), name);
        }
        Doc::text(self.names[&(it.part, set)].clone())
    }

    fn is_named(&self, it: Use) -> bool {
        let Part { uses, size, is_closed, node, .. } = self.parts[it.part];
        let is_pick = matches!(self.vocabulary.of(node).semantics, Semantics::Pick(_));
        self.names_parts && is_closed && uses > 1 && size >= LEAST_NAMED && !is_pick
    }

    fn semantics(&self, it: Use) -> Semantics {
        self.vocabulary.of(self.parts[it.part].node).semantics
    }

    /// A part, in brackets if it binds less tightly than its position needs.
    fn write(&mut self, it: Use, least: Precedence) -> Doc {
        if self.is_named(it) {
            return self.name(it, None);
        }
        match self.formula(it) {
            (formula, precedence) if precedence < least => enclosed("(", formula, ")"),
            // A chain of sums, or of conditionals, breaks at all of its links or at none.
            (formula, precedence) if precedence == least => formula,
            (formula, _) => formula.group(),
        }
    }

    /// A part that is evaluated only in some turns.
    fn branch(&mut self, it: Use, least: Precedence) -> Doc {
        self.write(it, least).annotate(it.node)
    }

    fn formula(&mut self, it: Use) -> (Doc, Precedence) {
        let (node, arguments) = (self.parts[it.part].node, self.arguments(it));
        let primitive = self.vocabulary.of(node);
        let field = || primitive.name.rsplit('.').next().unwrap_or_default();
        let atom = match primitive.semantics {
            Semantics::Literal if node.gives == Type::Number => {
                let precedence = if node.literal.x.is_sign_negative() { Precedence::Sign } else { Precedence::Atom };
                return (Doc::text(number(node.literal.x)), precedence);
            }
            Semantics::Literal => Doc::text(format!("[{}, {}]", number(node.literal.x), number(node.literal.y))),
            Semantics::Apply(op) if !primitive.marks_root => return self.operation(op, it),
            Semantics::If(test) => return self.conditional(test, it),
            Semantics::Field(port, binder) => {
                let mut variables = self.variables.iter().rev().filter(|variable| variable.1 == port.kind);
                let variable = variables.nth(usize::from(binder == Binder::Outer)).map_or(OPTION, |it| &it.0);
                Doc::text(format!("{variable}.{}", field()))
            }
            Semantics::Reduce(reducer, set) => self.generator(reducer.name(), set, arguments[0]),
            Semantics::Pick(port) if self.names_parts && self.parts[it.part].is_closed => {
                self.name(arguments[0], Some(port.kind)).append(format!(".{}", field()))
            }
            Semantics::Pick(port) => self.generator("argmin", port.kind, arguments[0]).append(format!(".{}", field())),
            Semantics::Count(set) => Doc::text(format!("count({})", self.vocabulary.sets()[usize::from(set)])),
            Semantics::Constant(_) | Semantics::Sense(_) => Doc::text(primitive.name.clone()),
            Semantics::Ask(_) => {
                enclosed(&format!("{}(", primitive.name), self.branch(arguments[0], Precedence::Conditional), ")")
            }
            _ => {
                let parameter = primitive.parameter.as_ref().map(|_| Doc::text(number(node.literal.x)));
                self.call(&primitive.name, parameter, &arguments)
            }
        };
        (atom, Precedence::Atom)
    }

    fn operation(&mut self, op: Op, it: Use) -> (Doc, Precedence) {
        use Precedence::{Atom, Product, Sign, Sum};
        let arguments = self.arguments(it);
        let (a, b) = (arguments[0], arguments[arguments.len() - 1]);
        // A plain `2` beside a vector reads as doubling or halving, which are primitives of their own.
        let factor = |printer: &mut Self, it, least| match printer.literal(it) {
            Some(2.0) if matches!(op, Op::Scale | Op::Divide) => Doc::text("2.0"),
            _ => printer.write(it, least),
        };
        let is_spaced = self.is_spaced(it);
        let product = |left: Doc, sign: &'static str, right: Doc| match is_spaced {
            true => (left.append(indented(operator(sign, right))), Product),
            false => (left.append(sign).append(right), Product),
        };
        match op {
            Op::Add | Op::Sum | Op::Subtract | Op::Difference => {
                let sign = if matches!(op, Op::Add | Op::Sum) { "+" } else { "-" };
                (self.write(a, Sum).append(operator(sign, self.write(b, Product))), Sum)
            }
            Op::Scale | Op::Product => product(factor(self, a, Product), "*", self.write(b, Sign)),
            Op::Divide | Op::Quotient => product(self.write(a, Product), "/", factor(self, b, Sign)),
            Op::Double => product(Doc::text("2"), "*", self.write(a, Sign)),
            Op::Halve => product(self.write(a, Product), "/", Doc::text("2")),
            Op::Invert | Op::Negate if self.literal(a).is_some() => (enclosed("-(", self.write(a, Sign), ")"), Sign),
            Op::Invert | Op::Negate => (Doc::text("-").append(self.write(a, Atom)), Sign),
            Op::X | Op::Y => (self.write(a, Atom).append(if op == Op::X { ".x" } else { ".y" }), Atom),
            _ => {
                let (name, _) = CALLS.iter().find(|call| call.1 == op).expect("every other operation is a call");
                (self.call(name, None, &arguments), Atom)
            }
        }
    }

    /// Whether a product or a quotient has spaces around its sign. A division by a formula has, and so has whatever
    /// goes on from it, since `a / f(b)*c` would mislead.
    fn is_spaced(&self, it: Use) -> bool {
        let goes_on = |left: Use| !self.is_named(left) && self.is_spaced(left);
        match (self.semantics(it), &self.arguments(it)[..]) {
            (Semantics::Apply(Op::Divide | Op::Quotient), &[_, b]) if self.parts[b.part].size > 1 => true,
            (Semantics::Apply(Op::Divide | Op::Quotient | Op::Scale | Op::Product | Op::Halve), &[a, ..]) => goes_on(a),
            _ => false,
        }
    }

    fn conditional(&mut self, test: Op, it: Use) -> (Doc, Precedence) {
        let &[a, b, then, otherwise] = &self.arguments(it)[..] else { unreachable!("it has four arguments") };
        let side = |printer: &mut Self, it| printer.write(it, Precedence::Sum).group();
        let (left, sign, right) = match test {
            Op::Aligned => (self.call("dot", None, &[a, b]), ">", Doc::text("0")),
            Op::NoShorter => (self.call("length", None, &[a]), ">=", self.call("length", None, &[b])),
            // A number reads best on the right, but `dot(a, b) > 0` is the test above.
            _ if self.literal(a).is_some() && self.semantics(b) != Semantics::Apply(Op::Dot) => {
                (side(self, b), ">", side(self, a))
            }
            _ => (side(self, a), "<", side(self, b)),
        };
        let condition = left.append(indented(operator(sign, right)).group());
        if self.is_comparison(it) {
            return (condition, Precedence::Comparison);
        }
        // With the further test in the `else`, nested tests read as one list of cases, and need no brackets.
        let is_negated = self.goes_on(then) && !self.goes_on(otherwise) && self.vocabulary.named(NOT).is_empty();
        let (word, first, rest) = if is_negated { ("if not", otherwise, then) } else { ("if", then, otherwise) };
        let case = self.branch(first, Precedence::Comparison).append(indented(operator(word, condition)).group());
        let rest = self.branch(rest, Precedence::Conditional);
        (case.append(Doc::line()).append("else ").append(rest), Precedence::Conditional)
    }

    /// Whether a conditional gives 1 or 0, and so is written as its condition alone.
    fn is_comparison(&self, it: Use) -> bool {
        let is = |it: Use, value: f32| self.parts[it.part].node == self.vocabulary.number(value);
        matches!(self.arguments(it)[..], [_, _, then, otherwise] if is(then, 1.0) && is(otherwise, 0.0))
    }

    /// Whether a branch is written with an `if` of its own.
    fn goes_on(&self, it: Use) -> bool {
        matches!(self.semantics(it), Semantics::If(_)) && !self.is_named(it) && !self.is_comparison(it)
    }

    fn call(&mut self, name: &str, parameter: Option<Doc>, arguments: &[Use]) -> Doc {
        let mut written = Vec::from_iter(parameter);
        written.extend(arguments.iter().map(|&argument| self.write(argument, Precedence::Conditional).group()));
        enclosed(&format!("{name}("), Doc::intersperse(written, Doc::text(",").append(Doc::line())), ")")
    }

    fn generator(&mut self, reducer: &str, set: u16, body: Use) -> Doc {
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

    fn literal(&self, it: Use) -> Option<f32> {
        let node = self.parts[it.part].node;
        (node == self.vocabulary.number(node.literal.x)).then_some(node.literal.x)
    }
}
