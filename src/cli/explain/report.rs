//! The full output of `explain`, as text or JSON.

use serde::Serialize;
use serde_json::Value as Json;

use super::armed_state::ArmedState;
use crate::cli::{BAD, BOLD, GOOD, lint, wording};
use crate::engine::{Decided, State};
use crate::facts::Facts;
use crate::lang::Code;
use crate::rules::evidence::{Evidence, Miss};
use crate::rules::watch::Watch;
use crate::text::{counted, excerpt, printable};
use crate::workspace::Workspace;

/// The most facts of one kind that the text output lists.
const MOST_SHOWN: usize = 12;

/// All that the engine read and decided for one event.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report<'a> {
    facts: Vec<Fact<'a>>,
    /// The selected docs, due or not.
    docs: Vec<Selected<'a>>,
    near_misses: Vec<NearMiss<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_to_harness: Vec<String>,
    /// Each doc that has a history, as it stood before the event.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    history: Vec<ArmedState<'a>>,
    problems: Vec<Json>,
    /// The problems as the text output shows them, with those of reading the call and of a disabled config.
    #[serde(skip)]
    problem_lines: Vec<String>,
    verdict: &'static str,
    reason: &'a str,
    /// How many more calls the gate lets pass, if this call passed only by the gate's grace.
    #[serde(skip_serializing_if = "Option::is_none")]
    grace_left: Option<u64>,
    /// The text that the agent would receive.
    context: &'a str,
}

#[derive(Serialize)]
struct Fact<'a> {
    kind: &'static str,
    key: &'a str,
    value: &'a str,
}

#[derive(Serialize)]
struct Selected<'a> {
    doc: &'a str,
    delivered: bool,
    timing: String,
    source: String,
    trigger: String,
    pattern: &'a str,
    fact: &'a str,
    value: &'a str,
    #[serde(skip)]
    evidence: Evidence<'a>,
}

/// A doc whose trigger fired, but which a filter or a condition rejected.
#[derive(Serialize)]
struct NearMiss<'a> {
    doc: &'a str,
    reason: String,
}

fn facts<'a>(facts: &'a Facts<'a>) -> Vec<Fact<'a>> {
    let commands = facts.commands.list.iter().map(|command| &command.shown).filter(|shown| !shown.text.is_empty());
    let kinds: [(_, Vec<_>); 9] = [
        ("tool", facts.names.iter().collect()),
        ("prompt", facts.prompt.iter().collect()),
        ("parameter", facts.values.iter().collect()),
        ("derived", facts.derived.iter().chain(&facts.patched).collect()),
        ("runs", commands.collect()),
        ("touches", facts.touched.iter().chain(&facts.attached).map(|touch| &touch.shown).collect()),
        ("unknown", facts.commands.unknown.iter().collect()),
        ("writes", facts.written.texts.iter().collect()),
        ("response", facts.response.iter().collect()),
    ];
    kinds
        .into_iter()
        .flat_map(|(kind, values)| {
            values.into_iter().map(move |value| Fact { kind, key: value.key, value: &value.text })
        })
        .collect()
}

impl<'a> Report<'a> {
    pub fn new(workspace: &Workspace, decided: &'a Decided<'a>, before: &State) -> Self {
        let Decided { input, outcome } = decided;
        let problems = &input.catalog.problems;
        let docs = outcome.selected.iter().map(|(hit, timing)| Selected {
            doc: &hit.doc.label,
            delivered: timing.delivers(),
            timing: wording::timing(hit, *timing),
            source: hit.source.to_string(),
            trigger: hit.evidence.trigger.to_string(),
            pattern: hit.evidence.pattern,
            fact: hit.evidence.fact,
            value: hit.evidence.value,
            evidence: hit.evidence,
        });
        let near_misses = input.catalog.docs.iter().filter_map(|doc| match decided.evaluate(doc) {
            Err(miss @ Miss::Rejected(..)) => Some(NearMiss { doc: &doc.label, reason: wording::miss(&miss) }),
            _ => None,
        });
        let watches = Watch::all(input.catalog).into_iter().filter(|_| input.look.is_some());
        let watched = watches.flat_map(|it| {
            it.globs.iter().map(move |glob| Fact { kind: "watches", key: it.label, value: &glob.written })
        });
        let disabled =
            input.catalog.roots.iter().any(|root| !root.settings.enabled).then(|| wording::miss(&Miss::Disabled));
        Self {
            facts: facts(input.facts).into_iter().chain(watched).collect(),
            docs: docs.collect(),
            near_misses: near_misses.collect(),
            left_to_harness: super::left::to_harness(workspace, decided),
            history: input
                .catalog
                .docs
                .iter()
                .filter_map(|doc| ArmedState::of(doc, before, &input.event.agent.id))
                .collect(),
            problems: problems.iter().map(lint::to_json).collect(),
            problem_lines: problems
                .iter()
                .map(ToString::to_string)
                .chain(input.facts.problems.iter().map(ToString::to_string))
                .chain(
                    outcome.problems.iter().filter(|it| it.diagnostic.code == Code::BadCheck).map(ToString::to_string),
                )
                .chain(disabled)
                .collect(),
            verdict: wording::verdict(&outcome.verdict),
            reason: outcome.verdict.reason(),
            grace_left: outcome.grace_left,
            context: &outcome.context,
        }
    }

    pub fn print(&self) {
        say!("{BOLD}Facts{BOLD:#}");
        for facts in self.facts.chunk_by(|a, b| a.kind == b.kind) {
            for Fact { kind, key, value } in facts.iter().take(MOST_SHOWN) {
                let key = if ["parameter", "derived", "touches", "unknown", "watches"].contains(kind) {
                    format!("{}: ", excerpt(key, 40))
                } else {
                    String::new()
                };
                say!("  {kind:9}  {key}{}", excerpt(value, 160));
            }
            if facts.len() > MOST_SHOWN {
                say!("  {:9}  and {} more", "", facts.len() - MOST_SHOWN);
            }
        }
        say!("\n{BOLD}{}{BOLD:#}", if self.docs.is_empty() { "No doc fires" } else { "Fires" });
        for doc in &self.docs {
            say!("  {GOOD}{}{GOOD:#}: {}\n    {}", printable(doc.doc), doc.timing, wording::evidence(&doc.evidence));
        }
        if !self.left_to_harness.is_empty() {
            say!("\n{BOLD}Left to the harness{BOLD:#}");
            self.left_to_harness.iter().for_each(|label| say!("  {}", printable(label)));
        }
        if !self.near_misses.is_empty() {
            say!("\n{BOLD}Near misses{BOLD:#}");
            self.near_misses.iter().for_each(|miss| say!("  {}\n    {}", printable(miss.doc), miss.reason));
        }
        if !self.history.is_empty() {
            say!("\n{BOLD}History{BOLD:#}");
            self.history.iter().for_each(|it| say!("  {}: {it}", printable(it.doc)));
        }
        if !self.problem_lines.is_empty() {
            say!("\n{BAD}Problems{BAD:#}");
            self.problem_lines.iter().for_each(|line| say!("  {line}"));
        }
        if let Some(left) = self.grace_left {
            say!(
                "\n{BOLD}The gate lets this call pass{BOLD:#}, and {} before it refuses.",
                counted(left as usize, "more call")
            );
        }
        if !self.reason.is_empty() {
            let what = match self.verdict {
                "ask" => "The call is put to the user, with this reason",
                "hold" => "The turn is held, with this reason",
                "answer" => "The prompt is answered, and does not reach the model",
                _ => "The call is refused, with this reason",
            };
            say!("\n{BOLD}{what}{BOLD:#}\n{}", printable(self.reason));
        }
        if !self.context.is_empty() {
            say!("\n{BOLD}The agent receives{BOLD:#}\n{}", printable(self.context));
        }
    }
}
