//! JSON files that carry the version of their format, are private, and are replaced in one step.

use std::io;
use std::io::Write;
use std::path::Path;
use std::path::PathBuf;

use serde::Deserialize;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::platform;
use crate::store::lock::Lock;

/// A type that is stored in a file of its own. `VERSION` is the version of that file's format.
pub trait Versioned: Serialize + DeserializeOwned + Default {
    const VERSION: u32;
}

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    data: T,
}

/// Why a stored file could not be read. It displays as the end of a sentence that starts with the file's name.
#[derive(Debug)]
pub enum ReadError {
    Io(io::Error),
    Corrupt,
    /// A later release wrote the file. It must be left as it is.
    Newer(u32),
}

impl std::fmt::Display for ReadError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Io(error) => write!(f, "cannot be read: {error}"),
            Self::Corrupt => write!(f, "is corrupt"),
            Self::Newer(version) => write!(f, "has format {version}, which needs a newer ctxroute"),
        }
    }
}

impl std::error::Error for ReadError {}

/// Reads a stored file. A missing file gives the default value.
pub fn read<T: Versioned>(path: &Path) -> Result<T, ReadError> {
    #[derive(Deserialize)]
    struct Version {
        version: u32,
    }
    let bytes = match platform::read(path, usize::MAX) {
        Err(error) if platform::is_absent(&error) => return Ok(T::default()),
        read => read.map_err(ReadError::Io)?,
    };
    match serde_json::from_slice::<Envelope<T>>(&bytes) {
        Ok(envelope) if envelope.version == T::VERSION => Ok(envelope.data),
        _ => match serde_json::from_slice(&bytes) {
            Ok(Version { version }) if version > T::VERSION => Err(ReadError::Newer(version)),
            _ => Err(ReadError::Corrupt),
        },
    }
}

/// A file's new contents, written to a draft beside it. They replace the file only at [`Staged::commit`].
#[must_use]
pub struct Staged {
    draft: PathBuf,
    path: PathBuf,
}

/// Writes `data` to a draft beside `path`.
///
/// The draft's name is fixed, so that killed writers leave one file at most. That is why the caller must hold the lock.
pub fn stage<T: Versioned>(_: &Lock, path: &Path, data: &T) -> io::Result<Staged> {
    let draft = path.with_added_extension("draft");
    let bytes = serde_json::to_vec(&Envelope { version: T::VERSION, data })?;
    platform::open_private(&draft, std::fs::File::options().write(true).truncate(true))?.write_all(&bytes)?;
    Ok(Staged { draft, path: path.to_owned() })
}

impl Staged {
    pub fn commit(self) -> io::Result<()> {
        platform::replace(&self.draft, &self.path)
    }
}

/// Replaces a file, and waits for the disk first, so that a power cut leaves the old contents or the new ones.
pub fn write<T: Versioned>(lock: &Lock, path: &Path, data: &T) -> io::Result<()> {
    let staged = stage(lock, path, data)?;
    std::fs::File::options().write(true).open(&staged.draft)?.sync_all()?;
    staged.commit()
}

/// Locks, reads, changes and replaces a file, so that no other writer's change is lost. Returns what `change` does.
///
/// An error reads as the end of a sentence that starts with the file's name. The file is then as it was.
pub fn update<T: Versioned, R>(path: &Path, change: impl FnOnce(&mut T) -> R) -> io::Result<R> {
    let unwritable = |error: io::Error| io::Error::new(error.kind(), format!("cannot be written: {error}"));
    let lock = Lock::take(path).map_err(unwritable)?;
    let mut data = read(path).map_err(io::Error::other)?;
    let result = change(&mut data);
    write(&lock, path, &data).map(|()| result).map_err(unwritable)
}
