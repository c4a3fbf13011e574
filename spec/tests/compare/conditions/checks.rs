//! Whether a check runs, on which files, and what each of its results does.

use ctxroute::testing::{self, PROJECT, Session};
use ctxroute_spec::conditions::check::decide;
use ctxroute_spec::selection::Word;
use ctxroute_spec::wrap_up::JudgeResult;
use serde_json::json;

use super::{Call, DOC, compile};
use crate::history::render::{BODY, text};
use crate::report::Tally;
use crate::selection::build::tuples;

const FILES: [Word; 3] = ["a.py", "b.py", "c.rs"];
const FINDINGS: &str = "line 1 is wrong";

#[test]
fn results_by_files() {
    let config = json!({"checks": {"lint": {"command": ["lint", "{files}", "-q"]}}}).to_string();
    let mut tally = Tally::default();
    for [is_after, has_content, is_elsewhere, is_once] in tuples([2; 4], 4).into_iter().map(|it| it.map(|n| n == 1)) {
        let mut header = json!({"paths": "*.py", "access": "write", "check": "lint"});
        let keys = [
            (is_after, "ok", "any"),
            (has_content, "content", "xx"),
            (is_elsewhere, "when", "harness:pi"),
            (is_once, "mode", "once"),
        ];
        keys.into_iter().filter(|key| key.0).for_each(|(_, key, value)| header[key] = json!(value));
        let files = [(DOC.to_owned(), text(&header)), ("project/.ctxroute/config.yaml".to_owned(), config.clone())];
        let rules = compile(&files);
        // Each file is left alone, or gets one of two texts.
        for [texts @ .., is_gone, result] in tuples([3, 3, 3, 2, 3], 5) {
            let written =
                || FILES.into_iter().zip(texts).filter(|it| it.1 > 0).map(|it| (it.0, ["xx", "yy"][it.1 - 1]));
            let hunks: String = written().map(|(file, text)| format!("*** Add File: {file}\n+{text}\n")).collect();
            let input = json!({"command": format!("*** Begin Patch\n{hunks}*** End Patch")});
            let (missing, present) = FILES.split_at(is_gone);
            let (result, ruling) = [
                (JudgeResult::Pass, testing::JudgeResult::Pass),
                (JudgeResult::Fail, testing::JudgeResult::Fail(FINDINGS.into())),
                (JudgeResult::Broken, testing::JudgeResult::Broken("it cannot start".into())),
            ][result]
                .clone();
            let passes = |(file, text): &(Word, Word)| file.ends_with(".py") && (!has_content || *text == "xx");
            let met: Vec<_> = written().filter(|it| passes(it) && !is_elsewhere).map(|it| it.0).collect();

            let mut session = Session::default();
            // The call is made twice, since a failed check delivers its doc whatever the cadence.
            for is_end in [false, true, false, true] {
                let event = if is_end { "PostToolUse" } else { "PreToolUse" };
                let mut call = Call::at(event, "apply_patch", input.clone(), present);
                call.engine.rulings = vec![("lint".into(), ruling.clone())];
                let reply = session.step(&rules, &call.engine);
                let spec =
                    decide(if is_end == is_after { &met } else { &[] }, if is_end { missing } else { &[] }, result);
                let command = |files: &Vec<Word>| {
                    let paths = files.iter().map(|file| format!("{PROJECT}/{file}"));
                    ("lint".to_owned(), ["lint".into()].into_iter().chain(paths).chain(["-q".into()]).collect())
                };
                let delivers = reply.context.split_once(BODY).map(|(_, rest)| rest.contains(FINDINGS));
                tally.count(spec.delivers);
                if reply.checks != spec.runs.iter().map(command).collect::<Vec<_>>()
                    || delivers != spec.delivers.then_some(true)
                {
                    tally.disagree(&call.scenario(&files, spec.delivers), format!("{reply:?} for {spec:?}"));
                }
            }
        }
    }
    tally.conclude("conditions: checks x files", 10_000);
}
