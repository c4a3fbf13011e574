//! `wrapUp`.

use std::path::PathBuf;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::types::{CommandLine, Groups, Ranged, Written};
use super::{Skill, Unused};
use crate::lang::keys::Keys;
use crate::lang::paths::Paths;
use crate::lang::rule::Rule;
use crate::lang::{Header, Pattern};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct WrapUp {
    /// Hold the end of a turn until the judges pass.
    pub enabled: bool,
    /// From this fill of the usable window on.
    pub at_percent: Option<Ranged<1, 99>>,
    /// How often a stop is held before it is let through.
    pub max_nudges: Option<Ranged<1, 20>>,
    pub judge_timeout_seconds: Option<Ranged<1, 540>>,
    /// What the agent is told. `{percent}` stands for the fill.
    pub message: Option<String>,
    /// A file that holds the message, relative to the config.
    pub message_file: Option<PathBuf>,
    /// By name.
    pub judges: IndexMap<String, Judge>,
    #[serde(rename = "note")]
    _note: Unused,
}

/// A program, and the perimeter in which it judges. Without a trigger that is everything.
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

impl WrapUp {
    pub fn at_percent(&self) -> u64 {
        self.at_percent.map_or(70, |percent| percent.0)
    }

    pub fn max_nudges(&self) -> u64 {
        self.max_nudges.map_or(3, |nudges| nudges.0)
    }

    pub fn timeout_seconds(&self) -> u64 {
        self.judge_timeout_seconds.map_or(120, |seconds| seconds.0)
    }
}

impl Judge {
    pub fn perimeter(&self) -> Header {
        let Self { r#match, rules, paths, scope, exclude, keys, .. } = self.clone();
        Header { paths: paths.0.0, ..Skill { r#match, rules, scope, exclude, keys, ..Skill::default() }.header() }
    }
}
