//! Gives the words of a command the values that the shell has reached, within the limit on their growth.

use std::path::{Path, PathBuf};

use super::{Reader, Shell};
use crate::facts::disk::{self, Found};
use crate::facts::expansion::{self, Items};
use crate::facts::shell::{Simple, Step, Word};
use crate::facts::values::Value;
use crate::os_path::{clean, slashed};

/// What one more word costs against [`EXPANDED_BYTES`](crate::limits::EXPANDED_BYTES), besides its text.
const WORD_BYTES: usize = 32;

impl Reader<'_> {
    /// Counts bytes against the limit on expansions, and returns whether they fit.
    pub(super) fn spend(&mut self, bytes: usize) -> bool {
        let fits = bytes <= self.bytes_left;
        self.commands.too_wide |= !fits;
        self.bytes_left = self.bytes_left.saturating_sub(bytes);
        fits
    }

    /// The value that these words give a variable. `None` unless all of it is certain.
    pub(super) fn items(&mut self, words: &[Word], is_array: bool, shell: &Shell) -> Items {
        let items = self.expand(words, is_array, shell);
        let is_certain = items.iter().all(|item| !item.is_uncertain);
        // A wildcard in a plain assignment is expanded only where the variable is used without quotes.
        is_certain.then(|| items.into_iter().map(|item| Word { wild: item.wild && is_array, ..item }).collect())
    }

    fn expand(&mut self, words: &[Word], splits: bool, shell: &Shell) -> Vec<Word> {
        let mut expanded = Vec::with_capacity(words.len());
        for word in words {
            if word.pieces.is_empty() {
                expanded.push(word.clone());
                continue;
            }
            let may_expand = !self.commands.too_wide;
            let new = may_expand.then(|| expansion::expand(word, splits, &|typed| self.value(typed, shell))).flatten();
            let size = |new: &Vec<Word>| new.iter().map(|it| it.text.len() + WORD_BYTES).sum::<usize>();
            let growth = new.as_ref().map_or(usize::MAX, |new| size(new).saturating_sub(word.text.len() + WORD_BYTES));
            match new.filter(|_| self.spend(growth)) {
                Some(new) => expanded.extend(new),
                None => {
                    self.commands.too_wide = true;
                    expanded.push(Word { is_uncertain: true, ..word.clone() });
                }
            }
        }
        expanded
    }

    pub(super) fn expand_command(&mut self, simple: &Simple, shell: &Shell) -> Simple {
        let [words, sources, targets] =
            [&simple.words, &simple.sources, &simple.targets].map(|words| self.expand(words, true, shell));
        let uncertain = words.iter().chain(&sources).chain(&targets).filter(|word| word.is_uncertain);
        self.commands.unknown.extend(uncertain.map(|word| Value::new("word", word.text.clone())));
        let mut expanded = Simple {
            words,
            sources,
            targets,
            assigns: simple.assigns,
            input: simple.input.clone(),
            spellings: simple.spellings.clone(),
        };
        if shell.is_nested {
            expanded.words.iter_mut().chain(&mut expanded.input).for_each(|word| word.place = 0..0);
        }
        expanded
    }

    /// The value of an expansion such as `$name` or `$(pwd)`.
    fn value(&self, typed: &str, shell: &Shell) -> Items {
        let variable = expansion::variable(typed);
        if let Some((items, is_all)) = variable.and_then(|(name, is_all)| Some((shell.variables.get(name)?, is_all))) {
            return items
                .as_ref()
                .map(|items| items.iter().take(if is_all { usize::MAX } else { 1 }).cloned().collect());
        }
        let top = |folder: &Path| {
            folder.ancestors().find(|it| self.disk.find(&it.join(".git")) != Found::Nothing).map(Path::to_owned)
        };
        let path = match variable.map_or(typed.trim_matches(['$', '(', ')', '`', ' ']), |(name, _)| name) {
            _ if shell.is_remote => return None,
            "HOME" => self.disk.home().to_owned(),
            "PWD" => self.folder_of(shell),
            "pwd" if variable.is_none() => self.folder_of(shell),
            "git rev-parse --show-toplevel" => top(&self.folder_of(shell))?,
            name if self.hints.project_variable == Some(name) => top(self.cwd).unwrap_or_else(|| self.cwd.into()),
            _ => return None,
        };
        Some(vec![Word::plain(slashed(&path))])
    }

    pub(super) fn folder_of(&self, shell: &Shell) -> PathBuf {
        clean(&disk::locate(self.disk, self.cwd, shell.position.folder.as_deref().unwrap_or(".")))
    }
}

/// What one more run of a step costs against [`EXPANDED_BYTES`](crate::limits::EXPANDED_BYTES).
pub(super) fn size_of(step: &Step) -> usize {
    let words: Vec<_> = match step {
        Step::Run(it) => it.words.iter().chain(&it.sources).chain(&it.targets).chain(&it.input).collect(),
        Step::Line(line) => return WORD_BYTES + line.len(),
        Step::Assign(_, Some((words, _))) | Step::For { values: words, .. } => words.iter().collect(),
        _ => Vec::new(),
    };
    words.iter().fold(WORD_BYTES, |size, word| size + word.text.len() + WORD_BYTES)
}
