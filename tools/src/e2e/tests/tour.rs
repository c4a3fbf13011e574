//! Every feature in few sessions, for the harnesses that are slow to start.

use anyhow::{Result, ensure};

use super::handoff::{BRIEF, MARK, RESET};
use super::wrap_up::{FINDING, judged};
use super::zones::ZONES;
use super::{ADVICE, doctor, large};
use crate::e2e::Rig;
use crate::e2e::script::{SUMMARY, Script, create, edit, say, shell};

const RULES: &str = "Every change needs a test.";
const COLUMNS: u16 = 200;

/// The session doc has `LINES` lines of 100 characters.
pub fn docs_arrive_and_refusals_hold<const LINES: usize>(rig: &Rig) -> Result<()> {
    let [on_edit, on_shell, refusal] = ["Edits keep the header.", "Shells have no network.", "That file is generated."];
    let beside = "Run the generator.";
    rig.init(&[])?;
    rig.doc("session/large", "", &large::lines(LINES).collect::<String>())?;
    rig.doc("money", "match: a.rs\nmode: once", ADVICE)?;
    rig.doc("header", "match: b.rs", on_edit)?;
    rig.doc("shell", "tool: Bash\nmode: once", on_shell)?;
    rig.doc("generated", "match: c.rs\nmode: once\nenforce: true", refusal)?;
    rig.write("a.rs", "old\n")?;
    rig.doc("generator", "match: c.rs", beside)?;
    rig.write("b.rs", "old\n")?;

    let run = rig.run(&Script::new([
        edit("b.rs", "old", "new"),
        shell("cat a.rs"),
        create("c.rs", "new\n"),
        shell("cat a.rs"),
        say("Done."),
    ]))?;

    let requests = run.main::<5>()?;
    for (index, request) in requests.into_iter().enumerate() {
        large::lines(LINES).try_for_each(|line| request.has(line.trim_end(), 1))?;
        for (doc, since) in [(on_edit, 1), (ADVICE, 2), (on_shell, 2), (refusal, 3)] {
            request.has(doc, usize::from(index >= since))?;
        }
    }
    requests[4].has(beside, 1)?;
    ensure!(rig.read("b.rs")? == "new\n", "the edit did not run");
    ensure!(!rig.exists("c.rs"), "the refused call ran");
    doctor::is_content(rig)
}

pub fn a_missing_binary_blocks_nothing(rig: &Rig) -> Result<()> {
    blocks_nothing(rig, || rig.uninstall())
}

/// Status 2 is how a hook refuses in most harnesses, and how a program reports a flag that it does not know.
pub fn a_failing_binary_blocks_nothing(rig: &Rig) -> Result<()> {
    blocks_nothing(rig, || rig.install_instead("touch \"$HOME/ran\"; echo '{'; echo broken >&2; exit 2"))?;
    ensure!(rig.exists(rig.home().join("ran")), "the hooks never ran");
    Ok(())
}

fn blocks_nothing(rig: &Rig, damage: impl Fn() -> Result<()>) -> Result<()> {
    rig.init(&["--shared"])?;
    rig.doc("money", "match: a.rs\nenforce: true", ADVICE)?;
    damage()?;

    let run =
        rig.run(&Script::new([create("a.rs", "new\n"), shell("tr a-z A-Z < a.rs | sed s/$/-SEEN/"), say("Done.")]))?;

    let [.., last] = run.main::<3>()?;
    last.has("NEW-SEEN", 1)?;
    last.has(ADVICE, 0)
}

/// The harness compacts at `WINDOW` tokens. Each zone is told once before that, and docs come again after it.
pub fn compacts_at<const WINDOW: u64>(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("session/rules", "", RULES)?;
    rig.doc("money", "match: a.rs\nmode: once", ADVICE)?;
    rig.write("a.rs", "old\n")?;
    // Distinct commands, because a harness may stop a model that repeats itself.
    // Copilot writes no usage to its transcript while events follow each other with no pause.
    let filling = [50, 52, 63, 66, 82, 83, 92, 93, 99, 101]
        .map(|percent| shell(&format!("sleep 0.3; echo step-{percent}")).tokens(WINDOW * percent / 100));
    // The pause lets a compaction in the background end.
    let afterwards = [shell("sleep 1"), shell("echo later"), shell("cat a.rs"), shell("cat ./a.rs"), say("Done.")];
    // Gemini CLI compacts only what lies before a prompt.
    let script = Script::new([shell("cat a.rs"), say("Read.")]).prompt("Go on.", filling.into_iter().chain(afterwards));

    let run = rig.run(&script)?;

    let [_, _, _, _, green, .., full, _, _, compacted, again, last] = run.main::<17>()?;
    // Some harnesses ask for the summary ahead of time. It counts once it has replaced the history.
    full.has(SUMMARY, 0)?;
    ensure!(compacted.text.contains(SUMMARY), "the harness did not compact");
    green.has("[ctxroute] zone=", 0)?;
    ZONES.iter().try_for_each(|zone| full.has(&format!("[ctxroute] zone={zone}"), 1))?;
    full.has(ADVICE, 1)?;
    compacted.has(ADVICE, 0)?;
    again.has(ADVICE, 1)?;
    last.has(ADVICE, 1)?;
    ensure!(last.text.rfind(RULES) > last.text.find("step-101"), "the session doc did not come again");
    Ok(())
}

/// In a terminal, because a headless OpenCode exits at the first stop.
pub fn wrap_up_holds_and_lets_go(rig: &Rig) -> Result<()> {
    let steps = [shell("sleep 0.3"), say("Done."), create("NOTES.md", "Notes.\n"), say("All finished.")];
    let terminal = rig.terminal(&judged(rig, steps)?, COLUMNS)?;
    terminal.exchange("Do the task.", "All finished.")?;
    terminal.wait_until("the judge's second run", |_| rig.read("../runs").is_ok_and(|runs| runs == "ran\nran\n"))?;

    let run = terminal.close()?;
    let [_, before, held, _] = run.main()?;
    before.has(FINDING, 0)?;
    held.has(FINDING, 1)
}

pub fn a_brief_reaches_the_next_session(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    let terminal = rig.terminal(&Script::new([say(BRIEF), say("Went.")]), COLUMNS)?;
    terminal.exchange("$wash help", "deletes the brief")?;
    terminal.exchange("$wash mid Mind the tests.", MARK)?;
    // In OpenCode one toast may replace another before the screen is read.
    terminal
        .wait_until("the saved brief", |_| rig.ctxroute(&["brief", "show"]).is_ok_and(|brief| brief.contains(MARK)))?;
    terminal.submit("/new")?;
    terminal.wait_for_no(MARK)?;
    terminal.exchange("Go on.", "Went.")?;

    let run = terminal.close()?;
    let [wash, next] = run.main()?;
    wash.has("The user adds: Mind the tests.", 1)?;
    next.has("Mind the tests.", 0)?;
    next.has(MARK, 1)
}

pub fn a_restart_needs_no_key(rig: &Rig) -> Result<()> {
    rig.init(&["--auto-restart"])?;
    rig.doc("session/rules", "", RULES)?;
    let terminal = rig.terminal(&Script::new([shell("true"), say(RESET), say("Carried on.")]), COLUMNS)?;
    terminal.submit("Start the work.")?;
    terminal.wait_for("Carried on.")?;

    let run = terminal.close()?;
    let [.., next] = run.main::<3>()?;
    next.has("Start the work.", 0)?;
    next.has(RULES, 1)?;
    next.has(MARK, 1)
}
