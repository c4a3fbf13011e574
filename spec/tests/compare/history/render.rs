//! Writes a doc with a history as a file, and an event as a payload.

use ctxroute_spec::cadence::AgentId;
use ctxroute_spec::history::line::{Joiner, Line};
use ctxroute_spec::history::session::{Call, Doc, Moment, Trigger};
use ctxroute_spec::history::{Deed, Event, Wanted};
use serde_json::{Value, json};

use crate::cadence::docs::{keys, word};
use crate::cadence::layer;

pub const BODY: &str = "@@0@@";

/// Returns the path and the text of the doc's file.
pub fn file(doc: &Doc) -> (String, String) {
    let mut header = match doc.trigger {
        Trigger::Deed(deed, ok) => event(&Event { deed, ok }),
        Trigger::Stop { subagents: false } => json!({"stop": true}),
        Trigger::Stop { subagents: true } => json!({"stop": true, "when": ["role:main", "role:subagent"]}),
    };
    let list = |events: &Vec<Event>| match events[..] {
        [Event { deed: Deed::Command(name), ok: None }] => json!([format!("cmd:{name}")]),
        _ => events.iter().map(event).collect(),
    };
    let groups = |groups: &[Vec<Event>]| match groups {
        [flat] => list(flat),
        _ => groups.iter().map(list).collect(),
    };
    let (history, settings) = (&doc.history, doc.settings);
    for (key, value) in
        [("after", list(&history.after)), ("until", groups(&history.until)), ("unless", groups(&history.unless))]
    {
        if value != json!([]) {
            header[key] = value;
        }
    }
    history.within.into_iter().for_each(|span| header["within"] = word(span).into());
    let cadence = layer(settings.mode, settings.unit, settings.threshold, settings.enforce);
    keys(cadence, "threshold", "driftUnit").into_iter().for_each(|(key, value)| header[key] = value);
    (format!("project/.ctxroute/docs/{}.md", doc.name), text(&header))
}

/// Returns the text of a doc with this header.
pub fn text(header: &Value) -> String {
    let lines: String = header.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n")).collect();
    format!("---\n{lines}---\n{BODY}\n")
}

fn event(event: &Event) -> Value {
    let mut keys = match event.deed {
        Deed::Command(name) => json!({"match": format!("cmd:{name}")}),
        Deed::Write(file) => json!({"paths": file, "access": "write"}),
        Deed::Prompt(text) => json!({"prompt": text}),
    };
    if let Some(ok) = event.ok {
        keys["ok"] = if ok == Wanted::Any { json!("any") } else { json!(ok == Wanted::True) };
    }
    keys
}

fn line(line: &Line) -> String {
    let options = [(line.errexit, "set -e; "), (line.pipefail, "set -o pipefail; ")];
    let mut text: String = options.iter().filter(|option| option.0).map(|option| option.1).collect();
    for (command, joiner) in &line.commands {
        text += command;
        text += match joiner {
            Joiner::And => " && ",
            Joiner::Or => " || ",
            Joiner::Pipe => " | ",
            Joiner::Then => "; ",
            Joiner::Background => " & ",
        };
    }
    text.trim_end_matches([' ', ';']).to_owned()
}

pub fn payload(agent: AgentId, moment: &Moment) -> Value {
    let call = |call: &Call, id: &Option<&str>| {
        let mut payload = match call {
            Call::Shell(own) => json!({"tool_name": "Bash", "tool_input": {"command": line(own)}}),
            Call::Script(_) => json!({"tool_name": "Bash", "tool_input": {"command": "./migrate"}}),
            Call::Write(file) => {
                json!({"tool_name": "Write", "tool_input": {"file_path": format!("$PROJECT/{file}"), "content": "x"}})
            }
        };
        id.iter().for_each(|id| payload["tool_use_id"] = json!(id));
        payload
    };
    let with = |mut payload: Value, key: &str, value: &str| {
        payload[key] = value.into();
        payload
    };
    let (name, payload) = match moment {
        Moment::Prompt(text) => ("UserPromptSubmit", json!({"prompt": text})),
        Moment::Before(own, id) => ("PreToolUse", call(own, id)),
        Moment::After(own, id, Some(false)) => ("PostToolUseFailure", with(call(own, id), "error", "Exit code 1")),
        Moment::After(own, id, _) => ("PostToolUse", with(call(own, id), "tool_response", "done")),
        Moment::Stop { has_background_tasks } => {
            let task = has_background_tasks.then(|| json!({"id": "b", "type": "shell", "status": "running"}));
            let payload = json!({"background_tasks": Vec::from_iter(task), "last_assistant_message": "Done."});
            (if agent.is_some() { "SubagentStop" } else { "Stop" }, payload)
        }
        Moment::Compaction => ("PreCompact", json!({"trigger": "auto"})),
    };
    let common = [("hook_event_name", name), ("session_id", "s"), ("cwd", "$PROJECT")];
    let of_agent = agent.into_iter().flat_map(|id| [("agent_id", id), ("agent_type", "Explore")]);
    common.into_iter().chain(of_agent).fold(payload, |payload, (key, value)| with(payload, key, value))
}
