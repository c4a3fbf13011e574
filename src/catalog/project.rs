//! Finds the project that an event belongs to.

use std::path::{Path, PathBuf};

use crate::platform;

pub const ROOT_NAME: &str = ".ctxroute";

#[derive(Clone, Debug)]
pub struct Project {
    pub top: PathBuf,
    pub in_git: bool,
}

impl Project {
    /// `declared` is the harness's project directory, if it names one.
    pub fn find(declared: Option<&Path>, cwd: &Path) -> Self {
        let start = declared.unwrap_or(cwd);
        match nearest_with(start, ".git") {
            Some(top) => Self { top: top.to_owned(), in_git: true },
            None => Self { top: nearest_with(start, ROOT_NAME).unwrap_or(start).to_owned(), in_git: false },
        }
    }

    /// The git folder that all worktrees of the repository share.
    pub fn common_git_dir(&self) -> Option<PathBuf> {
        let own = self.git_dir()?;
        read_line(&own.join("commondir")).map_or(own.clone(), |common| own.join(common)).canonicalize().ok()
    }

    /// The git folder of this worktree.
    pub fn git_dir(&self) -> Option<PathBuf> {
        let dot_git = self.top.join(".git");
        match read_line(&dot_git) {
            Some(pointer) => Some(self.top.join(pointer.strip_prefix("gitdir:")?.trim())),
            None => self.in_git.then_some(dot_git),
        }
    }

    /// The same for every worktree of one repository: the top of the main one.
    pub fn identity(&self) -> PathBuf {
        let main = self
            .common_git_dir()
            .map(|git| if git.ends_with(".git") { git.parent().unwrap_or(&git).to_owned() } else { git });
        main.or_else(|| self.top.canonicalize().ok()).unwrap_or_else(|| self.top.clone())
    }

    pub fn is_linked_worktree(&self) -> bool {
        self.git_dir().is_some_and(|git| git.join("commondir").exists())
    }
}

fn nearest_with<'a>(start: &'a Path, name: &str) -> Option<&'a Path> {
    start.ancestors().find(|folder| folder.join(name).exists())
}

fn read_line(path: &Path) -> Option<String> {
    Some(String::from_utf8_lossy(&platform::read(path, 4096).ok()?).trim().to_owned())
}
