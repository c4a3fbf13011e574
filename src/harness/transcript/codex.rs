//! Codex's transcripts, which it calls rollouts.

use std::path::Path;

use serde_json::{Value as Json, json};

use super::{TranscriptItem, text, words};
use crate::event::Status;
use crate::harness::status::after_label;
use crate::harness::tools::Tools;
use crate::harness::usage::has;
use crate::harness::usage::lines::find_from_end;

/// The tool with which the model runs a script in code mode. Hooks see the calls in it, and not the script.
const SCRIPT_TOOL: &str = "exec";

/// The status in a call's output, or in the item of a command that has ended.
fn status_in(answer: &Json) -> Option<Status> {
    let in_text = || {
        let head = answer.as_str()?.split("\nOutput:").next()?;
        let running = head.contains("Process running").then_some(Status::Running);
        running.or_else(|| after_label(head, "exited with code ")).or_else(|| after_label(head, "Exit code: "))
    };
    answer["exit_code"].as_i64().map(|code| Status::of(code == 0)).or_else(in_text)
}

/// How the command with this call id has ended. Codex writes that to the rollout before it runs the hook.
pub fn status(rollout: &Path, id: &str) -> Option<Status> {
    let quoted = Json::from(id).to_string();
    let in_row = |line: &[u8]| {
        let row: Json = has(line, &quoted).then(|| serde_json::from_slice(line).ok())??;
        let payload = &row["payload"];
        let found = [&payload["item"], &payload["output"], payload].into_iter().find_map(status_in);
        // The search ends at the row of the call itself.
        (found.is_some() || payload["type"] == "function_call").then_some(found)
    };
    find_from_end(rollout, in_row)?
}

/// What one row of a rollout records. `None` if the row is not in Codex's format.
pub fn read(tools: &Tools, row: &mut Json) -> Option<Vec<TranscriptItem>> {
    let (row_type, payload) = (text(row.get("type")?), row.get("payload").filter(|_| row.get("timestamp").is_some())?);
    let call = |id: &Json, tool: &str, input| TranscriptItem::Call {
        id: text(id),
        call: tools.call(tool.to_owned(), input, "".as_ref()),
    };
    let answer = |id: &Json, response: &Json, whole: &Json| TranscriptItem::Answer {
        status: status_in(whole).unwrap_or_default(),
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
            let branch = payload["git"]["branch"].as_str().map(|name| TranscriptItem::Branch(name.into()));
            payload["cwd"]
                .as_str()
                .map(|cwd| TranscriptItem::Folder(cwd.into()))
                .into_iter()
                .chain(subagent)
                .chain(branch)
                .collect()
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
        ("response_item", "function_call_output" | "custom_tool_call_output") => {
            vec![answer(id, &payload["output"], &payload["output"])]
        }
        ("event_msg", "task_complete") => vec![TranscriptItem::Reply(text(&payload["last_agent_message"]))],
        ("event_msg", "user_message") => vec![TranscriptItem::Prompt(text(&payload["message"]))],
        ("event_msg", "item_completed") if item["type"] == "UserMessage" => {
            vec![TranscriptItem::Prompt(words(&item["content"]))]
        }
        ("event_msg", "item_completed")
            if item["type"] == "CommandExecution" && text(&item["id"]).starts_with("exec-") =>
        {
            let line = item["command"].as_array().and_then(|words| words.last());
            vec![
                call(&item["id"], "Bash", json!({"command": line})),
                answer(&item["id"], &item["aggregated_output"], item),
            ]
        }
        _ => Vec::new(),
    })
}
