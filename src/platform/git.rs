//! Runs git in a way that disturbs no repository.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{Env, child};

/// The usual time limit of a git command. It is too long for what a person waits for at every keystroke.
pub const PATIENCE: Duration = Duration::from_secs(3);

/// The settings under which a git command that only looks writes nothing in `.git`, and starts no file monitor.
///
/// `git diff` would rewrite the index for a file with a new time and the same bytes, even with `--no-optional-locks`.
/// Git LFS would store a copy of each changed file that git compares.
const ONLY_LOOKING: [&str; 5] = [
    "core.fsmonitor=false",
    "diff.autoRefreshIndex=false",
    "filter.lfs.process=",
    "filter.lfs.clean=",
    "filter.lfs.required=false",
];

/// A git command that takes no lock and changes no file.
pub fn command(env: &Env, folder: &Path, args: &[&str]) -> Command {
    let mut git = env.command("git");
    git.arg("--no-optional-locks")
        .args(ONLY_LOOKING.iter().flat_map(|setting| ["-c", setting]))
        .args(args)
        .current_dir(folder);
    git
}

/// Runs git in a folder and returns its stdout. An error is its stderr, or says why it did not run to its end.
pub fn output(env: &Env, folder: &Path, args: &[&str], patience: Duration) -> Result<String, String> {
    let ended = child::run(&mut command(env, folder, args), Vec::new(), patience)?;
    if ended.status.success() { Ok(ended.stdout) } else { Err(ended.stderr.trim().to_owned()) }
}
