//! Where in a call a trigger has fired.

use std::path::PathBuf;

use super::evidence::Evidence;
use crate::facts::touched::Touch;

/// One part of a call that has met a trigger. A doc is selected if one place passes all its conditions.
#[derive(Clone, Debug)]
pub struct Place<'a> {
    pub evidence: Evidence<'a>,
    /// The file, if it is a file that has met the trigger.
    pub file: Option<PathBuf>,
    /// The index of the simple command, if it is one that has met the trigger or touched that file.
    pub command: Option<usize>,
}

impl<'a> Place<'a> {
    /// The call as a whole.
    pub fn whole(evidence: Evidence<'a>) -> Self {
        Self { evidence, file: None, command: None }
    }

    /// One place for each command that makes a touch.
    pub fn of_touch(evidence: Evidence<'a>, touch: &Touch) -> impl Iterator<Item = Self> {
        let commands = touch.commands.iter().copied().map(Some).chain(touch.commands.is_empty().then_some(None));
        commands.map(move |command| Self { evidence, file: touch.paths.first().cloned(), command })
    }
}
