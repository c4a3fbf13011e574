//! Decodes a payload by its harness's profile. The standard names of fields and events are Claude Code's.

use std::path::Path;

use serde_json::Value as Json;

use super::payload::Payload;
use super::replies::HOLD_MARK;
use super::usage::{PayloadDetails, estimate};
use super::{Capability, Decoded, Invocation, Moment, Profile, status};
use crate::event::{Agent, Beginning, Call, Cap, Channel, Event, EventId, EventKind, ModelReply, Rewind, Status};
use crate::os_path;

/// The event by which a plugin of ours reports an error of its own.
const PLUGIN_FAILURE: &str = "PluginFailure";

/// Gives a payload's fields their standard names, and reads the event from them. This is the default decoder.
pub fn decode(profile: &Profile, mut payload: Payload, invocation: Invocation<'_>) -> Result<Decoded, String> {
    payload.respell(profile.spellings);
    let named = payload.text("hook_event_name");
    let name = named
        .filter(|name| profile.hook(name).is_some())
        .or(invocation.event)
        .or(named)
        .ok_or("the payload has no `hook_event_name`")?
        .to_owned();
    let hook = profile.hook(&name);
    let moment = hook.map(|hook| hook.moment);
    let cwd =
        payload.text("cwd").map(os_path::native).or_else(|| invocation.cwd.map(Path::to_owned)).unwrap_or_default();
    let kind = kind(profile, moment, &mut payload, &cwd)?;
    let kind = if moment == Some(Moment::Batch) && invocation.frame.is_none_or(|frame| frame == 1) {
        EventKind::BatchEnd
    } else {
        kind
    };
    let id = match kind {
        // A stop is decided twice when judges run, so it gets no id that would make the second step a repeat.
        EventKind::Stop { .. } | EventKind::BatchEnd => None,
        _ if profile.is_stamped => Some(name.as_str()),
        // A start has no id, but all its frames get the same payload, so the fingerprint identifies it.
        EventKind::Start(_) => invocation.frame.map(|_| "start"),
        EventKind::Prompt(_) => payload.text(profile.turn_key),
        _ => payload.text("tool_use_id"),
    };
    let cap = |size| Cap { size, measure: profile.measure };
    let is_seen = payload.get("unseen") != true;
    let text = |key| payload.text(key).map(str::to_owned);
    let listed = payload.get("attachments").as_array().into_iter().flatten().filter(|it| it["type"] == "file");
    let listed = listed.filter_map(|it| Some(it["file_path"].as_str().or(it["filePath"].as_str())?.to_owned()));
    let event = Event {
        attachments: listed.chain(profile.mentions.in_event(&kind)).collect(),
        rewind: Rewind::No,
        session: text("session_id").unwrap_or_default(),
        agent: text("agent_id").map(|id| Agent::subagent(id, text("agent_type"))).unwrap_or_default(),
        cwd,
        id: id.map(|name| EventId { name: name.to_owned(), fingerprint: payload.fingerprint }),
        turn: text(profile.turn_key),
        is_implied: false,
        kind,
        channel: Channel {
            context: hook.filter(|hook| hook.room > 0 && is_seen).map(|hook| cap(hook.room)),
            reason: (moment == Some(Moment::Before)).then(|| cap(profile.reason_room)),
            frame: invocation.frame,
            deferred: 0,
            reason_hidden: false,
            can_ask: profile.has(Capability::Ask),
        },
    };
    let details = PayloadDetails {
        agent: event.agent.id.clone(),
        transcript: text("transcript_path").map(Into::into),
        model: text("model").unwrap_or_default(),
        tokens: payload.get("context_tokens").as_u64(),
        usable_window: payload.get("usable_window").as_u64(),
        unattended: payload.get("attended") == false || !profile.has(Capability::Notices),
        never_compacts: payload.get("compacts") == false,
        model_reply: payload.text("reply_id").map(ModelReply::named).unwrap_or_default(),
        size: match event.kind.response() {
            Some(response) => payload.size.saturating_sub(estimate::image_excess(response, "")),
            None if matches!(event.kind, EventKind::Prompt(_)) => payload.size,
            None => 0,
        },
        failure: text("error").filter(|_| name == PLUGIN_FAILURE),
        reply: text("last_assistant_message").filter(|_| moment == Some(Moment::Said)).unwrap_or_default(),
        ..PayloadDetails::default()
    };
    Ok(Decoded { event, name, details })
}

fn kind(profile: &Profile, moment: Option<Moment>, payload: &mut Payload, cwd: &Path) -> Result<EventKind, String> {
    let call = |payload: &mut Payload| {
        let tool = payload.text("tool_name").ok_or("the payload has no `tool_name`")?.to_owned();
        let [id, parent] = ["tool_use_id", "parent_tool_use_id"].map(|key| payload.text(key).map(str::to_owned));
        Ok::<_, &str>(Call { id, parent, ..profile.tools.call(tool, payload.take("tool_input"), cwd) })
    };
    Ok(match moment {
        Some(Moment::Start | Moment::SubagentStart) => EventKind::Start(match payload.text("source") {
            Some("startup" | "new") => Beginning::Fresh,
            Some("clear") => Beginning::Cleared,
            Some("rewind") => Beginning::Rewound,
            _ => Beginning::Continued,
        }),
        Some(Moment::Prompt) => match payload.text("prompt").unwrap_or_default() {
            echo if profile.echoes_holds && echo.starts_with(HOLD_MARK) => EventKind::Other,
            prompt => EventKind::Prompt(prompt.to_owned()),
        },
        Some(Moment::Before) => EventKind::Before(call(payload)?),
        Some(Moment::After) => {
            let (call, response) = (call(payload)?, payload.take("tool_response"));
            EventKind::After(Call { status: status::of_payload(profile, payload, &call, &response), ..call }, response)
        }
        Some(Moment::Failure) => {
            EventKind::Failure(Call { status: Status::Failed, ..call(payload)? }, payload.take("error"))
        }
        Some(Moment::Compact) => EventKind::Compact { automatic: payload.text("trigger") == Some("auto") },
        // Claude Code reports the end of a compaction as the stop of a subagent without a type.
        Some(Moment::SubagentStop) if payload.text("agent_id").is_none() || payload.get("agent_type") == "" => {
            EventKind::Other
        }
        Some(Moment::Stop | Moment::SubagentStop) => EventKind::Stop {
            // The tasks of the session include the subagent that is stopping, and those that it does not wait for.
            busy: moment == Some(Moment::Stop)
                && matches!(payload.get("background_tasks"), Json::Array(tasks) if !tasks.is_empty()),
            reply: payload.text("last_assistant_message").unwrap_or_default().to_owned(),
        },
        Some(Moment::Batch | Moment::Said) | None => EventKind::Other,
    })
}
