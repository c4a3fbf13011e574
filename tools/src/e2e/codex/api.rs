//! The OpenAI Responses API, with Codex's tools.

use std::path::Path;

use serde_json::{Value, json};

use crate::e2e::harness::items;
use crate::e2e::mock::{Api, Purpose};
use crate::e2e::script::{Action, Step, say, task, tool};

const COMPACTION_PROMPT: &str = "CONTEXT CHECKPOINT COMPACTION";
const TITLE_PROMPT: &str = "single-line task title";

pub struct Responses;

impl Api for Responses {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/responses"
    }

    fn conversation<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        vec![&body["instructions"], &body["input"]]
    }

    fn purpose<'a>(&self, body: &'a Value) -> Purpose<'a> {
        let prompts = || items(&body["input"]).filter(|item| item["role"] == "user");
        let last = prompts().next_back().map(Value::to_string).unwrap_or_default();
        if last.contains(COMPACTION_PROMPT) {
            Purpose::Compaction
        } else if prompts().any(|prompt| prompt.to_string().contains(TITLE_PROMPT)) {
            Purpose::Aside(say("A title"))
        } else if let Some(wait) = wait_for_subagent(&body["input"]) {
            Purpose::Aside(wait)
        } else {
            Purpose::Step(prompts().collect())
        }
    }

    fn events(&self, step: &Step, number: usize, body: &Value, _: &Path) -> Vec<Value> {
        let id = format!("resp_{number}");
        let mut events = vec![json!({"type": "response.created", "response": {"id": id}})];
        for (index, action) in step.actions.iter().enumerate() {
            let item = item(&with_session(action, &body["input"]), &format!("call_{number}_{index}"));
            events.push(json!({"type": "response.output_item.done", "output_index": index, "item": item}));
        }
        let usage = json!({"input_tokens": step.tokens, "output_tokens": 10, "total_tokens": step.tokens + 10});
        events.push(json!({"type": "response.completed", "response": {"id": id, "usage": usage}}));
        events
    }
}

/// The call that waits for a subagent, if the last tool result is that of starting one.
fn wait_for_subagent(input: &Value) -> Option<Step> {
    let last = items(input).rfind(|item| item.get("output").is_some())?;
    let result: Value = serde_json::from_str(last["output"].as_str()?).ok()?;
    let input = json!({"targets": [result.get("agent_id")?], "timeout_ms": 600_000});
    Some(tool("multi_agent_v1.wait_agent", input))
}

/// Gives a `write_stdin` the id of the last command that was still running when it answered, which no script can know.
fn with_session(action: &Action, conversation: &Value) -> Action {
    let mut action = action.clone();
    if let Action::Tool { name, input } = &mut action
        && name == "write_stdin"
    {
        let id = |output: &str| output.split_once("session ID ")?.1.lines().next()?.parse::<u64>().ok();
        input["session_id"] = items(conversation).filter_map(|item| id(item["output"].as_str()?)).next_back().into();
    }
    action
}

fn item(action: &Action, id: &str) -> Value {
    match action {
        Action::Say(text) => json!({
            "type": "message", "role": "assistant",
            "content": [{"type": "output_text", "text": text}],
        }),
        Action::Shell(command) => call(id, "exec_command", &json!({"cmd": command})),
        Action::Create { path, text } => patch(id, &format!("*** Add File: {path}\n{}", marked('+', text))),
        Action::Edit { path, old, new } => {
            let hunk = marked('-', old) + &marked('+', new);
            patch(id, &format!("*** Update File: {path}\n@@\n{hunk}"))
        }
        Action::Subagent { lane, .. } => call(id, "multi_agent_v1.spawn_agent", &json!({"message": task(lane)})),
        Action::Tool { name, input } => call(id, name, input),
    }
}

/// A function call. A dot in `name` ends its namespace.
fn call(id: &str, name: &str, arguments: &Value) -> Value {
    let (namespace, name) = match name.split_once('.') {
        Some((namespace, name)) => (Some(namespace), name),
        None => (None, name),
    };
    json!({
        "type": "function_call", "call_id": id,
        "namespace": namespace, "name": name, "arguments": arguments.to_string(),
    })
}

fn patch(id: &str, change: &str) -> Value {
    json!({
        "type": "custom_tool_call", "call_id": id, "name": "apply_patch",
        "input": format!("*** Begin Patch\n{change}*** End Patch\n"),
    })
}

fn marked(mark: char, text: &str) -> String {
    text.lines().map(|line| format!("{mark}{line}\n")).collect()
}
