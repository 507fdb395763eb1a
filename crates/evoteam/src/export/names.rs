//! What exported code calls a team's sensors, sets, memory and messages, and the structures that hold them.

use evoteam_core::program::{Binder, Output, Port, Primitive, Semantics, Team, Tree, Type, Vocabulary};

use super::dialect::{Dialect, Kind, camel_case, comment, fill, identifiers, identifiers_except};

/// The member of an option that takes it out of the choice.
pub const FORBIDDEN: &str = "forbidden";
/// The field of an option that is its index in the array, and so needs no member.
const INDEX: &str = "index";

/// A member of a structure.
pub struct Member {
    pub name: String,
    pub kind: String,
    /// What it means, safe for a line comment. It may be empty.
    pub about: String,
    /// What Python takes if it is left out. It may be empty.
    pub default: String,
}

/// A structure of exported code.
pub struct Structure {
    pub name: String,
    pub about: String,
    pub members: Vec<Member>,
}

/// A sensor, a message or a field.
pub struct Word<'a> {
    pub name: String,
    pub port: Port,
    pub primitive: &'a Primitive,
}

/// A set, which is an array in `Senses`.
pub struct Array<'a> {
    pub set: u16,
    pub name: String,
    /// The member that holds its length, in C.
    pub count: String,
    /// The type of its elements.
    pub element: String,
    pub fields: Vec<Word<'a>>,
    pub is_options: bool,
}

/// A member of `Memory`.
pub struct Kept {
    pub name: String,
    pub gives: Type,
    pub port: Port,
    /// For a `last`, the output that it belongs to.
    pub output: Option<usize>,
}

/// The names of all that a team uses, in one dialect.
pub struct Names<'a> {
    pub dialect: &'a Dialect,
    pub vocabulary: &'a Vocabulary,
    pub sensors: Vec<Word<'a>>,
    pub messages: Vec<Word<'a>>,
    pub arrays: Vec<Array<'a>>,
    pub kept: Vec<Kept>,
    /// The member of `Senses` that holds the `Memory`.
    pub memory: String,
}

impl<'a> Names<'a> {
    pub fn new(dialect: &'a Dialect, vocabulary: &'a Vocabulary, team: &Team) -> Self {
        let mut is_used = vec![false; vocabulary.primitives().len()];
        team.trees().flat_map(|tree| tree.iter()).for_each(|node| is_used[usize::from(node.symbol)] = true);
        let used = vocabulary.primitives().iter().zip(is_used).filter_map(|(it, is_used)| is_used.then_some(it));
        let used: Vec<Semantics> = used.map(|primitive| primitive.semantics).collect();
        let words = |wanted: &dyn Fn(&Primitive) -> Option<Port>| -> Vec<Word> {
            let word = |primitive| Some(Word { name: String::new(), port: wanted(primitive)?, primitive });
            vocabulary.primitives().iter().filter_map(word).collect()
        };

        let destinations = || vocabulary.outputs().iter().flat_map(|output| &output.destination);
        let mut sensors = words(&|primitive| {
            let Semantics::Sense(sensor) = primitive.semantics else { return None };
            let reads = |it: &Semantics| matches!(*it, Semantics::Sense(own) | Semantics::Post(_, Some(own)) | Semantics::Do(_, own) if own == sensor);
            (used.iter().any(reads) && destinations().all(|it| it.feedback != sensor.port)).then_some(sensor.port)
        });
        let mut messages = words(&|primitive| match primitive.semantics {
            Semantics::Post(port, _) | Semantics::Ask(port) | Semantics::Do(port, _) => {
                used.contains(&primitive.semantics).then_some(port)
            }
            _ => None,
        });
        // `Receive` has a form for numbers and one for vectors. Both read one mailbox, so they are one message.
        let mut seen = Vec::new();
        messages.retain(|word| {
            !seen.contains(&word.primitive.semantics) && {
                seen.push(word.primitive.semantics);
                true
            }
        });
        let message_names = identifiers(messages.iter().map(|word| &*word.primitive.name));
        messages.iter_mut().zip(message_names).for_each(|(word, name)| word.name = name.to_uppercase());

        let is_options = |set: u16| vocabulary.outputs().iter().any(|output| output.options == Some(set));
        let is_read = |set| used.iter().any(|it| it.loops_over() == Some(set) || *it == Semantics::Count(set));
        let sets: Vec<u16> =
            (0..vocabulary.sets().len() as u16).filter(|&set| is_read(set) || is_options(set)).collect();
        let of_sets = sets.iter().map(|&set| &vocabulary.sets()[usize::from(set)]);
        let all = sensors.iter().map(|word| word.primitive.name.clone());
        let all =
            all.chain(of_sets.flat_map(|name| [name.clone(), format!("{name} count")])).chain(["memory".to_owned()]);
        let mut members = identifiers_except(all, dialect.reserved).into_iter();
        let mut member = || members.next().expect("each member has a name");
        sensors.iter_mut().for_each(|word| word.name = member());

        let array = |&set: &u16| {
            let mut fields = words(&|primitive| {
                let Semantics::Field(port, Binder::Inner | Binder::Option) = primitive.semantics else { return None };
                let reads =
                    |it: &Semantics| matches!(*it, Semantics::Field(own, _) | Semantics::Pick(own) if own == port);
                (port.kind == set && used.iter().any(reads) && field_name(primitive) != INDEX).then_some(port)
            });
            let reserved = format!("{} {FORBIDDEN}", dialect.reserved);
            let names = identifiers_except(fields.iter().map(|word| field_name(word.primitive)), &reserved);
            fields.iter_mut().zip(names).for_each(|(word, name)| word.name = name);
            let name = member();
            let element = camel_case(&name) + "Element";
            Array { set, name, count: member(), element, fields, is_options: is_options(set) }
        };
        let arrays = sets.iter().map(array).collect();
        Self { dialect, vocabulary, sensors, messages, arrays, kept: kept(dialect, vocabulary, team), memory: member() }
    }

    /// The member of `Memory` that the tree of an output decides, if it has one.
    pub fn kept_by(&self, output: usize) -> Option<&Kept> {
        self.kept_at(self.vocabulary.outputs()[output].destination.as_ref()?.feedback, output)
    }

    /// The member of `Memory` that the tree of an output reads at a port.
    pub fn kept_at(&self, port: Port, output: usize) -> Option<&Kept> {
        self.kept.iter().find(|kept| kept.port == port && kept.output.is_none_or(|own| own == output))
    }

    pub fn sensor(&self, port: Port) -> &Word<'a> {
        self.sensors.iter().find(|word| word.port == port).expect("each sensor that is read has a name")
    }

    /// A post, or else an effect.
    pub fn message(&self, port: Port, is_post: bool) -> &Word<'a> {
        let is_it = |it: &&Word| it.port == port && matches!(it.primitive.semantics, Semantics::Post(..)) == is_post;
        self.messages.iter().find(is_it).expect("each message that is sent has a name")
    }

    pub fn array(&self, set: u16) -> &Array<'a> {
        self.arrays.iter().find(|array| array.set == set).expect("each set that is read has a name")
    }

    /// A member of one of the plain kinds.
    pub fn member(&self, name: &str, kind: Kind, about: &str) -> Member {
        let default = ["Vec2(0.0, 0.0)", "0.0", "False", "0"][kind as usize].to_owned();
        Member { name: name.to_owned(), kind: self.dialect.type_of(kind).to_owned(), about: comment(about), default }
    }

    /// The member that holds the `Memory`, if there is any.
    pub fn memory_member(&self, about: &str) -> Option<Member> {
        let (kind, default) = ("Memory".to_owned(), "Field(default_factory=Memory)".to_owned());
        (!self.kept.is_empty()).then(|| Member { name: self.memory.clone(), kind, about: about.to_owned(), default })
    }

    /// The elements of each set, the `Memory`, and last the `Senses`.
    pub fn structures(&self) -> Vec<Structure> {
        let required = |word: &Word| Member {
            default: String::new(),
            ..self.member(&word.name, word.primitive.gives.into(), &word.primitive.about)
        };
        let structure =
            |name: &str, about: &str, members| Structure { name: name.into(), about: about.into(), members };
        let (mut structures, mut senses) = (Vec::new(), Vec::from_iter(self.sensors.iter().map(required)));
        for array in &self.arrays {
            let forbidden =
                array.is_options.then(|| self.member(FORBIDDEN, Kind::Truth, "Whether the mask rules it out."));
            let members = array.fields.iter().map(required).chain(forbidden).collect();
            structures.push(structure(&array.element, &format!("An element of `{}`.", array.name), members));
            let about =
                if array.is_options { "The options, in order." } else { "The elements that are present, in order." };
            let kind = fill(self.dialect.slice, &[&array.element]);
            senses.push(Member { name: array.name.clone(), kind, about: about.to_owned(), default: "()".to_owned() });
            senses.extend(self.dialect.has_counts.then(|| self.member(&array.count, Kind::Index, "")));
        }
        let kept = self.kept.iter().map(|kept| self.member(&kept.name, kept.gives.into(), "")).collect();
        let memory = structure("Memory", "What the agent keeps from one step to the next.", kept);
        structures.extend((!self.kept.is_empty()).then_some(memory));
        senses.extend(self.memory_member("That of the agent's previous decision. In its first step it is all 0."));
        let about = "What the agent senses at the start of its turn. In a vector, x is to the right and y is up.";
        structures.push(structure("Senses", about, senses));
        structures
    }
}

fn field_name(field: &Primitive) -> &str {
    field.name.rsplit('.').next().unwrap_or_default()
}

/// Each value of the memory, and the `last` of each tree that reads it.
fn kept(dialect: &Dialect, vocabulary: &Vocabulary, team: &Team) -> Vec<Kept> {
    let mut kept: Vec<Kept> = Vec::new();
    for (index, Output { name, gives, destination, .. }) in vocabulary.outputs().iter().enumerate() {
        let Some(destination) = destination else { continue };
        let (port, gives) = (destination.feedback, *gives);
        let reads = |tree: &Tree| {
            tree.iter().any(|&node| matches!(vocabulary.of(node).semantics, Semantics::Sense(it) if it.port == port))
        };
        if destination.is_memory && kept.iter().all(|it| it.port != port) {
            kept.push(Kept { name: destination.name.clone(), gives, port, output: None });
        } else if !destination.is_memory && team.programs.iter().any(|program| reads(&program[index])) {
            kept.push(Kept { name: format!("last {name}"), gives, port, output: Some(index) });
        }
    }
    let names = identifiers_except(kept.iter().map(|it| &it.name), dialect.reserved);
    kept.into_iter().zip(names).map(|(kept, name)| Kept { name, ..kept }).collect()
}
