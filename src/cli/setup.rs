//! The flags and steps that `init` and `remove` have in common.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::{Value as Json, json};

use super::{NOTHING_WRITTEN, ask, harness_parser, shown};
use crate::harness::Harness;
use crate::harness::wiring::Scope;
use crate::install::plan::{self, Change, Plan};
use crate::platform::Env;
use crate::store::lock::Lock;
use crate::workspace::Workspace;

/// The flags that `init` and `remove` share.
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

    /// Whether the command may ask questions: it is on a terminal, with neither `--yes` nor `--dry-run`.
    pub fn asks(&self) -> bool {
        !self.yes && !self.dry_run && ask::is_possible()
    }

    /// Starts a plan. Unless this is a dry run, it comes with the lock that lets it be applied.
    ///
    /// Runs in several projects share the record and the settings in the home folder, so they take turns.
    pub fn start_plan(&self, workspace: &Workspace) -> Result<(Plan, Option<Lock>)> {
        let file = plan::record_file(&workspace.dirs.state);
        let once = std::sync::Once::new();
        let announce =
            || once.call_once(|| eprintln!("Waiting for another `ctxroute init` or `ctxroute remove` to end."));
        let lock = (!self.dry_run).then(|| Lock::wait_for(&file, announce)).transpose();
        let lock = lock.with_context(|| format!("cannot write {}", file.display()))?;
        Ok((Plan::new(&workspace.dirs.state)?, lock))
    }

    /// Applies the plan, unless this is a dry run or the user declines. Returns whether it did.
    pub fn carry_out(&self, env: &Env, plan: Plan, lock: Option<Lock>) -> Result<bool> {
        match lock {
            Some(lock) if !self.asks() || ask::confirm(env, "Go ahead?", true)? => plan.apply(&lock).map(|()| true),
            _ => {
                say!("{NOTHING_WRITTEN}");
                Ok(false)
            }
        }
    }
}

/// The root that holds a scope's docs.
pub fn root(workspace: &Workspace, scope: Scope) -> &Path {
    if scope == Scope::User { &workspace.dirs.root } else { &workspace.root }
}

/// Prints one line for each file that the plan changes.
pub fn show(env: &Env, plan: &Plan) {
    for (path, change) in plan.changes() {
        say!("  {}  {}  ({})", change.verb(), shown(env, path), change.purpose);
    }
}

/// The same as JSON.
pub fn changes(plan: &Plan) -> Json {
    let row = |(path, change): (&PathBuf, &Change)| json!({"path": path.to_string_lossy(), "action": change.verb(), "purpose": change.purpose});
    plan.changes().map(row).collect()
}
