//! The branch, and the lines that differ from its last commit.

use std::time::Duration;

use crate::catalog::project::Project;

/// In a repository too large for this, the counts are left out.
const PATIENCE: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, Default)]
pub struct Branch {
    pub name: String,
    pub added: u64,
    pub removed: u64,
}

pub fn of(project: &Project) -> Option<Branch> {
    let (head, _) = crate::text::decode(&crate::platform::read(&project.git_dir()?.join("HEAD"), 4096).ok()?);
    let name =
        head.trim().strip_prefix("ref: refs/heads/").map_or_else(|| head.chars().take(7).collect(), str::to_owned);
    let diff = ["diff", "--no-ext-diff", "--no-textconv", "--numstat", "HEAD"];
    let counts = crate::child::git(&project.top, &diff, PATIENCE).unwrap_or_default();
    let sum = |column| counts.lines().filter_map(|line| line.split('\t').nth(column)?.parse::<u64>().ok()).sum();
    Some(Branch { name, added: sum(0), removed: sum(1) })
}
