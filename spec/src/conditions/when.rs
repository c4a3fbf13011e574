//! The key `when`, for the names that ask where an agent is acting. [`crate::selection::event`] has those that ask who.

use crate::selection::Word;
use crate::selection::pattern::wildcard;

/// Where a command runs. `None` stands for what is unknown.
#[derive(Clone, Copy)]
pub struct Place {
    pub branch: Option<Word>,
    pub checkout: Option<Word>,
    pub model: Option<Word>,
    pub harness: Word,
    pub variables: &'static [(Word, Word)],
    pub files: &'static [Word],
}

/// A command of a line, as `when` sees it.
#[derive(Clone, Copy)]
pub enum Command {
    /// A `git switch` or `git checkout` of this branch.
    Switch(Word),
    /// A command that meets the doc's trigger.
    Trigger,
}

impl Place {
    fn carries(&self, name: &str) -> Option<bool> {
        let (kind, wanted) = name.split_once(':')?;
        match kind {
            "branch" => self.branch.map(|own| wildcard(wanted, own)),
            "checkout" => self.checkout.map(|own| own == wanted),
            "model" => self.model.map(|own| wildcard(wanted, own)),
            "harness" => Some(self.harness == wanted),
            "exists" => Some(self.files.contains(&wanted)),
            "env" => Some(self.variables.iter().any(|&(name, value)| match wanted.split_once('=') {
                Some(both) => both == (name, value),
                None => name == wanted && !value.is_empty(),
            })),
            _ => None,
        }
    }

    fn passes(&self, list: &[Word]) -> bool {
        let (dashed, plain): (Vec<Word>, Vec<Word>) = list.iter().partition(|name| name.starts_with('-'));
        (plain.is_empty() || plain.iter().any(|name| self.carries(name) == Some(true)))
            && dashed.iter().all(|name| self.carries(&name[1..]) == Some(false))
    }
}

/// Whether all lists pass at one of the line's commands that meet the trigger.
pub fn passes(lists: &[Vec<Word>], place: Place, line: &[Command]) -> bool {
    match line {
        [] => false,
        [Command::Switch(branch), rest @ ..] => passes(lists, Place { branch: Some(branch), ..place }, rest),
        [Command::Trigger, rest @ ..] => lists.iter().all(|list| place.passes(list)) || passes(lists, place, rest),
    }
}
