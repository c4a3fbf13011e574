//! Rules out a doc that an event cannot trigger, without decoding its header.
//!
//! A doc's *needles* are literal texts, one of which is in every event that can trigger it. The *haystack* is the text
//! of an event. Both are folded to lower case.

/// Joins a doc's needles into the one string that the index stores.
pub fn joined(needles: Vec<String>) -> String {
    needles.into_iter().map(|needle| needle + "\0").collect()
}

/// Whether a haystack has one of the [`joined`] needles. Without a haystack nothing is ruled out.
pub fn may_fire(needles: &str, haystack: Option<&str>) -> bool {
    haystack.is_none_or(|haystack| needles.split_terminator('\0').any(|needle| haystack.contains(needle)))
}
