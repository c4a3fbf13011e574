//! Puts what a step has decided into the lines that the user is shown.

use super::{Decided, Outcome, Verdict};
use crate::event::EventKind;
use crate::lang::{Code, Problem};
use crate::text::{counted, excerpt};

/// How many problems one reply lists. The rest are only counted, since a session is no place for a long list.
const MOST_LINES: usize = 8;

/// All the lines of one reply: the problems, the engine's own notices, and the docs that are delivered.
pub fn for_user(Decided { input, outcome }: &Decided<'_>) -> Vec<String> {
    if outcome.is_quiet {
        // What a doc's history should have counted is lost at the end of a call.
        let is_before = matches!(input.event.kind, EventKind::Before(_));
        let is_due = |problem: &&Problem| is_before || problem.diagnostic.code == Code::BadState;
        return of_problems(outcome.problems.iter().filter(|problem| problem.weakens_guard).filter(is_due).collect());
    }
    let own = outcome.notices.iter().map(|notice| crate::text::printable(notice));
    let delivery = of_delivery(outcome).filter(|_| input.settings.show_notification);
    of_problems(outcome.problems.iter().collect()).into_iter().chain(own).chain(delivery).collect()
}

fn of_problems(mut problems: Vec<&Problem>) -> Vec<String> {
    problems.sort_by_key(|problem| !problem.weakens_guard);
    let line = |problem: &&Problem| {
        let warning = if problem.weakens_guard { "a guard may not hold: " } else { "" };
        format!("ctxroute: {warning}{}", excerpt(&problem.to_string(), 1000))
    };
    let more = problems.len().saturating_sub(MOST_LINES);
    let rest =
        (more > 0).then(|| format!("ctxroute: and {}, which `ctxroute doctor` lists", counted(more, "more problem")));
    problems.iter().take(MOST_LINES).map(line).chain(rest).collect()
}

/// The notice that names the docs which a step delivers. It is `None` if there are none.
pub fn of_delivery(outcome: &Outcome<'_>) -> Option<String> {
    let due: Vec<_> = outcome
        .selected
        .iter()
        .filter(|(_, timing)| timing.delivers())
        .map(|(hit, _)| hit.doc.label.as_str())
        .collect();
    let verb = match outcome.verdict {
        Verdict::Refuse(_) => "stopped the call and delivered",
        Verdict::Hold(_) => "held the turn and delivered",
        _ => "delivered",
    };
    (!due.is_empty()).then(|| excerpt(&format!("ctxroute: {verb} {}", due.join(", ")), 400))
}
