//! The machine as the conditions of docs see it: git's checkouts, files, and the hook's environment.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use super::project::Project;
use crate::platform::{self, Env, git};
use crate::rules::world::{Checkout, World};

/// Answers from this machine. It looks at each checkout once.
pub struct RealWorld<'a> {
    env: &'a Env,
    harness: &'a str,
    /// Gives the model's name, which may take reading the session's state.
    model: Box<dyn Fn() -> Option<String> + 'a>,
    checkouts: RefCell<HashMap<PathBuf, Checkout>>,
}

impl<'a> RealWorld<'a> {
    pub fn new(env: &'a Env, harness: &'a str, model: impl Fn() -> Option<String> + 'a) -> Self {
        Self { env, harness, model: Box::new(model), checkouts: RefCell::default() }
    }
}

impl World for RealWorld<'_> {
    fn checkout(&self, path: &Path) -> Option<Checkout> {
        let top = path.ancestors().find(|folder| folder.join(".git").exists())?;
        let read = || {
            let project = Project::find(None, top);
            let (branch, is_linked) = (project.branch(self.env, git::PATIENCE), Some(project.is_linked_worktree()));
            Checkout { top: project.real_top, branch, is_linked }
        };
        Some(self.checkouts.borrow_mut().entry(top.into()).or_insert_with(read).clone())
    }

    fn exists(&self, path: &Path) -> bool {
        path.exists()
    }

    fn variable(&self, name: &str) -> Option<String> {
        self.env.text(name).map(Into::into)
    }

    fn harness(&self) -> Option<&str> {
        Some(self.harness)
    }

    fn model(&self) -> Option<String> {
        (self.model)().filter(|model| !model.is_empty())
    }

    fn text(&self, file: &Path, limit: usize) -> Option<String> {
        let mut bytes = Vec::new();
        platform::open(file).ok()?.0.take(limit as u64).read_to_end(&mut bytes).ok()?;
        Some(crate::text::decode(&bytes).0)
    }
}
