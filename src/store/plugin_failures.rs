//! The last error that each harness's plugin has reported, which `doctor` shows.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::versioned::{self, Versioned};

/// An error of a plugin.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub message: String,
    /// Identifies the harness's process, in which the plugin may go on with a part of its work.
    pub process: String,
}

/// Each plugin's error, by the id of its harness.
#[derive(Debug, Default, Serialize, Deserialize)]
struct Failures(BTreeMap<String, Failure>);

impl Versioned for Failures {
    const VERSION: u32 = 1;
}

fn file(state_dir: &Path) -> PathBuf {
    state_dir.join("plugin-failures.json")
}

pub fn get(state_dir: &Path, harness: &str) -> Option<Failure> {
    versioned::read::<Failures>(&file(state_dir)).ok()?.0.remove(harness)
}

/// Records an error or, with no `failure`, forgets the last one.
pub fn set(state_dir: &Path, harness: &str, failure: Option<Failure>) -> io::Result<()> {
    if get(state_dir, harness) == failure {
        return Ok(());
    }
    versioned::update(&file(state_dir), |Failures(all)| match failure {
        Some(failure) => _ = all.insert(harness.to_owned(), failure),
        None => _ = all.remove(harness),
    })
}
