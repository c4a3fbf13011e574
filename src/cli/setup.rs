//! What `init` and `remove` have in common.

use std::path::Path;

use anyhow::Result;

use super::{NOTHING_WRITTEN, ask, harness_parser, shown};
use crate::catalog::Workspace;
use crate::harness::Harness;
use crate::harness::wiring::Scope;
use crate::install::plan::Plan;

#[derive(clap::Args)]
pub struct Options {
    /// Only this harness; may be repeated
    #[arg(long = "harness", value_name = "ID", value_parser = harness_parser(), value_delimiter = ',')]
    pub harnesses: Vec<&'static dyn Harness>,
    /// The settings that the team commits
    #[arg(long, conflicts_with = "user")]
    pub shared: bool,
    /// Your own settings, for every project
    #[arg(long)]
    pub user: bool,
    /// Show the plan and write nothing
    #[arg(long)]
    pub dry_run: bool,
    /// Do not ask
    #[arg(long, short)]
    pub yes: bool,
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
        !self.yes && !self.dry_run && ask::is_possible()
    }

    /// If it may, carries out the plan. Returns whether it did.
    pub fn carry_out(&self, plan: Plan) -> Result<bool> {
        if self.dry_run || (self.asks() && !ask::confirm("Go ahead?", true)?) {
            say!("{NOTHING_WRITTEN}");
            return Ok(false);
        }
        plan.apply().map(|()| true)
    }
}

/// The root that holds a scope's docs.
pub fn root(workspace: &Workspace, scope: Scope) -> &Path {
    if scope == Scope::User { &workspace.places.root } else { &workspace.root }
}

pub fn show(plan: &Plan) {
    for (path, change) in plan.changes() {
        say!("  {}  {}  ({})", change.verb(), shown(path), change.purpose);
    }
}
