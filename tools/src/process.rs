//! Runs a command to its end.

use std::process::Command;

use anyhow::{Context, Result, ensure};

/// Returns the command's stdout. Any exit status but 0 is an error that quotes both streams.
pub fn stdout(command: &mut Command) -> Result<String> {
    let program = command.get_program().display().to_string();
    let output = command.output().with_context(|| format!("cannot start `{program}`"))?;
    let stdout = String::from_utf8_lossy(&output.stdout).into_owned();
    ensure!(
        output.status.success(),
        "`{program}` {:?} ended with {}\n{stdout}{}",
        command.get_args().collect::<Vec<_>>(),
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(stdout)
}
