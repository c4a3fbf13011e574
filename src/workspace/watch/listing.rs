//! What one look has seen of the watched files, and how two looks differ.

use std::borrow::Cow;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::lang::paths::Access;
use crate::workspace::stamps::all_current;

/// The watched files of a project, and the folders that they may be in.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Listing<'a> {
    pub wanted: Vec<Wanted>,
    /// The labels of the docs that have files in a folder which the limit has kept from being listed.
    pub cut_short: Vec<String>,
    /// The files and folders, sorted by name.
    #[serde(borrow)]
    pub entries: Vec<Entry<'a>>,
    /// The folders that were left out because they are ignored, and the paths that could not be asked about.
    pub passed_over: Vec<String>,
}

/// The globs of one doc, as they are written.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wanted {
    pub label: String,
    /// The folder within the project that the globs are relative to.
    pub base: String,
    pub globs: Vec<String>,
}

/// One file or folder.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry<'a> {
    /// The path within the project, with `/` between its parts. That of the top is empty.
    #[serde(borrow)]
    pub name: Cow<'a, str>,
    pub stamp: u64,
    pub kind: Kind,
}

/// What an entry is.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Kind {
    File(Contents),
    /// A folder that was listed, and had so many names. Only the globs with `anchoring` fixed parts or more lead into it.
    Folder {
        names: usize,
        anchoring: usize,
    },
    /// A folder that could not be listed, or that the limit left no room for.
    Unlisted {
        anchoring: usize,
    },
    /// A `.gitignore` that is not watched itself. When it changes, every folder is listed again.
    IgnoreFile,
}

/// What tells two states of a file apart.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Contents {
    /// A hash of its size and its mode.
    pub outline: u64,
    /// When it was last written, in nanoseconds since the epoch.
    pub written: u64,
    /// A hash of its bytes, if they were read.
    pub bytes: Option<u64>,
}

impl Contents {
    fn differ_from(self, other: Self) -> bool {
        self.outline != other.outline
            || self.bytes.zip(other.bytes).map_or(self.written != other.written, |(a, b)| a != b)
    }
}

/// The name of the folder that an entry is in.
pub fn parent(name: &str) -> Option<&str> {
    (!name.is_empty()).then(|| name.rsplit_once('/').map_or("", |(folder, _)| folder))
}

impl Entry<'_> {
    /// The name by which the system finds it in the project's top.
    pub fn path(&self) -> &str {
        if self.name.is_empty() { "." } else { &self.name }
    }
}

impl Listing<'_> {
    pub fn is_current(&self, top: &Path) -> bool {
        !self.entries.is_empty() && all_current(top, &self.entries, |entry| (entry.path(), entry.stamp))
    }

    pub fn get(&self, name: &str) -> Option<&Entry<'_>> {
        self.entries.binary_search_by(|entry| (*entry.name).cmp(name)).ok().map(|at| &self.entries[at])
    }

    /// Whether this look has seen that there is no such watched file. It has not if it never listed the place.
    fn lacks(&self, name: &str) -> bool {
        for path in std::iter::successors(Some(name), |name| parent(name)) {
            match self.get(path).map(|entry| entry.kind) {
                _ if self.passed_over.binary_search_by(|it| (**it).cmp(path)).is_ok() => return false,
                Some(Kind::File(_)) if path == name => return false,
                Some(kind) => return !matches!(kind, Kind::Unlisted { .. }),
                None => {}
            }
        }
        false
    }

    /// The files that are certain to have changed since an earlier look, by name.
    pub fn changes_since<'a>(&'a self, before: &'a Listing<'_>) -> Vec<(&'a str, Access)> {
        let present = self.entries.iter().filter_map(|entry| {
            let Kind::File(now) = entry.kind else { return None };
            match before.get(&entry.name).map(|old| old.kind) {
                Some(Kind::File(old)) => now.differ_from(old).then_some((&*entry.name, Access::Modify)),
                _ => before.lacks(&entry.name).then_some((&*entry.name, Access::Create)),
            }
        });
        let gone = before.entries.iter().filter(|old| matches!(old.kind, Kind::File(_)) && self.lacks(&old.name));
        let mut changes: Vec<_> = present.chain(gone.map(|old| (&*old.name, Access::Delete))).collect();
        changes.sort_by_key(|(name, _)| *name);
        changes
    }
}
