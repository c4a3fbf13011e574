//! Finds out from a harness how full a context is.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod gemini;
pub mod lines;
pub mod reader;

use std::path::PathBuf;

use super::declared;
use crate::event::AgentId;
use crate::event::usage::{TokenCount, Window, WindowSource};

/// What a payload says of its context and its session, beside the event itself.
#[derive(Clone, Debug, Default)]
pub struct PayloadDetails {
    pub agent: AgentId,
    /// That of the event's own context.
    pub transcript: Option<PathBuf>,
    pub model: String,
    /// The window that the harness reports, which is not where it compacts.
    pub reported_window: Option<u64>,
    /// A figure in the payload itself.
    pub tokens: Option<u64>,
    /// Where the harness compacts, if the payload says so.
    pub usable_window: Option<u64>,
    /// Whether no person will see a notice.
    pub unattended: bool,
    /// The ids of calls whose reply may not be in the transcript yet.
    pub awaited: Vec<String>,
    /// When the event was sent, if the transcript must have been written since.
    pub sent: Option<std::time::SystemTime>,
    /// Whether the reply's text is left out of the transcript.
    pub is_off_record: bool,
    /// The bytes that the event adds to the context.
    pub size: usize,
    /// The agent's words, in the event by which some harnesses report them ahead of the stop.
    pub reply: String,
}

#[derive(Clone, Debug, Default)]
pub struct ReportedUsage {
    pub count: Option<TokenCount>,
    /// Whether the figure is from before the reply that is awaited.
    pub lags: bool,
    /// From the user's settings or the adapter's table.
    pub window: Option<Window>,
    pub reported_window: Option<u64>,
    pub attended: bool,
}

impl TokenCount {
    fn measured(tokens: u64) -> Self {
        Self { tokens, estimated: false }
    }

    fn estimated(tokens: u64) -> Self {
        Self { tokens, estimated: true }
    }
}

fn window(tokens: u64, source: WindowSource) -> Window {
    Window { tokens: tokens.max(1), source }
}

fn has(line: &[u8], word: &str) -> bool {
    memchr::memmem::find(line, word.as_bytes()).is_some()
}

/// What the payload itself says.
pub fn in_payload(details: &PayloadDetails) -> ReportedUsage {
    ReportedUsage {
        count: details.tokens.filter(|tokens| *tokens > 0).map(TokenCount::measured),
        window: details.usable_window.map(|tokens| window(tokens, WindowSource::Harness)),
        attended: !details.unattended,
        ..ReportedUsage::default()
    }
}

/// The value at `pointer` in the first of `files` that has one. Most do not mention it, and are not worth parsing.
fn setting(files: &[PathBuf], pointer: &str) -> Option<serde_json::Value> {
    let key = pointer.rsplit('/').next()?;
    files.iter().find_map(|file| {
        let text = declared::text(file).ok().filter(|text| text.contains(key))?;
        Some(declared::parse(file, &text).ok()?.pointer_mut(pointer)?.take())
    })
}
