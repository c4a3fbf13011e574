//! The config's `wrapUp` key, and the settings that it resolves to.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::types::{CommandLine, Groups, Ranged, Written};
use super::{Skill, Unused};
use crate::lang::keys::Keys;
use crate::lang::paths::Paths;
use crate::lang::rule::{Name, Rule};
use crate::lang::{Header, Pattern, Span};

const MESSAGE: &str = "The context is {percent}% full. Before you stop, write down what this session has learned and the next \
                       one will need: in the project's docs, or as ctxroute docs.";

/// Wrap-up holds the end of a turn in a nearly full context, until judges say that what the agent has learned is
/// written down.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct WrapUp {
    /// Turns wrap-up on.
    pub enabled: bool,
    /// The usage, in percent of the window, from which a stop may be held.
    pub at_percent: Option<Ranged<1, 99>>,
    /// How many stops are held at most before the turn is allowed to end.
    pub max_nudges: Option<Ranged<1, 20>>,
    /// How long a judge may run before it counts as broken.
    pub judge_timeout_seconds: Option<Ranged<1, 540>>,
    /// What the agent is told when a stop is held. `{percent}` stands for the usage in percent of the window.
    pub message: Option<String>,
    /// A file that holds the message, relative to the config. It is ignored if `message` is set.
    pub message_file: Option<PathBuf>,
    /// The programs that decide whether the turn may end, each under a name of your choice.
    pub judges: IndexMap<String, Judge>,
    #[serde(rename = "note")]
    _note: Unused,
}

/// A program that exits 0 if the turn may end. `match`, `rules`, `paths` and their filters say which files it is about.
/// Without a trigger, it is about all files.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Judge {
    /// The program and its arguments. No shell reads them.
    pub command: CommandLine,
    #[serde(default)]
    r#match: Written<Vec<Pattern>>,
    #[serde(default)]
    rules: Written<Vec<Rule>>,
    #[serde(default)]
    paths: Written<Paths>,
    #[serde(default)]
    scope: Written<Groups>,
    #[serde(default)]
    exclude: Written<Vec<Pattern>>,
    keys: Option<Written<Keys>>,
    #[serde(rename = "note")]
    _note: Unused,
}

/// What `wrapUp` resolves to.
#[derive(Clone, Debug)]
pub struct WrapUpSettings {
    pub enabled: bool,
    pub at_percent: u64,
    pub max_nudges: u64,
    pub judge_timeout_seconds: u64,
    pub message: String,
    /// The file whose text is to replace the built-in `message`. This layer reads no file, so the loader does that.
    pub message_file: Option<PathBuf>,
    pub judges: IndexMap<String, JudgeSettings>,
}

/// What one entry of `wrapUp.judges` resolves to.
#[derive(Clone, Debug)]
pub struct JudgeSettings {
    pub command: Vec<String>,
    /// The judge's perimeter, as a header that fires on the files which the judge is about.
    pub perimeter: Header,
}

impl WrapUp {
    pub(super) fn into_settings(self) -> WrapUpSettings {
        WrapUpSettings {
            enabled: self.enabled,
            at_percent: self.at_percent.map_or(70, |percent| percent.0),
            max_nudges: self.max_nudges.map_or(3, |nudges| nudges.0),
            judge_timeout_seconds: self.judge_timeout_seconds.map_or(120, |seconds| seconds.0),
            message_file: self.message_file.filter(|_| self.message.is_none()),
            message: self.message.unwrap_or_else(|| MESSAGE.into()),
            judges: self.judges.into_iter().map(|(name, judge)| (name, judge.into_settings())).collect(),
        }
    }
}

impl Judge {
    fn into_settings(self) -> JudgeSettings {
        let Self { command, r#match, rules, paths, scope, exclude, keys, .. } = self;
        let as_skill = Skill { r#match, rules, scope, exclude, keys, ..Skill::default() };
        let mut perimeter = Header { paths: paths.0.0, ..as_skill.into_header() };
        if perimeter.rules.is_empty() && perimeter.paths.is_empty() {
            perimeter.tools.push(Name { text: "*".into(), span: Span::default() });
        }
        JudgeSettings { command: command.0, perimeter }
    }
}
