//! The table that describes a harness. Decoding, wiring and `HARNESS-CONTRACT.md` all follow from it.

use super::tools::Tools;
use crate::event::{Capabilities, Measure, RestartMethod};
use crate::lang::vendor::Vendor;
use crate::words::Word;

pub struct Profile {
    pub id: &'static str,
    pub name: &'static str,
    /// The version that the end-to-end tests run. `None` if it is known only from its docs.
    pub tested: Option<&'static str>,
    /// The command that starts it.
    pub program: &'static str,
    /// The paths, in a project or in the home folder, that show it to be in use.
    pub marks: &'static [&'static str],
    pub kind: WiringKind,
    pub hooks: &'static [Hook],
    pub capabilities: &'static [Capability],
    /// Where a payload has a field, as a JSON pointer, and that field's standard name. The last that is there counts.
    pub spellings: &'static [(&'static str, &'static str)],
    pub tools: Tools,
    /// What a hook's room is counted in.
    pub measure: Measure,
    /// The room for the reason of a refusal.
    pub reason_room: usize,
    /// The field that identifies a prompt.
    pub turn_key: &'static str,
    /// Whether a payload has a time or a step's number, so that two alike are about one event.
    pub is_stamped: bool,
    /// Whether the reason of a held stop comes back as a prompt.
    pub echoes_holds: bool,
    /// Whether a hook that fails blocks the tool.
    pub fails_closed: bool,
    /// Whether it passes over the plugins and skills that git ignores, unless an `.ignore` file takes that back.
    pub skips_ignored: bool,
    /// The variable in which it names the project's directory.
    pub project_variable: Option<&'static str>,
    /// The variable in which it gives the session's id to the commands that it runs.
    pub session_variable: Option<&'static str>,
    /// The format of rule files that it reads by itself.
    pub own_rules: Option<Vendor>,
    /// Where it looks for skills, in a project and in the home folder.
    pub skills: &'static str,
    /// What a skill's name is typed after, and the command that starts a new session.
    pub sigil: char,
    pub new_session: &'static str,
    pub restart: RestartMethod,
    pub r#mod: Option<Mod>,
    /// What the user must do before hooks run.
    pub trust_step: Option<&'static str>,
    /// Limits that no point of the contract names.
    pub caveats: &'static [&'static str],
}

#[derive(Clone, Copy)]
pub enum WiringKind {
    /// Its settings declare commands, in a map of events under this key.
    Commands {
        key: &'static str,
        /// Whether the file must have `"version": 1`.
        versioned: bool,
    },
    /// It loads this source, which runs the hook.
    Plugin(&'static str),
}

/// Files that add to a harness what its hooks cannot do. They lie in its folder of skills.
pub struct Mod {
    /// Each file's path within that folder, and its text.
    pub files: &'static [(&'static str, &'static str)],
    /// The first version of the harness that loads them.
    pub since: &'static str,
}

words! {
    /// When a hook runs, by its standard name.
    Moment {
        Start = "SessionStart",
        SubagentStart = "SubagentStart",
        Prompt = "UserPromptSubmit",
        Before = "PreToolUse",
        After = "PostToolUse",
        Failure = "PostToolUseFailure",
        /// Before the model's next request.
        Batch = "PostToolBatch",
        Compact = "PreCompact",
        /// The agent has replied.
        Said = "AgentReply",
        Stop = "Stop",
    }
}

/// What a harness may give beside its hooks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Capability {
    Ask,
    Notices,
    Usage,
    Window,
    Reply,
    Subagents,
    ServerNames,
    Transcript,
    StopCompaction,
    StartAfterCompaction,
}

pub struct Hook {
    /// The harness's name for the event.
    pub name: &'static str,
    pub moment: Moment,
    /// How much text of one reply reaches the model.
    pub room: usize,
    /// Whether it is declared several times, to carry more.
    pub is_framed: bool,
}

/// What our own plugins send. No cap was found in the harnesses that load them.
pub const PLUGIN_HOOKS: &[Hook] = &[
    Hook::new("SessionStart", Moment::Start, 0),
    Hook::new("SubagentStart", Moment::SubagentStart, 0),
    Hook::new("UserPromptSubmit", Moment::Prompt, 200_000),
    Hook::new("PreToolUse", Moment::Before, 0),
    Hook::new("PostToolUse", Moment::After, 100_000),
    Hook::new("PreCompact", Moment::Compact, 0),
    Hook::new("Stop", Moment::Stop, 0),
];

impl Hook {
    pub const fn new(name: &'static str, moment: Moment, room: usize) -> Self {
        Self { name, moment, room, is_framed: false }
    }

    pub const fn framed(self) -> Self {
        Self { is_framed: true, ..self }
    }

    /// Its timeout: well over the longest time that a judge may be given, or the longest wait for a lock.
    pub fn seconds(&self) -> u64 {
        if self.moment == Moment::Stop { 600 } else { 30 }
    }

    pub fn is_start(&self) -> bool {
        matches!(self.moment, Moment::Start | Moment::SubagentStart)
    }
}

impl Profile {
    /// What most harnesses have. Each adapter states the rest.
    pub const USUAL: Self = Self {
        id: "",
        name: "",
        tested: None,
        program: "",
        marks: &[],
        kind: WiringKind::Commands { key: "hooks", versioned: false },
        hooks: &[],
        capabilities: &[],
        spellings: &[],
        tools: Tools::NONE,
        measure: Measure::Utf16,
        reason_room: 30_000,
        turn_key: "turn_id",
        is_stamped: false,
        echoes_holds: true,
        fails_closed: false,
        skips_ignored: false,
        project_variable: None,
        session_variable: None,
        own_rules: None,
        skills: ".agents/skills",
        sigil: '$',
        new_session: "/new",
        restart: RestartMethod::Never,
        r#mod: None,
        trust_step: None,
        caveats: &[],
    };

    pub fn has(&self, capability: Capability) -> bool {
        self.capabilities.contains(&capability)
    }

    /// All that the engine needs to know of this harness.
    pub fn for_engine(&self) -> Capabilities {
        Capabilities {
            announces_subagents: self.at(Moment::SubagentStart).is_some(),
            announces_compaction: self.at(Moment::Compact).is_some(),
            starts_after_compaction: self.has(Capability::StartAfterCompaction),
            can_stop_compaction: self.has(Capability::StopCompaction),
            restart: self.restart,
            sigil: self.sigil,
            new_session: self.new_session,
            own_rules: self.own_rules,
        }
    }

    pub fn at(&self, moment: Moment) -> Option<&'static Hook> {
        self.hooks.iter().find(|hook| hook.moment == moment)
    }

    /// By the harness's name, or by the standard one.
    pub fn hook(&self, name: &str) -> Option<&'static Hook> {
        self.hooks.iter().find(|hook| hook.name == name).or_else(|| self.at(Moment::parse(name)?))
    }

    pub fn is_at(&self, name: &str, moment: Moment) -> bool {
        self.hook(name).is_some_and(|hook| hook.moment == moment)
    }
}
