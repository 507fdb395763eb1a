//! How each language spells the few constructs that exported code is made of.

use evoteam_core::program::Type;

/// Each text is a pattern, in which `$0`, `$1` and `$2` stand for its parts.
pub struct Dialect {
    /// Whether it is for people, who get the world's own names and operators between their arguments.
    pub is_pseudocode: bool,
    /// Vectors, numbers, truths and whole numbers.
    pub types: [&'static str; 4],
    /// The suffix of a number, infinity, and NaN.
    pub numbers: [&'static str; 3],
    pub vector: &'static str,
    /// One rounded operation.
    pub arithmetic: &'static str,
    pub root: &'static str,
    pub choice: &'static str,
    pub parameter: &'static str,
    /// The name, the parameters and the type of the result.
    pub function: &'static str,
    pub public_function: &'static str,
    /// The parameters of a program, and the same as arguments.
    pub program: [&'static str; 2],
    pub sensor: &'static str,
    /// A name, its type and its value.
    pub define: &'static str,
    pub declare: &'static str,
    pub assign: &'static str,
    pub give: &'static str,
    pub discard: &'static str,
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
    is_pseudocode: false,
    types: ["Vec2", "float", "bool", "int"],
    numbers: ["f", "INFINITY", "NAN"],
    vector: "vec2($0, $1)",
    arithmetic: "rounded($0 $1 $2)",
    root: "rounded(sqrtf($0))",
    choice: "($0 ? $1 : $2)",
    parameter: "$1 $0",
    function: "static inline $2 $0($1) {",
    public_function: "$2 evoteam_$0($1) {",
    program: ["Senses s, const Radio *radio", "s, radio"],
    sensor: "s.$0",
    define: "$1 $0 = $2;",
    declare: "$1 $0;",
    assign: "$0 = $1;",
    give: "return $0;",
    discard: "(void)$0;",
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
    root: "square_root($0)",
    choice: "(if $0 { $1 } else { $2 })",
    parameter: "$0: $1",
    function: "fn $0($1) -> $2 {",
    public_function: "pub fn $0($1) -> $2 {",
    program: ["mut s: Senses, radio: &mut impl Radio", "s, radio"],
    define: "let $0 = $2;",
    declare: "let $0;",
    discard: "let _ = $0;",
    when: "if $0 {",
    send: "radio.send(Message::$0, $1);",
    perform: "radio.perform(Message::$0, &mut s);",
    ask: "if let Some($1) = radio.ask(Message::$0) {",
    reserved: "",
    ..C
};

pub const PYTHON: Dialect = Dialect {
    is_pseudocode: false,
    types: ["Vec2", "float", "bool", "int"],
    numbers: ["", "inf", "nan"],
    vector: "vec2($0, $1)",
    arithmetic: "f32($0 $1 $2)",
    root: "f32($0 ** 0.5)",
    choice: "($1 if $0 else $2)",
    parameter: "$0: $1",
    function: "def $0($1) -> $2:",
    public_function: "def $0($1) -> $2:",
    program: ["s: Senses, radio: Radio", "s, radio"],
    sensor: "s.$0",
    define: "$0 = $2",
    declare: "",
    assign: "$0 = $1",
    give: "return $0",
    discard: "",
    when: "if $0:",
    otherwise: "else:",
    end: "",
    send: "radio.send(Message.$0, $1)",
    perform: "radio.perform(Message.$0, s)",
    ask: "if ($1 := radio.ask(Message.$0)) is not None:",
    reserved: "",
};

pub const PSEUDOCODE: Dialect = Dialect {
    is_pseudocode: true,
    vector: "[$0, $1]",
    sensor: "$0",
    send: "$0$1",
    perform: "$0",
    ask: "if $0 gives $1:",
    ..PYTHON
};

/// A pattern with its parts filled in.
pub fn fill(pattern: &str, parts: &[&str]) -> String {
    let mut pieces = pattern.split('$');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| text + parts[usize::from(piece.as_bytes()[0] - b'0')] + &piece[1..])
}

impl Dialect {
    pub fn type_of(&self, gives: Type) -> &'static str {
        self.types[gives as usize]
    }

    pub fn number(&self, value: f32) -> String {
        let ([suffix, infinity, nan], sign) = (self.numbers, if value < 0.0 { "-" } else { "" });
        match value {
            _ if value.is_nan() => nan.to_owned(),
            _ if value.is_infinite() => format!("{sign}{infinity}"),
            _ if self.is_pseudocode => value.to_string(),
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
pub fn identifiers<'a>(names: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    identifiers_except(names, "")
}

/// The same, and none of these words.
pub fn identifiers_except<'a>(names: impl IntoIterator<Item = &'a str>, words: &str) -> Vec<String> {
    let reserved = RESERVED.split(' ').chain(words.split(' '));
    let mut taken: Vec<String> = Vec::new();
    for name in names {
        let words = name.split(|sign: char| !sign.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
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

/// A user's text for a line comment. No sign is left that could end the comment or carry it into the next line.
pub fn comment(text: &str) -> String {
    text.chars().map(|sign| if (' '..='~').contains(&sign) && !"\\?".contains(sign) { sign } else { '_' }).collect()
}
