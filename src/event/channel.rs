//! How much the reply to an event can carry.

/// What the reply to an event can carry.
#[derive(Clone, Copy, Debug, Default)]
pub struct Channel {
    /// Room for text that the model reads. `None` if the event cannot reach it.
    pub context: Option<Cap>,
    /// Up to this many bytes wait for the call's answer, where the harness keeps text longer.
    pub deferred: usize,
    /// Room for the reason of a refusal.
    pub reason: Option<Cap>,
    /// Whether the model may never be shown that reason.
    pub reason_hidden: bool,
    /// Whether the harness can put a call to the user.
    pub can_ask: bool,
    /// The number of this run, counted from 1, where the hook is declared several times to carry more.
    pub frame: Option<usize>,
}

/// The most text that one field of a reply may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    pub size: usize,
    pub measure: Measure,
}

/// What a harness counts the size of a text in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Utf16,
    Bytes,
}

impl Measure {
    pub fn of_char(self, c: char) -> usize {
        match self {
            Self::Utf16 => c.len_utf16(),
            Self::Bytes => c.len_utf8(),
        }
    }

    pub fn of(self, text: &str) -> usize {
        if text.is_ascii() { text.len() } else { text.chars().map(|c| self.of_char(c)).sum() }
    }
}
