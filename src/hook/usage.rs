//! Makes sure that the usage which the engine reads is current, and learns a model's window from its compactions.

use std::time::Duration;

use crate::event::usage_state::UsageState;
use crate::event::{Event, EventKind};
use crate::harness::usage::PayloadDetails;
use crate::harness::usage::reader::UsageReader;
use crate::lang::{Code, Problem};
use crate::platform;
use crate::rules::CurrentZone;
use crate::store::journal::Journal;

/// How long a run waits for the harness to write the model's latest reply to the transcript.
const LAG: Duration = Duration::from_millis(200);

/// Prepares for the engine to read the usage: waits for a transcript that lags, or learns a window from a compaction.
pub fn prepare(event: &Event, reader: UsageReader<'_>, journal: &Journal) {
    match &event.kind {
        EventKind::BatchEnd => await_transcript(event, reader),
        kind if kind.ends_call() && reader.details.sent.is_some() => await_transcript(event, reader),
        EventKind::Compact { automatic: true } => {
            if let Err(error) = learn_window(event, reader) {
                let message = format!("the window cannot be recorded: {error}");
                journal.problem(&Problem::without_place(Code::BadState, message));
            }
        }
        _ => {}
    }
}

/// Waits for a transcript that is one reply behind. It does so only from the first level on, where the lag matters.
fn await_transcript(event: &Event, reader: UsageReader<'_>) {
    let (reported, mut usage) = (reader.read_usage(), UsageState::default());
    usage.read(&reader.usage(&reported), &event.kind, 0);
    // The user's enforced docs go by the user's own zones, so those count too.
    let all_settings = [reader.workspace.settings(), &reader.workspace.users.settings];
    if reported.lags && all_settings.iter().any(|settings| CurrentZone::of(&settings.zones, &usage).place > 0) {
        platform::wait_while(LAG, || reader.read_usage().lags);
    }
}

fn learn_window(event: &Event, reader: UsageReader<'_>) -> std::io::Result<()> {
    // The payload of a compaction may not name the model, so it is taken from the context's last event.
    let last = reader.session.read().ok().and_then(|mut state| state.models.remove(&event.agent.id));
    let (model, reported_window) = last.unzip();
    let model = model.unwrap_or_else(|| reader.details.model.clone());
    let reader =
        UsageReader { details: &PayloadDetails { model, reported_window, ..reader.details.clone() }, ..reader };
    reader.learn_from_compaction(&reader.read_usage())
}
