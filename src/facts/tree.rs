//! A disk in memory, for tests.

use std::path::{Path, PathBuf};

use super::disk::{Disk, Found};
use crate::os_path::clean;

/// The folder that holds `home/` and `project/`.
pub const TOP: &str = "/0";
/// What `$PROJECT` in a payload stands for.
pub const PROJECT: &str = "/0/project";

/// A [`Disk`] that is a list of files below [`TOP`]. Their folders exist too, and there are no links.
#[derive(Clone)]
pub struct Tree(Vec<PathBuf>);

impl Tree {
    pub fn new(files: &[impl AsRef<str>]) -> Self {
        Self(files.iter().map(|file| Path::new(TOP).join(file.as_ref())).collect())
    }
}

impl Disk for Tree {
    fn find(&self, path: &Path) -> Found {
        let path = clean(path);
        match self.0.iter().find(|file| file.starts_with(&path)) {
            Some(file) if *file == path => Found::File,
            Some(_) => Found::Folder,
            None => Found::Nothing,
        }
    }

    fn resolve(&self, path: &Path) -> PathBuf {
        clean(path)
    }

    fn list(&self, folder: &Path) -> Vec<String> {
        let names = self.0.iter().filter_map(|file| file.strip_prefix(clean(folder)).ok()?.iter().next()?.to_str());
        names.map(str::to_owned).collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn home(&self) -> &Path {
        Path::new("/0/home")
    }
}
