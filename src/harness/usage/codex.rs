//! Codex's usage, and where it compacts.

use std::path::PathBuf;

use serde_json::Value as Json;

use super::lines::{find_from_end, read_at};
use super::{PayloadDetails, ReportedUsage, has, setting, window};
use crate::event::usage::{TokenCount, WindowSource};

/// How many bytes are read from the start of a rollout, Codex's transcript, to learn how the session was started.
const HEAD: u64 = 2048;

/// The token count and the reported context size in one line of a rollout. A line may lack either.
fn read(line: &[u8]) -> Option<(Option<TokenCount>, Option<u64>)> {
    // A row's type is at its start, so the rest of a row, which may be long, is not searched.
    let head = &line[..line.len().min(300)];
    if has(head, "\"type\":\"compacted\"") {
        return Some((Some(TokenCount::estimated(0)), None));
    }
    let row: Json = (has(head, "token_") || has(head, "task_started")).then(|| serde_json::from_slice(line).ok())??;
    let payload = &row["payload"];
    let (usage, window) = match (row["type"].as_str()?, payload["type"].as_str()) {
        ("token_usage_record", _) => (&payload["usage"], &Json::Null),
        ("event_msg", Some("token_count")) => {
            (&payload["info"]["last_token_usage"], &payload["info"]["model_context_window"])
        }
        ("event_msg", Some("task_started")) => (&Json::Null, &payload["model_context_window"]),
        _ => return None,
    };
    // After a compaction the total is Codex's own estimate, with no input.
    let count = usage["total_tokens"]
        .as_u64()
        .filter(|tokens| *tokens > 0)
        .map(|tokens| TokenCount { tokens, estimated: usage["input_tokens"] == 0 });
    Some((count, window.as_u64()))
}

/// Reads the usage from the end of the rollout. `configs` are Codex's config files, highest precedence first.
pub fn read_usage(details: &PayloadDetails, configs: &[PathBuf]) -> ReportedUsage {
    let Some(rollout) = &details.transcript else {
        return ReportedUsage { attended: true, ..ReportedUsage::default() };
    };
    let (mut count, mut reported) = (None, None);
    find_from_end(rollout, |line| {
        let (found, window) = read(line)?;
        (count, reported) = (count.or(found), reported.or(window));
        count.and(reported)
    });
    let chosen = setting(configs, "/model_auto_compact_token_limit").and_then(|limit| limit.as_u64());
    // Codex reports 95% of the model's context size, and compacts at 90% of that size at the latest.
    let usable = reported.map(|reported| match (chosen, reported.saturating_mul(90) / 95) {
        (Some(chosen), latest) => window(chosen.min(latest), WindowSource::Settings),
        (None, latest) => window(latest, WindowSource::Table),
    });
    let head =
        crate::platform::open(rollout).ok().and_then(|(mut file, _)| read_at(&mut file, 0, HEAD)).unwrap_or_default();
    ReportedUsage {
        count,
        lags: false,
        window: usable,
        reported_window: reported,
        attended: !has(&head, "\"source\":\"exec\""),
    }
}
