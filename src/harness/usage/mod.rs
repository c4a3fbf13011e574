//! Reads a context's usage and window from what its harness provides: the payload, the transcript and the settings.

pub mod claude_code;
pub mod codex;
pub mod copilot;
pub mod estimate;
pub mod gemini;
pub mod lines;
pub mod reader;

use std::path::PathBuf;

use super::declared;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::event::{AgentId, ModelReply};
use crate::platform::{self, Env};

/// What a payload says of its context and its session, beside the event itself.
#[derive(Clone, Debug, Default)]
pub struct PayloadDetails {
    pub agent: AgentId,
    /// The transcript of the event's own context, which for a subagent may not be the session's.
    pub transcript: Option<PathBuf>,
    pub model: String,
    /// The model's context size as the harness reports it. The harness compacts below this.
    pub reported_window: Option<u64>,
    /// The usage, if the payload itself has it.
    pub tokens: Option<u64>,
    /// The usage at which the harness compacts, if the payload has it.
    pub usable_window: Option<u64>,
    /// Whether the payload says that the harness does not compact by itself.
    pub never_compacts: bool,
    /// The reply that a call belongs to, as far as the payload tells.
    pub model_reply: ModelReply,
    /// The folder that the session was started in, if the payload names it beside the event's own.
    pub session_folder: Option<PathBuf>,
    /// The error that a plugin of ours reports.
    pub failure: Option<String>,
    /// Whether no person will see a notice.
    pub unattended: bool,
    /// The ids of the calls that the model has just made. The transcript is out of date until it has one of them.
    pub awaited: Vec<String>,
    /// When the event was sent, for a harness whose transcript is out of date unless it has been written since.
    pub sent: Option<std::time::SystemTime>,
    /// Whether the harness leaves the text of the hook's reply out of the transcript.
    pub is_off_record: bool,
    /// The bytes that the event adds to the context.
    pub size: usize,
    /// The agent's last reply, in the event by which some harnesses report it ahead of the stop.
    pub reply: String,
}

/// What an adapter has read about a context's usage, before any learned window is applied.
#[derive(Clone, Debug, Default)]
pub struct ReportedUsage {
    pub count: Option<TokenCount>,
    /// Whether `count` is out of date, because the transcript does not have the model's latest reply yet.
    pub lags: bool,
    /// The usage at which the harness compacts, by its settings, its payload or the adapter's own table.
    pub window: Option<Window>,
    /// Whether the harness is set not to compact by itself, so that `window` ends where the context is full.
    pub never_compacts: bool,
    /// The model's context size as the harness reports it. Learned windows are stored under it.
    pub reported_window: Option<u64>,
    /// Whether a person is there to read a notice.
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

pub fn has(line: &[u8], word: &str) -> bool {
    memchr::memmem::find(line, word.as_bytes()).is_some()
}

/// The usage and the window that the payload itself gives.
pub fn in_payload(details: &PayloadDetails) -> ReportedUsage {
    ReportedUsage {
        count: details.tokens.filter(|tokens| *tokens > 0).map(TokenCount::measured),
        window: details.usable_window.map(|tokens| window(tokens, WindowSource::Harness)),
        never_compacts: details.never_compacts,
        attended: !details.unattended,
        ..ReportedUsage::default()
    }
}

/// The value at `pointer` in the first of `files` that has one. A file that does not mention the key is not parsed.
fn setting(files: &[PathBuf], pointer: &str) -> Option<serde_json::Value> {
    let key = pointer.rsplit('/').next()?;
    files.iter().find_map(|file| {
        let text = declared::text(file).ok().filter(|text| text.contains(key))?;
        Some(declared::parse(file, &text).ok()?.pointer_mut(pointer)?.take())
    })
}

/// The values that a command line gives a flag, as `--flag value` or as `--flag=value`.
fn flag_values<'a>(arguments: &'a [String], names: &'a [&str]) -> impl Iterator<Item = &'a str> {
    arguments.iter().enumerate().filter_map(|(at, word)| match word.split_once('=') {
        Some((name, value)) => names.contains(&name).then_some(value),
        None => arguments.get(at + 1).filter(|_| names.contains(&word.as_str())).map(String::as_str),
    })
}

/// Whether the harness was started with `-p` or `--prompt`, in a harness that shows a headless run in no other way.
pub fn has_prompt_flag(env: &Env) -> bool {
    let arguments = env.number(super::wiring::PARENT_VARIABLE).map(platform::arguments_of).unwrap_or_default();
    flag_values(&arguments, &["-p", "--prompt"]).next().is_some()
}
