//! The forms of reply that several harnesses share.

use serde_json::Map;
use serde_json::Value as Json;
use serde_json::json;

use crate::engine::Verdict;
use crate::harness::Reply;

/// Starts the reason of a held stop in a harness that sends it back as a prompt, to tell it from the user's prompts.
pub const HOLD_MARK: &str = "[ctxroute] ";

/// A JSON object of those fields that are not null, an empty string or an empty list. `None` if none is left.
pub fn fields<const N: usize>(fields: [(&str, Json); N]) -> Option<Json> {
    let says_something = |value: &Json| !value.is_null() && *value != "" && *value != json!([]);
    let fields = fields.into_iter().filter(|(_, value)| says_something(value));
    let fields: Map<_, _> = fields.map(|(key, value)| (key.to_owned(), value)).collect();
    (!fields.is_empty()).then(|| fields.into())
}

impl Reply {
    pub fn refusal(&self) -> Option<&str> {
        if let Verdict::Refuse(reason) = &self.verdict { Some(reason) } else { None }
    }

    pub fn hold(&self) -> Option<&str> {
        if let Verdict::Hold(reason) = &self.verdict { Some(reason) } else { None }
    }

    pub fn answer(&self) -> Option<&str> {
        if let Verdict::Answer(answer) = &self.verdict { Some(answer) } else { None }
    }

    /// The word `deny` or `ask` and its reason, if the verdict is to refuse a call or to ask the user.
    pub fn permission(&self) -> Option<(&str, &str)> {
        match &self.verdict {
            Verdict::Refuse(reason) => Some(("deny", reason)),
            Verdict::Ask(reason) => Some(("ask", reason)),
            _ => None,
        }
    }
}

/// A reply in Claude Code's format, which nests most fields in `hookSpecificOutput`. Codex reads it too.
pub fn nested(event_name: &str, reply: &Reply) -> Option<Json> {
    let (decision, reason) = reply.permission().unzip();
    let specific = fields([
        ("hookEventName", json!(event_name)),
        ("additionalContext", json!(reply.context)),
        ("permissionDecision", json!(decision)),
        ("permissionDecisionReason", json!(reason)),
    ]);
    let blocked = reply.hold().or(reply.answer());
    fields([
        ("hookSpecificOutput", json!(specific.filter(|_| decision.is_some() || !reply.context.is_empty()))),
        ("decision", json!(blocked.map(|_| "block"))),
        ("reason", json!(blocked)),
        ("systemMessage", json!(reply.notices.join("\n"))),
    ])
}

/// A reply in the format that ctxroute's own plugins read.
pub fn for_plugin(reply: &Reply) -> Option<Json> {
    fields([
        ("context", json!(reply.context)),
        ("refuse", json!(reply.refusal())),
        ("hold", json!(reply.hold())),
        ("answer", json!(reply.answer())),
        ("notices", json!(reply.notices)),
        ("restart", json!(reply.restart)),
    ])
}
