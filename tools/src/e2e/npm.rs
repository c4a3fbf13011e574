//! Installs a harness from npm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};

use crate::process;

/// A pinned npm package whose native program comes in a package for the platform.
pub struct Package {
    pub name: &'static str,
    pub version: &'static str,
    /// The program's path inside the platform's package.
    pub program: String,
}

impl Package {
    /// Installs the package in a folder of its own under `parent`, unless it is there.
    pub fn install(&self, parent: &Path) -> Result<()> {
        if self.program(parent)?.exists() {
            return Ok(());
        }
        let spec = format!("{}@{}", self.name, self.version);
        eprintln!("installing {spec}");
        fs::create_dir_all(parent)?;
        // The folder gets its name last, so an interrupted install never counts as done.
        let staging = tempfile::tempdir_in(parent)?;
        process::stdout(
            Command::new("npm")
                .args(["install", "--ignore-scripts", "--no-audit", "--no-fund"])
                .arg("--prefix")
                .arg(staging.path())
                .arg(&spec),
        )?;
        let program = self.program_in_prefix()?;
        ensure!(staging.path().join(&program).exists(), "`{spec}` came without `{program}`");
        Ok(fs::rename(staging.path(), self.prefix(parent))?)
    }

    /// The native program of the install under `parent`.
    pub fn program(&self, parent: &Path) -> Result<PathBuf> {
        Ok(self.prefix(parent).join(self.program_in_prefix()?))
    }

    fn prefix(&self, parent: &Path) -> PathBuf {
        parent.join(format!("{}-{}", self.name.replace('/', "-"), self.version))
    }

    fn program_in_prefix(&self) -> Result<String> {
        let cpu = match std::env::consts::ARCH {
            "x86_64" => "x64",
            "aarch64" => "arm64",
            other => bail!("`{}` has no build for {other}", self.name),
        };
        Ok(format!("node_modules/{}-linux-{cpu}/{}", self.name, self.program))
    }
}
