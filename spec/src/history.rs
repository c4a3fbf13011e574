//! The section "History" of `LANGUAGE.md`: what arms a doc, and what disarms it.
//!
//! Patterns are the business of [`crate::selection`], so an event here asks for one [`Deed`] by its name.

pub mod line;
pub mod session;
pub mod stop;

use std::collections::BTreeSet;

use crate::selection::Word;

/// What an event can ask for: a simple command, a write to a file, or a prompt.
#[derive(Clone, Copy, PartialEq)]
pub enum Deed {
    Command(Word),
    Write(Word),
    Prompt(Word),
}

/// A value of the key `ok`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wanted {
    True,
    False,
    Any,
}

/// How a deed has ended, as far as its call shows.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Succeeded,
    /// The call has succeeded, which it might have done without this command.
    Hidden,
    Failed,
    /// The harness gives no status.
    Unknown,
    /// The deed stands before the trigger in a call that is being decided.
    Ahead {
        must_succeed: bool,
    },
}

impl Wanted {
    /// Whether `ok` is met in a header.
    pub fn is_met_by(self, ending: Ending) -> bool {
        matches!((self, ending), (Self::Any, _) | (Self::True, Ending::Succeeded) | (Self::False, Ending::Failed))
    }
}

/// An event of `after`, `until` or `unless`.
#[derive(Clone, Copy)]
pub struct Event {
    pub deed: Deed,
    pub ok: Option<Wanted>,
}

impl Event {
    fn arms(&self, deed: Deed, ending: Ending) -> bool {
        self.deed == deed
            && match (self.ok.unwrap_or(Wanted::Any), ending) {
                (ok, Ending::Ahead { must_succeed }) => ok != Wanted::False || !must_succeed,
                (ok, _) => ok.is_met_by(ending),
            }
    }

    fn disarms(&self, deed: Deed, ending: Ending) -> bool {
        self.deed == deed
            && match (self.ok, ending) {
                (ok, Ending::Ahead { must_succeed }) => ok != Some(Wanted::False) && must_succeed,
                (_, Ending::Unknown) => true,
                (None, _) => ending != Ending::Failed,
                (Some(ok), _) => ok.is_met_by(ending),
            }
    }
}

/// A value of the key `within`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Span {
    Turn,
    Session,
    Context,
}

/// The history keys of a doc. An empty list stands for an absent key, and a flat one is held as one group.
#[derive(Clone, Default)]
pub struct History {
    pub after: Vec<Event>,
    pub until: Vec<Vec<Event>>,
    pub unless: Vec<Vec<Event>>,
    pub within: Option<Span>,
}

/// What has happened in one span. Groups are named by their indices.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Bits {
    after: bool,
    until: BTreeSet<usize>,
    unless: BTreeSet<usize>,
    /// The calls that were in flight when the doc was last armed.
    too_early: BTreeSet<Word>,
}

impl History {
    pub fn span(&self, has_stop: bool) -> Span {
        match self.within {
            Some(span) => span,
            None if has_stop => Span::Turn,
            None if !self.after.is_empty() => Span::Session,
            None => Span::Context,
        }
    }

    pub fn is_armed(&self, bits: &Bits) -> bool {
        let is_done = |groups: &[Vec<Event>], met: &BTreeSet<usize>| !groups.is_empty() && met.len() == groups.len();
        (self.after.is_empty() || bits.after)
            && !is_done(&self.until, &bits.until)
            && !is_done(&self.unless, &bits.unless)
    }

    /// Returns the groups of `until` that have yet to happen.
    pub fn owed(&self, bits: &Bits) -> Vec<usize> {
        (0..self.until.len()).filter(|group| !bits.until.contains(group)).collect()
    }

    /// Lets one deed happen. `call` is the id of its call, and `others` are those of the other calls in flight.
    pub fn happen(&self, bits: &mut Bits, deed: Deed, ending: Ending, call: Option<Word>, others: &BTreeSet<Word>) {
        if self.after.iter().any(|event| event.arms(deed, ending)) {
            (bits.after, bits.until, bits.too_early) = (true, BTreeSet::new(), others.clone());
        }
        let met = |groups: &[Vec<Event>]| -> Vec<usize> {
            (0..groups.len()).filter(|&group| groups[group].iter().any(|event| event.disarms(deed, ending))).collect()
        };
        if call.is_none_or(|call| !bits.too_early.contains(call)) {
            bits.until.extend(met(&self.until));
        }
        bits.unless.extend(met(&self.unless));
    }
}
