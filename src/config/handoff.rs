//! `snapshot`, `autoRestart` and `handoff`.

use schemars::JsonSchema;
use serde::Deserialize;

use crate::config::types::Ranged;

/// Both commands are text for the agent. ctxroute runs neither.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Snapshot {
    /// From this zone on, the agent is told to save its state and ask for a new session.
    pub zone: Option<String>,
    /// How it saves its state. Without one it writes a brief.
    pub command: Option<String>,
    /// What the next session is told to run.
    pub resume_command: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct AutoRestart {
    /// How many restarts may follow each other without a typed prompt. 0 turns them off.
    pub max_consecutive_restarts: Option<Ranged<0, 100>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Handoff {
    /// Stop an automatic compaction too if no snapshot can be written. That can strand a full session.
    pub gate_compaction: bool,
    /// Have `init` install Claude Code's mod, even without `autoRestart`.
    pub r#mod: bool,
    /// Have the mod draw the zone in a row above the prompt.
    pub zone_row: bool,
}

impl crate::config::Config {
    /// 0 without `autoRestart`.
    pub fn most_restarts(&self) -> u64 {
        self.auto_restart.as_ref().map_or(0, |restart| restart.max_consecutive_restarts.map_or(2, |most| most.0))
    }

    /// Whether the agent may ask for a new session.
    pub fn resets(&self) -> bool {
        self.snapshot.command.is_some() || self.most_restarts() > 0
    }

    pub fn wants_mod(&self) -> bool {
        self.most_restarts() > 0 || self.handoff.r#mod || self.handoff.zone_row
    }
}
