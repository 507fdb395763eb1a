//! Trees in binary files, where a table of names says what their symbols mean.

use serde::de::Error as _;
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_bytes::ByteBuf;

use super::{MAX_DEPTH, Node, Primitive, Tree, Type, Vocabulary, bind};
use crate::error::{Error, Result, ensure};
use crate::lanes::Vec2;

/// A node's symbol, arity and type, and the bits of its literal. Postcard writes most in four bytes.
pub type PackedNode = (u16, u8, Type, u64);

impl From<&[PackedNode]> for Tree {
    fn from(packed: &[PackedNode]) -> Self {
        let node = |&(symbol, arity, gives, bits): &PackedNode| {
            let literal = Vec2 { x: f32::from_bits((bits >> 32) as u32), y: f32::from_bits(bits as u32) };
            Node { symbol, arity, gives, literal }
        };
        Self::new(&packed.iter().map(node).collect::<Vec<_>>())
    }
}

/// In any format a tree is one string of bytes, since a population can have millions of nodes.
impl Serialize for Tree {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let packed: Vec<PackedNode> = self.iter().map(|it| (it.symbol, it.arity, it.gives, it.identity().1)).collect();
        serializer.serialize_bytes(&postcard::to_vec(&packed).map_err(S::Error::custom)?)
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes = ByteBuf::deserialize(deserializer)?;
        Ok(postcard::from_bytes::<Vec<PackedNode>>(&bytes).map_err(D::Error::custom)?.as_slice().into())
    }
}

/// The name and the type of each symbol, as they were when some trees were stored.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct SymbolTable(Vec<(String, Vec<Type>, Type)>);

impl SymbolTable {
    /// The table in which these primitives have the symbols 0, 1, 2 and so on.
    pub fn new<'a>(primitives: impl IntoIterator<Item = &'a Primitive>) -> Self {
        Self(primitives.into_iter().map(|it| (it.name.clone(), it.takes.clone(), it.gives)).collect())
    }

    /// Gives what turns a stored tree into one of this vocabulary, and refuses any that is malformed. An empty tree
    /// stays empty.
    pub fn translator<'a>(&'a self, vocabulary: &'a Vocabulary) -> impl Fn(&Tree) -> Result<Tree> + 'a {
        let find = |(name, takes, gives): &(String, Vec<Type>, Type)| {
            let fits = |it: &Primitive| it.name == *name && it.takes == *takes && it.gives == *gives;
            vocabulary.primitives().iter().position(fits).map(|symbol| vocabulary.node(symbol as u16))
        };
        let nodes: Vec<Option<Node>> = self.0.iter().map(find).collect();
        move |stored| {
            let damaged = || "a tree in it is malformed".to_owned();
            let mut wanted: Vec<Type> = stored.first().map(|root| root.gives).into_iter().collect();
            let translate = |old: &Node| {
                let symbol = usize::from(old.symbol);
                ensure(symbol < nodes.len(), damaged)?;
                let gone = || Error::Input(format!("it uses `{}`, which this world lacks", self.0[symbol].0));
                let node = nodes[symbol].ok_or_else(gone)?;
                ensure(wanted.pop() == Some(node.gives), damaged)?;
                wanted.extend(vocabulary.of(node).takes.iter().rev());
                Ok(Node { literal: old.literal, ..node })
            };
            let tree = Tree::new(&stored.iter().map(translate).collect::<Result<Vec<_>>>()?);
            ensure(wanted.is_empty() && tree.depth() <= MAX_DEPTH, damaged)?;
            ensure(tree.is_empty() || bind(&tree, vocabulary).is_ok(), damaged)?;
            Ok(tree)
        }
    }
}
