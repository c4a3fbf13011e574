//! The usable windows that have been seen.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::session::SessionFile;
use super::versioned::{self, ReadError, Versioned};
use crate::event::usage::Window;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Windows(BTreeMap<String, Window>);

impl Versioned for Windows {
    const VERSION: u32 = 1;
}

/// The record of one model, or of one session.
pub struct WindowCache {
    file: PathBuf,
    key: String,
}

impl WindowCache {
    /// One model may come with several reported windows.
    pub fn of_model(state_dir: &Path, harness: &str, model: &str, reported: u64) -> Self {
        Self { file: state_dir.join("windows.json"), key: format!("{harness} {model} {reported}") }
    }

    /// The same model's, in one session alone. It is pruned with that session.
    pub fn in_session(self, session: &SessionFile) -> Self {
        Self { file: session.path.with_extension("window"), ..self }
    }

    pub fn get(&self) -> Option<Window> {
        versioned::read::<Windows>(&self.file).ok()?.0.remove(&self.key)
    }

    /// A file of a newer release is left alone. A corrupt one starts anew, since its windows can be learned again.
    pub fn set(&self, window: Window) -> std::io::Result<()> {
        match versioned::read::<Windows>(&self.file) {
            Ok(windows) if windows.0.get(&self.key) == Some(&window) => return Ok(()),
            Err(ReadError::Newer(_)) => return Ok(()),
            Err(ReadError::Corrupt) => _ = std::fs::remove_file(&self.file),
            _ => {}
        }
        versioned::update(&self.file, |windows: &mut Windows| _ = windows.0.insert(self.key.clone(), window))
    }
}
