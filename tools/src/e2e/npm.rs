//! Installs a harness from npm.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::process;

const IS_ARM: bool = cfg!(target_arch = "aarch64");

pub const NODE: Package =
    Package { name: "node-linux-{cpu}", version: "22.23.3", program: "node-linux-{cpu}/bin/node", runtime: None };

pub const BUN: Package = Package {
    name: "bun",
    version: "1.5.0",
    program: if IS_ARM { "@oven/bun-linux-aarch64/bin/bun" } else { "@oven/bun-linux-x64/bin/bun" },
    runtime: None,
};

/// A pinned npm package. `{cpu}` stands for npm's name of the processor, and `{arch}` for Rust's.
#[derive(Clone, Copy)]
pub struct Package {
    pub name: &'static str,
    pub version: &'static str,
    /// The program's path inside `node_modules`.
    pub program: &'static str,
    /// What runs the program, unless it is native.
    pub runtime: Option<&'static Package>,
}

impl Package {
    /// Installs the package and its runtime, each in a folder of its own under `parent`, unless it is there.
    pub fn install(&self, parent: &Path) -> Result<()> {
        if let Some(runtime) = self.runtime {
            runtime.install(parent)?;
        }
        if self.program_in(&self.prefix(parent)).exists() {
            return Ok(());
        }
        let spec = format!("{}@{}", expand(self.name), self.version);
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
        ensure!(self.program_in(staging.path()).exists(), "`{spec}` came without `{}`", expand(self.program));
        Ok(fs::rename(staging.path(), self.prefix(parent))?)
    }

    /// The words that start the install under `parent`.
    pub fn command_line(&self, parent: &Path) -> Vec<PathBuf> {
        self.runtime.into_iter().chain([self]).map(|package| package.program_in(&package.prefix(parent))).collect()
    }

    fn prefix(&self, parent: &Path) -> PathBuf {
        parent.join(format!("{}-{}", expand(self.name).replace('/', "-"), self.version))
    }

    fn program_in(&self, prefix: &Path) -> PathBuf {
        prefix.join("node_modules").join(expand(self.program))
    }
}

fn expand(text: &str) -> String {
    text.replace("{cpu}", if IS_ARM { "arm64" } else { "x64" }).replace("{arch}", std::env::consts::ARCH)
}
