//! Reads from a transcript of Claude Code's what its conversation still holds.
//!
//! A rewind leaves the dropped rows in the file, and fires no hook. It shows only in the next prompt's row, whose
//! parent is an earlier row than the last. The rows are read from the last to the first, along their parents.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::Duration;

use serde_json::Value as Json;

use crate::engine::outbox::bodies_in;
use crate::event::Continuity;
use crate::harness::usage::lines::find_from_end;
use crate::platform;

/// How long a call waits for its prompt to reach the transcript. A real model takes longer than that to reply.
const LAG: Duration = Duration::from_millis(400);
/// What Claude Code puts before the reason of a refusal.
const REFUSAL: &str = " hook error: ";

/// The walk from the end of a transcript towards its start.
#[derive(Default)]
struct Walk {
    /// The id of the next row on the way to the start. `None` until the current prompt's row has been met.
    next: Option<String>,
    /// Whether the walk is between a prompt and the reply before it. A row off the way has left if it lies there, and
    /// elsewhere it belongs to a parallel call.
    is_between_turns: bool,
    has_passed_since: bool,
    has_dropped_rows: bool,
    bodies: BTreeSet<u64>,
}

impl Walk {
    /// Takes in the row before those that it has seen. Returns whether there is no need to go on.
    fn take(&mut self, row: &Json, prompt: &str, since: Option<&str>) -> bool {
        let is_result = row["message"]["content"][0]["type"] == "tool_result";
        let is_prompt = row["type"] == "user" && row["promptId"].is_string() && !is_result;
        let is_on_way = self.next.as_ref().map_or(is_prompt && row["promptId"] == prompt, |next| row["uuid"] == **next);
        if !is_on_way && self.is_between_turns {
            self.has_dropped_rows |= row["type"] == "assistant" || is_prompt;
            return false;
        }
        self.add_bodies(if is_result { &row["message"]["content"] } else { &row["attachment"]["content"] });
        if !is_on_way {
            return false;
        }
        self.next = Some(row["parentUuid"].as_str().unwrap_or_default().to_owned());
        self.is_between_turns = is_prompt || (self.is_between_turns && row["type"] != "assistant");
        self.has_passed_since |= is_prompt && since.is_some_and(|since| row["promptId"] == since);
        // A compaction is the start of all that the conversation holds.
        row["subtype"] == "compact_boundary"
            || (self.has_passed_since && !self.is_between_turns && !self.has_dropped_rows)
    }

    fn add_bodies(&mut self, content: &Json) {
        match content {
            Json::String(text) => self.bodies.extend(text.splitn(2, REFUSAL).chain([&**text]).flat_map(bodies_in)),
            Json::Array(items) => items.iter().for_each(|item| self.add_bodies(item)),
            Json::Object(map) => map.values().for_each(|value| self.add_bodies(value)),
            _ => {}
        }
    }
}

/// The history up to the prompt with the id `prompt`, from the one with the id `since` on, or else all of it.
pub fn read(transcript: &Path, prompt: &str, since: Option<&str>) -> Continuity {
    let walk = || {
        let mut walk = Walk::default();
        find_from_end(transcript, |line| {
            memchr::memmem::find(line, b"\"parentUuid\"")?;
            let row: Json = serde_json::from_slice(line).ok().filter(|row: &Json| row["isSidechain"] != true)?;
            walk.take(&row, prompt, since).then_some(())
        });
        Some(walk).filter(|walk| walk.next.is_some())
    };
    let mut found = None;
    platform::wait_while(LAG, || {
        found = walk();
        // The transcript of a fork is made only when its first rows are written.
        found.is_none() && (since.is_none() || transcript.exists())
    });
    match found {
        Some(walk) if walk.has_dropped_rows || since.is_none() => Continuity::Holds(walk.bodies),
        _ => Continuity::Unbroken,
    }
}
