//! What the user is told.

use crate::engine::{Outcome, Verdict};
use crate::lang::Problem;
use crate::text::{counted, excerpt};

/// More than this in one message is a list for a terminal, not for a session.
const MOST_LINES: usize = 8;

pub fn of_problems(problems: &[Problem]) -> Vec<String> {
    let lines =
        problems.iter().take(MOST_LINES).map(|problem| format!("ctxroute: {}", excerpt(&problem.to_string(), 1000)));
    let more = problems.len().saturating_sub(MOST_LINES);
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
