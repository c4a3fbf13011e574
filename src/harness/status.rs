//! Tells how a call has ended, which each harness shows in its own way.

use serde_json::Value as Json;

use super::payload::Payload;
use super::{Moment, Profile};
use crate::event::{Call, EventKind, Status};

/// The parameters with which a shell tool is asked to run its command in the background.
const IN_BACKGROUND: [&str; 4] = ["run_in_background", "is_background", "async", "detach"];

/// What the standard fields of a payload say. An adapter corrects that where its harness says more.
pub fn of_payload(profile: &Profile, payload: &Payload, call: &Call, response: &Json) -> Status {
    let is_in_background =
        IN_BACKGROUND.iter().any(|key| call.input[key] == true) || !response["backgroundTaskId"].is_null();
    // Claude Code takes some exit statuses for no failure, such as that of a `grep` which finds nothing.
    let has_failed = ["isError", "interrupted"].iter().any(|key| response[key] == true)
        || !response["returnCodeInterpretation"].is_null();
    match payload.get("failed").as_bool() {
        Some(true) => Status::Failed,
        _ if has_failed => Status::Failed,
        _ if is_in_background => Status::Running,
        Some(false) => Status::Succeeded,
        None if profile.at(Moment::Failure).is_some() => Status::Succeeded,
        None => Status::Unknown,
    }
}

/// The status that the exit code after the last `label` in a text stands for.
pub fn after_label(text: &str, label: &str) -> Option<Status> {
    let digits = text.rsplit_once(label)?.1.split(|c: char| !c.is_ascii_digit() && c != '-').next()?;
    digits.parse::<i64>().ok().map(|code| Status::of(code == 0))
}

/// Sets the status of a call that has answered to what `read` makes of the call and its response, if anything.
pub fn correct(kind: &mut EventKind, read: impl FnOnce(&Call, &Json) -> Option<Status>) {
    if let EventKind::After(call, response) = kind {
        call.status = read(call, response).unwrap_or(call.status);
    }
}
