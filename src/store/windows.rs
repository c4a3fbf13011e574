//! The windows that have been learned from compactions and from the status line.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::session::SessionFile;
use super::versioned::{self, ReadError, Versioned};
use crate::event::usage::Window;

/// The contents of a file of learned windows. A key names a harness, a model and the context size reported for it.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Windows(BTreeMap<String, Window>);

impl Versioned for Windows {
    const VERSION: u32 = 1;
}

/// The place where one model's learned window is stored, either for all sessions or for one.
pub struct WindowCache {
    file: PathBuf,
    key: String,
}

impl WindowCache {
    /// The entry that all sessions share. One model may come in several context sizes, so `reported` is in the key.
    pub fn of_model(state_dir: &Path, harness: &str, model: &str, reported: u64) -> Self {
        Self { file: state_dir.join("windows.json"), key: format!("{harness} {model} {reported}") }
    }

    /// The same model's entry for one session alone. Its file is pruned with that session.
    pub fn in_session(self, session: &SessionFile) -> Self {
        Self { file: session.path.with_extension("window"), ..self }
    }

    pub fn get(&self) -> Option<Window> {
        versioned::read::<Windows>(&self.file).ok()?.0.remove(&self.key)
    }

    /// Stores the window.
    ///
    /// A newer release's file is left alone. A corrupt one is replaced, since its windows can be learned again.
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
