//! What the user is told.

use crate::engine::{Outcome, Verdict};
use crate::lang::Problem;
use crate::text::{counted, excerpt};

/// More than this in one message is a list for a terminal, not for a session.
const MOST_LINES: usize = 8;

/// Something that went wrong. The user hears of it once in a session.
#[derive(Clone)]
pub struct Complaint {
    pub code: String,
    pub message: String,
    /// For the journal, which must not quote a file.
    pub detail: String,
}

impl Complaint {
    pub fn new(code: &str, message: String) -> Self {
        Self { code: code.into(), detail: message.clone(), message }
    }
}

impl From<&Problem> for Complaint {
    fn from(problem: &Problem) -> Self {
        Self { code: problem.diagnostic.code.to_string(), message: problem.to_string(), detail: problem.place() }
    }
}

pub fn of_complaints(complaints: &[Complaint]) -> Vec<String> {
    let lines =
        complaints.iter().take(MOST_LINES).map(|complaint| format!("ctxroute: {}", excerpt(&complaint.message, 1000)));
    let more = complaints.len().saturating_sub(MOST_LINES);
    lines.chain((more > 0).then(|| format!("ctxroute: and {}", counted(more, "more problem")))).collect()
}

/// One line that names the docs.
pub fn of_delivery(outcome: &Outcome<'_>) -> Option<String> {
    let due: Vec<_> = outcome
        .selected
        .iter()
        .filter(|(_, timing)| timing.delivers())
        .map(|(hit, _)| hit.doc.label.as_str())
        .collect();
    let verb =
        if matches!(outcome.verdict, Verdict::Refuse(_)) { "stopped the call and delivered" } else { "delivered" };
    (!due.is_empty()).then(|| excerpt(&format!("ctxroute: {verb} {}", due.join(", ")), 400))
}
