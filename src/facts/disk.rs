//! What the facts of a call need to know of the file system.

use std::path::Path;
use std::path::PathBuf;

use crate::os_path::{clean, native};

/// What exists at a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    Nothing,
    File,
    Folder,
}

/// The questions that reading a call's facts asks of the file system. It is a trait so that this layer does no I/O, and
/// so that tests and simulations can answer from memory.
pub trait Disk {
    /// What exists at the path, with links followed.
    fn find(&self, path: &Path) -> Found;

    /// The path with every link followed. Its last parts need not exist.
    fn resolve(&self, path: &Path) -> PathBuf;

    /// The names in a folder.
    fn list(&self, folder: &Path) -> Vec<String>;

    /// The home folder, which `~` stands for.
    fn home(&self) -> &Path;
}

/// The path that `name` means in `folder`. A leading `~` is the home folder.
pub fn locate(disk: &dyn Disk, folder: &Path, name: &str) -> PathBuf {
    match Path::new(name).strip_prefix("~") {
        Ok(rest) => disk.home().join(rest),
        Err(_) => folder.join(native(name)),
    }
}

/// Whether a path ends in a slash, which makes the system follow a link at its end.
pub fn follows_last_link(path: &Path) -> bool {
    ["/", "/."].iter().any(|end| path.as_os_str().as_encoded_bytes().ends_with(end.as_bytes()))
}

/// The path with every link followed but one at its end, unless a final slash has that followed too.
pub fn resolve_folder(disk: &dyn Disk, path: &Path) -> PathBuf {
    match path.parent().zip(path.file_name()).filter(|_| !follows_last_link(path)) {
        Some((folder, name)) => disk.resolve(folder).join(name),
        None => disk.resolve(path),
    }
}

pub fn is_link(disk: &dyn Disk, path: &Path) -> bool {
    resolve_folder(disk, path) != disk.resolve(path)
}

/// A disk with nothing on it, for facts that are read where there may be no I/O.
pub struct EmptyDisk;

impl Disk for EmptyDisk {
    fn find(&self, _: &Path) -> Found {
        Found::Nothing
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        clean(path)
    }

    fn list(&self, _: &Path) -> Vec<String> {
        Vec::new()
    }

    fn home(&self) -> &Path {
        Path::new("~")
    }
}
