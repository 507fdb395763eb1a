//! How each language spells the few constructs that exported code is made of.

use evoteam_core::lanes::Vec2;
use evoteam_core::program::Type;

/// A type in exported code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Vector,
    Number,
    Truth,
    Index,
}

impl From<Type> for Kind {
    fn from(gives: Type) -> Self {
        if gives == Type::Vector { Self::Vector } else { Self::Number }
    }
}

/// Each text is a pattern, in which `$0`, `$1` and `$2` stand for its parts.
pub struct Dialect {
    /// By [`Kind`].
    types: [&'static str; 4],
    /// False and true.
    pub truths: [&'static str; 2],
    /// The suffix of a number, infinity, and NaN.
    pub numbers: [&'static str; 3],
    /// One rounded operation.
    pub arithmetic: &'static str,
    pub root: &'static str,
    pub choice: &'static str,
    pub parameter: &'static str,
    /// The name, the parameters and the type of the result.
    pub function: &'static str,
    pub public_function: &'static str,
    /// What the names of public functions start with.
    pub prefix: &'static str,
    /// The parameters of a program.
    pub program: &'static str,
    /// The self-test's radio as an argument.
    pub radio: &'static str,
    /// Casts a truth or an index.
    pub to_number: &'static str,
    pub to_index: &'static str,
    /// The type of an array of any length.
    pub slice: &'static str,
    /// Whether the length of an array is a member of its own.
    pub has_counts: bool,
    /// Defines an array: its name, the type of its elements, and those.
    pub array: &'static str,
    pub no_elements: &'static str,
    /// Opens a loop: its index, its array and that array's count.
    pub each: &'static str,
    /// Goes on with the next element if a test holds.
    pub skip: &'static str,
    /// A mask as a parameter.
    pub mask: &'static str,
    /// Whether a mask allows an option.
    pub allows: &'static str,
    /// Defines a structure whose members are still to be assigned: its name and its type.
    pub structure: &'static str,
    /// The value of a structure from its type and its members, and one member from its name and its value.
    literal: [&'static str; 2],
    /// Assigns a structure.
    pub copy: &'static str,
    /// A name, its type and its value.
    pub define: &'static str,
    pub mutable: &'static str,
    pub declare: &'static str,
    pub assign: &'static str,
    pub give: &'static str,
    /// The statement of an empty block.
    pub nothing: &'static str,
    pub when: &'static str,
    pub otherwise: &'static str,
    pub end: &'static str,
    /// A message and what it carries.
    pub send: &'static str,
    pub perform: &'static str,
    /// A message and the name of its answer. Its lines end by opening the block for when there is one.
    pub ask: &'static str,
    /// The words that no sensor may be called, besides those that no language allows.
    pub reserved: &'static str,
}

pub const C: Dialect = Dialect {
    types: ["Vec2", "float", "bool", "int"],
    numbers: ["f", "INFINITY", "NAN"],
    arithmetic: "rounded($0 $1 $2)",
    root: "square_root($0)",
    choice: "($0 ? $1 : $2)",
    parameter: "$1 $0",
    function: "static inline $2 $0($1) {",
    public_function: "$2 evoteam_$0($1) {",
    truths: ["false", "true"],
    prefix: "evoteam_",
    program: "Senses s, const Radio *radio",
    radio: "&radio",
    to_number: "((float)$0)",
    to_index: "((int)$0)",
    slice: "const $0 *",
    has_counts: true,
    array: "const $1 $0[] = {$2};",
    no_elements: "0",
    each: "for (int $0 = 0; $0 < s.$2; $0++) {",
    skip: "if ($0) continue;",
    mask: "const bool *$0",
    allows: "!$0 || $0[$1]",
    structure: "$1 $0;",
    literal: ["{$1}", "$1"],
    copy: "$0 = $1;",
    mutable: "$1 $0 = $2;",
    define: "$1 $0 = $2;",
    declare: "$1 $0;",
    assign: "$0 = $1;",
    give: "return $0;",
    nothing: "",
    when: "if ($0) {",
    otherwise: "} else {",
    end: "}",
    send: "radio->send(radio->context, MESSAGE_$0, $1);",
    perform: "radio->perform(radio->context, MESSAGE_$0, &s);",
    ask: "Vec2 $1;\nif (radio->ask(radio->context, MESSAGE_$0, &$1)) {",
    reserved: RESERVED_IN_CPP,
};

pub const RUST: Dialect = Dialect {
    types: ["Vec2", "f32", "bool", "usize"],
    numbers: ["_f32", "f32::INFINITY", "f32::NAN"],
    arithmetic: "($0 $1 $2)",
    choice: "(if $0 { $1 } else { $2 })",
    parameter: "$0: $1",
    function: "fn $0($1) -> $2 {",
    public_function: "pub fn $0($1) -> $2 {",
    prefix: "",
    program: "mut s: Senses, radio: &mut impl Radio",
    radio: "&mut radio",
    to_number: "($0 as u32 as f32)",
    to_index: "($0 as usize)",
    slice: "&'a [$0]",
    has_counts: false,
    array: "let $0: &[$1] = &[$2];",
    no_elements: "&[]",
    each: "for $0 in 0..s.$1.len() {",
    skip: "if $0 { continue; }",
    mask: "$0: &[bool]",
    allows: "$0.is_empty() || $0[$1]",
    structure: "let mut $0 = $1::default();",
    literal: ["$0 { $1 }", "$0: $1"],
    mutable: "let mut $0 = $2;",
    define: "let $0 = $2;",
    declare: "let $0;",
    when: "if $0 {",
    send: "radio.send(Message::$0, $1);",
    perform: "radio.perform(Message::$0, &mut s);",
    ask: "if let Some($1) = radio.ask(Message::$0) {",
    reserved: "",
    ..C
};

pub const PYTHON: Dialect = Dialect {
    types: ["Vec2", "float", "bool", "int"],
    numbers: ["", "inf", "nan"],
    arithmetic: "f32($0 $1 $2)",
    root: "f32(sqrt($0))",
    choice: "($1 if $0 else $2)",
    parameter: "$0: $1",
    function: "def $0($1) -> $2:",
    public_function: "def $0($1) -> $2:",
    truths: ["False", "True"],
    prefix: "",
    program: "s: Senses, radio: Radio",
    radio: "radio",
    to_number: "float($0)",
    to_index: "int($0)",
    slice: "Sequence[$0]",
    has_counts: false,
    array: "$0 = [$2]",
    no_elements: "()",
    each: "for $0 in range(len(s.$1)):",
    skip: "if $0:\n    continue",
    mask: "$0: Sequence[bool] = ()",
    allows: "len($0) == 0 or $0[$1]",
    structure: "$0 = $1()",
    literal: ["$0($1)", "$1"],
    copy: "$0 = replace($1)",
    mutable: "$0 = $2",
    define: "$0 = $2",
    declare: "",
    assign: "$0 = $1",
    give: "return $0",
    nothing: "pass",
    when: "if $0:",
    otherwise: "else:",
    end: "",
    send: "radio.send(Message.$0, $1)",
    perform: "radio.perform(Message.$0, s)",
    ask: "if ($1 := radio.ask(Message.$0)) is not None:",
    reserved: "",
};

/// A pattern with its parts filled in.
pub fn fill(pattern: &str, parts: &[&str]) -> String {
    let mut pieces = pattern.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + parts[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..])
}

impl Dialect {
    pub fn type_of(&self, kind: Kind) -> &'static str {
        self.types[kind as usize]
    }

    /// A constant vector or number.
    pub fn value(&self, kind: Kind, Vec2 { x, y }: Vec2<f32>) -> String {
        if kind == Kind::Vector { format!("vec2({}, {})", self.number(x), self.number(y)) } else { self.number(x) }
    }

    /// A vector that is an expression, or has it as its `x`.
    pub fn as_vector(&self, kind: Kind, value: &str) -> String {
        match kind {
            Kind::Vector => value.to_owned(),
            Kind::Number => format!("vec2({value}, {})", self.number(0.0)),
            Kind::Truth | Kind::Index => self.as_vector(Kind::Number, &fill(self.to_number, &[value])),
        }
    }

    /// A structure with the names and the values of all its members.
    pub fn literal(&self, structure: &str, members: Vec<(&str, String)>) -> String {
        let members: Vec<String> = members.iter().map(|(name, value)| fill(self.literal[1], &[name, value])).collect();
        // C has no empty structures, so there they have one member that means nothing.
        fill(self.literal[0], &[structure, &members.join(", ")]).replace("{}", "{0}")
    }

    pub fn number(&self, value: f32) -> String {
        let ([suffix, infinity, nan], sign) = (self.numbers, if value < 0.0 { "-" } else { "" });
        match value {
            _ if value.is_nan() => nan.to_owned(),
            _ if value.is_infinite() => format!("{sign}{infinity}"),
            // Python has only doubles, so it needs the digits of the double that equals the single.
            _ if suffix.is_empty() => format!("{:?}", f64::from(value)),
            _ => format!("{value:?}{suffix}"),
        }
    }
}

/// Words that C, Rust or Python keeps for itself, and those that the exported code uses.
const RESERVED: &str = "abstract alignas alignof and as asm assert async auto await become bool box break case char class \
    const constexpr continue crate def default del do double dyn elif else enum errno except extern false final finally \
    float fn for from gen global goto i386 if impl import in inline int is lambda let linux long loop macro match mod move mut \
    nonlocal not nullptr or override pass priv pub raise ref register restrict return self short signed sizeof static \
    stderr stdin stdout struct super switch trait true try type typedef typeof union unix unsafe unsigned unsized use virtual \
    void volatile where while with yield";

/// Words that C++ keeps for itself too, and macros of the standard headers. The C file is a header for those.
const RESERVED_IN_CPP: &str = "and_eq bitand bitor catch char16_t char32_t char8_t co_await co_return co_yield compl complex \
    concept const_cast consteval constinit contract_assert decltype delete dynamic_cast explicit export friend imaginary \
    math_errhandling mutable namespace new noexcept noreturn not_eq operator or_eq private protected public \
    reinterpret_cast requires static_assert static_cast template this thread_local throw typeid typename typeof_unqual using \
    wchar_t xor xor_eq";

/// An identifier for each name, in lower case: distinct, and valid in every language whatever the names hold.
pub fn identifiers(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    identifiers_except(names, "")
}

/// [`identifiers`] that are none of these words either.
pub fn identifiers_except(names: impl IntoIterator<Item = impl AsRef<str>>, words: &str) -> Vec<String> {
    let reserved = RESERVED.split(' ').chain(words.split(' '));
    let mut taken: Vec<String> = Vec::new();
    for name in names {
        let words = name.as_ref().split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut word = words.collect::<Vec<_>>().join("_").to_lowercase();
        if !word.starts_with(|sign: char| sign.is_ascii_alphabetic()) {
            word.insert(0, 'x');
        }
        while taken.contains(&word) || reserved.clone().any(|reserved| reserved == word) {
            word.push('_');
        }
        taken.push(word);
    }
    taken
}

/// An identifier as the name of a type. Distinct identifiers stay distinct.
pub fn camel_case(identifier: &str) -> String {
    let word = |word: &str| match word.chars().next() {
        Some(first) if first.is_ascii_lowercase() => first.to_ascii_uppercase().to_string() + &word[1..],
        _ => format!("_{word}"),
    };
    identifier.split('_').map(word).collect()
}

/// A user's text for a line comment. No sign is left that could end the comment or carry it into the next line.
pub fn comment(text: &str) -> String {
    text.chars().map(|sign| if (' '..='~').contains(&sign) && !"\\?".contains(sign) { sign } else { '_' }).collect()
}
