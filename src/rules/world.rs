//! What conditions can ask of the machine that a session runs on.

use std::path::{Path, PathBuf};

/// The git checkout that a path is in.
#[derive(Clone, Debug, Default)]
pub struct Checkout {
    pub top: PathBuf,
    /// The branch that is checked out. `None` if `HEAD` is detached.
    pub branch: Option<String>,
    pub is_linked: Option<bool>,
}

/// Answers the questions of `when`, `added`, `removed` and `contains`. It is a trait so that this layer does no I/O.
/// Each method's default is that nothing is known.
pub trait World {
    /// `None` outside git.
    fn checkout(&self, _path: &Path) -> Option<Checkout> {
        None
    }

    fn exists(&self, _path: &Path) -> bool {
        false
    }

    /// The value of a variable of the hook's environment.
    fn variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// The id of the harness.
    fn harness(&self) -> Option<&str> {
        None
    }

    fn model(&self) -> Option<String> {
        None
    }

    /// The text in the first `limit` bytes of a file.
    fn text(&self, _file: &Path, _limit: usize) -> Option<String> {
        None
    }
}

/// A world of which nothing is known.
pub struct Unknown;

impl World for Unknown {}
