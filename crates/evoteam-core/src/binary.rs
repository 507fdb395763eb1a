//! Binary files: a line that names their kind and version, a CRC-32 of the rest, and the rest.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::Input(format!("it is damaged: {cause}"))
}

/// A value in postcard's encoding. That is compact, but has no names, so only the very same type can read it.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_vec(value).map_err(|cause| Error::Failure(format!("cannot encode: {cause}")))
}

/// The value that these bytes were [encoded](encode) from.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(damaged)
}

/// A value in CBOR. Its fields go by name, so a later version of its type can add some with `#[serde(default)]`.
pub fn encode_named(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    ciborium::into_writer(value, &mut bytes).map_err(|cause| Error::Failure(format!("cannot encode: {cause}")))?;
    Ok(bytes)
}

/// The value that these bytes were [encoded with names](encode_named) from.
pub fn decode_named<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    ciborium::from_reader(bytes).map_err(damaged)
}

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What it holds, in a word.
    pub kind: &'static str,
    /// The version that is written.
    pub version: u32,
}

impl Format {
    /// The file with this body.
    pub fn wrap(self, body: &[u8]) -> Vec<u8> {
        let header = format!("evoteam {} {}\n", self.kind, self.version);
        [header.as_bytes(), &crc32fast::hash(body).to_le_bytes(), body].concat()
    }

    /// The version and the body of a file. An error says what is wrong with "it", and leaves its name to the caller.
    pub fn open(self, bytes: &[u8]) -> Result<(u32, &[u8])> {
        let damaged = || Error::Input(format!("it is cut short, damaged, or no {} at all", self.kind));
        let rest = bytes.strip_prefix(format!("evoteam {} ", self.kind).as_bytes()).ok_or_else(damaged)?;
        let (version, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)?);
        let version: u32 = String::from_utf8_lossy(version).parse().map_err(|_| damaged())?;
        if !(1..=self.version).contains(&version) {
            return Err(Error::Input(format!(
                "it has version {version}, and this evoteam reads up to {}",
                self.version
            )));
        }
        let (sum, body) = rest[1..].split_first_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(body) == u32::from_le_bytes(*sum) { Ok((version, body)) } else { Err(damaged()) }
    }
}
