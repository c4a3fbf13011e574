//! The file changes that `init` or `remove` will make, and the record that lets `remove` undo them. Nothing is written
//! until every change has been worked out without an error.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::choices::Choices;
use crate::config::layer::ConfigLayer;
use crate::harness::wiring::Scope;
use crate::platform;
use crate::platform::disk::resolve;
use crate::store::lock::Lock;
use crate::store::versioned::{self, ReadError, Versioned};
use crate::text::{decode, hash};
use crate::workspace::{FILE_NAMES, Workspace};

/// A kind of file that holds both our entries and the user's.
pub struct Format {
    /// Returns the file's text with all our entries taken out.
    pub without_ours: fn(&str) -> Result<String>,
}

/// What `init` has done on this machine, so that `remove` can undo it to the byte.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Record {
    /// Each file that holds entries of ours, by its real path.
    files: BTreeMap<PathBuf, Original>,
    /// The folders that `init` created, which are deleted again once they are empty.
    folders: BTreeSet<PathBuf>,
    /// The remembered choices of each project. Those of `init --user` are under the empty path.
    choices: BTreeMap<PathBuf, Choices>,
}

impl Versioned for Record {
    const VERSION: u32 = 1;
}

/// What a file held before `init` edited it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Original {
    /// `None` if there was no file.
    text: Option<String>,
    /// A hash of the text that we last wrote. If the file no longer has it, the user has edited it and `text` is stale.
    written: u64,
}

/// A planned change to one file.
#[derive(Clone, Debug)]
pub struct Change {
    /// What the file or the change is for, as the printed plan says it.
    pub purpose: String,
    /// The file's text now. Here and in `after`, `None` means that there is no file.
    pub before: Option<String>,
    pub after: Option<String>,
}

impl Change {
    pub fn verb(&self) -> &'static str {
        match (&self.before, &self.after) {
            (None, _) => "create",
            (_, None) => "delete",
            _ => "change",
        }
    }
}

/// The changes that one command will make, held in memory until [`Plan::apply`].
#[derive(Clone)]
pub struct Plan {
    /// Keyed by real path, since two paths that we edit may be links to one file.
    changes: IndexMap<PathBuf, Change>,
    /// The record as it will be once the plan is applied.
    record: Record,
    /// The record as it is on disk.
    stored: Record,
    record_path: PathBuf,
}

impl Plan {
    /// Like [`Self::open`], with an error that tells the user what to do about an unreadable record.
    pub fn new(state_dir: &Path) -> Result<Self> {
        Self::open(state_dir).map_err(|error| {
            anyhow!(
                "{} {error}; move it away, and `remove` will take out our entries without it",
                record_file(state_dir).display()
            )
        })
    }

    /// Starts an empty plan from the record in `state_dir`.
    pub fn open(state_dir: &Path) -> Result<Self, ReadError> {
        let record: Record = versioned::read(&record_file(state_dir))?;
        Ok(Self { changes: IndexMap::new(), stored: record.clone(), record, record_path: record_file(state_dir) })
    }

    /// Whether there is no file to change, and nothing new to remember.
    pub fn is_idle(&self) -> bool {
        self.changes().next().is_none() && self.record == self.stored
    }

    /// Drops the record of a file that no longer has anything of ours.
    pub fn forget(&mut self, path: &Path) {
        self.record.files.remove(&resolve(path));
    }

    pub fn changes(&self) -> impl Iterator<Item = (&PathBuf, &Change)> {
        self.changes.iter().filter(|(_, change)| change.before != change.after)
    }

    /// The text that a file will hold once the plan is applied. It is empty if the file is absent or unreadable.
    pub fn text_of(&self, path: &Path) -> String {
        let planned = self.changes.get(&resolve(path)).map(|change| change.after.clone());
        planned.unwrap_or_else(|| crate::harness::declared::text(path).ok()).unwrap_or_default()
    }

    /// The workspace as it will be once the planned edits to the config files are applied.
    pub fn workspace(&self, workspace: &Workspace) -> Workspace {
        let planned = |root: &Path, layer: &ConfigLayer| {
            let files = FILE_NAMES.iter().map(|name| root.join(name)).chain([layer.path.clone()]);
            let changed = files.into_iter().find(|file| self.changes.contains_key(&resolve(file)));
            let parsed =
                |file: PathBuf| ConfigLayer::parse(&file, decode(self.text_of(&file).as_bytes()).0, &mut Vec::new());
            changed.map_or_else(|| layer.clone(), parsed)
        };
        workspace.with_layers(
            planned(&workspace.dirs.root, &workspace.user_layer),
            planned(&workspace.root, &workspace.project_layer),
        )
    }

    pub fn choices(&self, workspace: &Workspace, scope: Scope) -> Choices {
        self.record.choices.get(&key(workspace, scope)).cloned().unwrap_or_default()
    }

    pub fn remember(&mut self, workspace: &Workspace, scope: Scope, choices: &Choices) {
        self.record.choices.insert(key(workspace, scope), choices.clone());
        self.record.choices.retain(|_, choices| *choices != Choices::default());
    }

    /// Whether `init` has written to this file on this machine.
    pub fn has_record_of(&self, path: &Path) -> bool {
        self.record.files.contains_key(&resolve(path))
    }

    /// Creates a file that belongs to the user from then on, so `remove` keeps it. An existing file is left alone.
    pub fn give(&mut self, path: PathBuf, purpose: &str, text: &str) {
        if path.symlink_metadata().is_err() && !self.changes.contains_key(&resolve(&path)) {
            self.changes
                .insert(resolve(&path), Change { purpose: purpose.into(), before: None, after: Some(text.into()) });
        }
    }

    /// Changes our entries in a file that is also the user's, and records what `remove` needs to restore it.
    pub fn edit(
        &mut self,
        path: &Path,
        purpose: &str,
        format: &Format,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        self.try_edit(&resolve(path), purpose, format, edit)
            .with_context(|| format!("cannot edit {}, so nothing was changed", path.display()))
    }

    /// Changes a file for good: `remove` does not undo this.
    pub fn rewrite(&mut self, path: &Path, purpose: &str, edit: impl FnOnce(&str) -> Result<String>) -> Result<()> {
        let failed = || format!("cannot edit {}, so nothing was changed", path.display());
        let change = Self::change(&mut self.changes, &resolve(path), purpose).with_context(failed)?;
        change.after = Some(edit(change.after.as_deref().unwrap_or_default()).with_context(failed)?);
        Ok(())
    }

    /// Moves a file for good.
    pub fn rename(&mut self, from: &Path, to: &Path, purpose: &str) -> Result<()> {
        let failed = || format!("cannot move {}, so nothing was changed", from.display());
        ensure!(!from.is_symlink(), "{} is a link; delete it, and run this again", from.display());
        // The new file is written first, so that a kill loses nothing.
        let text = fs::read_to_string(from).with_context(failed)?;
        self.rewrite(to, purpose, |old| {
            ensure!(
                old.is_empty() || old == text,
                "it is in the way of {}; move it, and run this again",
                from.display()
            );
            Ok(text)
        })?;
        Self::change(&mut self.changes, &resolve(from), purpose).with_context(failed)?.after = None;
        Ok(())
    }

    /// Sets a key at any depth of a root's config. `remove` does not undo this.
    pub fn configure_within(
        &mut self,
        root: &Path,
        layer: &ConfigLayer,
        keys: &[&str],
        value: &serde_json::Value,
    ) -> Result<()> {
        let path = config_file(root, layer);
        self.rewrite(&path, "the config", |text| super::config::add(&path, text, keys, value))
    }

    /// Sets a top-level key of a root's config, or with no `value` removes it. `remove` does not undo this.
    pub fn configure(
        &mut self,
        root: &Path,
        layer: &ConfigLayer,
        key: &str,
        value: Option<&serde_json::Value>,
    ) -> Result<()> {
        let path = config_file(root, layer);
        self.rewrite(&path, "the config", |text| super::config::set(&path, text, key, value))
    }

    /// The planned change to `path`. On first use it starts from the file's text on disk.
    fn change<'a>(changes: &'a mut IndexMap<PathBuf, Change>, path: &Path, purpose: &str) -> Result<&'a mut Change> {
        if !changes.contains_key(path) {
            let before = match fs::read_to_string(path) {
                Err(error) if platform::is_absent(&error) => None,
                Err(error) if error.kind() == std::io::ErrorKind::InvalidData => bail!("save it as UTF-8 first"),
                read => Some(read?),
            };
            changes.insert(path.to_owned(), Change { purpose: purpose.into(), after: before.clone(), before });
        }
        Ok(&mut changes[path])
    }

    fn try_edit(
        &mut self,
        path: &Path,
        purpose: &str,
        format: &Format,
        edit: impl FnOnce(&str) -> Result<String>,
    ) -> Result<()> {
        let change = Self::change(&mut self.changes, path, purpose)?;
        let current = change.after.clone().unwrap_or_default();
        let edited = edit(&current)?;
        if edited == current {
            return Ok(());
        }
        let original =
            match self.record.files.remove(path) {
                Some(original) if original.written == hash(&current) => original.text,
                // With no usable record, the original is the text without our entries, or no file if that leaves nothing.
                _ => change.after.as_deref().map(format.without_ours).transpose()?.filter(|rest| {
                    *rest == current || !matches!(&*rest.split_whitespace().collect::<String>(), "" | "{}")
                }),
            };
        // Once nothing of ours is left, restore the original to the byte.
        if (format.without_ours)(&edited)? == edited {
            change.after = original;
        } else {
            self.record.files.insert(path.to_owned(), Original { text: original, written: hash(&edited) });
            let missing = path.ancestors().skip(1).take_while(|folder| !folder.exists());
            self.record.folders.extend(missing.map(Path::to_owned));
            change.after = Some(edited);
        }
        Ok(())
    }

    /// Writes the files and the record. `lock` is the record's lock, held since before the plan was made.
    pub fn apply(mut self, lock: &Lock) -> Result<()> {
        // A harness or an editor takes no lock of ours, and may have saved a file while a person read the plan.
        for (path, change) in self.changes() {
            let is_as_planned = fs::read_to_string(path).ok() == change.before;
            ensure!(is_as_planned, "{} has changed meanwhile, so nothing was written; run this again", path.display());
        }
        let save = |plan: &Self| {
            versioned::write(lock, &plan.record_path, &plan.record)
                .with_context(|| format!("cannot write {}", plan.record_path.display()))
        };
        save(&self)?;
        for (path, change) in self.changes() {
            // A handler that posts to the server holds its token.
            let put = |text: &String| platform::put_as(path, text, crate::harness::handlers::has_token(text));
            let done = change.after.as_ref().map_or_else(|| fs::remove_file(path), put);
            done.with_context(|| format!("cannot write {}", path.display()))?;
        }
        // Delete the folders that we created, deepest first. `remove_dir` fails on one that is not empty, which stays.
        let emptied =
            |folder: &&PathBuf| self.changes().any(|(path, change)| change.after.is_none() && path.starts_with(folder));
        for folder in self.record.folders.iter().rev().filter(emptied) {
            fs::remove_dir(folder).ok();
        }
        self.record.folders.retain(|folder| folder.exists());
        save(&self)
    }
}

fn config_file(root: &Path, layer: &ConfigLayer) -> PathBuf {
    if layer.path.as_os_str().is_empty() { root.join(FILE_NAMES[0]) } else { layer.path.clone() }
}

pub fn record_file(state_dir: &Path) -> PathBuf {
    state_dir.join("installs.json")
}

/// The key under which the record keeps the choices of a scope.
fn key(workspace: &Workspace, scope: Scope) -> PathBuf {
    if scope == Scope::User { PathBuf::new() } else { workspace.project.identity() }
}
