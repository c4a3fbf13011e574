//! How much the reply to an event can carry.

/// What the reply to an event can carry, which depends on the harness and the kind of event.
#[derive(Clone, Copy, Debug, Default)]
pub struct Channel {
    /// The room for text that the model reads. It is `None` if the reply cannot reach the model.
    pub context: Option<Cap>,
    /// An outbox of up to this many bytes is left for the end of the call, where the harness keeps text for longer.
    pub deferred: usize,
    /// The room for the reason of a refusal. It is `None` if the reply can carry no reason.
    pub reason: Option<Cap>,
    /// Whether the harness may keep that reason from the model, so that its docs must go through the outbox too.
    pub reason_hidden: bool,
    /// Whether the harness can ask the user to allow a call.
    pub can_ask: bool,
    /// The number of this frame, counted from 1, if the hook runs several times for one event to carry more text.
    pub frame: Option<usize>,
}

impl Channel {
    /// Whether this run of the hook is the first for its event, or the only one.
    pub fn is_first_frame(&self) -> bool {
        self.frame.is_none_or(|frame| frame == 1)
    }
}

/// The most text that one field of a reply may hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cap {
    pub size: usize,
    pub measure: Measure,
}

/// The unit in which a harness counts the size of a text.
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
