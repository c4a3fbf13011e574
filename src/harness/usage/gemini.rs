//! Gemini CLI's usage, and where it compacts.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::lines::find_from_end;
use super::{has, setting, window};
use crate::event::usage::{Window, WindowSource};

/// The context size of every model but Gemma 4.
const WINDOW: u64 = 1_048_576;
const GEMMA_WINDOW: u64 = 256_000;
/// The share of the context size at which Gemini CLI compacts, unless its settings give another.
const THRESHOLD: f64 = 0.5;

/// What a transcript ends with.
#[derive(Default)]
pub struct Ending {
    /// The row of the last reply, with its `id`, `tokens`, `content` and `toolCalls`. It is null if there is none, or
    /// after a rewind.
    pub reply: Json,
    /// Whether the conversation has been rewound since, so that it may not hold that reply any more.
    pub is_rewound: bool,
}

pub fn ending(transcript: &Path) -> Ending {
    let mut is_rewound = false;
    let reply = find_from_end(transcript, |line| {
        is_rewound |= line.starts_with(b"{\"$rewindTo\"");
        let row: Json = has(line, "\"tokens\"").then(|| serde_json::from_slice(line).ok())??;
        (row["type"] == "gemini" && row["tokens"]["input"].as_u64()? > 0).then_some(row)
    });
    Ending { reply: reply.filter(|_| !is_rewound).unwrap_or_default(), is_rewound }
}

/// The usage at which this model is compacted. `settings` are the settings files, highest precedence first.
pub fn usable_window(model: &str, settings: &[PathBuf]) -> Window {
    let chosen =
        setting(settings, "/model/compressionThreshold").and_then(|share| share.as_f64()).filter(|share| *share > 0.0);
    let whole = if model.starts_with("gemma-4-") { GEMMA_WINDOW } else { WINDOW };
    let source = if chosen.is_some() { WindowSource::Settings } else { WindowSource::Table };
    window((whole as f64 * chosen.unwrap_or(THRESHOLD).min(1.0)) as u64, source)
}
