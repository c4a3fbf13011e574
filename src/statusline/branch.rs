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
    project.git_dir()?;
    let name = project.branch(env, TIMEOUT).or_else(|| git(&["rev-parse", "--short=7", "HEAD"]).ok())?;
    let counts = git(&["diff", "--no-ext-diff", "--no-textconv", "--numstat", "HEAD"]).unwrap_or_default();
    let sum = |column| counts.lines().filter_map(|line| line.split('\t').nth(column)?.parse::<u64>().ok()).sum();
    Some(Branch { name, added: sum(0), removed: sum(1) })
}
