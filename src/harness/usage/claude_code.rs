//! Claude Code's usage, and where it compacts.

use std::path::PathBuf;

use serde::Deserialize;
use serde_json::Value as Json;

use super::lines::find_from_end;
use super::{PayloadDetails, ReportedUsage, has, setting, window};
use crate::event::AgentId;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::platform::Env;

/// Compaction starts this many tokens below the auto-compact window.
pub const RESERVE: u64 = 33_000;

/// The default auto-compact window of the models whose context holds a million tokens.
const DEFAULT_LARGE_WINDOW: u64 = 400_000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row {
    r#type: String,
    subtype: String,
    is_sidechain: bool,
    message: Message,
    compact_metadata: Json,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    usage: Json,
}

/// The input tokens of a reply's last request. If it took several requests, the top-level counts are their sums.
pub fn request_tokens(usage: &Json) -> u64 {
    let last = usage["iterations"]
        .as_array()
        .and_then(|all| all.iter().rfind(|one| one["type"] == "message"))
        .unwrap_or(usage);
    let parts = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    parts.iter().filter_map(|part| last[part].as_u64()).fold(0, u64::saturating_add)
}

/// The usage that one line of a transcript gives, if the line is a reply or a compaction of this context.
fn count_in(line: &[u8], in_subagent: bool) -> Option<TokenCount> {
    let row: Row =
        (has(line, "\"usage\"") || has(line, "compact_boundary")).then(|| serde_json::from_slice(line).ok())??;
    match (row.r#type.as_str(), row.subtype.as_str()) {
        _ if row.is_sidechain && !in_subagent => None,
        ("system", "compact_boundary") => {
            Some(TokenCount::estimated(row.compact_metadata["postTokens"].as_u64().unwrap_or(0)))
        }
        ("assistant", _) => {
            Some(request_tokens(&row.message.usage)).filter(|tokens| *tokens > 0).map(TokenCount::measured)
        }
        _ => None,
    }
}

/// Reads the usage from the end of the transcript. `settings` are the settings files, highest precedence first.
pub fn read_usage(details: &PayloadDetails, env: &Env, settings: &[PathBuf]) -> ReportedUsage {
    let mut is_current = details.awaited.is_empty();
    let in_transcript = details.transcript.as_ref().and_then(|path| {
        find_from_end(path, |line| {
            is_current |= details.awaited.iter().any(|id| has(line, &format!("\"{id}\"")));
            count_in(line, details.agent != AgentId::Main)
        })
    });
    ReportedUsage {
        count: in_transcript.or(details.tokens.map(TokenCount::measured)),
        lags: !is_current,
        window: usable_window(details, env, settings),
        reported_window: details.reported_window,
        attended: env.get("CLAUDE_CODE_SESSION_ATTENDED").is_none_or(|attended| attended != "0"),
    }
}

fn usable_window(details: &PayloadDetails, env: &Env, settings: &[PathBuf]) -> Option<Window> {
    // Every source of a window is capped by the model's context size, so without that size the window is unknown.
    let reported = details.reported_window?;
    let chosen = env
        .number("CLAUDE_CODE_AUTO_COMPACT_WINDOW")
        .filter(|tokens| *tokens > 0)
        .or_else(|| setting(settings, "/autoCompactWindow")?.as_u64());
    let by_table = if details.model.contains("-4-") { reported } else { DEFAULT_LARGE_WINDOW };
    let source = if chosen.is_some() { WindowSource::Settings } else { WindowSource::Table };
    Some(window(chosen.unwrap_or(by_table).min(reported).saturating_sub(RESERVE), source))
}
