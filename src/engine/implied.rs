//! The events that a harness does not announce, and that follow from one that it does.

use serde_json::json;

use super::{Host, State};
use crate::event::{AgentId, Beginning, Call, Capabilities, Event, EventKind, Rewind};
use crate::facts::touched::Touch;

/// An event of this kind in the context of `cause`. It reaches no model, so its text waits in the outbox.
pub fn event(cause: &Event, kind: EventKind) -> Event {
    let (session, agent, cwd) = (cause.session.clone(), cause.agent.clone(), cause.cwd.clone());
    Event { session, agent, cwd, kind, is_implied: true, ..Event::default() }
}

/// The read of a file that is attached to a prompt. No harness reports one, and it is decided with the prompt.
pub fn read(prompt: &Event, file: &Touch) -> Event {
    let call = Call { tool: "Read".into(), input: json!({"file_path": file.shown.text}), ..Call::default() };
    event(prompt, EventKind::Before(call))
}

/// The events that must have happened, unannounced, before this one: a subagent's start, a start after a rewind, or a
/// compaction and the start after it.
pub fn before(event: &Event, harness: Capabilities, host: &impl Host) -> Vec<EventKind> {
    let start = EventKind::Start(Beginning::Continued);
    let is_work = matches!(event.kind, EventKind::Prompt(_) | EventKind::Stop { .. }) || event.kind.call().is_some();
    let is_new_context = || host.peek(|state| !state.zones.contains_key(&event.agent.id)) == Some(true);
    match event.agent.id {
        _ if is_work && event.rewind == Rewind::Yes => vec![EventKind::Start(Beginning::Rewound)],
        AgentId::Subagent(_) if is_work && !harness.announces_subagents && is_new_context() => vec![start],
        AgentId::Main if is_work && !harness.announces_compaction && has_shrunk(event, host) => {
            vec![EventKind::Compact { automatic: true }, start]
        }
        _ => Vec::new(),
    }
}

/// Whether the main context has lost a third of the tokens that it was last measured at.
fn has_shrunk(event: &Event, host: &impl Host) -> bool {
    let measured = |state: &State| state.zones.get(&AgentId::Main)?.usage.count.filter(|count| !count.estimated);
    let counts = host.peek(measured).flatten().and_then(|before| Some((before, host.usage(event).count?)));
    counts.is_some_and(|(before, now)| now.tokens < before.tokens / 3 * 2)
}
