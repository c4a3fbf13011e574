//! Gemini CLI's usage, and where it compacts.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::lines::find_from_end;
use super::{has, setting, window};
use crate::event::usage::{Window, WindowSource};

/// The context size of every model but Gemma.
const WINDOW: u64 = 1_048_576;
const GEMMA_WINDOW: u64 = 256_000;
/// The share of the context size at which Gemini CLI compacts, unless its settings give another.
const THRESHOLD: f64 = 0.5;

/// The transcript's row of the main agent's last reply, with its `tokens`, `content` and `toolCalls`.
pub fn last_reply(transcript: &Path) -> Option<Json> {
    find_from_end(transcript, |line| {
        let row: Json = has(line, "\"tokens\"").then(|| serde_json::from_slice(line).ok())??;
        (row["type"] == "gemini" && row["tokens"]["input"].as_u64()? > 0).then_some(row)
    })
}

/// The usage at which this model is compacted. `settings` are the settings files, highest precedence first.
pub fn usable_window(model: &str, settings: &[PathBuf]) -> Window {
    let chosen = setting(settings, "/model/compressionThreshold").and_then(|share| share.as_f64());
    let whole = if model.starts_with("gemma") { GEMMA_WINDOW } else { WINDOW };
    let source = if chosen.is_some() { WindowSource::Settings } else { WindowSource::Table };
    window((whole as f64 * chosen.unwrap_or(THRESHOLD).min(1.0)) as u64, source)
}
