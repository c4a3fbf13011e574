//! What a harness lets be known of the conversation around an event.

use std::collections::BTreeSet;

/// The reply of the model that a call belongs to. The model has seen no result of the other calls in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ModelReply {
    /// The harness does not let this be told, so each call counts as a reply of its own.
    #[default]
    Unknown,
    /// The reply lasts until the harness reports the end of its batch of calls.
    UntilBatchEnd,
    /// A hash of something that the calls of one reply have in common.
    Named(u64),
}

impl ModelReply {
    pub fn named(name: impl AsRef<[u8]>) -> Self {
        Self::Named(crate::text::hash(name))
    }
}

/// Whether a conversation was taken back to an earlier point just before an event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Rewind {
    #[default]
    No,
    Yes,
    /// The transcript will show that once the model has replied, as a [`Continuity`].
    NotYetKnown,
}

/// What a transcript shows of the turns that may have followed a rewind.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Continuity {
    /// Nothing has left the conversation, or nothing shows that it has.
    Unbroken,
    /// The conversation holds just the docs whose bodies have these hashes.
    Holds(BTreeSet<u64>),
}
