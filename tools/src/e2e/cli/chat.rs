//! The OpenAI Chat Completions API.

use std::path::Path;

use serde_json::{Value, json};

use super::{Piece, Tools};
use crate::e2e::harness::items;
use crate::e2e::mock::{Api, Purpose};
use crate::e2e::script::{Step, say};

pub struct Chat {
    pub(super) tools: Tools,
    /// Words in the first or last message of a request for a summary.
    pub(super) compaction: &'static str,
}

impl Api for Chat {
    fn serves(&self, path: &str) -> bool {
        path == "/v1/chat/completions"
    }

    fn conversation<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        vec![&body["messages"]]
    }

    fn purpose<'a>(&self, body: &'a Value) -> Purpose<'a> {
        let messages = || items(&body["messages"]);
        let mut ends = messages().next().into_iter().chain(messages().next_back());
        if ends.any(|message| message.to_string().contains(self.compaction)) {
            Purpose::Compaction
        } else if items(&body["tools"]).next().is_none() {
            Purpose::Aside(say("A title"))
        } else {
            Purpose::Step(messages().filter(|message| message["role"] == "user").collect())
        }
    }

    fn events(&self, step: &Step, number: usize, body: &Value, project: &Path) -> Vec<Value> {
        let mut delta = json!({"role": "assistant"});
        let mut calls = Vec::new();
        for action in &step.actions {
            match self.tools.spell(action, project) {
                Piece::Text(text) => delta["content"] = text.into(),
                Piece::Call(name, input) => calls.push(json!({
                    "index": calls.len(), "id": format!("call_{number}_{}", calls.len()), "type": "function",
                    "function": {"name": name, "arguments": input.to_string()},
                })),
            }
        }
        let finish = if calls.is_empty() { "stop" } else { "tool_calls" };
        if !calls.is_empty() {
            delta["tool_calls"] = calls.into();
        }
        let chunk = |choice: Value, usage: Value| {
            json!({
                "id": format!("chat_{number}"), "object": "chat.completion.chunk", "created": 0,
                "model": body["model"], "choices": [choice], "usage": usage,
            })
        };
        let usage = json!({"prompt_tokens": step.tokens, "completion_tokens": 10, "total_tokens": step.tokens + 10});
        vec![
            chunk(json!({"index": 0, "delta": delta}), Value::Null),
            chunk(json!({"index": 0, "delta": {}, "finish_reason": finish}), usage),
        ]
    }

    fn last_words(&self) -> &'static str {
        "data: [DONE]\n\n"
    }
}
