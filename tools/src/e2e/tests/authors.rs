//! The authors' tools, on what real harnesses do and record.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::ADVICE;
use crate::e2e::Rig;
use crate::e2e::script::{Script, create, edit, say, shell, subagent};

pub fn a_typo_in_a_saved_doc_is_in_the_next_request(rig: &Rig) -> Result<()> {
    rig.init(&[])?;

    let run =
        rig.run(&Script::new([create(".ctxroute/docs/new.md", "---\nmach: a.rs\n---\nText.\n"), say("Done.")]))?;

    let [_, after] = run.main()?;
    after.has("unknown key `mach`\n --> .ctxroute/docs/new.md:2:1", 1)?;
    after.has("did you mean `match`?", 1)
}

pub fn the_skill_is_offered_to_the_model(rig: &Rig) -> Result<()> {
    rig.init(&[])?;

    let run = rig.run(&Script::new([say("Done.")]))?;

    let [first] = run.main()?;
    first.has("- ctxroute:", 1)
}

pub fn replay_finds_what_the_session_got(rig: &Rig) -> Result<()> {
    rig.init(&[])?;
    rig.doc("money", "paths: a.rs\nmode: once", ADVICE)?;
    rig.doc("words", "prompt: again\nmode: dumb", "Said twice.")?;
    rig.doc("applied", "paths: new.sql\naccess: modify\nenforce: always", "Append only.")?;
    rig.write("a.rs", "old\n")?;
    let helper = subagent("helper", [shell("cat a.rs"), say("Read.")]);
    let steps = [shell("cat a.rs"), edit("a.rs", "old", "new"), create("new.sql", "x\n"), helper, say("Done.")];
    rig.run(&Script::new(steps).compact().prompt("Again.", [shell("cat a.rs"), say("Done.")]))?;

    let report: Value = serde_json::from_str(&rig.ctxroute(&["replay", "--json"])?)?;

    let docs = report["docs"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|row| json!([row["doc"], row["selected"], row["delivered"]]));
    let found = json!([
        report["sessions"],
        report["contexts"],
        docs.collect::<Vec<_>>(),
        report["uncovered"],
        report["warnings"]
    ]);
    let expected = json!([1, 3, [[".ctxroute/docs/money.md", 4, 3], [".ctxroute/docs/words.md", 1, 1]], [], []]);
    ensure!(found == expected, "replay reports {report:#}");
    Ok(())
}
