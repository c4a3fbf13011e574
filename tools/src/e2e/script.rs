//! What the user and the model do in a session, in terms that suit every harness.

use serde_json::Value;

/// What the model gives as the summary of a compaction.
pub const SUMMARY: &str = "Some work.";

/// One session: the user's turns, the model's steps, and how the harness is started.
#[derive(Clone, Default)]
pub struct Script {
    pub(super) turns: Vec<Turn>,
    pub(super) steps: Vec<Step>,
    pub(super) env: Vec<(String, String)>,
    pub(super) args: Vec<String>,
    pub(super) asks_permission: bool,
}

#[derive(Clone)]
pub(super) enum Turn {
    Prompt(String),
    Compact,
}

impl Script {
    /// A session of one prompt, which the model answers with `steps`.
    pub fn new(steps: impl IntoIterator<Item = Step>) -> Self {
        Self::default().prompt("Do the task.", steps)
    }

    /// Adds a prompt, sent when the turn before it has ended. A turn ends with a [`say`].
    pub fn prompt(mut self, text: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        self.turns.push(Turn::Prompt(text.into()));
        self.steps.extend(steps);
        self
    }

    /// Adds the user's request for a compaction. See [`Step::fills_context`] for an automatic one.
    pub fn compact(mut self) -> Self {
        self.turns.push(Turn::Compact);
        self
    }

    /// Sets a variable for the harness, and so for its hooks.
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push((name.into(), value.into()));
        self
    }

    /// Adds arguments to the harness's command line.
    pub fn args(mut self, args: &[&str]) -> Self {
        self.args.extend(args.iter().map(|&arg| arg.into()));
        self
    }

    /// Makes the harness ask before it changes a file. In a headless run the user says no.
    pub fn asking_permission(mut self) -> Self {
        self.asks_permission = true;
        self
    }
}

/// The model's reply to one request.
#[derive(Clone)]
pub struct Step {
    pub(super) actions: Vec<Action>,
    pub(super) tokens: u64,
}

#[derive(Clone)]
pub(super) enum Action {
    Say(String),
    Shell(String),
    Create { path: String, text: String },
    Edit { path: String, old: String, new: String },
    Subagent { lane: String, steps: Vec<Step> },
    Tool { name: String, input: Value },
}

impl Step {
    /// Does `other` in the same reply.
    pub fn and(mut self, other: Step) -> Self {
        self.actions.extend(other.actions);
        self
    }

    /// Reports that the request took this many input tokens.
    pub fn tokens(mut self, tokens: u64) -> Self {
        self.tokens = tokens;
        self
    }

    /// Reports so many tokens that every harness compacts before its next request.
    pub fn fills_context(self) -> Self {
        self.tokens(380_000)
    }
}

impl From<Action> for Step {
    fn from(action: Action) -> Self {
        Self { actions: vec![action], tokens: 1_000 }
    }
}

/// Replies with text, which ends the turn.
pub fn say(text: &str) -> Step {
    Action::Say(text.into()).into()
}

/// Runs a shell command in the project.
pub fn shell(command: &str) -> Step {
    Action::Shell(command.into()).into()
}

/// Creates a file in the project with the harness's edit tool.
pub fn create(path: &str, text: &str) -> Step {
    Action::Create { path: path.into(), text: text.into() }.into()
}

/// Replaces whole lines of a file in the project with the harness's edit tool.
pub fn edit(path: &str, old: &str, new: &str) -> Step {
    Action::Edit { path: path.into(), old: old.into(), new: new.into() }.into()
}

/// Starts a subagent that plays `steps`, and waits for it. Its requests are those of `lane`.
pub fn subagent(lane: &str, steps: impl IntoIterator<Item = Step>) -> Step {
    Action::Subagent { lane: lane.into(), steps: steps.into_iter().collect() }.into()
}

/// Calls a tool by the name and with the input that one harness gives it.
pub fn tool(name: &str, input: Value) -> Step {
    Action::Tool { name: name.into(), input }.into()
}

/// The prompt of the subagent of `lane`, by which its requests are recognised.
pub(super) fn task(lane: &str) -> String {
    format!("Do the subtask ({lane}).")
}
