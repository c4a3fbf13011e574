//! `ctxroute cues`: tells a harness's plugin or mod what to show or do now, so that the plugin itself decides nothing.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::{Location, print_json};
use crate::engine::zones;
use crate::event::AgentId;
use crate::platform::Env;
use crate::store::session::SessionFile;

/// Print what a plugin is to show or do now in a session, as JSON
#[derive(clap::Args)]
pub struct Cues {
    session: String,
    /// The turn has ended
    #[arg(long)]
    idle: bool,
}

impl Cues {
    pub fn run(self, env: &Arc<Env>) -> Result<ExitCode> {
        let workspace = Location::default().workspace(env)?;
        let file = SessionFile::new(workspace.state_dir(), &self.session);
        let lock = file.lock()?;
        let mut state = file.read()?;
        let settings = workspace.settings();
        let zone_state = state
            .zones
            .get(&AgentId::Main)
            .filter(|zone_state| settings.handoff.zone_row && zone_state.usage.count.is_some());
        let row = zone_state.map(|zone_state| {
            format!("{}: {}", zone_state.zone, zones::describe(&zone_state.shown_usage(), &settings.zones.shown))
        });
        let plugin_actions = &mut state.handoff.plugin_actions;
        let taken = [
            plugin_actions.toast.take(),
            plugin_actions.suggestion.take_if(|_| self.idle),
            plugin_actions.restart.take_if(|_| self.idle),
        ];
        // Commit before printing: a missed restart can be typed by hand, but a repeated one would clear a session that
        // is at work.
        if taken.iter().any(Option::is_some) {
            file.stage(&lock, &state)?.commit()?;
        }
        let [toast, suggestion, restart] = taken;
        print_json(&json!({"toast": toast, "suggestion": suggestion, "restart": restart, "row": row}))
            .map(|()| ExitCode::SUCCESS)
    }
}
