//! Sends each due doc its way: into the reason of a refusal, or into the outbox.

use super::cadence::Timing;
use super::evidence::Hit;
use super::outbox::{Letter, Outbox};
use super::{Input, Verdict};
use crate::event::Cap;

const RETRY: &str = "\n\nThis call was stopped so that you read the above first. If it is still right, make it again.";

pub fn deliver(input: &Input<'_>, selected: &[(Hit<'_>, Timing)], outbox: &mut Outbox) -> Verdict {
    let channel = input.event.channel;
    let due: Vec<_> = selected.iter().filter(|(_, timing)| timing.delivers()).collect();
    let mut reasons = Outbox::default();
    for (number, (hit, timing)) in (1..).zip(&due) {
        let body = (input.body)(hit.doc).unwrap_or_else(|| "(The text of this doc could not be read.)".into());
        let letter = Letter::new(&hit.doc.label, body).numbered(number, due.len());
        let refuses = *timing == Timing::Refuses && channel.reason.is_some();
        if refuses {
            reasons.push(letter.clone());
        }
        if !refuses || channel.reason_hidden {
            outbox.push(letter);
        }
    }
    let Some(cap) = channel.reason.filter(|_| !reasons.is_empty()) else { return Verdict::Pass };
    let reason = reasons.drain(Cap { size: cap.size - RETRY.len(), ..cap }) + RETRY;
    outbox.put_first(reasons);
    Verdict::Refuse(reason)
}
