//! What a session remembers until the user's next prompt: which docs the user has allowed, and which have held a stop.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use crate::event::AgentId;
use crate::rules::Doc;

/// How many `allow` lines of one prompt count, and how long a name in one may be.
const MOST_ALLOWED: usize = 64;
const LONGEST_NAME: usize = 300;

/// The state of the current turn.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Turn {
    /// The names that the prompt has on lines of the form `allow NAME`.
    allowed: BTreeSet<String>,
    /// How many stops of each agent each doc has met, by the doc's label.
    pub holds: BTreeMap<AgentId, BTreeMap<String, u8>>,
}

/// The name by which the user allows a doc: its path within its folder of docs, without `.md`.
pub fn name_of(doc: &Doc) -> &str {
    doc.name.trim_end_matches(".md")
}

impl Turn {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Reads the `allow` lines of the user's prompt. Backticks and a final full stop are no part of a name.
    pub fn read_prompt(&mut self, prompt: &str) {
        let lines = prompt.lines().filter_map(|line| line.trim().trim_matches(['`', '.']).split_once([' ', '\t']));
        let names = lines.filter(|(word, name)| word.eq_ignore_ascii_case("allow") && name.len() <= LONGEST_NAME);
        let name = |(_, name): (_, &str)| name.trim().trim_matches('`').trim_end_matches(".md").to_lowercase();
        self.allowed = names.map(name).take(MOST_ALLOWED).collect();
    }

    pub fn allows(&self, doc: &Doc) -> bool {
        [name_of(doc), doc.label.trim_end_matches(".md")].iter().any(|name| self.allowed.contains(&name.to_lowercase()))
    }
}
