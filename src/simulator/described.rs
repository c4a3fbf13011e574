//! An event that a person describes: with flags, as a doc's example, or as a step of a scenario.

use std::path::Path;

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Value as Json, json};

use super::overlay_disk::OverlayDisk;
use crate::config::types::Listed;
use crate::event::{Agent, Beginning, Call, Cap, Channel, Event, EventKind, Measure, Status};
use crate::facts::disk::Disk;
use crate::harness::Harness;
use crate::lang::example::Example;
use crate::lang::node::Node;
use crate::lang::value::Lower;
use crate::os_path::clean;

/// An event in short form. It is parsed from flags or from YAML, and expands to a whole event.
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
    /// The text that the call replaces; the call is then an Edit
    #[arg(long, value_name = "TEXT")]
    pub old: Option<String>,
    /// Whether the call has succeeded; the event is then the one after the call
    #[arg(long, value_name = "BOOL")]
    #[serde(deserialize_with = "boolean")]
    pub ok: Option<bool>,
    /// The end of a turn, with the agent's last reply
    #[arg(long, value_name = "REPLY", num_args = 0..=1, default_missing_value = "", conflicts_with_all = ["file", "command", "tool", "prompt"])]
    #[serde(deserialize_with = "scalar")]
    pub stop: Option<String>,
    /// A name that the context carries, such as branch:main or env:CI=1
    #[arg(long, value_name = "NAME")]
    #[serde(deserialize_with = "one_or_many")]
    pub when: Vec<String>,
    /// The call is made by a subagent of this type
    #[arg(long, value_name = "TYPE")]
    pub agent: Option<String>,
    /// The zone that the context is in
    #[arg(long, value_name = "NAME")]
    pub zone: Option<String>,
    /// Files to take as existing.
    #[arg(skip)]
    pub exists: Listed<String>,
    /// The text that `file` has before the call.
    #[arg(skip)]
    pub contains: Option<String>,
    /// What the checks of docs say.
    #[arg(skip)]
    pub check: Option<CheckResult>,
    #[arg(skip)]
    pub event: Option<Moment>,
    /// The event's folder, relative to the one that it would be in otherwise.
    #[arg(skip)]
    #[serde(rename = "cwd")]
    pub folder: Option<String>,
}

words! {
    /// An `event` that is neither a call, a prompt nor a stop.
    Moment {
        Start = "start",
        Compact = "compact",
    }
}

words! {
    /// The result that a test states for the checks of docs.
    CheckResult {
        Pass = "pass",
        Fail = "fail",
    }
}

/// Reads a text, a number or a boolean as text.
fn scalar<'de, D: Deserializer<'de>>(from: D) -> Result<Option<String>, D::Error> {
    Json::deserialize(from).map(|json| Some(json.as_str().map_or_else(|| json.to_string(), str::to_owned)))
}

/// Reads a boolean, which in a header is text.
fn boolean<'de, D: Deserializer<'de>>(from: D) -> Result<Option<bool>, D::Error> {
    bool::lower(&Node::from_json(&scalar(from)?.into())).map(Some).map_err(|error| D::Error::custom(error.message))
}

fn one_or_many<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Listed::deserialize(from).map(|listed| listed.0)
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
    /// Reads a doc's example, which is one event or a sequence of them. An error says what is wrong with one.
    pub fn of_example(example: &Example) -> Result<Vec<Self>, String> {
        let all = example.event.as_array().map_or(std::slice::from_ref(&example.event), Vec::as_slice);
        let read = |json: &Json| {
            let described = Self::deserialize(json).map_err(|error| error.to_string())?;
            described.event(Path::new("/"), crate::harness::DEFAULT).map(|_| described)
        };
        if all.is_empty() { Err("the sequence is empty".into()) } else { all.iter().map(read).collect() }
    }

    /// Whether it describes no event.
    pub fn is_empty(&self) -> bool {
        [&self.file, &self.command, &self.prompt, &self.tool, &self.stop].iter().all(|given| given.is_none())
            && self.event.is_none()
    }

    /// Builds the event as `harness` would report it in the folder `base`. An error says why there is no such event.
    pub fn event(&self, base: &Path, harness: &dyn Harness) -> Result<Event, String> {
        let cwd = clean(&base.join(self.folder.as_deref().unwrap_or_default()));
        let is_call = self.file.is_some() || self.command.is_some() || self.tool.is_some();
        let kind = match (self.event, &self.prompt, &self.stop) {
            _ if self.is_empty() => {
                return Err("it needs a `file`, a `command`, a `prompt`, a `stop` or a `tool`".into());
            }
            (Some(Moment::Start), ..) => EventKind::Start(Beginning::Continued),
            (Some(Moment::Compact), ..) => EventKind::Compact { automatic: false },
            (_, Some(_), _) if is_call => return Err("it is both a prompt and a call".into()),
            (_, prompt, Some(_)) if is_call || prompt.is_some() => {
                return Err("it is both a stop and another event".into());
            }
            (_, Some(prompt), _) => EventKind::Prompt(prompt.clone()),
            (_, _, Some(reply)) => {
                EventKind::Stop { busy: false, reply: if reply == "true" { "" } else { reply }.into() }
            }
            _ => {
                let call = harness.profile().tools.call(self.tool_name().to_owned(), self.parameters(&cwd)?, &cwd);
                match self.response.is_some() || self.ok.is_some() {
                    true => self.answered(call),
                    false => EventKind::Before(call),
                }
            }
        };
        let agent =
            self.agent.as_ref().map(|kind| Agent::subagent(kind.clone(), Some(kind.clone()))).unwrap_or_default();
        Ok(Event { agent, ..event(kind, &cwd, harness) })
    }

    /// The end of the call. It has succeeded unless `ok` says otherwise.
    pub fn answered(&self, call: Call) -> EventKind {
        let response = json!(self.response.as_deref().unwrap_or_default());
        EventKind::After(Call { status: Status::of(self.ok != Some(false)), ..call }, response)
    }

    fn tool_name(&self) -> &str {
        let implied = if self.command.is_some() {
            "Bash"
        } else if self.old.is_some() {
            "Edit"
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
        let given = [
            ("file_path", file),
            ("command", self.command.clone()),
            ("old_string", self.old.clone()),
            (content_key, self.content.clone()),
        ];
        parameters.extend(given.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))));
        Ok(input)
    }

    /// The disk as this event assumes it.
    pub fn disk<'a>(&self, event: &Event, real: &'a dyn Disk) -> OverlayDisk<'a> {
        let mut disk = OverlayDisk::for_call(real, event, false);
        disk.present.extend(
            self.exists
                .0
                .iter()
                .chain(self.contains.as_ref().and(self.file.as_ref()))
                .map(|file| clean(&event.cwd.join(file))),
        );
        disk
    }
}
