//! Remembers what a call touches, and how the watched files were, from before it runs until it ends.
//!
//! The disk cannot show that afterwards: a file that the call has created exists, and one that it has deleted does not.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Input, Outcome, State, Verdict};
use crate::event::{AgentId, EventKind};
use crate::facts::touched::Touch;
use crate::facts::{Facts, MATCH_KEYS, PATH_KEYS};
use crate::lang::paths::Access;
use crate::os_path::{clean, slashed};
use crate::rules::select::early_results;
use crate::text::hash;

/// How many open calls are kept. A call that the user declines never ends, so the oldest are dropped.
pub const MOST_CALLS: usize = 32;
/// The touches of a call with more than this are not kept, and are worked out again at its end.
pub const MOST_TOUCHES: usize = 256;
/// How many paths other calls may change while one runs. Past that, nothing is put down to it.
const MOST_OTHERS: usize = 4096;

/// The calls that may change files and have not ended yet, the oldest first.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenCalls(Vec<OpenCall>);

/// One call that has not ended yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct OpenCall {
    key: u64,
    /// Each touch's access, whether it is of a folder, and the spellings of its path. It is empty if they were too many.
    touches: Vec<(Access, bool, Vec<String>)>,
    /// For each of those touches, the indices of the commands that make it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    commands: Vec<Vec<usize>>,
    /// The results that conditions on files and branches had before the call.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    early: BTreeMap<u64, bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub look: Option<Look>,
    /// Hashes of the paths that other calls have changed, or may have, since the look.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    others: BTreeSet<u64>,
    /// The agent that has made the call, until that agent goes on. A call that is still open then has been declined.
    #[serde(skip_serializing_if = "Option::is_none")]
    in_flight: Option<AgentId>,
}

/// Names what the host has seen of the watched files and of git before a call. Only the host can read it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Look {
    /// A hash of the watched globs, and the id of the stored listing of their files.
    pub listing: (u64, u64),
    /// The length of the log of git's `HEAD`.
    pub head_log: u64,
    /// The commit that an unfinished merge or rebase is bringing in.
    pub merging: Option<String>,
}

impl OpenCalls {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What was kept before this call ran.
    pub fn of(&self, facts: &Facts<'_>) -> Option<&OpenCall> {
        let key = (!self.is_empty()).then(|| key(facts))?;
        self.0.iter().find(|call| call.key == key)
    }
}

impl OpenCall {
    /// The touches that were found before the call ran, if they were kept.
    fn touches(&self) -> Option<Vec<Touch>> {
        let touch = |(at, (access, is_folder, paths)): (usize, &(Access, bool, Vec<String>))| Touch {
            commands: self.commands.get(at).cloned().unwrap_or_default(),
            ..Touch::new(paths.iter().map(PathBuf::from).collect(), *access, *is_folder)
        };
        (!self.touches.is_empty()).then(|| self.touches.iter().enumerate().map(touch).collect())
    }

    /// The facts of the call's end, with what was found before it ran. `None` if nothing was kept.
    pub fn restore<'a>(&self, facts: &Facts<'a>) -> Option<Facts<'a>> {
        let mut touches = self.touches().or_else(|| (!self.early.is_empty()).then(|| facts.touched.clone()))?;
        // A wildcard in a loop may stand for fewer commands now.
        let last = facts.commands.list.len().checked_sub(1);
        touches
            .iter_mut()
            .for_each(|it| it.commands = it.commands.iter().filter_map(|at| last.min(Some(*at))).collect());
        let mut restored = facts.with_touches(touches);
        restored.early.clone_from(&self.early);
        Some(restored)
    }

    /// Whether another call accounts for a change: it has touched that path, or a folder above it.
    pub fn is_by_another(&self, change: &Touch) -> bool {
        change.paths.iter().flat_map(|path| path.ancestors()).any(|path| self.others.contains(&path_hash(path)))
    }

    fn note_others(&mut self, touches: &[Touch]) {
        // To modify a folder, as `git restore .` does, says nothing of which files in it change.
        let is_vague = |touch: &Touch| touch.is_folder && touch.access == Access::Modify;
        let changed = touches.iter().filter(|touch| touch.access.changes() && !is_vague(touch) && self.look.is_some());
        self.others.extend(changed.flat_map(|touch| &touch.paths).map(|path| path_hash(path)));
        if self.others.len() > MOST_OTHERS {
            (self.look, self.others) = Default::default();
        }
    }
}

fn path_hash(path: &Path) -> u64 {
    hash(path.as_os_str().as_encoded_bytes())
}

/// Opens a call that is about to run and may change files, and closes one that has ended.
pub fn follow<'a>(input: &Input<'a>, outcome: &Outcome<'a>, state: &mut State) {
    let (event, touched, calls) = (input.event, &input.facts.touched, &mut state.open_calls.0);
    if matches!(event.kind, EventKind::Prompt(_) | EventKind::BatchEnd | EventKind::Stop { .. }) {
        calls.iter_mut().for_each(|call| drop(call.in_flight.take_if(|agent| *agent == event.agent.id)));
    }
    let runs = matches!(event.kind, EventKind::Before(_)) && !matches!(outcome.verdict, Verdict::Refuse(_));
    let is_kept = touched.len() <= MOST_TOUCHES;
    let early = if runs && is_kept {
        early_results(input.catalog, input.facts, &input.context(outcome))
    } else {
        BTreeMap::new()
    };
    let opens = runs
        && (input.look.is_some()
            || !early.is_empty()
            || (is_kept && touched.iter().any(|touch| touch.access.changes())));
    if !opens && (calls.is_empty() || event.kind.call().is_none()) {
        return;
    }
    let key = key(input.facts);
    calls.retain(|call| call.key != key);
    let changed = if runs { touched } else { input.facts.observed() };
    calls.iter_mut().filter(|call| call.in_flight.is_some()).for_each(|call| call.note_others(changed));
    if opens {
        let spelled = |touch: &Touch| touch.paths.iter().map(|path| path.to_string_lossy().into_owned()).collect();
        let touches = touched.iter().filter(|_| is_kept).map(|it| (it.access, it.is_folder, spelled(it))).collect();
        let (look, in_flight) = (input.look.cloned(), Some(event.agent.id.clone()));
        let has_commands = is_kept && !input.facts.commands.list.is_empty();
        let commands = touched.iter().filter(|_| has_commands).map(|touch| touch.commands.clone()).collect();
        let mut call = OpenCall { key, touches, commands, early, look, in_flight, others: BTreeSet::new() };
        let in_flight = calls.iter().filter(|other| other.in_flight.is_some() && input.look.is_some());
        in_flight.filter_map(OpenCall::touches).for_each(|touches| call.note_others(&touches));
        calls.push(call);
        calls.drain(..calls.len().saturating_sub(MOST_CALLS));
    }
}

/// A hash of what the events before and after one call have in common. Not every harness gives a call an id, and
/// another hook may rewrite its input, so the key also holds the paths and the command that the touches follow from.
pub fn key(facts: &Facts<'_>) -> u64 {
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
