//! Claude Code's transcripts.

use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::{TranscriptItem, text, under, words};
use crate::event::Status;
use crate::harness::tools::Tools;

/// How the user rows start that the user did not type.
const NOT_TYPED: &[&str] =
    &["<task-notification>", "<local-command-", "<command-name>/compact", "[Request interrupted"];

/// The transcripts of the sessions that may have started in `top` or below it.
pub fn of_project(config_dir: &Path, top: &Path) -> Vec<PathBuf> {
    let name = top.to_string_lossy().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    let folders = config_dir.join("projects").read_dir().into_iter().flatten().flatten();
    folders
        .filter(|folder| folder.file_name().to_string_lossy().starts_with(&name))
        .flat_map(|folder| under(&folder.path()))
        .collect()
}

/// What one row of a transcript records. `None` if the row is not one of Claude Code's messages.
pub fn read(tools: &Tools, row: &mut Json) -> Option<Vec<TranscriptItem>> {
    row.get("sessionId").and(row.get("uuid"))?;
    let mut found = Vec::from_iter(row["cwd"].as_str().map(|cwd| TranscriptItem::Folder(cwd.into())));
    found.extend(
        row["gitBranch"]
            .as_str()
            .filter(|name| !["", "HEAD"].contains(name))
            .map(|name| TranscriptItem::Branch(name.into())),
    );
    found.extend((row["isSidechain"] == true).then_some(TranscriptItem::Subagent(None)));
    found.extend((row["subtype"] == "compact_boundary").then_some(TranscriptItem::Compaction));
    let mut content = row.pointer_mut("/message/content").map(Json::take).unwrap_or_default();
    let typed =
        row["type"] == "user" && ["isMeta", "isCompactSummary", "isSidechain"].iter().all(|flag| row[flag] != true);
    let prompt = Some(words(&content))
        .filter(|words| typed && !words.is_empty() && !NOT_TYPED.iter().any(|mark| words.starts_with(mark)));
    found.extend(
        Some(words(&content))
            .filter(|words| row["type"] == "assistant" && !words.is_empty())
            .map(TranscriptItem::Reply),
    );
    for block in content.as_array_mut().into_iter().flatten() {
        if block["type"] == "tool_use" {
            found.push(TranscriptItem::Call {
                id: text(&block["id"]),
                call: tools.call(text(&block["name"]), block["input"].take(), "".as_ref()),
            });
        } else if block["type"] == "tool_result" {
            let created =
                row["toolUseResult"]["type"] == "create" || words(&block["content"]).starts_with("File created");
            let response = Some(row["toolUseResult"].take())
                .filter(|result| !result.is_null())
                .unwrap_or_else(|| block["content"].take());
            found.push(TranscriptItem::Answer {
                id: text(&block["tool_use_id"]),
                response,
                created,
                status: Status::of(block["is_error"] != true),
            });
        }
    }
    found.extend(prompt.map(TranscriptItem::Prompt));
    Some(found)
}
