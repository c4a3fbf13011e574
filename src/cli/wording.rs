//! Puts the engine's evidence, timings, misses and verdicts into words, for `explain` and `test`.

use crate::engine::Verdict;
use crate::engine::cadence::Timing;
use crate::lang::Key;
use crate::rules::evidence::{Evidence, Hit, Miss, Rejection, Trigger};
use crate::text::{counted, excerpt};
use crate::words::listed;

const VALUE_WIDTH: usize = 120;

pub fn evidence(evidence: &Evidence<'_>) -> String {
    let (pattern, value) = (excerpt(evidence.pattern, VALUE_WIDTH), excerpt(evidence.value, VALUE_WIDTH));
    match evidence.trigger {
        Trigger::Start => "it is a session doc".into(),
        Trigger::Stop if evidence.pattern == "true" => "the turn is ending".into(),
        Trigger::Name => format!("its name `{pattern}` is met by the tool `{value}`"),
        trigger => format!("{trigger} `{pattern}` is met by {} `{value}`", excerpt(evidence.fact, VALUE_WIDTH)),
    }
}

pub fn timing(hit: &Hit<'_>, timing: Timing) -> String {
    match timing {
        Timing::Due => format!("delivered ({})", hit.settings.mode),
        Timing::RefuseOnce => "refuses the call".into(),
        Timing::RefuseAlong => "refuses the call, as it has an earlier call of the same reply".into(),
        Timing::RefuseAlways => "refuses the call, every time".into(),
        Timing::Asks => "puts the call to the user".into(),
        Timing::Holds => "holds the end of the turn".into(),
        Timing::GivesUp | Timing::HasHeld => "has held this turn as often as it may".into(),
        Timing::Delivered => "already delivered, and not due again in this context".into(),
        Timing::Early(left) => {
            let unit = if hit.settings.unit == crate::lang::rule::Unit::Tool {
                "call".into()
            } else {
                hit.settings.unit.to_string()
            };
            format!("already delivered, due again in {}", counted(left as usize, &unit))
        }
    }
}

pub fn miss(miss: &Miss<'_>) -> String {
    match miss {
        Miss::Disabled => "the config has `enabled: false`".into(),
        Miss::Silent => "it has `inject: never`".into(),
        Miss::NoTrigger => "none of its triggers fires".into(),
        Miss::Rejected(fired, why) => format!("{}, but {}", evidence(fired), rejection(why)),
    }
}

fn rejection(rejection: &Rejection<'_>) -> String {
    match rejection {
        Rejection::Git => "every command is git, which mutes text patterns".into(),
        Rejection::GitMessage => "only in the message of a commit or a tag".into(),
        Rejection::Excluded(key @ (Key::Added | Key::Removed | Key::Contains), pattern, _) => {
            format!("{key}.exclude finds `{}`", excerpt(&pattern.written, VALUE_WIDTH))
        }
        Rejection::Unmet(key, group) => format!(
            "{key} finds none of {}",
            listed(group.iter().map(|pattern| excerpt(&pattern.written, VALUE_WIDTH)))
        ),
        Rejection::Excluded(key, pattern, value) => {
            let key = if *key == Key::Exclude { key.to_string() } else { format!("{key}.exclude") };
            format!("{key} finds `{}` in `{}`", excerpt(&pattern.written, VALUE_WIDTH), excerpt(value, VALUE_WIDTH))
        }
        Rejection::Access => "`access` leaves that out".into(),
        Rejection::Negated(glob) => format!("`{}` takes the path out", excerpt(glob, VALUE_WIDTH)),
        Rejection::Filtered => "the config's `filterMode` drops docs on this tool".into(),
        Rejection::Zone => "the context has not reached its `zone`".into(),
        Rejection::Category(Key::Category) => "this agent is not in its `category`".into(),
        Rejection::Category(key) => format!("its `{key}` does not hold here, or is not known to"),
        Rejection::Subagent => "a subagent is held only if `when` names `role:subagent` or its type".into(),
        Rejection::Ending => "the call has not ended as `ok` asks".into(),
        Rejection::HiddenStatus => "the line hides that command's exit status, which `ok` needs".into(),
        Rejection::Disarmed(Key::After) => "nothing of its `after` has armed it".into(),
        Rejection::Disarmed(key) => format!("its `{key}` has disarmed it"),
        Rejection::Check => "its check has not failed".into(),
        Rejection::Phase => "docs with `response` or `ok` are decided after the call, and all others before it".into(),
    }
}

pub fn verdict(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "pass",
        Verdict::Refuse(_) => "refuse",
        Verdict::Ask(_) => "ask",
        Verdict::Hold(_) => "hold",
        Verdict::Answer(_) => "answer",
    }
}
