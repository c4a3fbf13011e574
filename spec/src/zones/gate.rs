//! "The gate": which calls a full context is refused.

use super::levels::Levels;
use super::usage::UsageState;

#[derive(Clone, Copy)]
pub struct Gate {
    pub grace: u32,
    pub unattended: bool,
}

#[derive(Clone, Copy)]
pub enum CallKind {
    Read,
    Shell,
    /// By a writing tool or a patch, to these paths within the project.
    Write(&'static [&'static str]),
    NewSubagent,
}

/// How many calls have used up grace.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct GraceCount(u32);

impl GraceCount {
    /// For a call that no doc refuses.
    pub fn refuses(&mut self, levels: &Levels, usage: &UsageState, kind: CallKind, attended: bool) -> bool {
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
