//! The Anthropic Messages API, with Claude Code's tools.

use std::path::Path;

use serde_json::{Value, json};

use crate::e2e::harness::items;
use crate::e2e::mock::{Api, Purpose};
use crate::e2e::script::{Action, Step, say, task};

const COMPACTION_PROMPT: &str = "create a detailed summary of";

pub struct Messages;

impl Api for Messages {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/messages"
    }

    fn conversation<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        vec![&body["system"], &body["messages"]]
    }

    fn purpose<'a>(&self, body: &'a Value) -> Purpose<'a> {
        let prompts = || items(&body["messages"]).filter(|message| message["role"] == "user");
        if prompts().next_back().is_some_and(|last| last.to_string().contains(COMPACTION_PROMPT)) {
            Purpose::Compaction
        } else if items(&body["tools"]).next().is_none() {
            Purpose::Aside(say("A title"))
        } else {
            Purpose::Step(prompts().take(1).collect())
        }
    }

    fn events(&self, step: &Step, number: usize, body: &Value, project: &Path) -> Vec<Value> {
        let usage = json!({
            "input_tokens": step.tokens, "output_tokens": 10,
            "cache_creation_input_tokens": 0, "cache_read_input_tokens": 0,
        });
        let mut events = vec![json!({"type": "message_start", "message": {
            "id": format!("msg_{number}"), "type": "message", "role": "assistant",
            "model": body["model"], "content": [], "stop_reason": null, "usage": usage,
        }})];
        for (index, action) in step.actions.iter().enumerate() {
            let (block, delta) = block(action, &format!("toolu_{number}_{index}"), project);
            events.extend([
                json!({"type": "content_block_start", "index": index, "content_block": block}),
                json!({"type": "content_block_delta", "index": index, "delta": delta}),
                json!({"type": "content_block_stop", "index": index}),
            ]);
        }
        let only_text = step.actions.iter().all(|action| matches!(action, Action::Say(_)));
        let stop = json!({"stop_reason": if only_text { "end_turn" } else { "tool_use" }});
        events.push(json!({"type": "message_delta", "delta": stop, "usage": usage}));
        events.push(json!({"type": "message_stop"}));
        events
    }
}

/// An empty content block, and the delta that fills it.
fn block(action: &Action, id: &str, project: &Path) -> (Value, Value) {
    let (name, input) = match action {
        Action::Say(text) => {
            return (json!({"type": "text", "text": ""}), json!({"type": "text_delta", "text": text}));
        }
        Action::Shell(command) => ("Bash", json!({"command": command})),
        Action::Create { path, text } => ("Write", json!({"file_path": project.join(path), "content": text})),
        Action::Edit { path, old, new } => {
            ("Edit", json!({"file_path": project.join(path), "old_string": old, "new_string": new}))
        }
        Action::Subagent { lane, .. } => (
            "Agent",
            json!({
                "description": "Subtask", "prompt": task(lane),
                "subagent_type": "general-purpose", "run_in_background": false,
            }),
        ),
        Action::Tool { name, input } => (name.as_str(), input.clone()),
    };
    (
        json!({"type": "tool_use", "id": id, "name": name, "input": {}}),
        json!({"type": "input_json_delta", "partial_json": input.to_string()}),
    )
}
