//! Long sessions, in the form of Claude Code's transcripts.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::Result;
use serde_json::json;

/// Writes calls and their answers of about 4 KB each, until the file has `megabytes`. Its last reply is at 65%.
pub fn write(path: &Path, project: &Path, megabytes: usize) -> Result<()> {
    let (mut file, mut size) = (BufWriter::new(std::fs::File::create(path)?), 0);
    for call in 0.. {
        let (id, file_path) =
            (format!("toolu_{call}"), project.join(format!("services/billing/src/ledger/part{}.ts", call % 500)));
        let (name, input) = match call % 2 {
            0 => ("Edit", json!({"file_path": file_path, "old_string": "a", "new_string": "b"})),
            _ => ("Bash", json!({"command": format!("cd services && grep -rn item{call} . | head")})),
        };
        let usage = json!({"input_tokens": 4, "cache_read_input_tokens": 240_000, "output_tokens": 50});
        let reply = json!({"model": "claude-opus-5-6", "usage": usage, "content": [{"type": "tool_use", "id": id, "name": name, "input": input}]});
        let answer = json!({"content": [{"type": "tool_result", "tool_use_id": id, "content": "A line of output.\n".repeat(200)}]});
        for (kind, message) in [("assistant", reply), ("user", answer)] {
            let row =
                json!({"type": kind, "sessionId": "s", "uuid": id, "cwd": project, "message": message}).to_string();
            size += row.len();
            writeln!(file, "{row}")?;
        }
        if size >= megabytes * 1_000_000 {
            break;
        }
    }
    Ok(file.flush()?)
}
