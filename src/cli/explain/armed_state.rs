//! Says where a doc with a history stands: whether it is armed, by what, and what is still owed.

use std::fmt;

use serde::Serialize;

use crate::engine::{State, history};
use crate::event::AgentId;
use crate::lang::Key;
use crate::lang::history::Bits;
use crate::rules::Doc;
use crate::rules::evidence::Hit;
use crate::text::{counted, printable};

/// The history of one doc, as it was before the event that is explained.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ArmedState<'a> {
    pub doc: &'a str,
    armed: bool,
    within: String,
    /// The event that has armed it, in words.
    armed_by: Option<String>,
    /// When that was, in seconds since the epoch.
    armed_at: Option<u64>,
    owed: Option<String>,
    #[serde(skip)]
    disarmed_by: Option<Key>,
}

impl<'a> ArmedState<'a> {
    /// `None` if the doc has no history.
    pub fn of(doc: &'a Doc, state: &State, agent: &AgentId) -> Option<Self> {
        Self::with(doc, history::record(state, agent, doc).map(|record| record.bits).unwrap_or_default(), state, agent)
    }

    /// The standing by which a doc was selected, for which the earlier commands of the line count too.
    pub fn of_hit(hit: &Hit<'a>, state: &State, agent: &AgentId) -> Option<Self> {
        Self::with(hit.doc, hit.bits, state, agent)
    }

    fn with(doc: &'a Doc, bits: Bits, state: &State, agent: &AgentId) -> Option<Self> {
        let own = doc.header.history.as_ref()?;
        let (armed_by, armed_at) = history::record(state, agent, doc).and_then(|record| record.cause.clone()).unzip();
        let armed_by = armed_by.or_else(|| bits.after.then(|| "this very call or prompt".into()));
        let (disarmed_by, within) = (own.disarmed_by(bits), doc.header.within().to_string());
        let armed = disarmed_by.is_none();
        Some(Self {
            doc: &doc.label,
            armed,
            within,
            armed_by: armed_by.filter(|_| armed),
            armed_at,
            owed: own.owed(bits).filter(|_| armed),
            disarmed_by,
        })
    }
}

impl fmt::Display for ArmedState<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ago = |at: u64| match crate::platform::now().as_secs().saturating_sub(at) as usize {
            seconds @ ..120 => format!(", {} ago", counted(seconds, "second")),
            seconds => format!(", {} ago", counted(seconds / 60, "minute")),
        };
        match (self.disarmed_by, &self.armed_by) {
            (Some(Key::After), _) => write!(f, "not armed in this {} yet", self.within)?,
            (Some(key), _) => write!(f, "disarmed by its `{key}`")?,
            (None, Some(cause)) => {
                write!(f, "armed by {}{}", printable(cause), self.armed_at.map(ago).unwrap_or_default())?
            }
            (None, None) => write!(f, "armed from the start of the {}", self.within)?,
        }
        self.owed.iter().try_for_each(|owed| write!(f, "; still owed: {}", printable(owed)))
    }
}
