//! The file that records what the user trusts each project to do. It is kept outside all projects.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::versioned::{self, ReadError, Versioned};
use crate::config::permission::Permission;

/// The permissions that the user has granted to each project.
///
/// A key is a hash of a project's path. Its value has, for each permission, a hash of that path and the permission.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Grants(BTreeMap<String, BTreeSet<String>>);

impl Versioned for Grants {
    const VERSION: u32 = 1;
}

pub fn file(state: &Path) -> PathBuf {
    state.join("trust.json")
}

pub fn read(file: &Path) -> Result<Grants, ReadError> {
    versioned::read(file)
}

fn digest(project: &Path, key: &str) -> String {
    let digest = Sha256::new()
        .chain_update(project.as_os_str().as_encoded_bytes())
        .chain_update([0])
        .chain_update(key)
        .finalize();
    crate::text::hex(&digest)
}

impl Grants {
    pub fn allows(&self, project: &Path, permission: &Permission) -> bool {
        self.0.get(&digest(project, "")).is_some_and(|granted| granted.contains(&digest(project, &permission.key())))
    }

    /// Replaces the project's grants with `permissions`. Returns whether it had any before.
    pub fn set(&mut self, project: &Path, permissions: &BTreeSet<Permission>) -> bool {
        let had = self.0.remove(&digest(project, "")).is_some();
        if !permissions.is_empty() {
            self.0.insert(
                digest(project, ""),
                permissions.iter().map(|permission| digest(project, &permission.key())).collect(),
            );
        }
        had
    }
}
