//! The section "The gate" of `docs/zones.md`: which calls are refused in a context that is nearly full.

use super::levels::Levels;
use super::usage::UsageState;
use crate::selection::call::{Facts, WRITING_TOOLS};
use crate::selection::disk::Touch;

/// The `gate` of a level: how many gated calls still pass, and whether it acts when nobody attends.
#[derive(Clone, Copy, PartialEq)]
pub struct Gate {
    pub grace: u32,
    pub unattended: bool,
}

/// What a call does, as far as the gate tells calls apart.
#[derive(Clone)]
pub enum CallKind {
    Read,
    Shell,
    /// A write by a writing tool or a patch, to these paths within the project.
    Write(Vec<String>),
    NewSubagent,
}

impl CallKind {
    /// Classifies a call by its tool's names. A patch counts as a write because it also has the name `Edit`.
    pub fn of(call: &Facts) -> Self {
        let is_one_of = |tools: &[&str]| call.names.iter().any(|name| tools.contains(&name.raw.as_str()));
        if is_one_of(&WRITING_TOOLS) {
            Self::Write(call.touched.iter().map(Touch::name).collect())
        } else if is_one_of(&["Agent"]) {
            Self::NewSubagent
        } else if call.commands.is_empty() {
            Self::Read
        } else {
            Self::Shell
        }
    }
}

/// The number of calls that have used up grace.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct GraceCount(u32);

impl GraceCount {
    /// Returns whether the gate refuses a call, and counts a gated call that passes. It must not be asked about a call
    /// that a doc refuses, because such a call is not counted.
    pub fn refuses(&mut self, levels: &Levels, usage: &UsageState, kind: &CallKind, attended: bool) -> bool {
        let Some(gate) = levels.gate(usage) else { return false };
        let is_gated = match kind {
            CallKind::Read | CallKind::Shell => false,
            CallKind::Write(paths) => paths.iter().any(|path| !path.starts_with(".agents/runtime/handoff/")),
            CallKind::NewSubagent => true,
        };
        if !is_gated || usage.tokens.is_none() || !(attended || gate.unattended || usage.has_compacted) {
            return false;
        }
        let refuses = self.0 >= gate.grace;
        self.0 += u32::from(!refuses);
        refuses
    }
}
