//! Reads the JSON that Claude Code gives its status line command. No other harness runs such a command.

use std::path::Path;

use serde_json::Value as Json;

use super::{RateLimit, Status};
use crate::event::AgentId;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::event::usage_state::UsageState;
use crate::harness::claude_code::ClaudeCode;
use crate::harness::usage::PayloadDetails;
use crate::harness::usage::claude_code::{RESERVE, request_tokens};
use crate::harness::usage::reader::UsageReader;
use crate::store::session::SessionFile;
use crate::workspace::Workspace;

/// Below this, a percentage rounded to a whole number is too coarse to work out the window from.
const MIN_PERCENT: u64 = 10;

/// The project's folder and the current folder, as the input names them.
pub fn folders(json: &Json) -> (Option<&Path>, Option<&Path>) {
    (json["workspace"]["project_dir"].as_str().map(Path::new), json["cwd"].as_str().map(Path::new))
}

/// Combines the input with the session's stored state. The caller adds the branch, which takes running git.
pub fn read(json: &Json, workspace: &Workspace) -> Status {
    let text = |json: &Json| json.as_str().filter(|text| !text.is_empty()).map(str::to_owned);
    let session = SessionFile::new(workspace.state_dir(), json["session_id"].as_str().unwrap_or_default());
    let mut state = session.read().unwrap_or_default();
    let limit = |name: &str| {
        let limit = &json["rate_limits"][name];
        let resets_in = limit["resets_at"].as_u64().and_then(|at| at.checked_sub(crate::platform::now().as_secs()));
        Some(RateLimit { percent: limit["used_percentage"].as_f64()?, resets_in })
    };
    Status {
        model: text(&json["model"]["display_name"]).or_else(|| text(&json["model"]["id"])),
        effort: text(&json["effort"]["level"]),
        usage: usage(json, workspace, &session, state.zones.remove(&AgentId::Main).unwrap_or_default().usage),
        handoff: state.handoff,
        branch: None,
        session: limit("five_hour"),
        weekly: limit("seven_day"),
        dollars: json["cost"]["total_cost_usd"].as_f64().filter(|dollars| *dollars > 0.0),
        seconds: json["cost"]["total_duration_ms"].as_u64().map(|milliseconds| milliseconds / 1000),
    }
}

/// Updates the usage that the hook stored with the newer token count in the input. It also works out the window from
/// the input's percentage, and caches that for the hook.
fn usage(json: &Json, workspace: &Workspace, session: &SessionFile, mut usage: UsageState) -> UsageState {
    let context = &json["context_window"];
    let model = json["model"]["id"].as_str().unwrap_or_default().to_owned();
    let details =
        PayloadDetails { model, reported_window: context["context_window_size"].as_u64(), ..PayloadDetails::default() };

    let reader = UsageReader { harness: &ClaudeCode, workspace, details: &details, session };
    let (reported, tokens) = (reader.read_usage(), request_tokens(&context["current_usage"]));
    let percent = context["used_percentage"]
        .as_f64()
        .map(|percent| percent.round() as u64)
        .filter(|percent| (MIN_PERCENT..100).contains(percent));
    if let (Some(cache), Some(percent), Some(table), 1..) = (reader.shown(&reported), percent, reported.window, tokens)
    {
        // The percentage is of the auto-compact window, and is rounded. Keep a known window that agrees with it, and
        // otherwise take the rough one that it implies.
        let fits = |usable: &u64| (tokens as f64 * 100.0 / (usable + RESERVE) as f64 - percent as f64).abs() <= 0.51;
        let known = [Some(table), cache.get()].into_iter().flatten().map(|window| window.tokens).find(fits);
        let tokens = known.unwrap_or((tokens.saturating_mul(100) / percent).saturating_sub(RESERVE).max(1));
        // Ignore a failure: the line can still be drawn, and the hook reports a state folder that cannot be written.
        cache.set(Window { tokens, source: WindowSource::StatusLine }).ok();
    }

    usage.count = (tokens > 0).then_some(TokenCount { tokens, estimated: false });
    usage.never_compacts = reported.never_compacts;
    usage.window = reader.usage(&reported).window;
    usage
}
