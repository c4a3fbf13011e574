//! Remembers what a call touches from before it runs until it ends.
//!
//! The disk cannot show that afterwards: a file that the call has created exists, and one that it has deleted does not.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Input, State, Verdict};
use crate::event::EventKind;
use crate::facts::touched::Touch;
use crate::facts::{Facts, MATCH_KEYS, PATH_KEYS};
use crate::lang::paths::Access;
use crate::os_path::{clean, slashed};
use crate::text::hash;

/// How many open calls are kept. A call that the user declines never ends, so the oldest are dropped.
pub const MOST_CALLS: usize = 32;
/// A call with more touches than this is not kept, and its touches are worked out again at its end.
pub const MOST_TOUCHES: usize = 256;

/// The calls that change files and have not ended yet, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenCalls(Vec<OpenCall>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct OpenCall {
    key: u64,
    /// Each touch's access, whether it is of a folder, and the spellings of its path.
    touches: Vec<(Access, bool, Vec<String>)>,
}

impl OpenCalls {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The touches that were found before this call ran, if they were kept.
    pub fn touches_of(&self, facts: &Facts<'_>) -> Option<Vec<Touch>> {
        let key = (!self.is_empty()).then(|| key(facts))?;
        let touches = self.0.iter().find(|call| call.key == key)?.touches.iter();
        Some(
            touches
                .map(|(access, is_folder, paths)| {
                    Touch::new(paths.iter().map(PathBuf::from).collect(), *access, *is_folder)
                })
                .collect(),
        )
    }
}

/// Opens a call that is about to run and changes files, and closes one that has ended.
pub fn follow(input: &Input<'_>, verdict: &Verdict, state: &mut State) {
    let (kind, touched, calls) = (&input.event.kind, &input.facts.touched, &mut state.open_calls.0);
    let opens = matches!(kind, EventKind::Before(_))
        && !matches!(verdict, Verdict::Refuse(_))
        && touched.len() <= MOST_TOUCHES
        && touched.iter().any(|touch| touch.access != Access::Read);
    if !opens && (calls.is_empty() || kind.call().is_none()) {
        return;
    }
    let key = key(input.facts);
    calls.retain(|call| call.key != key);
    if opens {
        let spelled = |touch: &Touch| touch.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let touches = touched.iter().map(|touch| (touch.access, touch.is_folder, spelled(touch))).collect();
        calls.push(OpenCall { key, touches });
        calls.drain(..calls.len().saturating_sub(MOST_CALLS));
    }
}

/// A hash of what the events before and after one call have in common. Not every harness gives a call an id, and
/// another hook may rewrite its input, so the key also holds the paths and the command that the touches follow from.
fn key(facts: &Facts<'_>) -> u64 {
    let (event, call) = (facts.event, facts.event.kind.call());
    let names = [event.agent.id.of_subagent(), call.and_then(|call| call.id.as_deref()), call.map(|call| &*call.tool)];
    let named = facts.matchable().filter(|value| MATCH_KEYS.contains(&value.key)).chain(&facts.patched);
    let hashes = named.map(|value| match PATH_KEYS.contains(&value.key) {
        true => hash(slashed(&clean(&event.cwd.join(&*value.text)))),
        false => hash(&*value.text),
    });
    // The order of the parameters must not count.
    names.into_iter().flatten().map(hash).chain(hashes).fold(0, u64::wrapping_add)
}
