//! Makes an event twice over: as the spec's structure, and as a payload for the engine.

use ctxroute::testing::{Declaration, Rules, TestEvent, Tree};
use ctxroute_spec::selection::Word;
use ctxroute_spec::selection::call::{Change, Data, Facts, Setting};
use ctxroute_spec::selection::config::Hints;
use ctxroute_spec::selection::disk::{Disk, PROJECT, resolve};
use ctxroute_spec::selection::event::{Agent, Event, Moment, Role};
use ctxroute_spec::selection::pattern::Text;
use ctxroute_spec::selection::shell::{Redirect, Step};
use serde_json::{Value, json};

use super::build::leak;

/// What happens at a described event: a start, a prompt with its text, or a call with its tool and parameters.
#[derive(Clone, Default)]
pub enum Action {
    #[default]
    Start,
    Prompt(Word),
    Call(Word, Vec<(Word, Data)>),
}

/// An event as a domain describes it, from which the form for each side is made.
#[derive(Clone, Default)]
pub struct DescribedEvent {
    pub action: Action,
    /// The response, which makes this the event after the call. An `Err` is the error of a call that failed.
    pub response: Option<Result<Data, Word>>,
    pub agent: Agent,
    /// The event's folder, within the project.
    pub folder: Word,
    /// The files that exist, from the folder above the project.
    pub files: &'static [Word],
}

/// One event in the form that the spec takes and in the form that the engine takes.
pub struct EventPair {
    pub spec: Event,
    pub engine: TestEvent,
    pub harness: Word,
    pub payload: Value,
    pub files: &'static [Word],
}

pub fn call(tool: Word, parameters: &[(Word, Data)]) -> DescribedEvent {
    DescribedEvent { action: Action::Call(tool, parameters.to_vec()), ..DescribedEvent::default() }
}

pub fn prompt(text: Word) -> DescribedEvent {
    DescribedEvent { action: Action::Prompt(text), ..DescribedEvent::default() }
}

pub fn bash(steps: &[Step]) -> DescribedEvent {
    call("Bash", &[("command", line(steps))])
}

/// Returns a simple command whose words have no blanks.
pub fn run(words: Word) -> Step {
    Step::Run(words.split(' ').collect(), Vec::new())
}

/// Returns a command such as `sh -c` that runs the steps as a line.
pub fn script(runner: Word, steps: Vec<Step>) -> Step {
    Step::Script(runner.split(' ').collect(), line_text(&steps), steps)
}

pub fn line(steps: &[Step]) -> Data {
    Data::Line(line_text(steps), steps.to_vec())
}

pub fn patch(changes: &[Change]) -> Data {
    Data::Patch(patch_text(changes), changes.to_vec())
}

/// Writes a shell line. The steps are joined by `&&`, and heredoc bodies follow the line.
pub fn line_text(steps: &[Step]) -> Word {
    let mut bodies = String::new();
    let line = list(steps, &mut bodies);
    leak(line + &bodies)
}

fn list(steps: &[Step], bodies: &mut String) -> String {
    let quoted = |words: &[Word]| {
        let quote = |word: &Word| if word.contains([' ', '\\']) { format!("'{word}'") } else { word.to_string() };
        words.iter().map(quote).collect::<Vec<_>>().join(" ")
    };
    let step = |step: &Step| match step {
        Step::Run(words, redirects) => redirects.iter().fold(quoted(words), |text, redirect| match redirect {
            Redirect::From(file) => format!("{text} < {file}"),
            Redirect::To(file) => format!("{text} > {file}"),
            Redirect::Append(file) => format!("{text} >> {file}"),
            Redirect::HereString(word) => format!("{text} <<< '{word}'"),
            Redirect::Heredoc(body) | Redirect::Patch(body, _) => {
                bodies.push_str(&format!("\n{body}\nEOF"));
                format!("{text} <<'EOF'")
            }
        }),
        Step::Pipe(steps) => steps.chunks(1).map(|step| list(step, bodies)).collect::<Vec<_>>().join(" | "),
        Step::Group(steps, file) => format!("{{ {}; }} > {file}", list(steps, bodies)),
        Step::Branch(steps) => format!("if true; then {}; fi", list(steps, bodies)),
        Step::Assign(name, value) => format!("{name}={value}"),
        Step::For(name, words, body) => format!("for {name} in {}; do {}; done", quoted(words), list(body, bodies)),
        Step::Subshell(steps) => format!("( {} )", list(steps, bodies)),
        Step::Script(runner, text, _) => format!("{} \"{text}\"", quoted(runner)),
    };
    steps.iter().map(step).collect::<Vec<_>>().join(" && ")
}

pub fn patch_text(changes: &[Change]) -> Word {
    let lines = changes.iter().map(|change| match change {
        Change::Add(file) => format!("*** Add File: {file}\n"),
        Change::Update(file) => format!("*** Update File: {file}\n"),
        Change::Delete(file) => format!("*** Delete File: {file}\n"),
        Change::Move(from, to) => format!("*** Update File: {from}\n*** Move to: {to}\n"),
        Change::AddedLine(line) => format!("+{line}\n"),
        Change::RemovedLine(line) => format!("-{line}\n"),
    });
    leak(format!("*** Begin Patch\n{}*** End Patch", lines.collect::<String>()))
}

pub fn json(data: &Data) -> Value {
    match data {
        Data::Text(text) | Data::Line(text, _) | Data::Patch(text, _) | Data::Json(text, _) => json!(text),
        Data::Number(number) => json!(number),
        Data::Flag(flag) => json!(flag),
        Data::List(items) => items.iter().map(json).collect(),
        Data::Map(entries) => entries.iter().map(|(key, data)| (*key, json(data))).collect(),
    }
}

impl DescribedEvent {
    pub fn pair(&self) -> EventPair {
        self.pair_under(&Hints::default(), None)
    }

    /// The same, with what the configs say of wrappers and tools, in the form for each side.
    pub fn pair_under(&self, hints: &Hints, rules: Option<&Rules>) -> EventPair {
        let disk = Disk { files: self.files.iter().map(|file| resolve(&PROJECT[..1], file)).collect() };
        let cwd = format!("$PROJECT/{}", self.folder);
        let mut payload = json!({"session_id": "s", "cwd": cwd.trim_end_matches('/')});
        if let Role::Subagent(kind) = self.agent.role {
            payload["agent_id"] = json!("helper");
            kind.into_iter().for_each(|kind| payload["agent_type"] = json!(kind));
        }
        let (name, moment) = match &self.action {
            Action::Start if matches!(self.agent.role, Role::Main) => {
                ("SessionStart", Moment::Start { resumes: false })
            }
            Action::Start => ("SubagentStart", Moment::Start { resumes: false }),
            Action::Prompt(text) => {
                payload["prompt"] = json!(text);
                ("UserPromptSubmit", Moment::Prompt(Text::new(text)))
            }
            Action::Call(tool, parameters) => {
                payload["tool_name"] = json!(tool);
                payload["tool_input"] = json(&Data::Map(parameters.clone()));
                let facts = Facts::of(
                    tool,
                    parameters,
                    &Setting { folder: &resolve(PROJECT, self.folder), disk: &disk, hints },
                );
                match &self.response {
                    None => ("PreToolUse", Moment::Before(facts)),
                    Some(Ok(answer)) => {
                        payload["tool_response"] = json(answer);
                        ("PostToolUse", Moment::After(facts, answer.strings()))
                    }
                    Some(Err(error)) => {
                        payload["error"] = json!(error);
                        ("PostToolUseFailure", Moment::After(facts, vec![Text::new(error)]))
                    }
                }
            }
        };
        payload["hook_event_name"] = json!(name);
        let harness = if payload["tool_name"] == "apply_patch" { "codex" } else { "claude-code" };
        let mut engine =
            TestEvent::under(rules, harness, &payload, &Tree::new(self.files), Declaration::default()).unwrap();
        engine.categories = self.agent.free_names.iter().map(|name| name.to_string()).collect();
        EventPair { spec: Event { moment, agent: self.agent.clone() }, engine, harness, payload, files: self.files }
    }
}
