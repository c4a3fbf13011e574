//! Reads past sessions from a harness's transcripts, for `replay`.

pub mod claude_code;
pub mod claude_history;
pub mod codex;

use std::path::PathBuf;

use serde_json::Value as Json;

use crate::event::{Call, Status};

/// What one line of a transcript says has happened.
#[derive(Debug)]
pub enum TranscriptItem {
    /// From here on, calls are made in this folder.
    Folder(PathBuf),
    /// The transcript is that of a subagent, perhaps of a known type.
    Subagent(Option<String>),
    Prompt(String),
    Call {
        id: String,
        call: Call,
    },
    /// The tool's response to the call with this `id`. `created` says that the file which the call wrote was new.
    Answer {
        id: String,
        response: Json,
        created: bool,
        status: Status,
    },
    /// The agent has said this. If a prompt or the end comes next, the turn has ended with it.
    Reply(String),
    /// From here on, this branch is checked out.
    Branch(String),
    Compaction,
}

/// The transcripts at any depth under a folder, sorted by path.
pub fn under(folder: &std::path::Path) -> Vec<PathBuf> {
    let files = walkdir::WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    files.map(walkdir::DirEntry::into_path).filter(|path| crate::os_path::has_ending(path, &["jsonl"])).collect()
}

fn text(json: &Json) -> String {
    json.as_str().unwrap_or_default().to_owned()
}

/// The text of a message, whose content is either a string or a list of blocks, some of which have text.
fn words(content: &Json) -> String {
    let blocks = content.as_array().into_iter().flatten().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}
