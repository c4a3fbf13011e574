//! The keys `after`, `until`, `unless` and `within`, which make a doc depend on what has happened in the session.

use serde::{Deserialize, Serialize};

use super::paths::AccessWord;
use super::pattern::{Test, split_prefix};
use super::{Header, Pattern, Span};
use crate::text::excerpt;
use crate::words::listed;

/// How many groups `until` or `unless` may have. A session keeps one bit for each.
pub const MOST_GROUPS: usize = 32;

/// What a header says of the session's history.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// The events that arm the doc. Without any, it starts armed.
    pub after: Vec<Event>,
    /// The groups of events that disarm the doc, once one event of each has happened since it was armed.
    pub until: Vec<Vec<Event>>,
    /// The same, for the rest of the span and whenever they have happened in it.
    pub unless: Vec<Vec<Event>>,
    pub within: Option<Within>,
    /// A hash of these keys as they are written. Bits that were kept under another hash no longer count.
    pub hash: u64,
}

/// One event of `after`, `until` or `unless`. It is matched like the header of a doc.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    pub header: Header,
    pub span: Span,
}

words! {
    /// The value of `within`: the span at whose start a doc is as new.
    Within {
        Turn = "turn",
        Session = "session",
        Context = "context",
    }
}

words! {
    /// The value of `ok`: how a call must have ended.
    Ending {
        Success = "true",
        Failure = "false",
        Any = "any",
    }
}

/// Which key an event belongs to. Of the events that one command meets, those of `after` happen first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    After,
    /// It is in the group of `until` with this index.
    Until(usize),
    Unless(usize),
}

/// All that a session knows of one doc's history. The default is the start of a span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Bits {
    /// Whether an event of `after` has happened.
    pub after: bool,
    /// One bit for each group of `until` that has happened since.
    pub until: u32,
    /// One bit for each group of `unless` that has happened.
    pub unless: u32,
}

/// The groups whose bit is not set.
fn missing(groups: &[Vec<Event>], bits: u32) -> impl Iterator<Item = &Vec<Event>> {
    groups.iter().enumerate().filter(move |(at, _)| bits & (1 << at) == 0).map(|(_, group)| group)
}

impl History {
    pub fn events(&self) -> impl Iterator<Item = (Role, &Event)> {
        fn grouped(groups: &[Vec<Event>], role: fn(usize) -> Role) -> impl Iterator<Item = (Role, &Event)> {
            groups.iter().enumerate().flat_map(move |(at, group)| group.iter().map(move |event| (role(at), event)))
        }
        let after = self.after.iter().map(|event| (Role::After, event));
        after.chain(grouped(&self.until, Role::Until)).chain(grouped(&self.unless, Role::Unless))
    }

    /// The bits after an event has happened.
    pub fn next(&self, bits: Bits, role: Role) -> Bits {
        match role {
            Role::After => Bits { after: true, until: 0, ..bits },
            Role::Until(_) if !bits.after && !self.after.is_empty() => bits,
            Role::Until(group) => Bits { until: bits.until | 1 << group, ..bits },
            Role::Unless(group) => Bits { unless: bits.unless | 1 << group, ..bits },
        }
    }

    /// Which key keeps the doc from being armed. `None` if it is armed.
    pub fn disarmed_by(&self, bits: Bits) -> Option<super::Key> {
        let is_done = |groups: &[_], bits| !groups.is_empty() && missing(groups, bits).next().is_none();
        let keys = [
            (super::Key::Unless, is_done(&self.unless, bits.unless)),
            (super::Key::After, !bits.after && !self.after.is_empty()),
            (super::Key::Until, is_done(&self.until, bits.until)),
        ];
        keys.into_iter().find(|(_, holds)| *holds).map(|(key, _)| key)
    }

    pub fn is_armed(&self, bits: Bits) -> bool {
        self.disarmed_by(bits).is_none()
    }

    /// What would disarm the doc, in words. `None` if nothing would.
    pub fn owed(&self, bits: Bits) -> Option<String> {
        let ways = [(&self.until, bits.until), (&self.unless, bits.unless)].map(|(groups, bits)| {
            let group = |group: &Vec<Event>| group.iter().map(Event::wording).collect::<Vec<_>>().join(" or ");
            missing(groups, bits).map(group).collect::<Vec<_>>().join(", and ")
        });
        Some(ways.into_iter().filter(|way| !way.is_empty()).collect::<Vec<_>>().join("; or else "))
            .filter(|it| !it.is_empty())
    }
}

impl Event {
    /// The event in words, such as "a run of `cargo test` that succeeds".
    pub fn wording(&self) -> String {
        let header = &self.header;
        let quoted = |text: &str| format!("`{}`", excerpt(text, 80));
        let body = |pattern: &Pattern| quoted(split_prefix(&pattern.written).1);
        let rules = header.rules.iter().map(|rule| match rule.pattern.test {
            Test::Command(_) => format!("a run of {}", body(&rule.pattern)),
            _ => format!("a call with {}", body(&rule.pattern)),
        });
        let use_of = match header.access[..] {
            [AccessWord::Read] => "a read of",
            [AccessWord::Create] => "a new",
            [AccessWord::Delete] => "a deletion of",
            _ if header.access.is_empty() || header.access.contains(&AccessWord::Read) => "a call on",
            _ => "a change to",
        };
        let paths = header.paths.iter().filter(|it| !it.negated).map(|it| format!("{use_of} {}", quoted(&it.written)));
        let tools = header.tools.iter().map(|tool| format!("a call of {}", quoted(&tool.text)));
        let prompts = header.prompt.iter().map(|pattern| format!("a prompt of the user's with {}", body(pattern)));
        let mut text = rules.chain(paths).chain(tools).chain(prompts).collect::<Vec<_>>().join(" or ");
        for (key, filter) in header.pattern_filters() {
            let joint = match key {
                super::Key::Added => "that adds",
                super::Key::Removed => "that removes",
                super::Key::Response => "whose answer has",
                _ => "with",
            };
            let one = |group: &Vec<Pattern>| listed(group.iter().map(|it| excerpt(&it.written, 80)));
            text.extend(filter.scope.iter().map(|group| format!(" {joint} {}", one(group))));
        }
        text + match header.options.ok {
            Some(Ending::Success) => " that succeeds",
            Some(Ending::Failure) => " that fails",
            _ => "",
        }
    }
}
