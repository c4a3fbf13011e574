//! The Gemini API.

use std::path::Path;

use serde_json::{Value, json};

use super::{Piece, Tools};
use crate::e2e::harness::items;
use crate::e2e::mock::{Api, Purpose};
use crate::e2e::script::{SUMMARY, Step, say};

const COMPACTION_PROMPT: &str = "First, reason in your scratchpad";
/// A second request has the summary checked. Its reply replaces the first.
const CHECK_PROMPT: &str = "Critically evaluate the <state_snapshot>";
/// A subagent is offered this tool, and ends by calling it.
const COMPLETE_TASK: &str = "complete_task";

pub struct GenerateContent(pub(super) Tools);

impl Api for GenerateContent {
    fn serves(&self, path: &str) -> bool {
        path.ends_with(":streamGenerateContent") || !self.streams(path)
    }

    fn streams(&self, path: &str) -> bool {
        !path.ends_with(":generateContent")
    }

    fn conversation<'a>(&self, body: &'a Value) -> Vec<&'a Value> {
        vec![&body["systemInstruction"], &body["contents"]]
    }

    fn purpose<'a>(&self, body: &'a Value) -> Purpose<'a> {
        let prompts = || items(&body["contents"]).filter(|content| content["role"] == "user");
        let last = prompts().next_back().map(Value::to_string).unwrap_or_default();
        if last.contains(COMPACTION_PROMPT) {
            Purpose::Compaction
        } else if last.contains(CHECK_PROMPT) || tools(body).next().is_none() {
            Purpose::Aside(say(SUMMARY))
        } else {
            Purpose::Step(prompts().flat_map(|prompt| items(&prompt["parts"])).map(|part| &part["text"]).collect())
        }
    }

    fn events(&self, step: &Step, _: usize, body: &Value, project: &Path) -> Vec<Value> {
        let in_subagent = tools(body).any(|tool| tool["name"] == COMPLETE_TASK);
        let call = |name: &str, args: Value| json!({"functionCall": {"name": name, "args": args}});
        let parts = step.actions.iter().map(|action| match self.0.spell(action, project) {
            Piece::Text(text) if in_subagent => call(COMPLETE_TASK, json!({"result": {"response": text}})),
            Piece::Text(text) => json!({"text": text}),
            Piece::Call(name, args) => call(&name, args),
        });
        let content = json!({"role": "model", "parts": parts.collect::<Vec<_>>()});
        vec![json!({
            "candidates": [{"index": 0, "content": content, "finishReason": "STOP"}],
            "usageMetadata": {
                "promptTokenCount": step.tokens, "candidatesTokenCount": 10, "totalTokenCount": step.tokens + 10,
            },
        })]
    }
}

fn tools(body: &Value) -> impl Iterator<Item = &Value> {
    items(&body["tools"]).flat_map(|group| items(&group["functionDeclarations"]))
}
