//! The text that a call writes or replaces, and the files that each piece of it is in.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::patch;
use super::values::Value;

/// The pieces of text that one call writes. A file is named by its cleaned path, which is a touch's first spelling.
#[derive(Clone, Debug, Default)]
pub struct Written<'a> {
    pub texts: Vec<Value<'a>>,
    /// For each file, the indices in `texts` of what goes to it.
    by_file: BTreeMap<PathBuf, Vec<usize>>,
    /// The indices of the texts whose file is not known.
    unplaced: Vec<usize>,
}

impl<'a> Written<'a> {
    /// Adds a text that goes to `files`. With no files, it may go to any.
    pub fn add(&mut self, text: Value<'a>, files: &[PathBuf]) {
        self.unplaced.extend(files.is_empty().then_some(self.texts.len()));
        files.iter().for_each(|file| self.by_file.entry(file.clone()).or_default().push(self.texts.len()));
        self.texts.push(text);
    }

    /// Adds the lines of a patch that start with `sign`, for each file. Its names are relative to `folder`.
    pub fn add_patch(&mut self, key: &'static str, text: &str, sign: char, folder: &Path) {
        for part in patch::lines(text, sign) {
            let files: Vec<_> = part.files.into_iter().map(|name| patch::locate(folder, name)).collect();
            self.add(Value::new(key, part.lines.join("\n")), &files);
        }
    }

    /// Takes the text of this file to go to any file, because the call goes on to copy it.
    pub fn unplace(&mut self, file: &Path) {
        self.unplaced.extend(self.by_file.remove(file).unwrap_or_default());
    }

    /// Takes all text so far to go to any file, because the call goes on to copy files that it names by a wildcard.
    pub fn unplace_all(&mut self) {
        self.unplaced.extend(std::mem::take(&mut self.by_file).into_values().flatten());
    }

    /// The texts that are known to go to this file.
    pub fn to(&self, file: &Path) -> Vec<&Value<'a>> {
        self.by_file.get(file).into_iter().flatten().map(|at| &self.texts[*at]).collect()
    }

    /// The texts that may go to this file or, without one, all texts.
    pub fn reaching(&self, file: Option<&Path>) -> Vec<&Value<'a>> {
        file.map_or_else(|| self.texts.iter().collect(), |file| [self.to(file), self.unplaced()].concat())
    }

    /// The texts that may go to any file.
    pub fn unplaced(&self) -> Vec<&Value<'a>> {
        self.unplaced.iter().map(|at| &self.texts[*at]).collect()
    }
}
