//! Rules out, without decoding its header, a doc that an event cannot trigger.

pub fn joined(needles: Vec<String>) -> String {
    needles.into_iter().map(|needle| needle + "\0").collect()
}

/// Whether a haystack has one of the [`joined`] needles. Without a haystack nothing is ruled out.
pub fn may_fire(needles: &str, haystack: Option<&str>) -> bool {
    haystack.is_none_or(|haystack| needles.split_terminator('\0').any(|needle| haystack.contains(needle)))
}
