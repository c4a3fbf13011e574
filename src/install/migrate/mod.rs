//! Takes over from the tools that ctxroute replaces: unwires their hooks, and carries over their docs and settings.

mod carried;
mod command;
mod javascript;
mod levels;
mod old_configs;
mod tools;
mod wired;

use std::path::Path;

use anyhow::Result;
use carried::Carried;
use indexmap::IndexSet;
use wired::Wired;

use super::plan::Plan;
use crate::catalog::Workspace;

/// What the old tools have left in a project and in the user's home.
pub struct Survey {
    files: Vec<Wired>,
    carried: Carried,
}

/// Only reads. What cannot be read becomes a note of [`Survey::plan`].
pub fn survey(workspace: &Workspace) -> Survey {
    let mut carried = Carried::new(workspace);
    let files = wired::find(workspace, &mut carried);
    javascript::carry(workspace, &files, &mut carried);
    old_configs::carry(workspace, &mut carried);
    Survey { files, carried }
}

impl Survey {
    /// The tools for which a migration would change something.
    pub fn tools(&self) -> Vec<&'static str> {
        let unwired = self.files.iter().flat_map(Wired::unwired);
        let found: Vec<_> = unwired.chain(self.carried.tools.iter().copied()).collect();
        tools::ALL.iter().map(|tool| tool.name).filter(|name| found.contains(name)).collect()
    }

    /// Each tool that is still wired, with its settings file.
    pub fn hooks(&self) -> impl Iterator<Item = (&'static str, &Path)> {
        let all = self.files.iter().flat_map(|file| file.hooks.iter().map(|hook| (hook.tool, file.path.as_path())));
        all.collect::<IndexSet<_>>().into_iter()
    }

    /// Whether a hook that would be unwired serves every project.
    pub fn is_user_wide(&self) -> bool {
        self.files.iter().any(|file| file.is_user_wide && file.unwired().next().is_some())
    }

    /// Returns lines for the user: what is not carried over, and what they must still do.
    pub fn plan(&self, plan: &mut Plan, workspace: &Workspace) -> Result<Vec<String>> {
        for file in &self.files {
            file.plan(plan, workspace)?;
        }
        self.carried.plan(plan)?;
        let found = self.tools();
        let leftovers = tools::ALL.iter().filter(|tool| found.contains(&tool.name));
        let leftovers = leftovers.filter_map(|tool| Some(format!("{}: {}", tool.name, tool.leftovers?)));
        Ok(self.carried.notes.iter().cloned().chain(leftovers).collect())
    }
}
