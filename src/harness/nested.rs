//! The hook dialect that Claude Code began and Codex shares.

use serde_json::{Map, Value as Json, json};

use super::meter::Clues;
use super::payload::Payload;
use super::{Decoded, Harness, Invocation, Reply};
use crate::engine::Verdict;
use crate::engine::handoff::Beginning;
use crate::event::{Agent, Call, Channel, Event, EventId, Kind};

/// The event, with no channel yet. `prompt_key` is the field that identifies a prompt.
pub fn decode(
    harness: &dyn Harness,
    mut payload: Payload,
    invocation: Invocation<'_>,
    prompt_key: &str,
) -> Result<Decoded, String> {
    let name =
        payload.text("hook_event_name").or(invocation.event).ok_or("the payload has no `hook_event_name`")?.to_owned();
    let call = |payload: &mut Payload| {
        let tool = payload.text("tool_name").ok_or("the payload has no `tool_name`")?.to_owned();
        let parent = payload.text("parent_tool_use_id").map(str::to_owned);
        Ok::<_, &str>(Call { parent, ..harness.call(tool, payload.take("tool_input")) })
    };
    let kind = match name.as_str() {
        "SessionStart" | "SubagentStart" => Kind::Start,
        "UserPromptSubmit" => Kind::Prompt(payload.text("prompt").unwrap_or_default().to_owned()),
        "PreToolUse" => Kind::Before(call(&mut payload)?),
        "PostToolUse" => Kind::After(call(&mut payload)?, payload.take("tool_response")),
        "PostToolUseFailure" => Kind::After(call(&mut payload)?, payload.take("error")),
        "PreCompact" => Kind::Compact,
        "Stop" => {
            Kind::Stop { busy: payload.take("background_tasks").as_array().is_some_and(|tasks| !tasks.is_empty()) }
        }
        _ => Kind::Other,
    };
    let id = match kind {
        // A start has no id, but its frames get the same payload.
        Kind::Start => invocation.frame.map(|_| "start"),
        Kind::Prompt(_) => payload.text(prompt_key),
        _ => payload.text("tool_use_id"),
    };
    let text = |key| payload.text(key).map(str::to_owned);
    let event = Event {
        session: text("session_id").unwrap_or_default(),
        agent: text("agent_id").map(|id| Agent { id, kind: text("agent_type") }),
        cwd: text("cwd").map(Into::into).or_else(|| std::env::current_dir().ok()).unwrap_or_default(),
        id: id.map(|name| EventId { name: name.to_owned(), fingerprint: payload.fingerprint }),
        kind,
        channel: Channel::default(),
    };
    let clues = Clues {
        transcript: text("transcript_path").map(Into::into),
        model: text("model").unwrap_or_default(),
        automatic: payload.text("trigger") == Some("auto"),
        size: if matches!(event.kind, Kind::Prompt(_) | Kind::After(..)) { payload.size } else { 0 },
        beginning: match payload.text("source") {
            Some("startup") => Beginning::Fresh,
            Some("clear") => Beginning::Cleared,
            _ => Beginning::Continued,
        },
        turn: text(prompt_key),
        reply: text("last_assistant_message").unwrap_or_default(),
        ..Clues::default()
    };
    Ok(Decoded { event, name, clues })
}

pub fn encode(event_name: &str, reply: &Reply) -> Option<Json> {
    let mut specific = Map::new();
    if !reply.context.is_empty() {
        specific.insert("additionalContext".into(), json!(reply.context));
    }
    if let Verdict::Refuse(reason) | Verdict::Ask(reason) = &reply.verdict {
        specific.insert(
            "permissionDecision".into(),
            json!(if matches!(reply.verdict, Verdict::Ask(_)) { "ask" } else { "deny" }),
        );
        specific.insert("permissionDecisionReason".into(), json!(reason));
    }
    let mut output = Map::new();
    if !specific.is_empty() {
        specific.shift_insert(0, "hookEventName".into(), json!(event_name));
        output.insert("hookSpecificOutput".into(), specific.into());
    }
    if let Verdict::Hold(reason) | Verdict::Answer(reason) = &reply.verdict {
        output.insert("decision".into(), json!("block"));
        output.insert("reason".into(), json!(reason));
    }
    if !reply.notices.is_empty() {
        output.insert("systemMessage".into(), json!(reply.notices.join("\n")));
    }
    (!output.is_empty()).then(|| output.into())
}
