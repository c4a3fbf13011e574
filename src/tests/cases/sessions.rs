//! Cases of whole sessions. Each input is an event, changes what later events meet, or shows a part of the state.

use std::path::Path;

use super::calls::{Project, call};
use super::host::{NotingHost, Surroundings};
use super::{check, first_word};
use crate::engine::handoff::Sheet;
use crate::engine::handoff::brief::Brief;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::event::*;
use crate::facts::Facts;
use crate::facts::touched::Touch;
use crate::facts::tree::PROJECT;
use crate::lang::paths::Access;
use crate::simulator::assumed_world::AssumedWorld;
use crate::testing::Rules;

const USERS_ROOT: &str = "home/.config/ctxroute";

struct Session {
    files: Vec<(String, String)>,
    /// Names as `when` takes them.
    names: Vec<String>,
    harness: Capabilities,
    /// What all events have in common.
    event: Event,
    around: Surroundings,
}

impl Session {
    /// A session in Claude Code, with a window of 1,000 tokens and no notices of deliveries.
    fn new() -> Self {
        let cap = Some(Cap { size: 10_000, measure: Measure::Bytes });
        let channel = Channel { context: cap, reason: cap, ..Channel::default() };
        let mut around = Surroundings::default();
        around.usage.window = Some(Window { tokens: 1000, source: WindowSource::Table });
        (around.handoff.folder, around.handoff.terminal) = (PROJECT.into(), Some("own".into()));
        Self {
            files: vec![("project/.ctxroute/config.yaml".into(), "showNotification: false".into())],
            names: Vec::new(),
            harness: crate::harness::DEFAULT.profile().for_engine(),
            event: Event { session: "s".into(), cwd: PROJECT.into(), channel, ..Event::default() },
            around,
        }
    }

    fn follow(&mut self, input: &str) -> Vec<String> {
        let (word, rest) = first_word(input);
        let ended = |status| Call { status, ..call("Bash", rest) };
        let kind = match (word, rest) {
            ("start", "") => EventKind::Start(Beginning::Fresh),
            ("start", "cleared") => EventKind::Start(Beginning::Cleared),
            ("start", "continued") => EventKind::Start(Beginning::Continued),
            ("prompt", _) => EventKind::Prompt(rest.into()),
            ("before", _) => EventKind::Before(call("Bash", rest)),
            ("after", _) => EventKind::After(ended(Status::Succeeded), "done".into()),
            ("failed", _) => EventKind::Failure(ended(Status::Failed), "error".into()),
            ("batch", "") => EventKind::BatchEnd,
            ("stop", _) => EventKind::Stop { busy: false, reply: rest.into() },
            ("compact", _) => EventKind::Compact { automatic: rest != "manual" },
            ("state", _) => {
                let state = serde_json::to_value(&*self.around.state.borrow()).unwrap();
                return vec![state.pointer(rest).map_or("nothing".into(), ToString::to_string)];
            }
            _ => {
                self.set(word, rest);
                return Vec::new();
            }
        };
        let (event, rules, project) =
            (Event { kind, ..self.event.clone() }, Rules::compile(&self.files), Project::new());
        let (names, texts) = (&self.names, Vec::new());
        let world = &AssumedWorld { names, texts, written: &[], disk: &project, beneath: &project, is_live: false };
        let (facts, harness) = (&Facts::read(&event, &project, Default::default()), self.harness);
        crate::engine::drive(
            facts,
            harness,
            &NotingHost { around: &self.around, rules: &rules, world, facts, harness },
        );
        self.around.notes.take()
    }

    fn set(&mut self, word: &str, value: &str) {
        let (around, event) = (&mut self.around, &mut self.event);
        let doc = |root: &str| {
            let (name, header) = first_word(value);
            (format!("{root}/docs/{name}.md"), format!("---\n{header}\n---\n<{name}>"))
        };
        match (word, value) {
            ("new", "session") => *self = Self::new(),
            ("forget", "") => _ = around.state.take(),
            ("doc", _) => self.files.push(doc("project/.ctxroute")),
            ("user-doc", _) => self.files.push(doc(USERS_ROOT)),
            ("config", _) => self.files.push((format!("{USERS_ROOT}/config.yaml"), value.into())),
            ("when", _) => self.names = vec![value.into()],
            ("harness", _) => self.harness = crate::harness::find(value).unwrap().profile().for_engine(),
            ("unannounced", "subagents") => self.harness.announces_subagents = false,
            ("unannounced", "compaction") => self.harness.announces_compaction = false,
            ("session", _) => event.session = value.into(),
            ("agent", _) => event.agent = Agent { id: value.to_owned().into(), kind: None },
            ("id", _) => {
                let (name, fingerprint) = first_word(value);
                event.id = Some(EventId { name: name.into(), fingerprint: fingerprint.parse().unwrap() });
            }
            ("frame", _) => event.channel.frame = value.parse().ok(),
            ("deferred", _) => event.channel.deferred = value.parse().unwrap(),
            ("attach", _) => event.attachments = vec![value.into()],
            ("rewind", "no") => event.rewind = Rewind::No,
            ("rewind", "yes") => event.rewind = Rewind::Yes,
            ("rewind", "unknown") => event.rewind = Rewind::NotYetKnown,
            ("rewind", "found") => around.is_cut = true,
            ("now", _) => around.now = value.parse().unwrap(),
            ("tokens", _) => around.usage.count = Some(TokenCount { tokens: value.parse().unwrap(), estimated: false }),
            ("attended", "") => around.usage.attended = true,
            ("never", "compacts") => around.usage.never_compacts = true,
            ("reply", "until-batch") => around.model_reply = ModelReply::UntilBatchEnd,
            ("reply", _) => around.model_reply = ModelReply::named(value),
            ("second", "hook") => around.has_second_hook.set(true),
            ("show", "loading") => around.shows_loading = true,
            ("show", "notices") => _ = self.files.remove(0),
            ("changes", _) => {
                let change = |name| Touch::new(vec![Path::new(PROJECT).join(name)], Access::Modify, false);
                around.changes = value.split_whitespace().map(change).collect();
            }
            ("brief", _) => {
                let brief: Brief = serde_json::from_str(value).unwrap();
                let folder = if brief.folder.is_empty() { PROJECT.into() } else { brief.folder.clone() };
                around.briefs.get_mut().push(Brief { has_ended: brief.terminal.is_none(), folder, ..brief });
            }
            ("sheet", _) => {
                let (session, changed) = first_word(value);
                let [path, task, text] = ["sheet", "task", "text"].map(|part| format!("{part}-of-{session}"));
                let changed = changed.parse().unwrap();
                around.handoff.sheets.push(Sheet { path, task, session: session.into(), text, changed });
            }
            _ => panic!("`{word} {value}` means nothing"),
        }
    }
}

fn sessions_of(name: &str) {
    let mut session = Session::new();
    check(name, |input| session.follow(input));
}

#[test]
fn selection() {
    sessions_of("selection");
}

#[test]
fn history() {
    sessions_of("history");
}

#[test]
fn contexts() {
    sessions_of("contexts");
}

#[test]
fn handoff() {
    sessions_of("handoff");
}
