//! The disk as a simulated event assumes it.

use std::path::{Path, PathBuf};

use crate::event::{Action, Event};
use crate::facts::disk::{Disk, Found};
use crate::os_path::clean;

/// The real disk, except that some files are taken to exist and others to be missing.
pub struct OverlayDisk<'a> {
    real: &'a dyn Disk,
    pub present: Vec<PathBuf>,
    pub absent: Vec<PathBuf>,
}

impl<'a> OverlayDisk<'a> {
    /// The disk as it was before a call. A file that the call edits exists, and one that it `created` does not.
    pub fn for_call(real: &'a dyn Disk, event: &Event, created: bool) -> Self {
        let call = event.kind.call().filter(|call| call.action == Action::Write);
        let file = call.and_then(|call| call.input["file_path"].as_str()).map(|file| clean(&event.cwd.join(file)));
        let edits = call.is_some_and(|call| call.input.get("content").is_none() && call.tool != "Write");
        Self {
            real,
            present: file.iter().filter(|_| edits).cloned().collect(),
            absent: file.into_iter().filter(|_| created).collect(),
        }
    }
}

impl Disk for OverlayDisk<'_> {
    fn find(&self, path: &Path) -> Found {
        let cleaned = clean(path);
        match self.present.iter().find(|file| file.starts_with(&cleaned)) {
            Some(file) if *file == cleaned => Found::File,
            Some(_) => Found::Folder,
            None if self.absent.contains(&cleaned) => Found::Nothing,
            None => self.real.find(path),
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        self.real.resolve(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let assumed =
            self.present.iter().filter_map(|file| file.strip_prefix(clean(folder)).ok()?.iter().next()?.to_str());
        assumed.map(str::to_owned).chain(self.real.list(folder)).collect()
    }

    fn home(&self) -> &Path {
        self.real.home()
    }
}
