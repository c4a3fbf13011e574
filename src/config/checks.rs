//! The config's `checks` key: the programs that docs name with `check`.

use schemars::JsonSchema;
use serde::Deserialize;

use super::Unused;
use super::types::{CommandLine, Ranged};

/// How long a check may run unless its entry says otherwise.
pub const SECONDS: u64 = 25;

/// The argument of a check that stands for the files.
pub const FILES: &str = "{files}";

/// A program that has the last word on a doc which names it. If it exits 0, the doc is dropped.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Check {
    /// The program and its arguments. No shell reads them. The argument `{files}` stands for the files that the doc is about.
    pub command: CommandLine,
    /// How long it may run before it counts as broken.
    pub timeout_seconds: Option<Ranged<1, 540>>,
    #[serde(rename = "note")]
    _note: Unused,
}

/// What one entry of `checks` resolves to.
#[derive(Clone, Debug)]
pub struct CheckSettings {
    pub command: Vec<String>,
    pub seconds: u64,
}

impl Check {
    pub(super) fn into_settings(self) -> CheckSettings {
        CheckSettings { command: self.command.0, seconds: self.timeout_seconds.map_or(SECONDS, |seconds| seconds.0) }
    }
}
