//! A network namespace that has loopback alone.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::process;

/// A command that runs `program` in a new network namespace.
pub fn command(program: &Path) -> Result<Command> {
    let unshare = |flags: &[&str], program: &Path| {
        let mut command = Command::new("unshare");
        command.args(flags).arg(program);
        command
    };
    let probe = |flags| process::stdout(&mut unshare(flags, Path::new("true"))).map(|_| flags);
    // Only a privileged user can do without a user namespace.
    let flags = probe(&["--net"])
        .or_else(|_| probe(&["--net", "--map-root-user"]))
        .context("these tests need Linux, with root or unprivileged user namespaces")?;
    Ok(unshare(flags, program))
}

/// Brings loopback up. Refuses unless the namespace is new, with every interface down.
pub fn start_loopback() -> Result<()> {
    let ip = which::which("ip")
        .or_else(|_| which::which_in("ip", Some("/usr/sbin:/sbin"), "/"))
        .context("these tests need `ip`, from iproute2")?;
    let up = process::stdout(Command::new(&ip).args(["link", "show", "up"]))?;
    ensure!(up.trim().is_empty(), "not in a new network namespace");
    process::stdout(Command::new(&ip).args(["link", "set", "lo", "up"]))?;
    Ok(())
}
