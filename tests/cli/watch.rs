//! The look at watched files around a call.

use serde_json::{Value, json};

use crate::world::*;

const GUARD: &str = "paths: db/**\naccess: write\nenforce: always";

fn guarded() -> World {
    let world = World::new();
    world.doc("guard", GUARD).write("db/a.sql", "a").write("db/b.sql", "b").sh("git add -A; git commit -qm first");
    world
}

fn script(id: &str) -> Value {
    with(bash("./script"), json!({"tool_use_id": id}))
}

/// The reply at the end of a call that shows nothing, and during which the shell line `effect` has run.
fn around(world: &World, effect: &str) -> Reply {
    let call = bash("./script");
    assert_eq!(world.hook(&call).decision, "");
    world.sh(effect);
    world.hook(&ended(&call))
}

/// The files that such a call is reported to have changed.
fn changes(world: &World, effect: &str) -> String {
    let context = around(world, effect).context;
    let listed = context.split_once("is about: ").and_then(|(_, rest)| rest.split_once(")."));
    listed.map_or(String::new(), |(files, _)| files.replace('`', "") + ")")
}

#[test]
fn the_agent_gets_the_files_and_the_doc_and_the_user_is_told_each_time() {
    let world = guarded();
    for round in ["1", "2"] {
        let reply = around(&world, &format!("printf {round} > db/a.sql"));
        has(&reply.context, "`db/a.sql` (modified). Nothing was undone.");
        assert_eq!((reply.markers(), &*reply.decision), (vec!["guard".into()], ""));
        has(
            &reply.notice,
            "files that .ctxroute/docs/guard.md guards changed during a call, and stay changed: `db/a.sql`",
        );
    }
    assert_eq!(around(&world, "true"), Reply::default());
}

#[test]
fn bytes_and_modes_count_and_times_do_not() {
    let world = guarded();
    for (effect, expected) in [
        ("touch db/a.sql; cp db/b.sql x; mv x db/b.sql; ln db/a.sql y; mkdir db/empty", ""),
        ("cp -p db/a.sql x; printf z > db/a.sql; touch -r x db/a.sql", "db/a.sql (modified)"),
        ("chmod +x db/a.sql", "db/a.sql (modified)"),
        ("mkdir db/new; mv db/b.sql db/new", "db/b.sql (deleted), db/new/b.sql (created)"),
        ("mkfifo db/pipe", "db/pipe (created)"),
        ("rm -r db", "db/a.sql (deleted), db/new/b.sql (deleted), db/pipe (deleted)"),
        ("mkdir DB; touch DB/c", "DB/c (created)"),
    ] {
        assert_eq!(changes(&world, effect), expected, "{effect}");
    }
    world.sh("echo between > DB/c");
    assert_eq!(changes(&world, "true"), "");
    has(&around(&world, "cd DB; touch $(seq 25)").context, "(created), and 15 more.");
}

#[test]
fn a_doc_goes_by_its_access_its_negations_and_its_cadence() {
    let world = World::new();
    world.doc("guard", "paths: [db/**, '!db/tmp']\naccess: modify\nenforce: true\nmode: once").write("db/a", "");
    world.doc("advice", "paths: db/a\nmode: dumb").doc("other", "match: ./script\nmode: dumb").write("db/tmp/a", "");
    assert_eq!(around(&world, "echo > db/new; echo > db/tmp/a").markers(), NONE);
    let first = around(&world, "echo 1 > db/a");
    assert_eq!((first.markers(), first.notice.contains("guards")), (vec!["advice".into(), "guard".into()], false));
    assert_eq!(around(&world, "echo 2 > db/a").markers(), ["advice"]);
}

#[test]
fn what_moving_head_brings_is_not_reported() {
    let world = guarded();
    world
        .sh("git config user.name dev; git config user.email dev@example.org; git branch -m main; git switch -qc next");
    world.sh("echo next > db/a.sql; git commit -qam next; git switch -q main");
    for (effect, expected) in [
        ("git switch -q next", ""),
        ("git checkout -q main; echo own > db/b.sql", "db/b.sql (modified)"),
        ("git checkout -q .; git merge -q next; echo own >> db/a.sql", "db/a.sql (modified), db/b.sql (modified)"),
        ("git reset -q --hard HEAD~", "db/a.sql (modified)"),
        ("echo main > db/a.sql; git commit -qam main", "db/a.sql (modified)"),
        ("! git merge next", ""),
        ("git merge --abort", ""),
        ("! git rebase next", ""),
        ("git rebase --abort", ""),
        ("git rebase -q -X ours next", ""),
        ("git switch -q --detach HEAD~", ""),
        ("git switch -q main; echo more >> db/a.sql; git commit -qam more", "db/a.sql (modified)"),
    ] {
        assert_eq!(changes(&world, effect), expected, "{effect}");
    }
}

#[test]
fn a_change_is_put_down_to_one_of_the_calls_in_flight() {
    let world = guarded();
    world.doc("guard", "paths: db/**\naccess: write\nenforce: ask");
    let edit = with(write("db/a.sql", "new"), json!({"tool_use_id": "edit"}));
    for (round, starts) in [[&edit, &script("0")], [&script("1"), &edit]].into_iter().enumerate() {
        starts.into_iter().for_each(|call| drop(world.hook(call)));
        world.sh(&format!("echo {round} | tee db/a.sql db/b.sql"));
        assert_eq!(world.fired(&ended(&edit)), NONE);
        has(&world.hook(&ended(&script(&round.to_string()))).context, "is about: `db/b.sql` (modified).");
    }
    [script("2"), script("3")].iter().for_each(|call| drop(world.hook(call)));
    world.sh("echo both > db/a.sql");
    assert_eq!([&"2", &"3"].map(|id| world.fired(&ended(&script(id))).len()), [1, 0]);

    world.hook(&bash("git restore ."));
    assert_eq!(changes(&world, "echo beside > db/a.sql"), "db/a.sql (modified)");

    // The user declines the edit, so it never ends, and it must not excuse a script in the next turn.
    world.hook(&with(edit, json!({"tool_use_id": "declined"})));
    world.hook(&prompt("Go on."));
    assert_eq!(changes(&world, "echo script > db/a.sql"), "db/a.sql (modified)");
}

#[test]
fn a_change_that_the_user_has_approved_is_not_reported() {
    let world = guarded();
    world.doc("guard", "paths: db/**\naccess: write\nenforce: ask");
    let call = bash("rm db/a.sql");
    assert_eq!(world.hook(&call).decision, "ask");
    world.sh("rm db/a.sql");
    assert_eq!(world.hook(&ended(&call)), Reply::default());
}

#[test]
fn an_ignored_folder_is_entered_only_by_a_glob_that_is_anchored_in_it() {
    let world = World::new();
    world.doc("guard", "paths: ['*.js', dist/**, out/**, shared/**]\naccess: write\nenforce: always");
    world.write(".gitignore", "/dist\nout/*\nnode_modules\n.env.js\nlate\n").write("late/old.js", "");
    world.sh("mkdir -p dist/a out/a node_modules ~/shared; ln -s ~/shared; ln -s . loop; git init -q dep");
    let effect = "touch dist/a/x out/a/x shared/x node_modules/x.js dep/x.js .git/x.js .env.js";
    assert_eq!(changes(&world, effect), ".env.js (created), dist/a/x (created), out/a/x (created), shared/x (created)");
    // A file that only comes into view, or goes out of it, has not changed.
    assert_eq!(changes(&world, "echo > .gitignore"), "");
    assert_eq!(changes(&world, "echo new > late/old.js"), "late/old.js (modified)");
    assert_eq!(changes(&world, "echo late > .gitignore"), "");
}

#[test]
fn only_a_call_that_may_change_more_than_it_shows_gets_a_look() {
    let world = guarded();
    let calls = [
        (bash("cd db && cat a.sql | grep x; git status; timeout 1 ls"), false),
        (read("db/a.sql"), false),
        (call("mcp__ide__get_errors", json!({})), false),
        (bash("ls; make"), true),
        (bash("'unclosed"), true),
        (call("mcp__ide__run_cell", json!({})), true),
        (call("NewTool", json!({})), true),
    ];
    for (round, (call, is_looked)) in calls.iter().enumerate() {
        world.hook(call);
        world.write("db/a.sql", round.to_string());
        assert_eq!(world.fired(&ended(call)).len(), usize::from(*is_looked), "{call}");
    }
}

#[test]
fn watch_false_turns_the_look_off_but_a_project_cannot_do_so_for_the_user() {
    let world = guarded();
    has(&world.ok(&["explain", "--command", "make"]), "watches    .ctxroute/docs/guard.md: db/**");
    world.doc("guard", &format!("{GUARD}\nwatch: No"));
    assert_eq!(changes(&world, "echo 1 > db/a.sql"), "");
    assert!(!world.path("~/.local/state/ctxroute/watched").exists());
    world.doc("guard", GUARD).write(".ctxroute/config.yaml", "watch: false");
    assert_eq!(changes(&world, "echo 2 > db/a.sql"), "");
    world.write("~/.config/ctxroute/docs/own.md", format!("---\n{GUARD}\n---\nMine."));
    assert_eq!(changes(&world, "echo 3 > db/a.sql"), "db/a.sql (modified)");
    world.doc("guard", "paths: db/**\nwatch: true");
    has(&world.run(&["lint"]).stdout, "`watch` does nothing without both `enforce` and an `access`");
}

#[test]
fn the_guard_of_a_package_is_watched_for_a_call_in_it() {
    let world = World::new();
    world
        .write("api/.ctxroute/docs/guard.md", format!("---\n{GUARD}\n---\n@@api@@"))
        .write("api/db/a", "")
        .write("db/a", "");
    let call = bash("cd api && make");
    world.hook(&call);
    world.sh("echo 1 | tee db/a api/db/a");
    has(&world.hook(&ended(&call)).context, "is about: `api/db/a` (modified).");
}

#[test]
fn a_look_that_fails_blocks_nothing_and_reports_no_change() {
    let folder = "~/.local/state/ctxroute/watched";
    for fault in ["rm -r $0", "for f in $0/*; do echo junk > $f; done", "truncate -s 30 $0/*.latest"] {
        let reply = around(&guarded(), &format!("echo new > db/a.sql; {}", fault.replace("$0", folder)));
        has(&reply.notice, "the list of watched files from before a call is gone");
        assert_eq!((&*reply.context, &*reply.decision), ("", ""));
    }
    let world = guarded();
    let before = world.write(folder, "a file").hook(&bash("make"));
    has(&before.notice, "the list of watched files cannot be stored");
    assert_eq!((&*before.decision, &*changes(&world, "echo new > db/a.sql")), ("", ""));
}

#[test]
fn a_doc_past_the_limit_is_named_and_takes_nothing_from_another() {
    let world = guarded();
    world
        .doc("wide", "paths: '*.json'\naccess: write\nenforce: always")
        .sh("mkdir a; cd a; seq -f %g.json 20000 | xargs touch");
    let notice = world.hook(&bash("make")).notice;
    has(&notice, "wide.md: looking for its files takes more than the limit of 20000 names");
    assert!(!notice.contains("guard.md"));
    let lint = world.run(&["lint"]).stdout;
    assert!(
        lint.contains("wide.md:2") && lint.contains("limit of 20000 names") && !lint.contains("guard.md"),
        "{lint}"
    );
    assert_eq!(changes(&world, "echo new > db/a.sql"), "db/a.sql (modified)");
    // The folder comes within the limit, and then passes it again. Neither makes its other files new or gone.
    assert_eq!(changes(&world, "rm a/1??.json"), "");
    assert_eq!(changes(&world, "cd a; touch $(seq 200)"), "");
}

#[test]
fn an_observed_write_counts_for_docs_with_a_response_and_for_wrap_up() {
    let world = guarded();
    world.doc("after", "paths: db/**\naccess: modify\nresponse: ok");
    assert_eq!(around(&world, "echo new > db/a.sql").markers(), ["after", "guard"]);
    has(&world.sh("grep -o '\"touched\":[^]]*' ~/.local/state/ctxroute/sessions/*.json"), "project/db/a.sql");
}
