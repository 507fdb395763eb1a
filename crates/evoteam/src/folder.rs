//! A folder that one process writes at a time, and in which every file is whole or absent.

use std::fs::{self, File, TryLockError};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use evoteam_core::{Error, Result};

const LOCK: &str = ".lock";
/// The purpose of the folder of a comparison.
pub const COMPARISON: &str = "comparison";
/// The file in a run folder that holds its settings.
pub(crate) const EXPERIMENT_FILE: &str = "experiment.toml";

/// A folder that this process holds.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// The operating system releases the lock when the process ends, however it ends.
    _lock: File,
}

fn failure(verb: &str, path: &Path, cause: io::Error) -> Error {
    Error::Failure(format!("cannot {verb} {}: {cause}", path.display()))
}

/// Writes a file so that it is either as it was or complete, also after a crash.
pub fn write_whole(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        path.parent().map_or(Ok(()), fs::create_dir_all)?;
        let mut file = AtomicWriteFile::open(path)?;
        file.write_all(contents.as_ref())?;
        file.commit()
    };
    write().map_err(|cause| failure("write", path, cause))
}

/// Writes a file that the user has named. A link is followed, and a pipe or a device is written to, not replaced.
pub fn write_output(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    match fs::canonicalize(path) {
        Ok(target) if target.is_file() => write_whole(&target, contents),
        Err(_) if !path.is_symlink() => write_whole(path, contents),
        _ => fs::write(path, contents).map_err(|cause| failure("write", path, cause)),
    }
}

impl Folder {
    /// Takes a folder that is new or empty.
    pub fn create(path: &Path) -> Result<Self> {
        let in_use =
            || fs::read_dir(path).map_or(path.exists(), |entries| entries.flatten().any(|e| e.file_name() != LOCK));
        let refusal = || {
            Error::Input(format!("{} is in use; choose a new folder, or resume a run that is there", path.display()))
        };
        if in_use() {
            return Err(refusal());
        }
        // Another run may have filled it and let go of it since.
        let folder = Self::open(path)?;
        if in_use() { Err(refusal()) } else { Ok(folder) }
    }

    /// Takes a folder that is new, empty, or was taken for the same purpose before.
    pub fn open_for(purpose: &str, path: &Path) -> Result<Self> {
        let folder = if Self::is_for(purpose, path) { Self::open(path)? } else { Self::create(path)? };
        File::create(path.join(format!(".{purpose}"))).map_err(|cause| failure("write in", path, cause))?;
        Ok(folder)
    }

    /// Whether a folder has been taken for this purpose.
    pub fn is_for(purpose: &str, path: &Path) -> bool {
        path.join(format!(".{purpose}")).exists()
    }

    /// Takes the first of `parent/NAME-1`, `parent/NAME-2`, … that does not exist.
    pub fn create_in(parent: &Path, name: &str) -> Result<Self> {
        fs::create_dir_all(parent).map_err(|cause| failure("create", parent, cause))?;
        let mut number = 0;
        loop {
            number += 1;
            let path = parent.join(format!("{name}-{number}"));
            match fs::create_dir(&path) {
                Ok(()) => return Self::open(&path),
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => {}
                Err(cause) => return Err(failure("create", &path, cause)),
            }
        }
    }

    /// Takes a folder with whatever it holds, and creates it if need be.
    pub fn open(path: &Path) -> Result<Self> {
        fs::create_dir_all(path).map_err(|cause| failure("create", path, cause))?;
        let lock = File::create(path.join(LOCK)).map_err(|cause| failure("write in", path, cause))?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => Err(Error::Input(format!("another process is using {}", path.display()))),
            // Some file systems of clusters have no locks. Files are still written whole there.
            Ok(()) | Err(TryLockError::Error(_)) => Ok(Self { path: path.to_owned(), _lock: lock }),
        }
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// Writes one of its files.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> Result<()> {
        write_whole(&self.path.join(name), contents)
    }

    /// The bytes of one of its files, if it is there.
    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        match fs::read(self.path.join(name)) {
            Ok(bytes) => Ok(Some(bytes)),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(failure("read", &self.path.join(name), cause)),
        }
    }

    /// Gives one of its files a name that is free, such as `best-edited-1.team`, and returns that.
    pub fn set_aside(&self, name: &str) -> Result<String> {
        let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
        let mut names = (1..).map(|number| format!("{stem}-edited-{number}.{extension}"));
        let new_name = names.find(|name| !self.path.join(name).exists()).expect("there are endless names");
        let path = self.path.join(name);
        fs::rename(&path, self.path.join(&new_name)).map_err(|cause| failure("rename", &path, cause))?;
        Ok(new_name)
    }

    /// Removes one of its files, and says whether it was there.
    pub fn remove(&self, name: &str) -> Result<bool> {
        match fs::remove_file(self.path.join(name)) {
            Ok(()) => Ok(true),
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(false),
            Err(cause) => Err(failure("remove", &self.path.join(name), cause)),
        }
    }
}
