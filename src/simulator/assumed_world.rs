//! The machine as a simulated event assumes it.

use std::path::{Path, PathBuf};

use crate::facts::disk::{Disk, Found};
use crate::rules::world::{Checkout, World};

/// A world that carries the stated names. What they leave open is as `beneath` has it.
pub struct AssumedWorld<'a> {
    /// Names as `when` takes them, such as `branch:main` or `env:CI=1`.
    pub names: &'a [String],
    /// Files, each with the text that it is taken to have.
    pub texts: Vec<(PathBuf, String)>,
    /// Files that exist whatever `disk` says.
    pub written: &'a [PathBuf],
    pub disk: &'a dyn Disk,
    pub beneath: &'a dyn World,
    /// Whether the branch, the kind of checkout and the variables of `beneath` count. A test must not depend on them.
    pub is_live: bool,
}

impl AssumedWorld<'_> {
    fn stated(&self, kind: &str) -> impl Iterator<Item = &str> {
        self.names.iter().filter_map(move |name| name.strip_prefix(kind)?.strip_prefix(':'))
    }
}

impl World for AssumedWorld<'_> {
    fn checkout(&self, path: &Path) -> Option<Checkout> {
        let real = self.is_live.then(|| self.beneath.checkout(path)).flatten().unwrap_or_default();
        let branch = self.stated("branch").next().map(str::to_owned).or(real.branch);
        Some(Checkout {
            top: real.top,
            branch,
            is_linked: self.stated("checkout").next().map(|it| it == "linked").or(real.is_linked),
        })
    }

    fn exists(&self, path: &Path) -> bool {
        let is_absent = self.stated("-exists").any(|name| path.ends_with(name));
        let is_stated = self.stated("exists").any(|name| path.ends_with(name));
        !is_absent && (is_stated || self.written.iter().any(|it| it == path) || self.disk.find(path) != Found::Nothing)
    }

    fn variable(&self, name: &str) -> Option<String> {
        let stated = self.stated("env").map(|it| it.split_once('=').unwrap_or((it, "1"))).find(|(own, _)| *own == name);
        stated.map(|(_, value)| value.to_owned()).or_else(|| self.beneath.variable(name).filter(|_| self.is_live))
    }

    fn harness(&self) -> Option<&str> {
        self.stated("harness").next().or(self.beneath.harness())
    }

    fn model(&self) -> Option<String> {
        self.stated("model").next().map(str::to_owned).or_else(|| self.beneath.model())
    }

    fn text(&self, file: &Path, limit: usize) -> Option<String> {
        let stated = self.texts.iter().find(|(path, _)| path == file).map(|(_, text)| text.clone());
        stated.or_else(|| self.beneath.text(file, limit).filter(|_| self.disk.find(file) == Found::File))
    }
}
