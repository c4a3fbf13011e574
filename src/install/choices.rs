//! What `init` was told to leave out, which it remembers, and the harnesses that are left.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::harness::frames::Frames;
use crate::harness::wiring::{PROGRAM, Setup};
use crate::harness::{self, Harness};
use crate::platform::disk::resolve;
use crate::workspace::Workspace;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Choices {
    /// The ids of harnesses.
    pub excluded: BTreeSet<String>,
    pub no_statusline: bool,
    pub no_gitignore: bool,
}

impl Choices {
    pub fn setup<'a>(&self, workspace: &'a Workspace) -> Result<Setup<'a>> {
        let settings = workspace.settings();
        let real = workspace.env.program.clone().context("cannot tell where this program is")?;
        // A package manager's link outlives the version that it leads to.
        let on_path =
            workspace.env.find_program(PROGRAM).filter(|link| link.is_absolute() && resolve(link) == resolve(&real));
        Ok(Setup {
            workspace,
            program: on_path.unwrap_or(real),
            frames: Frames::configured(settings),
            with_mod: settings.handoff.wants_mod,
            with_status_line: !self.no_statusline && settings.statusline.enabled,
            with_ignore: !self.no_gitignore,
        })
    }

    pub fn admits(&self, harness: &dyn Harness) -> bool {
        !self.excluded.contains(harness.profile().id)
    }
}

/// The harnesses that are installed or have left a mark.
pub fn in_use(workspace: &Workspace) -> Vec<&'static dyn Harness> {
    let folders = [&workspace.project.top, &workspace.env.home];
    let is_in_use = |harness: &&dyn Harness| {
        let profile = harness.profile();
        profile.marks.iter().any(|mark| folders.iter().any(|folder| folder.join(mark).exists()))
            || workspace.env.find_program(profile.program).is_some()
    };
    harness::ALL.iter().copied().filter(is_in_use).collect()
}
