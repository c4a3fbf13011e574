//! Briefs on disk: one private file each, outside every project.

use std::io;
use std::path::{Path, PathBuf};
use std::time::{SystemTime, UNIX_EPOCH};

use super::lock::Lock;
use super::versioned::{self, ReadError, Versioned};
use crate::engine::handoff::brief::Brief;
use crate::{os_path, platform};

impl Versioned for Brief {
    const VERSION: u32 = 1;
}

/// The file of a brief that cannot be read, and why. It is left as it is.
pub struct UnreadableBrief {
    pub file: PathBuf,
    pub error: ReadError,
}

impl std::fmt::Display for UnreadableBrief {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the brief {} {}", self.file.display(), self.error)
    }
}

/// The folder that holds the briefs of all projects.
pub struct Briefs {
    folder: PathBuf,
}

impl Briefs {
    pub fn new(state_dir: &Path) -> Self {
        Self { folder: state_dir.join("briefs") }
    }

    fn file(&self, id: &str) -> PathBuf {
        self.folder.join(format!("{id}.json"))
    }

    /// Each file of a brief, with what it holds.
    fn read_all(&self) -> impl Iterator<Item = (PathBuf, Result<Brief, ReadError>)> {
        let files = self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        files.filter(|file| os_path::has_ending(file, &["json"])).map(|file| (file.clone(), versioned::read(&file)))
    }

    /// Deletes the briefs that had expired by this time.
    pub fn prune(&self, time: SystemTime) {
        super::prune(&self.folder, time, |path| os_path::has_ending(path, &["draft"]));
        let seconds = time.duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
        let expired = self.read_all().filter(|(_, brief)| brief.as_ref().is_ok_and(|it| it.has_expired(seconds)));
        // What cannot be deleted now is tried again at the next start.
        expired.for_each(|(file, _)| drop(std::fs::remove_file(file)));
    }

    /// The briefs that have not expired, newest first. Unreadable ones are added to `unreadable`.
    pub fn all(&self, now: u64, unreadable: &mut Vec<UnreadableBrief>) -> Vec<Brief> {
        let mut briefs = Vec::new();
        let unlisted = self.folder.read_dir().err().filter(|error| !platform::is_absent(error));
        unreadable
            .extend(unlisted.map(|error| UnreadableBrief { file: self.folder.clone(), error: ReadError::Io(error) }));
        for (file, read) in self.read_all() {
            match read {
                Ok(brief) if brief.has_expired(now) => {}
                Ok(brief) => briefs
                    .push(Brief { has_ended: brief.terminal.as_deref().is_some_and(platform::has_ended), ..brief }),
                Err(error) => unreadable.push(UnreadableBrief { file, error }),
            }
        }
        briefs.sort_by(|a, b| b.created.cmp(&a.created).then(a.id.cmp(&b.id)));
        briefs
    }

    pub fn save(&self, brief: &Brief) -> io::Result<()> {
        // Two sessions may load the same brief at the same time. One lock serves the whole folder.
        versioned::write(&Lock::take(&self.folder)?, &self.file(&brief.id), brief)
    }

    pub fn discard(&self, id: &str) -> io::Result<()> {
        std::fs::remove_file(self.file(id))
    }
}
