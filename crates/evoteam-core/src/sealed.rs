//! Binary files: a line that names their kind and version, a CRC-32 of the rest, and the rest in postcard's encoding.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};

/// The bytes of a value, without a header.
pub fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(value).map_err(|cause| Error::Failure(format!("cannot encode: {cause}")))
}

/// The value that these bytes were [encoded](encode) from.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    postcard::from_bytes(bytes).map_err(|cause| Error::Input(format!("it is damaged: {cause}")))
}

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What it holds, in a word.
    pub kind: &'static str,
    /// The version that is written and read.
    pub version: u32,
}

impl Format {
    /// The file that holds a value.
    pub fn seal(self, value: &impl Serialize) -> Result<Vec<u8>> {
        let (header, body) = (format!("evoteam {} {}\n", self.kind, self.version), encode(value)?);
        Ok([header.as_bytes(), &crc32fast::hash(&body).to_le_bytes(), &body].concat())
    }

    /// The value in a file. An error says what is wrong with "it", and leaves the file's name to the caller.
    pub fn open<T: DeserializeOwned>(self, bytes: &[u8]) -> Result<T> {
        let damaged = || Error::Input(format!("it is cut short, damaged, or no {} at all", self.kind));
        let rest = bytes.strip_prefix(format!("evoteam {} ", self.kind).as_bytes()).ok_or_else(damaged)?;
        let (version, rest) = rest.split_at(rest.iter().position(|&byte| byte == b'\n').ok_or_else(damaged)?);
        let version: u32 = String::from_utf8_lossy(version).parse().map_err(|_| damaged())?;
        if version != self.version {
            return Err(Error::Input(format!("it has version {version}, and this evoteam reads {}", self.version)));
        }
        let (sum, body) = rest[1..].split_first_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(body) == u32::from_le_bytes(*sum) { decode(body) } else { Err(damaged()) }
    }
}
