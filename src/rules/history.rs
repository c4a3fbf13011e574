//! Finds the events of a doc's history that a call or a prompt meets, in the order in which they happen.

use std::path::PathBuf;

use super::matcher::Matcher;
use super::{ContextView, Doc, Root, select};
use crate::event::Status;
use crate::facts::Facts;
use crate::lang::history::{Bits, Ending, Event, History, Role};

/// One event that one place of a call meets, if the call ends as the event's `ok` asks.
#[derive(Clone, Debug)]
pub struct Happening<'a> {
    pub role: Role,
    pub event: &'a Event,
    /// The index of the simple command that meets it. `None` is the call as a whole.
    pub command: Option<usize>,
    pub file: Option<PathBuf>,
}

/// Whether an event has happened, once its call has answered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    Happened,
    Missed,
    /// It needs a success, and the line has hidden its command's status.
    Hidden,
}

/// What these facts meet of a doc's history. Before a call, an event's `response` is taken to pass.
pub fn happenings<'a>(
    doc: &'a Doc,
    root: &'a Root,
    facts: &'a Facts<'a>,
    context: &ContextView<'_>,
) -> Vec<Happening<'a>> {
    let mut found = Vec::new();
    for (role, event) in doc.header.history.iter().flat_map(|history| history.events()) {
        let places = select::places_of_event(doc, &event.header, Matcher { facts, root }, context);
        found.extend(places.into_iter().map(|place| Happening {
            role,
            event,
            command: place.command,
            file: place.file,
        }));
    }
    let commands = &facts.commands.list;
    found.sort_by_key(|it| (it.command.map_or(commands.len().saturating_sub(1), |at| commands[at].end), it.role));
    found
}

/// Whether a call with this status meets `ok`, for one of its commands or as a whole. `own_status` is asked only if
/// that matters.
pub fn fate(ok: Ending, status: Status, own_status: impl FnOnce() -> bool) -> Fate {
    match (ok, status) {
        (Ending::Any, _) | (Ending::Failure, Status::Failed) => Fate::Happened,
        (Ending::Success, Status::Succeeded) if own_status() => Fate::Happened,
        (Ending::Success, Status::Succeeded | Status::Running) => Fate::Hidden,
        _ => Fate::Missed,
    }
}

impl Happening<'_> {
    /// `own_status` has the commands whose status the line does not hide.
    pub fn fate(&self, status: Status, own_status: &std::collections::HashSet<usize>) -> Fate {
        match (self.event.header.options.ok, self.role) {
            // No rule may be impossible to satisfy in a harness that gives no status.
            (_, Role::Until(_) | Role::Unless(_)) if status == Status::Unknown => Fate::Happened,
            (Some(ok), _) => fate(ok, status, || self.command.is_none_or(|command| own_status.contains(&command))),
            (None, Role::Until(_) | Role::Unless(_)) if status == Status::Failed => Fate::Missed,
            (None, _) => Fate::Happened,
        }
    }
}

/// The bits as they will be when one command of a line runs. Of the commands before it, all count for `after`, and
/// those that must succeed for it to run count for `until` and `unless`.
pub fn before_command(
    history: &History,
    bits: Bits,
    line: &[Happening<'_>],
    facts: &Facts<'_>,
    command: usize,
) -> Bits {
    let earlier =
        line.iter().filter_map(|it| Some((it, it.command.filter(|at| facts.commands.list[*at].end < command)?)));
    let mut earlier = earlier.filter(|(it, _)| it.event.header.options.response.is_none()).peekable();
    let needed = earlier.peek().map(|_| facts.commands.needed_by(command)).unwrap_or_default();
    let counts = |(it, at): &(&Happening<'_>, usize)| match (it.event.header.options.ok, it.role) {
        (Some(Ending::Failure), role) => role == Role::After && !needed.contains(at),
        (_, role) => role == Role::After || needed.contains(at),
    };
    earlier.filter(counts).fold(bits, |bits, (it, _)| history.next(bits, it.role))
}
