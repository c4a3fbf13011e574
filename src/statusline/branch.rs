//! Reads the current git branch and the number of changed lines, for the status line's `branch` widget.

use std::time::Duration;

use crate::platform::Env;
use crate::workspace::project::Project;

/// The time limit for each git command. In a repository too large to diff within it, the line counts are left out.
const TIMEOUT: Duration = Duration::from_secs(1);

/// The checked-out branch, and the numbers of lines added and removed since its last commit.
#[derive(Clone, Debug, Default)]
pub struct Branch {
    /// The branch's name, or the short commit hash if `HEAD` is detached.
    pub name: String,
    pub added: u64,
    pub removed: u64,
}

pub fn of(env: &Env, project: &Project) -> Option<Branch> {
    let git = |args: &[&str]| {
        crate::platform::git::output(env, &project.top, args, TIMEOUT).map(|output| output.trim().to_owned())
    };
    let (head, _) = crate::text::decode(&crate::platform::read(&project.git_dir()?.join("HEAD"), 4096).ok()?);
    let name = match head.trim().strip_prefix("ref: refs/heads/") {
        // In a repository that keeps its refs in a reftable, `HEAD` holds only this placeholder, so ask git.
        Some(".invalid") => {
            git(&["symbolic-ref", "--short", "HEAD"]).or_else(|_| git(&["rev-parse", "--short=7", "HEAD"])).ok()?
        }
        Some(branch) => branch.to_owned(),
        None => head.chars().take(7).collect(),
    };
    let counts = git(&["diff", "--no-ext-diff", "--no-textconv", "--numstat", "HEAD"]).unwrap_or_default();
    let sum = |column| counts.lines().filter_map(|line| line.split('\t').nth(column)?.parse::<u64>().ok()).sum();
    Some(Branch { name, added: sum(0), removed: sum(1) })
}
