//! Codex's transcripts, which it calls rollouts.

use serde_json::{Value as Json, json};

use super::{TranscriptItem, text, words};
use crate::harness::tools::Tools;

/// The tool with which the model runs a script in code mode. Hooks see the calls in it, and not the script.
const SCRIPT_TOOL: &str = "exec";

/// What one row of a rollout records. `None` if the row is not in Codex's format.
pub fn read(tools: &Tools, row: &mut Json) -> Option<Vec<TranscriptItem>> {
    let (row_type, payload) = (text(row.get("type")?), row.get("payload").filter(|_| row.get("timestamp").is_some())?);
    let call = |id: &Json, tool: &str, input| TranscriptItem::Call {
        id: text(id),
        call: tools.call(tool.to_owned(), input, "".as_ref()),
    };
    let answer = |id: &Json, response: &Json| TranscriptItem::Answer {
        id: text(id),
        response: response.clone(),
        created: false,
    };
    let (id, item) = (&payload["call_id"], &payload["item"]);
    Some(match (row_type.as_str(), payload["type"].as_str().unwrap_or_default()) {
        ("session_meta" | "turn_context", _) => {
            let subagent = payload["source"]
                .get("subagent")
                .map(|_| TranscriptItem::Subagent(payload["agent_role"].as_str().map(Into::into)));
            payload["cwd"].as_str().map(|cwd| TranscriptItem::Folder(cwd.into())).into_iter().chain(subagent).collect()
        }
        ("compacted", _) => vec![TranscriptItem::Compaction],
        ("response_item", "function_call") => {
            let arguments: Json =
                serde_json::from_str(payload["arguments"].as_str().unwrap_or_default()).unwrap_or_default();
            vec![match (
                text(&payload["name"]).as_str(),
                payload["namespace"].as_str().map(|space| space.trim_end_matches('_')),
            ) {
                ("exec_command", _) => call(id, "Bash", json!({"command": arguments["cmd"]})),
                ("shell" | "shell_command", _) => call(id, "Bash", json!({"command": arguments["command"]})),
                (name, Some(server)) if server.starts_with("mcp__") => {
                    call(id, &format!("{server}__{name}"), arguments)
                }
                (name, _) => call(id, name, arguments),
            }]
        }
        ("response_item", "custom_tool_call") if payload["name"] != SCRIPT_TOOL => {
            vec![call(id, &text(&payload["name"]), json!({"command": payload["input"]}))]
        }
        ("response_item", "function_call_output" | "custom_tool_call_output") => vec![answer(id, &payload["output"])],
        ("event_msg", "user_message") => vec![TranscriptItem::Prompt(text(&payload["message"]))],
        ("event_msg", "item_completed") if item["type"] == "UserMessage" => {
            vec![TranscriptItem::Prompt(words(&item["content"]))]
        }
        ("event_msg", "item_completed")
            if item["type"] == "CommandExecution" && text(&item["id"]).starts_with("exec-") =>
        {
            let line = item["command"].as_array().and_then(|words| words.last());
            vec![call(&item["id"], "Bash", json!({"command": line})), answer(&item["id"], &item["aggregated_output"])]
        }
        _ => Vec::new(),
    })
}
