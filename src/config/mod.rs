//! The config as people write it: its keys and their types. [`Settings`] is what it resolves to.

pub mod handoff;
pub mod layer;
pub mod locate;
pub mod permission;
mod schema;
mod settings;
pub mod sources;
pub mod statusline;
pub mod types;
pub mod wrap_up;
pub mod zones;

pub use settings::{JournalSettings, Settings};

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use types::{Absolute, Enforcing, Groups, Listed, Ranged, Written};

use crate::lang::category::Category;
use crate::lang::keys::Keys;
use crate::lang::rule::{DocOptions, Filters, Mode, Name, PatternFilter, Rule, Unit};
use crate::lang::vendor::Vendor;
use crate::lang::{Header, Pattern};

type Count = Ranged<1, { u32::MAX as u64 }>;
/// A key of the JavaScript ctxroute that is accepted and does nothing.
type Unused = Option<serde_json::Value>;

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
#[schemars(title = "ctxroute config")]
pub struct Config {
    #[serde(rename = "$schema")]
    _schema: Unused,
    /// `false` silences every doc.
    pub enabled: Option<bool>,
    /// Whether the user sees a line that names the docs delivered.
    pub show_notification: Option<bool>,
    /// The `mode` of docs that set none. Skills do not take it.
    pub mode: Option<Mode>,
    /// The `threshold` of docs that set none.
    pub default_threshold: Option<Count>,
    /// The `driftUnit` of docs that set none.
    pub default_drift_unit: Option<Unit>,
    /// Whether docs are dropped on the calls in `filterList`, or on all others.
    pub filter_mode: Option<FilterMode>,
    /// Tool names, MCP server names, or `*`.
    pub filter_list: Listed<String>,
    /// Settings of MCP servers, by name.
    pub servers: IndexMap<String, Server>,
    /// Settings for all docs of a source.
    pub defaults: Defaults,
    /// Skills to deliver like docs, by name.
    pub skills: IndexMap<String, Skill>,
    #[serde(rename = "skillsWithoutPerimeter")]
    _skills_without_perimeter: Unused,
    /// The other vendors whose rule files are read where they are.
    pub vendor_rules: Listed<Vendor>,
    /// Lowers the size of one hook output.
    pub budget_injection: Option<Ranged<200, { u32::MAX as u64 }>>,
    /// How many hooks `init` declares to drain the outbox after a batch of calls.
    pub frames: Option<Ranged<1, 256>>,
    /// How many hooks `init` declares at the start of a session or a subagent.
    pub start_frames: Option<Ranged<1, 256>>,
    #[serde(rename = "afterFrames")]
    _after_frames: Unused,
    /// Where session state and the journal are kept.
    pub state_dir: Option<Absolute>,
    /// The folder of this root's MCP docs.
    pub docs_dir: Option<Absolute>,
    /// The folder of this root's session docs.
    pub session_docs_dir: Option<Absolute>,
    #[serde(rename = "http")]
    _http: Unused,
    /// The journal.
    pub logging: Logging,
    /// `ctxroute lint`.
    pub lint: Lint,
    /// Telling the agent how full its context is.
    pub zones: zones::Zones,
    /// Holding the end of a turn until judges pass.
    pub wrap_up: wrap_up::WrapUp,
    /// What the agent does to save its state when the context is full.
    pub snapshot: handoff::Snapshot,
    /// Start the next session with no keystroke.
    pub auto_restart: Option<handoff::AutoRestart>,
    /// Compactions, and Claude Code's mod.
    pub handoff: handoff::Handoff,
    /// Claude Code's status line.
    pub statusline: statusline::StatusLine,
}

words! {
    FilterMode {
        None = "none",
        Whitelist = "whitelist",
        Blacklist = "blacklist",
    }
}

words! {
    /// The step that selects a doc. It orders the docs, and chooses their `defaults`.
    Source {
        File = "file",
        Tool = "tool",
        Mcp = "mcp",
        Skill = "skill",
        Session = "session",
    }
}

words! {
    LintLevel {
        Error = "error",
        Warn = "warn",
        Info = "info",
        Off = "off",
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Lint {
    /// The least that is reported.
    pub level: Option<LintLevel>,
}

words! {
    LogLevel {
        Error = "error",
        Debug = "debug",
    }
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Server {
    /// The dotted path of the parameter that names a sub-tool.
    pub sub_tool_param: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Logging {
    /// `debug` also records each delivery.
    pub level: Option<LogLevel>,
    /// The size at which the journal rotates.
    pub max_bytes: Option<Ranged<16_384, 8_388_608>>,
    /// How many files of the journal are kept.
    pub kept_files: Option<Ranged<1, 10>>,
    #[serde(rename = "note")]
    _note: Unused,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Defaults {
    pub file: SourceDefaults,
    pub tool: SourceDefaults,
    pub mcp: SourceDefaults,
    pub skill: SourceDefaults,
    pub session: SessionDefaults,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SessionDefaults {
    pub category: Option<Written<Category>>,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct SourceDefaults {
    pub mode: Option<Mode>,
    pub threshold: Option<Count>,
    pub drift_unit: Option<Unit>,
    pub enforce: Option<Enforcing>,
    pub category: Option<Written<Category>>,
    pub response: Option<Written<PatternFilter>>,
    pub filter_mode: Option<FilterMode>,
    pub filter_list: Listed<String>,
    pub scope: Written<Groups>,
    pub exclude: Written<Vec<Pattern>>,
    pub keys: Option<Written<Keys>>,
    #[serde(rename = "note")]
    _note: Unused,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Skill {
    pub r#match: Written<Vec<Pattern>>,
    /// Takes precedence over `match`.
    pub rules: Written<Vec<Rule>>,
    /// `SERVER`, `SERVER/TOOL` or `SERVER/SUB`.
    pub servers: Written<Vec<Name>>,
    pub tool: Written<Vec<Name>>,
    pub scope: Written<Groups>,
    pub exclude: Written<Vec<Pattern>>,
    pub keys: Option<Written<Keys>>,
    pub mode: Option<Mode>,
    pub threshold: Option<Count>,
    pub drift_unit: Option<Unit>,
    pub enforce: Option<Enforcing>,
    pub category: Option<Written<Category>>,
    pub response: Option<Written<PatternFilter>>,
    #[serde(rename = "note")]
    _note: Unused,
}

impl Skill {
    fn into_header(self) -> Header {
        Header {
            rules: if self.rules.0.is_empty() {
                self.r#match.0.into_iter().map(Rule::of_match).collect()
            } else {
                self.rules.0
            },
            tools: self.tool.0,
            servers: self.servers.0,
            filters: Filters {
                filter: PatternFilter { scope: self.scope.0.0, exclude: self.exclude.0 },
                keys: self.keys.map(|keys| keys.0),
            },
            options: DocOptions {
                mode: self.mode,
                threshold: self.threshold.map(|count| count.0),
                unit: self.drift_unit,
                enforce: self.enforce.map(|enforce| enforce.0),
                category: self.category.map(|category| category.0),
                response: self.response.map(|response| response.0),
            },
            ..Header::default()
        }
    }
}
