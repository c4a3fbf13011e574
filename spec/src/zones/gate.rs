//! "The gate": which calls a full context is refused.

use super::levels::Levels;
use super::meter::Meter;

#[derive(Clone, Copy)]
pub struct Gate {
    pub grace: u32,
    pub unattended: bool,
}

#[derive(Clone, Copy)]
pub enum Act {
    Read,
    Shell,
    /// By a writing tool or a patch, to these paths within the project.
    Write(&'static [&'static str]),
    NewSubagent,
}

/// How many calls have used up grace.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Count(u32);

impl Count {
    /// For a call that no doc refuses.
    pub fn refuses(&mut self, levels: &Levels, meter: &Meter, act: Act, attended: bool) -> bool {
        let Some(gate) = levels.gate(meter) else { return false };
        let is_gated = match act {
            Act::Read | Act::Shell => false,
            Act::Write(paths) => paths.iter().any(|path| !path.starts_with(".agents/runtime/handoff/")),
            Act::NewSubagent => true,
        };
        if !is_gated || meter.tokens.is_none() || !(attended || gate.unattended || meter.has_compacted) {
            return false;
        }
        let refuses = self.0 >= gate.grace;
        self.0 += u32::from(!refuses);
        refuses
    }
}
