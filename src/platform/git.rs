//! Runs git in a way that disturbs no repository and runs none of its programs.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use super::{Env, child};

/// The usual time limit of a git command. It is too long for what a person waits for at every keystroke.
pub const PATIENCE: Duration = Duration::from_secs(3);

/// A git command that takes no lock, and starts no file monitor that the repository's config names.
pub fn command(env: &Env, folder: &Path, args: &[&str]) -> Command {
    let mut git = env.command("git");
    git.args(["--no-optional-locks", "-c", "core.fsmonitor=false"]).args(args).current_dir(folder);
    git
}

/// Runs git in a folder and returns its stdout. An error is its stderr, or says why it did not run to its end.
pub fn output(env: &Env, folder: &Path, args: &[&str], patience: Duration) -> Result<String, String> {
    let ended = child::run(&mut command(env, folder, args), Vec::new(), patience)?;
    if ended.status.success() { Ok(ended.stdout) } else { Err(ended.stderr.trim().to_owned()) }
}
