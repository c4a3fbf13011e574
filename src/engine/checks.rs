//! Gives the check of a doc the last word on it.

use std::collections::BTreeSet;
use std::path::PathBuf;

use serde_json::json;

use super::cadence::Timing;
use super::judges::{JudgeResult, JudgeRun, PROTOCOL};
use super::{Input, Outcome, State, history};
use crate::config::checks::{FILES, SECONDS};
use crate::event::{EventKind, Status};
use crate::lang::rule::Enforce;
use crate::lang::{Code, Problem};
use crate::limits::{FINDINGS_BYTES, WRITTEN_FILES};
use crate::rules::evidence::Hit;

/// The runs that a trial step asks for, each with the label of its doc. `state` is the one that the trial has left.
pub fn wanted(input: &Input<'_>, trial: &Outcome<'_>, state: &State) -> Vec<(String, JudgeRun)> {
    let (event, world) = (input.event, input.world);
    let run = |(hit, timing): &(Hit<'_>, Timing)| {
        let name = hit.doc.header.check.as_ref().filter(|_| *timing != Timing::HasHeld)?.text.clone();
        let is_stop = matches!(event.kind, EventKind::Stop { .. });
        let met: BTreeSet<PathBuf> = match history::record(state, &event.agent.id, hit.doc).filter(|_| is_stop) {
            Some(record) => record.files.iter().map(PathBuf::from).collect(),
            None => hit.files.iter().cloned().collect(),
        };
        // Only before a call can a file that does not exist be of interest.
        let files = met.iter().filter(|file| matches!(event.kind, EventKind::Before(_)) || world.exists(file));
        let files: Vec<_> = files.map(|file| file.to_string_lossy().into_owned()).collect();
        let (words, seconds) = hit.check.map_or((&[][..], SECONDS), |check| (&check.command, check.seconds));
        // Given no file, many a program would go through the whole project.
        (!files.is_empty() || met.is_empty() || words.iter().all(|word| word != FILES)).then_some(())?;
        let command =
            words.iter().flat_map(|word| if word == FILES { files.clone() } else { vec![word.clone()] }).collect();
        let call = event.kind.call().map(|call| {
            let ok =
                [Status::Succeeded, Status::Failed].contains(&call.status).then_some(call.status == Status::Succeeded);
            json!({"tool": call.tool, "input": call.input, "response": event.kind.response(), "ok": ok})
        });
        let stdin = json!({
            "version": PROTOCOL,
            "sessionId": event.session,
            "cwd": event.cwd.to_string_lossy(),
            "event": moment(&event.kind),
            "call": call,
            "prompt": input.facts.prompt.as_ref().map(|it| &it.text),
            "reply": input.facts.reply.as_ref().map(|it| &it.text),
            "touched": {"files": files, "complete": !is_stop || met.len() < WRITTEN_FILES},
        });
        let folder = input.catalog.roots[hit.doc.root].bases.first().unwrap_or(&event.cwd).clone();
        Some((hit.doc.label.clone(), JudgeRun { name, is_check: true, command, stdin, folder, seconds }))
    };
    trial.selected.iter().filter_map(run).collect()
}

fn moment(kind: &EventKind) -> &'static str {
    match kind {
        EventKind::Start(_) => "start",
        EventKind::Prompt(_) => "prompt",
        EventKind::Before(_) => "before",
        EventKind::Stop { .. } => "stop",
        _ => "after",
    }
}

/// The result of the check of the doc with this label, if it has run.
pub fn result_of<'a>(input: &Input<'a>, label: &str) -> Option<&'a JudgeResult> {
    input.checks?.iter().find(|(own, _)| own == label).map(|(_, result)| result)
}

/// Drops each hit whose check has not failed, and gives the others their findings. A trial step keeps them all.
pub fn apply(input: &Input<'_>, hits: &mut Vec<Hit<'_>>, state: &mut State, problems: &mut Vec<Problem>) {
    hits.retain_mut(|hit| {
        let Some(name) = hit.doc.header.check.as_ref().filter(|_| input.checks.is_some()) else { return true };
        match result_of(input, &hit.doc.label) {
            Some(JudgeResult::Fail(text)) => {
                let kept = &text[..text.floor_char_boundary(FINDINGS_BYTES)];
                let rest = if kept.len() < text.len() { "\n[The rest is cut.]" } else { "" };
                hit.findings = Some(format!("The check `{}` says:\n{kept}{rest}", name.text));
            }
            Some(JudgeResult::Broken(why)) => {
                let message =
                    format!("the check `{}` of {} is broken, and was passed over: {why}", name.text, hit.doc.label);
                let is_news = state.first_telling(&message);
                problems.extend(is_news.then(|| {
                    Problem::without_place(Code::BadCheck, message).of_guard(hit.settings.enforce != Enforce::Off)
                }));
            }
            _ => {}
        }
        hit.findings.is_some()
    });
}
