//! Compares `when`, the conditions on an edit, `param:` and `check`. Each doc meets each call in a fresh session.

mod checks;
mod edits;
mod parameters;
mod when;

use ctxroute::testing::{Declaration, Rules, Session, TestEvent, Tree};
use ctxroute_spec::selection::Word;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::history::render::{BODY, text};
use crate::report::Tally;

const DOC: &str = "project/.ctxroute/docs/a.md";

/// A call for the engine, with what a scenario needs to make it again.
struct Call {
    engine: TestEvent,
    harness: Word,
    payload: Value,
}

impl Call {
    /// Returns the start of a call. `files` are those of the project.
    fn before(tool: Word, input: Value, files: &[Word]) -> Self {
        Self::at("PreToolUse", tool, input, files)
    }

    fn at(event: Word, tool: Word, input: Value, files: &[Word]) -> Self {
        let harness = if tool == "apply_patch" { "codex" } else { "claude-code" };
        let payload = json!({
            "hook_event_name": event, "session_id": "s", "cwd": "$PROJECT", "tool_name": tool, "tool_input": input,
        });
        let tree = Tree::new(&files.iter().map(|file| format!("project/{file}")).collect::<Vec<_>>());
        Self { engine: TestEvent::new(harness, &payload, &tree, Declaration::default()).unwrap(), harness, payload }
    }

    fn scenario(&self, files: &[(String, String)], fires: bool) -> Value {
        json!({
            "id": "spec-conditions", "about": self.engine.when.join(" "), "harness": self.harness,
            "files": files.iter().chain(&self.engine.texts).cloned().collect::<Value>(),
            "steps": [{"payload": self.payload, "inject": Vec::from_iter(fires.then_some("0"))}],
        })
    }
}

fn compile(files: &[(String, String)]) -> Rules {
    let rules = Rules::compile(files);
    assert!(rules.problems.is_empty(), "{:?} in {files:?}", rules.problems);
    rules
}

/// Compares whether each header selects its doc at each call. Both come with their form for the spec, which `selects`
/// decides on.
fn compare<D: Sync, C: Sync>(docs: &[(D, Value)], calls: &[(C, Call)], selects: fn(&D, &C) -> bool) -> Tally {
    let tally = |(doc, header): &(D, Value)| {
        let files = [(DOC.to_owned(), text(header))];
        let (rules, mut tally) = (compile(&files), Tally::default());
        for (facts, call) in calls {
            let (fires, reply) = (selects(doc, facts), Session::default().step(&rules, &call.engine));
            tally.count(fires);
            if reply.context.contains(BODY) != fires {
                tally.disagree(&call.scenario(&files, fires), format!("{reply:?}"));
            }
        }
        tally
    };
    docs.par_iter().map(tally).reduce(Tally::default, Tally::merge)
}
