//! An event that a person describes: with flags, as a doc's example, or as a step of a scenario.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::overlay_disk::OverlayDisk;
use crate::config::types::Listed;
use crate::event::{Agent, Cap, Channel, Event, EventKind, Measure};
use crate::facts::disk::Disk;
use crate::harness::Harness;
use crate::lang::example::Example;
use crate::os_path::clean;

/// A call or a prompt in short form. It is parsed from flags or from YAML, and expands to a whole event.
#[derive(Clone, Debug, Default, Deserialize, clap::Args)]
#[serde(default, deny_unknown_fields, expecting = "a map such as `file: src/a.rs` or `command: git push`")]
pub struct DescribedEvent {
    /// A call on this file: a Read, or with --content a Write
    #[arg(long, value_name = "PATH")]
    pub file: Option<String>,
    /// A shell command
    #[arg(long, value_name = "LINE")]
    pub command: Option<String>,
    /// The user's words
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["file", "command", "tool", "input", "content", "response"])]
    pub prompt: Option<String>,
    /// The tool's name
    #[arg(long, value_name = "NAME")]
    pub tool: Option<String>,
    /// The tool's parameters, as a JSON object
    #[arg(long, value_name = "JSON", value_parser = parse_json)]
    pub input: Option<Json>,
    /// The text that the call writes
    #[arg(long, value_name = "TEXT")]
    pub content: Option<String>,
    /// The tool's answer; the event is then the one after the call
    #[arg(long, value_name = "TEXT")]
    pub response: Option<String>,
    /// The call is made by a subagent of this type
    #[arg(long, value_name = "TYPE")]
    pub agent: Option<String>,
    /// The zone that the context is in
    #[arg(long, value_name = "NAME")]
    pub zone: Option<String>,
    /// Files to take as existing.
    #[arg(skip)]
    pub exists: Listed<String>,
    /// The event's folder, relative to the one that it would be in otherwise.
    #[arg(skip)]
    #[serde(rename = "cwd")]
    pub folder: Option<String>,
}

fn parse_json(text: &str) -> Result<Json, serde_json::Error> {
    serde_json::from_str(text)
}

/// A channel with room for everything, so that one step shows all that is due.
pub fn roomy(channel: Channel) -> Channel {
    let all = Some(Cap { size: usize::MAX, measure: Measure::Bytes });
    Channel { context: all, reason: all, ..channel }
}

/// An event that no harness has sent, with room for everything in its reply.
pub fn event(kind: EventKind, cwd: &Path, harness: &dyn Harness) -> Event {
    let channel =
        roomy(Channel { can_ask: harness.profile().has(crate::harness::Capability::Ask), ..Channel::default() });
    let attachments = harness.profile().mentions.in_event(&kind);
    Event { cwd: cwd.to_owned(), kind, channel, attachments, ..Event::default() }
}

impl DescribedEvent {
    /// Reads a doc's example, and builds its event in `base`, the folder that the doc's globs are relative to.
    pub fn of_example(example: &Example, base: &Path) -> Result<(Self, Event), String> {
        let described = Self::deserialize(&example.event).map_err(|error| error.to_string())?;
        let event = described.event(base, crate::harness::DEFAULT)?;
        Ok((described, event))
    }

    /// Whether it names no file, command, prompt or tool, and so describes no event.
    pub fn is_empty(&self) -> bool {
        [&self.file, &self.command, &self.prompt, &self.tool].iter().all(|given| given.is_none())
    }

    /// Builds the event as `harness` would report it in the folder `base`. An error says why there is no such event.
    pub fn event(&self, base: &Path, harness: &dyn Harness) -> Result<Event, String> {
        let cwd = clean(&base.join(self.folder.as_deref().unwrap_or_default()));
        let kind = match &self.prompt {
            _ if self.is_empty() => return Err("it needs a `file`, a `command`, a `prompt` or a `tool`".into()),
            Some(_) if self.file.is_some() || self.command.is_some() || self.tool.is_some() => {
                return Err("it is both a prompt and a call".into());
            }
            Some(prompt) => EventKind::Prompt(prompt.clone()),
            None => {
                let call = harness.profile().tools.call(self.tool_name().to_owned(), self.parameters(&cwd)?, &cwd);
                self.response
                    .as_ref()
                    .map_or(EventKind::Before(call.clone()), |response| EventKind::After(call, json!(response)))
            }
        };
        let agent =
            self.agent.as_ref().map(|kind| Agent::subagent(kind.clone(), Some(kind.clone()))).unwrap_or_default();
        Ok(Event { agent, ..event(kind, &cwd, harness) })
    }

    fn tool_name(&self) -> &str {
        let implied = if self.command.is_some() {
            "Bash"
        } else if self.content.is_some() {
            "Write"
        } else {
            "Read"
        };
        self.tool.as_deref().unwrap_or(implied)
    }

    fn parameters(&self, cwd: &Path) -> Result<Json, String> {
        let mut input = self.input.clone().unwrap_or(json!({}));
        let parameters = input.as_object_mut().ok_or("its `input` is not an object")?;
        let file = self
            .file
            .as_ref()
            .map(|file| clean(&cwd.join(crate::os_path::native(file))).to_string_lossy().into_owned());
        let content_key = if self.tool_name() == "Edit" { "new_string" } else { "content" };
        let given = [("file_path", file), ("command", self.command.clone()), (content_key, self.content.clone())];
        parameters.extend(given.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))));
        Ok(input)
    }

    /// The disk as this event assumes it.
    pub fn disk<'a>(&self, event: &Event, real: &'a dyn Disk) -> OverlayDisk<'a> {
        let mut disk = OverlayDisk::for_call(real, event, false);
        disk.present.extend(self.exists.0.iter().map(|file| clean(&event.cwd.join(file))));
        disk
    }
}
