//! Puts each due doc where the model will read it: in the reason of a verdict, or in the outbox.

use super::cadence::Timing;
use super::outbox::{Outbox, OutboxEntry, Sent};
use super::{Input, Verdict, turn};
use crate::event::Cap;
use crate::lang::history::Role;
use crate::lang::rule::Enforce;
use crate::rules::ContextView;
use crate::rules::evidence::Hit;
use crate::rules::history::happenings;
use crate::words::listed;

const RETRY: &str = "\n\nThis call was stopped so that you read the above first. If it is still right, make it again.";
const FINAL: &str = "\n\nThis call was refused, and would be again. Follow the rule above, or ask the user.";

const OWED: &str = "\n\nThis call was refused. Make it again once what is still owed has happened.";
const SAME_LINE: &str = " Within one line, that counts only if it comes first and is joined by `&&`, without a pipe.";

/// The queue entry of a selected doc: its body, what its check has found, and what is still owed.
pub fn entry(input: &Input<'_>, hit: &Hit<'_>) -> OutboxEntry {
    let body = (input.body)(hit.doc).unwrap_or_else(|| "(The text of this doc could not be read.)".into());
    let more = hit.findings.clone().into_iter().chain(owed(hit).map(|owed| format!("Still owed: {owed}.")));
    OutboxEntry::new(&hit.doc.label, more.fold(body, |text, more| text + "\n\n" + &more))
}

/// What would disarm a selected doc, in words.
pub fn owed(hit: &Hit<'_>) -> Option<String> {
    hit.doc.header.history.as_ref()?.owed(hit.bits)
}

/// Whether a command of the refused line would have helped to disarm the doc.
fn runs_what_is_owed(input: &Input<'_>, hit: &Hit<'_>) -> bool {
    let context = ContextView::fresh(&input.event.agent);
    let line = happenings(hit.doc, &input.catalog.roots[hit.doc.root], input.facts, &context);
    line.iter().any(|it| it.role != Role::After && it.command.is_some())
}

/// The last words of a refusal by docs that would refuse the same call again.
fn final_words(input: &Input<'_>, selected: &[(Hit<'_>, Timing)]) -> String {
    let refusing: Vec<_> =
        selected.iter().filter(|(_, timing)| *timing == Timing::RefuseAlways).map(|(hit, _)| hit).collect();
    match refusing.iter().all(|hit| hit.settings.enforce == Enforce::Ask) {
        true => format!(
            "\n\nThis call was refused. Ask the user, who can allow it with {} on a line of its own.",
            crate::text::excerpt(&listed(refusing.iter().map(|hit| format!("allow {}", turn::name_of(hit.doc)))), 100)
        ),
        false if refusing.iter().any(|hit| owed(hit).is_none()) => FINAL.into(),
        false => [OWED, if refusing.iter().any(|hit| runs_what_is_owed(input, hit)) { SAME_LINE } else { "" }].concat(),
    }
}

/// Returns the verdict that the selected docs call for, with the docs that cause it as its reason. The other due docs
/// go to the outbox, as does any text that the model will not read in the reason.
pub fn deliver(
    input: &Input<'_>,
    selected: &[(Hit<'_>, Timing)],
    outbox: &mut Outbox,
    sent: &mut Vec<Sent>,
) -> Verdict {
    let channel = input.event.channel;
    let due: Vec<_> = selected.iter().filter(|(_, timing)| timing.delivers()).collect();
    let any = |wanted| selected.iter().any(|(_, timing)| *timing == wanted);
    // A refusal wins over asking the user.
    let retry = || (any(Timing::RefuseOnce) || any(Timing::RefuseAlong)).then(|| RETRY.to_owned());
    let ending = any(Timing::RefuseAlways).then(|| final_words(input, selected)).or_else(retry);
    let grounds: &[_] = if ending.is_some() { &[Timing::RefuseAlways, Timing::RefuseOnce] } else { &[Timing::Asks] };
    // When the user is asked, only the user sees the reason.
    let model_reads_reason = ending.is_some() && !channel.reason_hidden;
    let (mut grounds_entries, mut entries) = (Vec::new(), Vec::new());
    for (number, (hit, timing)) in (1..).zip(&due) {
        let entry = entry(input, hit).numbered(number, due.len());
        let is_ground = grounds.contains(timing) && channel.reason.is_some();
        if is_ground {
            grounds_entries.push(entry.clone());
        }
        if !(is_ground && model_reads_reason) {
            entries.push(entry);
        }
    }
    let mut reasons = Outbox::default();
    reasons.add(grounds_entries);
    outbox.add(entries);
    let Some(cap) = channel.reason.filter(|_| !reasons.is_empty()) else {
        return refuse_along(selected).filter(|_| channel.reason.is_some()).unwrap_or_default();
    };
    let (size, mut in_reason) = (cap.size.saturating_sub(ending.as_ref().map_or(0, String::len)), Vec::new());
    let reason = reasons.drain(Cap { size, ..cap }, &mut in_reason);
    sent.extend(in_reason.into_iter().filter(|_| model_reads_reason));
    outbox.put_first(reasons);
    match ending {
        Some(ending) => Verdict::Refuse(reason + &ending),
        None => Verdict::Ask(reason),
    }
}

/// The refusal of a call whose docs have all come with the refusal of an earlier call of the same reply.
fn refuse_along(selected: &[(Hit<'_>, Timing)]) -> Option<Verdict> {
    let (first, _) = selected.iter().find(|(_, timing)| *timing == Timing::RefuseAlong)?;
    Some(Verdict::Refuse(format!(
        "This call was stopped so that you first read {}, which came with an earlier call of this reply. If it is \
         still right, make it again.",
        crate::text::excerpt(&first.doc.label, 100)
    )))
}
