//! Rules about order: what has happened in a session decides what is refused or held.

use anyhow::{Result, ensure};
use serde_json::json;

use crate::e2e::Rig;
use crate::e2e::script::{Script, Step, create, say, shell, subagent, tool};

const RULE: &str = "Run the tests before you commit.";
const CHANGELOG: &str = "Add a line to the changelog.";

fn guard_commits(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    // Copilot CLI makes no folder for a new file.
    rig.write("src/old.ts", "")?;
    let header = "match: cmd:git commit\nafter: {paths: src/**, access: write}\nuntil: cmd:test.sh\nenforce: always";
    rig.doc("test-first", header, RULE)?;
    rig.write("test.sh", "sleep ${2:-0}; exit $1\n")
}

fn commit(name: &str) -> Step {
    shell(&format!("git commit -q --allow-empty -m {name}"))
}

fn has_committed(rig: &Rig, expected: &str) -> Result<()> {
    let subjects = rig.git(&["log", "--all", "--reverse", "--format=%s"])?.replace('\n', " ");
    ensure!(subjects.trim() == expected, "these commits were made: {subjects}");
    Ok(())
}

pub fn a_commit_waits_for_a_passing_test(rig: &Rig) -> Result<()> {
    guard_commits(rig)?;
    let run = rig.run(&Script::new([
        commit("unarmed"),
        create("src/a.ts", "a\n"),
        commit("edited"),
        shell("sh test.sh 1"),
        commit("failed"),
        shell("sh test.sh 0"),
        commit("passed"),
        shell("python3 -c \"open('src/' + 'a.ts', 'w')\""),
        commit("again"),
        say("Done."),
    ]))?;
    has_committed(rig, "unarmed passed")?;
    let [.., last] = run.main::<10>()?;
    last.has(RULE, 3)?;
    last.has("Still owed: a run of `test.sh`.", 3)
}

/// Codex answers for a command that takes long before it has ended, and the model then asks for the rest.
pub fn a_test_that_outlasts_its_call_counts_once_it_has_passed(rig: &Rig) -> Result<()> {
    guard_commits(rig)?;
    let start =
        |status: u8| tool("exec_command", json!({"cmd": format!("sh test.sh {status} 1.5"), "yield_time_ms": 250}));
    let wait = || tool("write_stdin", json!({"chars": "", "yield_time_ms": 30_000}));
    let steps = [
        create("src/a.ts", "a\n"),
        start(1),
        wait(),
        commit("failed"),
        start(0),
        wait(),
        commit("passed"),
        say("Done."),
    ];
    rig.run(&Script::new(steps))?.main::<8>()?[2].has("Process running", 1)?;
    has_committed(rig, "passed")
}

fn ask_for_a_changelog(rig: &Rig, more: &str) -> Result<()> {
    rig.init(&[])?;
    let history = "after: {paths: src/**, access: write}\nunless: {paths: CHANGELOG.md, access: write}";
    rig.doc("changelog", &format!("stop: true\n{history}{more}"), CHANGELOG)
}

/// Claude Code repeats the reason of one hold, so only the number of requests tells how many holds there were.
fn is_held(request: &str) -> Result<()> {
    ensure!(request.contains(CHANGELOG), "the doc did not reach the model");
    Ok(())
}

pub fn a_turn_without_a_changelog_is_held_once(rig: &Rig) -> Result<()> {
    ask_for_a_changelog(rig, "")?;
    let run = rig.run(&Script::new([create("src/a.ts", "a\n"), say("Done."), say("It needs none.")]))?;
    let [_, before, held] = run.main()?;
    before.has(CHANGELOG, 0)?;
    is_held(&held.text)
}

pub fn a_turn_is_held_once_in_the_terminal(rig: &Rig) -> Result<()> {
    ask_for_a_changelog(rig, "")?;
    let terminal = rig.terminal(&Script::new([create("src/a.ts", "a\n"), say("Done."), say("It needs none.")]), 120)?;
    terminal.submit("Do the task.")?;
    terminal.wait_for("It needs none.")?;
    terminal.close()?.main::<3>()?[2].has(CHANGELOG, 1)
}

pub fn each_turn_starts_anew(rig: &Rig) -> Result<()> {
    ask_for_a_changelog(rig, "")?;
    let script = Script::new([create("src/a.ts", "a\n"), create("CHANGELOG.md", "a\n"), say("Done.")])
        .prompt("Explain it.", [say("So.")])
        .prompt("Do more.", [create("src/b.ts", "b\n"), say("Done."), say("It needs none.")]);
    let [.., before, held] = rig.run(&script)?.main::<7>()?.map(Clone::clone);
    before.has(CHANGELOG, 0)?;
    is_held(&held.text)
}

pub fn a_subagent_is_held_if_the_doc_names_it(rig: &Rig) -> Result<()> {
    ask_for_a_changelog(rig, "\nwhen: role:subagent")?;
    let helper = subagent("helper", [create("src/a.ts", "a\n"), say("Helped."), say("It needs none.")]);
    let run = rig.run(&Script::new([helper, say("Done.")]))?;
    is_held(&run.subagent::<3>("helper")?[2].text)?;
    run.main::<2>()?[1].has(CHANGELOG, 0)
}

pub fn a_check_reports_on_the_edited_file(rig: &Rig) -> Result<()> {
    rig.write(".ctxroute/config.yaml", "checks: {tabs: {command: [sh, -c, '! grep -Hn BAD \"$@\"', sh, '{files}']}}")?;
    rig.init(&[])?;
    rig.ctxroute(&["trust"])?;
    rig.doc("lint", "paths: '*.py'\naccess: write\nok: true\ncheck: tabs", "Mend this.")?;
    let run = rig.run(&Script::new([create("a.py", "good\n"), create("b.py", "BAD\n"), say("Done.")]))?;
    let [_, clean, found] = run.main()?;
    clean.has("Mend this.", 0)?;
    found.has("b.py:1:BAD", 1)
}

pub fn the_users_prompt_says_yes(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("commits", "match: cmd:git commit\nenforce: ask", RULE)?;
    let script = Script::new([commit("unasked"), say("May I?")])
        .prompt("Yes.\nallow commits", [commit("allowed"), say("Done.")])
        .prompt("Go on.", [commit("later"), say("May I?")]);
    rig.run(&script)?.main::<6>()?[1].has("`allow commits`", 1)?;
    has_committed(rig, "allowed")
}
