//! Each limit: just below it the input works, and just past it the input is refused by name. The call goes ahead.

use serde_json::{Value, json};

use crate::world::*;

/// A run that needs more than 768 MiB or a minute of processor time is killed, and fails the test.
fn capped(world: &World, payload: &str) -> Reply {
    world.write("payload", payload);
    let script = format!("ulimit -d 786432; ulimit -t 60; exec {BINARY} hook < payload");
    let reply = world.finish(world.command("sh").args(["-c", &script]).spawn().unwrap()).reply();
    assert_eq!(reply.decision, "");
    reply
}

fn send(world: &World, payload: &Value) -> Reply {
    capped(world, &world.expand(&payload.to_string()))
}

/// `doc` makes a doc of a size, which fires on `a.rs` and says `@@a@@`.
#[track_caller]
fn doc_limit(doc: impl Fn(usize) -> String, (below, past): (usize, usize), named: &str) {
    let with_doc = |size| {
        send(World::new().doc("other", "match: a.rs\nrank: 1").write(".ctxroute/docs/a.md", doc(size)), &read("a.rs"))
    };
    let (below, past) = (with_doc(below), with_doc(past));
    assert_eq!(below.markers(), ["other", "a"], "{}", below.notice);
    assert_eq!(past.markers(), ["other"]);
    has(&past.notice, named);
}

fn with_header(header: String) -> String {
    format!("---\n{header}\n---\n@@a@@")
}

#[test]
fn the_size_of_a_payload() {
    let world = World::new();
    world.doc("a", "match: a.rs\nscope: needle");
    let frame = world.expand(&call("Read", json!({"file_path": "a.rs", "text": "FILLER needle"})).to_string());
    let of_size =
        |size: usize| capped(&world, &frame.replace("FILLER", &"x".repeat(size + "FILLER".len() - frame.len())));
    has(&of_size((64 << 20) + 1).notice, "over the limit of 64 MiB");
    assert_eq!(of_size(64 << 20).markers(), ["a"]);
}

#[test]
fn the_depth_of_a_payload() {
    let world = World::new();
    world.doc("a", "match: a.rs");
    let of_depth =
        |depth| send(&world, &call("T", (2..depth).fold(json!({"path": "a.rs"}), |inner, _| json!({"in": inner}))));
    has(&of_depth(128).notice, "limit of 128 levels");
    assert_eq!(of_depth(127).markers(), ["a"]);
}

#[test]
fn the_size_of_a_doc() {
    let start = with_header("match: a.rs".into());
    doc_limit(
        |size| format!("{start}\n{}", "x".repeat(size - start.len() - 1)),
        (4 << 20, (4 << 20) + 1),
        "limit of 4 MiB",
    );
}

#[test]
fn the_size_and_depth_of_a_header() {
    let start = "match: a.rs\nnote: ";
    doc_limit(
        |size| with_header(start.to_owned() + &"x".repeat(size - start.len() - 1)),
        (64 << 10, (64 << 10) + 1),
        "limit of 64 KiB",
    );
    doc_limit(
        |depth| with_header(format!("{start}{}x{}", "[".repeat(depth - 1), "]".repeat(depth - 1))),
        (16, 17),
        "limit of 16 levels",
    );
}

#[test]
fn the_patterns_of_a_glob() {
    let names = |count| (1..count).map(|number| format!(",f{number}")).collect::<String>();
    doc_limit(
        |count| with_header(format!("paths: \"{{a{}}}.rs\"", names(count))),
        (1000, 1001),
        "limit of 1000 patterns",
    );
}

#[test]
fn the_size_of_a_regex() {
    // The largest count that the regex crate compiles within the limit.
    let regex = |count| format!("a\\.rs$|\\pL{{{count}}}");
    let fits = |count: &usize| regex::RegexBuilder::new(&regex(*count)).size_limit(10 << 20).build().is_ok();
    let most = (1..512).collect::<Vec<_>>().partition_point(fits);
    doc_limit(|count| with_header(format!("match: 're:{}'", regex(count))), (most, most + 1), "limit of 10 MiB");
}

#[test]
fn the_number_of_docs() {
    let world = World::new();
    world
        .write("~/.config/ctxroute/docs/other.md", "---\nmatch: a.rs\nmode: dumb\n---\n@@other@@")
        .doc("a", "match: a.rs");
    for folder in 0..99 {
        // Links are far quicker to make than files.
        let path = |number| format!(".ctxroute/docs/{folder}/{number}.md");
        world.write(&path(0), "---\nmatch: elsewhere\n---\nText.");
        let links = 1..if folder == 0 { 1019 } else { 1010 };
        links.for_each(|number| std::fs::hard_link(world.path(&path(0)), world.path(&path(number))).unwrap());
    }
    assert_eq!(world.sh("find .ctxroute -name '*.md' | wc -l").trim(), "100000");
    assert_eq!(send(&world, &read("a.rs")).markers(), ["other", "a"]);
    let past = send(world.doc("b", "match: a.rs"), &read("a.rs"));
    assert_eq!(past.markers(), ["other"]);
    has(&past.notice, "limit of 100000 docs");
}

#[test]
fn the_output_of_a_judge() {
    for stream in [1, 2] {
        let at_stop = |size: usize| {
            let world = World::new();
            let judge = format!("[sh, -c, 'yes | head -c {size} >&{stream}']");
            let config =
                format!("zones: {{window: 100}}\nwrapUp: {{enabled: true, judges: {{j: {{command: {judge}}}}}}}");
            send(
                world.write("~/.config/ctxroute/config.yaml", config),
                &with(event("Stop"), json!({"context_tokens": 90})),
            )
            .notice
        };
        assert_eq!(at_stop(1 << 20), "");
        has(
            &at_stop((1 << 20) + 1),
            "the judge `j` is broken, and was passed over: its output was cut at the limit of 1 MiB",
        );
    }
}
