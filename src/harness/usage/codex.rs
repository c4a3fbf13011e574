//! Codex's usage, and where it compacts.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::lines::{find_from_end, read_at};
use super::{PayloadDetails, ReportedUsage, flag_values, has, window};
use crate::event::ModelReply;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::harness::declared;
use crate::platform;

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

/// The first bytes of a rollout, which say how and where its session was started.
fn head(rollout: &Path) -> Vec<u8> {
    platform::open(rollout).ok().and_then(|(mut file, _)| read_at(&mut file, 0, HEAD)).unwrap_or_default()
}

/// The folder that the session of this rollout was started in.
pub fn session_folder(rollout: &Path) -> Option<PathBuf> {
    const KEY: &[u8] = b"\"cwd\":";
    let head = head(rollout);
    serde_json::Deserializer::from_slice(&head[memchr::memmem::find(&head, KEY)? + KEY.len()..])
        .into_iter()
        .next()?
        .ok()
}

/// The reply that the rollout's last call belongs to. Codex writes a call's row before it runs the hook for it.
pub fn model_reply(rollout: &Path) -> Option<ModelReply> {
    let is_call = |head: &[u8]| has(head, "\"function_call\"") || has(head, "\"custom_tool_call\"");
    let row: Json = find_from_end(rollout, |line| {
        is_call(&line[..line.len().min(300)]).then(|| serde_json::from_slice(line).ok())?
    })?;
    row["metadata"]["sampled_through_sequence"].as_u64().map(ModelReply::Named)
}

/// The usage at which Codex compacts a context whose size it reports as `reported`, which is 95% of the model's.
fn usable_window(reported: u64, setting: &dyn Fn(&str) -> Option<Json>) -> Window {
    let chosen = setting("model_auto_compact_token_limit").and_then(|limit| limit.as_u64());
    let is_uncapped =
        chosen.is_some() && setting("model_auto_compact_token_limit_scope").is_some_and(|it| it == "body_after_prefix");
    let latest = if is_uncapped { reported } else { reported.saturating_mul(90) / 95 };
    let percent = setting("model_post_turn_compact_threshold_percent").and_then(|it| it.as_u64()).filter(|it| *it > 0);
    match chosen.into_iter().chain(percent.map(|percent| reported.saturating_mul(percent) / 100)).min() {
        Some(chosen) => window(chosen.min(latest), WindowSource::Settings),
        None => window(latest, WindowSource::Table),
    }
}

/// Reads the usage from the end of the rollout. `configs` are Codex's config files, highest precedence first, and
/// `arguments` are those of its process.
pub fn read_usage(details: &PayloadDetails, configs: &[PathBuf], arguments: &[String]) -> ReportedUsage {
    let Some(rollout) = &details.transcript else {
        return ReportedUsage { attended: true, ..ReportedUsage::default() };
    };
    let (mut count, mut reported) = (None, None);
    find_from_end(rollout, |line| {
        let (found, window) = read(line)?;
        (count, reported) = (count.or(found), reported.or(window));
        count.and(reported)
    });
    let profile = flag_values(arguments, &["-p", "--profile"]).last();
    let profile = configs.last().zip(profile).map(|(own, name)| own.with_file_name(format!("{name}.config.toml")));
    let mut files = configs.to_vec();
    files.splice(files.len().saturating_sub(1)..files.len().saturating_sub(1), profile);
    let with_keys =
        |file: &PathBuf| declared::parse(file, &declared::text(file).ok().filter(|it| it.contains("_compact_"))?).ok();
    let layers: Vec<Json> = files.iter().filter_map(with_keys).collect();
    let setting = |key: &str| {
        let given =
            flag_values(arguments, &["-c", "--config"]).filter_map(|it| it.strip_prefix(key)?.strip_prefix('=')).last();
        let given = given.map(|value| serde_json::from_str(value).unwrap_or_else(|_| value.into()));
        given.or_else(|| layers.iter().find_map(|layer| layer.get(key).cloned()))
    };
    let head = head(rollout);
    ReportedUsage {
        count,
        lags: false,
        window: reported.map(|reported| usable_window(reported, &setting)),
        never_compacts: false,
        reported_window: reported,
        // A subagent's rollout has only the second.
        attended: !has(&head, "\"source\":\"exec\"") && !has(&head, "\"originator\":\"codex_exec\""),
    }
}
