//! Gathers what the engine's handoff needs from outside the session, and carries out what it decides.

use super::run::Run;
use super::{sheets, snapshot};
use crate::engine::handoff::wash::{self, Command};
use crate::engine::handoff::{Effect, HandoffInputs};
use crate::event::EventKind;
use crate::harness::profile::Restart;
use crate::harness::{Capability, Moment, skills};
use crate::lang::{Code, Problem};
use crate::platform;
use crate::store::briefs::Briefs;
use crate::words::Word;

impl Run<'_, '_> {
    fn briefs(&self) -> Briefs {
        Briefs::new(self.workspace.state_dir())
    }

    /// `None` in a subagent, which hands nothing on.
    pub(super) fn handoff_inputs(&self, now: u64, problems: &mut Vec<Problem>) -> Option<HandoffInputs> {
        let (event, workspace, profile) = (self.event, self.workspace, self.writer.harness.profile());
        if !event.agent.is_main() || !workspace.settings().enabled {
            return None;
        }
        let mut inputs =
            HandoffInputs { sigil: profile.sigil, new_session: profile.new_session, ..HandoffInputs::default() };
        let command =
            if let EventKind::Prompt(prompt) = &event.kind { wash::command(prompt).map(|(it, _)| it) } else { None };
        let is_typed_as_skill =
            matches!(&event.kind, EventKind::Prompt(prompt) if prompt.trim_start().starts_with(profile.sigil));
        inputs.is_users_command = is_typed_as_skill
            && command.is_some_and(|command| skills::is_users_own(profile, workspace, command.word()));
        let command = command.filter(|_| !inputs.is_users_command);
        if command.is_none()
            && !matches!(event.kind, EventKind::Start(_) | EventKind::Compact { .. } | EventKind::Stop { .. })
        {
            return Some(inputs);
        }
        inputs.can_stop_compaction = profile.has(Capability::StopCompaction);
        inputs.folder = workspace.project.real_top.to_string_lossy().into_owned();
        inputs.terminal = self.writer.harness.process(&workspace.env).map(platform::process_name);

        inputs.no_restart = match workspace.env.get("CTXROUTE_AUTO_RESTART") {
            Some(switch) if switch == "0" => Some("`CTXROUTE_AUTO_RESTART` is 0"),
            _ => (profile.restart == Restart::Never).then_some("this harness cannot start one by itself"),
        };
        let mut failures = Vec::new();
        if matches!(event.kind, EventKind::Start(_)) || command == Some(Command::Wash) {
            let mut unreadable = Vec::new();
            inputs.briefs = self.briefs().all(now, &mut unreadable);
            failures.extend(unreadable.iter().map(|(file, error)| format!("the brief {} {error}", file.display())));
        }
        if !matches!(event.kind, EventKind::Stop { .. }) && command != Some(Command::Wash) {
            inputs.sheets = sheets::active(workspace);
        }
        if command == Some(Command::Handoff) {
            failures.extend(
                sheets::prepare(workspace, "")
                    .err()
                    .map(|error| format!("the folder of task sheets cannot be made: {error}")),
            );
        }
        // A folder that is gone has nothing to tell.
        if matches!(event.kind, EventKind::Compact { .. }) && event.cwd.is_dir() {
            let state = self.file.read().unwrap_or_default();
            let written = snapshot::write(workspace, &event.session, &state, &inputs.sheets);
            let tokens = self.reader.read_usage().count.map(|count| count.tokens);
            let entry = serde_json::json!({"session": event.session, "automatic": matches!(event.kind, EventKind::Compact { automatic: true }), "tokens": tokens, "snapshot": written.as_ref().ok()});
            self.journal.compaction(entry);
            inputs.snapshot = Some(written);
        }
        problems.extend(failures.into_iter().map(|failure| Problem::without_place(Code::BadHandoff, failure)));
        Some(inputs)
    }

    /// Before the user is told that a brief is saved. An error is for the user.
    pub(super) fn save_briefs(&self, effects: &[Effect]) -> Result<(), String> {
        let mut briefs =
            effects.iter().filter_map(|effect| if let Effect::Save(brief) = effect { Some(brief) } else { None });
        briefs.try_for_each(|brief| self.briefs().save(brief)).map_err(|error| {
            format!("the brief could not be saved, so copy it before you start a new session: {error}")
        })
    }

    /// After the commit, so that a kill leaves a brief waiting and never loses one.
    pub(super) fn settle_briefs(&self, effects: &[Effect]) {
        for effect in effects {
            let done = match effect {
                Effect::Save(_) => Ok(()),
                Effect::Delivered(brief) => self.briefs().save(brief),
                Effect::Discard(id) => self.briefs().discard(id),
            };
            if let Err(error) = done {
                self.journal.error("bad-handoff", &format!("a brief cannot be updated: {error}"));
            }
        }
    }

    /// Once for each user, at the first start that a person sees.
    pub(super) fn introduction(&self) -> Option<String> {
        let (marker, profile) = (self.workspace.dirs.state.join("introduced"), self.writer.harness.profile());
        let is_framed = profile.at(Moment::Start).is_some_and(|hook| hook.is_framed);
        let is_seen = matches!(self.event.kind, EventKind::Start(_))
            && self.event.agent.is_main()
            && !self.is_implied
            && self.frame.map_or(!is_framed, |frame| frame == 1)
            && !marker.exists()
            && self.reader.read_usage().attended;
        is_seen
            .then(|| platform::open_private(&marker, std::fs::File::options().write(true).create_new(true)).ok())??;
        Some(format!(
            "ctxroute: you and the agent will be told as the context fills up. Then {0}wash has it write a brief, and {1} starts \
             afresh from that. See {0}wash help. This note is shown once.",
            profile.sigil, profile.new_session
        ))
    }
}
