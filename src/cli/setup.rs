//! What `init` and `remove` have in common.

use std::io::IsTerminal;

use anyhow::{Context, Result};

use super::{harness_parser, shown};
use crate::catalog::Workspace;
use crate::harness::Harness;
use crate::harness::wiring::{Scope, Setup};
use crate::install::plan::Plan;

#[derive(clap::Args)]
pub struct Options {
    /// Only this harness; may be repeated
    #[arg(long = "harness", value_name = "ID", value_parser = harness_parser(), value_delimiter = ',')]
    pub harnesses: Vec<&'static dyn Harness>,
    /// The settings that the team commits
    #[arg(long, conflicts_with = "user")]
    shared: bool,
    /// Your own settings, for every project
    #[arg(long)]
    user: bool,
    /// Show the plan and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
}

pub fn setup(workspace: &Workspace) -> Result<Setup<'_>> {
    Ok(Setup {
        workspace,
        with_plugin: workspace.config().wants_mod(),
        program: std::env::current_exe().context("cannot tell where this program is")?,
    })
}

impl Options {
    pub fn scope(&self) -> Scope {
        match (self.shared, self.user) {
            (true, _) => Scope::Shared,
            (_, true) => Scope::User,
            _ => Scope::Personal,
        }
    }

    pub fn asks(&self) -> bool {
        !self.yes && !self.dry_run && std::io::stdin().is_terminal() && std::io::stderr().is_terminal()
    }

    /// Shows the plan and, if it may, carries it out. Returns whether it did.
    pub fn carry_out(&self, plan: Plan) -> Result<bool> {
        for (path, change) in plan.changes() {
            let verb = match (&change.before, &change.after) {
                (None, _) => "create",
                (_, None) => "delete",
                _ => "change",
            };
            say!("  {verb}  {}  ({})", shown(path), change.purpose);
        }
        if self.dry_run || (self.asks() && !confirm("Go ahead?", true)?) {
            say!("Nothing was written.");
            return Ok(false);
        }
        plan.apply().map(|()| true)
    }
}

pub fn confirm(question: &str, default: bool) -> Result<bool> {
    Ok(dialoguer::Confirm::new().with_prompt(question).default(default).wait_for_newline(true).interact()?)
}
