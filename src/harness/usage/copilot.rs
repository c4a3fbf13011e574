//! Copilot CLI's usage, and where it compacts.

use std::path::Path;
use std::time::Duration;

use serde_json::Value as Json;

use super::lines::find_from_end;
use super::{PayloadDetails, ReportedUsage, has, has_prompt_flag, window};
use crate::event::usage::{TokenCount, WindowSource};
use crate::platform::Env;

/// Copilot CLI compacts at this percentage of the tokens that a prompt may have.
const COMPACTS_AT: u64 = 80;
/// How long a stop waits for the agent's last reply to reach the transcript.
const LAG: Duration = Duration::from_millis(500);

/// Parses a line, if it is a row of type `kind` about `agent`. A session and its subagents write to one file.
fn row(line: &[u8], kind: &str, agent: Option<&str>) -> Option<Json> {
    // A row's type is at its start, so the rest of a row, which may be long, is not searched.
    let row: Json = has(&line[..line.len().min(60)], kind).then(|| serde_json::from_slice(line).ok())??;
    (row["type"] == kind && row["agentId"].as_str() == agent).then_some(row)
}

/// Whether the transcript was last written before the event was sent. It is written only in a pause of about 100 ms.
fn lags(events: &Path, details: &PayloadDetails) -> bool {
    let written = events.metadata().and_then(|file| file.modified()).ok();
    written.zip(details.sent).is_some_and(|(written, sent)| written < sent)
}

/// The main agent's last reply, which a stop's payload lacks. It waits for a transcript that lags.
pub fn last_words(events: &Path, details: &PayloadDetails) -> Option<String> {
    crate::platform::wait_while(LAG, || lags(events, details));
    find_from_end(events, |line| Some(row(line, "assistant.message", None)?["data"]["content"].as_str()?.to_owned()))
}

/// Whether the conversation has been rewound since the last reply. A rewind fires no hook, and leaves only a row.
pub fn is_rewound(events: &Path) -> bool {
    let shows = |line: &[u8]| match row(line, "session.info", None) {
        Some(info) => (info["data"]["infoType"] == "rewind").then_some(true),
        None => row(line, "assistant.message", None).map(|_| false),
    };
    find_from_end(events, shows) == Some(true)
}

/// Reads the usage from the end of the transcript. A compaction after the last record of usage overrides that record.
pub fn read_usage(details: &PayloadDetails, env: &Env) -> ReportedUsage {
    let lags = details.transcript.as_ref().is_some_and(|events| lags(events, details));
    let (agent, mut compacted) = (details.agent.of_subagent(), None);
    let usage = details.transcript.as_ref().and_then(|events| {
        find_from_end(events, |line| {
            if let Some(row) =
                row(line, "session.compaction_complete", agent).filter(|row| row["data"]["success"] != false)
            {
                compacted
                    .get_or_insert(TokenCount::estimated(row["data"]["postCompactionTokens"].as_u64().unwrap_or(0)));
            }
            let usage = row(line, "session.usage_record", agent)?.pointer_mut("/data/usage")?.take();
            matches!(usage["interactionType"].as_str()?, "conversation-agent" | "conversation-subagent")
                .then_some(usage)
        })
    });
    let usage = usage.unwrap_or_default();
    let reported = usage["maxPromptTokens"].as_u64();
    let chosen =
        env.number("COPILOT_BACKGROUND_COMPACTION_THRESHOLD").filter(|share: &f64| *share > 0.0 && *share <= 1.0);
    let usable = |tokens: u64| match chosen {
        Some(share) => window((tokens as f64 * share) as u64, WindowSource::Settings),
        None => window(tokens.saturating_mul(COMPACTS_AT) / 100, WindowSource::Table),
    };
    ReportedUsage {
        attended: !has_prompt_flag(env),
        count: compacted.or(usage["inputTokens"].as_u64().map(TokenCount::measured)),
        window: reported.map(usable),
        reported_window: reported,
        lags,
        ..crate::harness::usage::in_payload(details)
    }
}
