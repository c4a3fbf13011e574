//! `when`, `added`, `removed`, `contains`, `!word` and `param:`.

use serde_json::{Value, json};

use crate::world::*;

#[track_caller]
fn check(world: &World, header: &str, calls: &[(Value, bool)]) {
    world.doc("d", &format!("{header}\nmode: dumb"));
    for (call, fires) in calls {
        assert_eq!(world.fired(call).len(), usize::from(*fires), "{header}: {call}");
    }
}

#[test]
fn git_is_asked_about_the_target_of_the_call() {
    let world = World::new();
    world
        .write("a", "")
        .sh("git checkout -qb main; git add a; git commit -qm a; git worktree add -q w -b topic; git init -qb x other");
    let lines = [
        ("git -C w commit", false),
        ("cd w && git commit", false),
        ("git -C w commit && git commit", true),
        ("git checkout -b fix && git commit", false),
        ("git checkout topic && git commit", false),
        ("git checkout a && git commit", true),
        ("git checkout src/gone.rs && git commit", true),
        ("git checkout '*' && git commit", true),
        ("git checkout -p topic && git commit", true),
        ("git checkout HEAD && git commit", true),
        ("git checkout v1.2 && git commit", false),
        ("git commit && git switch topic", true),
        ("git -C other switch -c y && git commit", true),
        ("git switch - && git commit", false),
        ("cd w; git switch main; git commit", true),
    ];
    check(&world, "match: cmd:git commit\nwhen: branch:ma*", &lines.map(|(line, fires)| (bash(line), fires)));
    let outside = call("Write", json!({"file_path": "$TOP/home/a"}));
    check(&world, "paths: '**'\nwhen: checkout:primary", &[(write("a", ""), true), (write("w/new/a", ""), false)]);
    check(&world, "tool: Write\nscope: home\nwhen: checkout:linked", &[(outside, false)]);
    check(
        &world,
        "match: cmd:make\nwhen: -branch:topic",
        &[(bash("make"), true), (bash("git switch -d; make"), false)],
    );
}

#[test]
fn the_model_is_that_of_the_last_event_and_a_released_free_name_still_counts() {
    let mut world = World::new();
    let named = with(bash("ls"), json!({"model": "Claude-Opus-5", "context_window": {"context_window_size": 200_000}}));
    check(
        &world,
        "match: cmd:ls\nprompt: go\nwhen: model:*opus*",
        &[(prompt("go"), false), (named, true), (prompt("go"), true)],
    );
    world.set("CTXROUTE_CATEGORIES", "env:prod,team:a");
    check(&world, "match: cmd:ls\ncategory: [[env:prod], [team:a]]", &[(bash("ls"), true)]);
}

#[test]
fn each_file_of_a_patch_is_judged_apart() {
    let world = World::new();
    world.write("a.ts", "// GENERATED").write("b.ts", "");
    let patch = |a: &str, b: &str| {
        call("apply_patch", json!({"command": format!("*** Update File: a.ts\n{a}\n*** Update File: b.ts\n{b}")}))
    };
    let moved = patch("-skip(1)", "+skip(1)");
    check(&world, "paths: '*.ts'\nadded: skip(", &[(moved.clone(), true), (patch("-skip(1)\n+skip(2)", "+a"), false)]);
    check(
        &world,
        "paths: '*.ts'\nadded: skip(\ncontains: generated",
        &[(moved.clone(), false), (patch("+skip(", ""), true)],
    );
    check(
        &world,
        "paths: b.ts\nremoved: 're:skip\\(\\d'",
        &[(moved, false), (patch("", "-skip(1) skip(2)\n+skip(3)"), true)],
    );
    let edit = |old: &str, new: &str| call("Edit", json!({"file_path": "a.ts", "old_string": old, "new_string": new}));
    let calls = [(edit("// SAFETY\na", "// SAFETY\nunsafe"), true), (edit("a", "// SAFETY\nunsafe"), false)];
    check(&world, "paths: a.ts\nadded: {scope: unsafe, exclude: SAFETY}", &calls);
}

#[test]
fn at_the_end_of_a_call_files_and_branches_count_as_they_were_before_it() {
    let world = World::new();
    world.write("a.ts", "assert").sh("git checkout -qb main");
    world.doc("gone", "paths: a.ts\nremoved: assert\nok: true");
    world.doc("left", "stop: true\nafter: {match: cmd:./script, when: branch:main}");
    let (overwrite, script) = (write("a.ts", "pass"), bash("./script"));
    [&overwrite, &script].into_iter().for_each(|call| drop(world.hook(call)));
    world.write("a.ts", "pass").sh("git checkout -qb topic");
    assert_eq!(world.fired(&ended(&overwrite)), ["gone"]);
    world.hook(&ended(&script));
    assert_eq!(world.fired(&event("Stop")), ["left"]);
}

#[test]
fn a_negated_word_is_read_as_the_program_reads_it() {
    let world = World::new();
    let lines = [("git push", true), ("git push -n", false), ("git push -un", false), ("o=-n; git push $o", false)];
    check(&world, "match: cmd:git push !--dry-run", &lines.map(|(line, fires)| (bash(line), fires)));
    check(&world, r#"match: cmd:echo "!a""#, &[(bash("echo '!a'"), true), (bash("echo b"), false)]);
}

#[test]
fn a_parameter_compares_as_a_number_or_as_text() {
    let world = World::new();
    let input = call("T", json!({"n": "10", "items": [{"on": true}], "mode": "Fast", "none": null}));
    for (pattern, fires) in [
        ("n>9", true),
        ("n = 10.0", true),
        ("n <= '9'", false),
        ("items.0.on == true", true),
        ("items.1", false),
        ("mode != fast", true),
        ("mode > 1", false),
        ("none", false),
        ("missing != a", false),
    ] {
        check(&world, &format!("match: param:{pattern}"), &[(input.clone(), fires)]);
    }
    check(&world, "paths: a\ncontent: 'param: x'", &[(write("a", "@param: x"), true)]);
}
