//! Tests of the facts that are read from a call.

use std::time::{Duration, Instant};

use serde_json::{Value as Json, json};

use super::tree::{PROJECT, Tree};
use super::values::Value;
use super::{Facts, shell};
use crate::event::{Action, Call, Event, EventKind, Measure};

fn event(kind: EventKind) -> Event {
    Event { cwd: PROJECT.into(), kind, ..Event::default() }
}

fn call(action: Action, input: Json) -> Call {
    Call { tool: "T".into(), input, action, ..Call::default() }
}

/// Reads the facts of an event, and joins what `say` makes of them into one line. Paths are relative to the project.
fn about(kind: EventKind, say: impl Fn(&Facts<'_>) -> Vec<String>) -> String {
    let tree = Tree::new(&[
        "project/a",
        "project/b",
        "project/d/x.sql",
        "project/d/y.sql",
        "project/d/.z.sql",
        "project/e/x.sql",
        "home/h",
    ]);
    say(&Facts::read(&event(kind), &tree, Default::default())).join("; ").replace("/0/project/", "")
}

fn line(line: &str) -> EventKind {
    EventKind::Before(call(Action::Read, json!({"command": line})))
}

fn texts(values: &[Value<'_>]) -> Vec<String> {
    values.iter().map(|value| value.text.to_string()).collect()
}

fn touched(facts: &Facts<'_>) -> Vec<String> {
    facts
        .touched
        .iter()
        .map(|touch| format!("{} {}{}", touch.shown.key, touch.shown.text, if touch.is_folder { "/" } else { "" }))
        .collect()
}

fn commands(facts: &Facts<'_>) -> Vec<String> {
    let words = facts
        .commands
        .list
        .iter()
        .map(|command| command.simple.words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>());
    words.filter(|words| !words.is_empty()).map(|words| words.join(",")).collect()
}

#[track_caller]
fn check(say: impl Fn(&Facts<'_>) -> Vec<String>, cases: &[(&str, &str)]) {
    let wrong = cases
        .iter()
        .map(|(typed, expected)| (typed, expected, about(line(typed), &say)))
        .filter(|(_, expected, found)| **expected != found);
    assert_eq!(wrong.collect::<Vec<_>>(), []);
}

#[test]
fn a_line_gives_its_simple_commands_in_the_order_in_which_they_start() {
    let (long, longer) = (format!("a $(b {})", "x".repeat(195)), format!("a $(b {})", "x".repeat(196)));
    check(
        commands,
        &[
            ("a 1 && ! b | c # d", "a,1; b; c"),
            ("a # d\nb > f 2 3", "a; b,2,3"),
            (r#"a 'b c' "d \"e\" \x $V" f\ g h"i"'j' $'k\n\t\'' $"l""#, "a,b c,d \"e\" \\x $V,f g,hij,k\n\t',l"),
            ("a \"b\\\nc\" \"$A $B\"", "a,bc,$A $B"),
            ("X=$(a) b $(c) \"`d`\" > $(e)", "a; c; d; e; b,$(c),`d`"),
            ("a <<< $(b)", "b; a"),
            ("cat <<E | a\n$(b)\nE", "b; cat; a"),
            ("cat <<E x\nb\nE", "cat,x"),
            ("if a; then b; fi > f", "a; b"),
            ("a b; c 'd", "a,b; c"),
            ("if a b; then c d", "a,b; c,d"),
            ("case a b c", "a; b,c"),
            ("f() { a b\nc d", "f; a,b; c,d"),
            ("a b <<E c\nd", "a,b,c"),
            ("a && b c <<E", "a; b,c"),
            ("while a b\nc d", "a,b; c,d"),
            (
                "sudo -u x env A=1 - timeout -k 1 5 a -b",
                "sudo,-u,x,env,A=1,-,timeout,-k,1,5,a,-b; env,A=1,-,timeout,-k,1,5,a,-b; timeout,-k,1,5,a,-b; a,-b",
            ),
            (
                "time -f x a; nohup b; xargs -n 1 c; sudo --user x d",
                "time,-f,x,a; a; nohup,b; b; xargs,-n,1,c; c; sudo,--user,x,d; d",
            ),
            ("/bin/sh -ec 'a; b' c; sh f", "/bin/sh,-ec,a; b,c; a; b; sh,f; f"),
            (&long, &format!("b,{}; {}", "x".repeat(195), long.replacen(' ', ",", 1))),
            (&longer, &format!("b,{}; a,$(…)", "x".repeat(196))),
            (&format!("a {}", "x".repeat(300)), &format!("a,{}", "x".repeat(300))),
        ],
    );
    let nested = json!({"steps": [{"command": "a"}, {"command": ["b", "c d"]}, {"command": ["e", 1]}], "other": ["f"], "name": "g"});
    assert_eq!(about(EventKind::Before(call(Action::Read, nested)), commands), "a; b,c d; e");
}

#[test]
fn only_a_line_of_plain_git_commands_is_git() {
    let cases = [
        ("git a && git b > f", "true"),
        ("> f; git a", "true"),
        ("git a | b", "false"),
        ("A=1 git a", "false"),
        ("git 'a", "false"),
        ("", "false"),
    ];
    check(|facts| vec![facts.only_git.to_string()], &cases);
}

#[test]
fn cd_moves_what_follows_it_in_its_own_shell() {
    check(
        |facts| texts(&facts.derived),
        &[
            ("x; cd -P a/ && cd b; y 'z z' < i > o", "a/; a/b; a/b/y; a/b/z z; a/b/i; a/b/o"),
            ("cd a; (cd /b; x); y $(cd ~/c)", "a; /b; ~/c; /b/x; a/y; a/$(cd ~/c)"),
            ("cd a; x; cd b; cd -; cd", "a; a/b; a; ~; a/x"),
            (&format!("cd {}; x", "a".repeat(4097)), ""),
        ],
    );
    assert_eq!(about(line(&format!("cd {}", "a".repeat(4096))), |facts| texts(&facts.derived)).len(), 4096);
    check(
        |facts| facts.folders.iter().map(|it| it.display().to_string()).collect(),
        &[("", "/0/project"), ("x; cd d; y; z; git -C ../e log", "/0/project; d; e")],
    );
}

#[test]
fn a_command_touches_paths() {
    check(
        touched,
        &[
            ("cat a a nothing d --f=b -- ~/h", "read a; read d/; read /0/home/h; read b"),
            ("a; echo a; printf a; sudo echo a; cat - ''", ""),
            (
                "x < n > a 2>> m &> o >| p >& q 2>&1 > /dev/null",
                "read n; modify a; create m; create o; create p; create q",
            ),
            ("cd d; x; cd ../e; x; cd -; > y.sql", "read d/; read e/; modify d/y.sql"),
            ("cd d; cd ../e; cd -; cd -; > x.sql", "read d/; read e/; modify e/x.sql"),
            ("cd d && x > x.sql; (cd ..); > ../b", "read d/; modify d/x.sql; read ; modify b"),
            ("{ x; } > a", "modify a"),
            ("x=$(< a)", "read a"),
            ("( x y > a", "modify a"),
            ("x > a y <", "modify a"),
            ("cat > a <<< x", "modify a"),
            ("sed a b", "read b"),
            ("sed -ni.bak x a", "modify a"),
            ("sed -i '' x a", "modify a"),
            ("sed -f a --in-place b", "modify b; read a"),
            ("sed -ei a", "read a"),
            ("sed --expression x a", "read a"),
            ("tee -a a n; touch -r b m; truncate -s 0 d/x.sql", "modify a; create n; create m; read b; modify d/x.sql"),
            ("rm -rf d -- -n", "delete d/; name -n"),
            ("git -C d -c x rm x.sql; git mv a n; git b e; git tee m", "delete d/x.sql; create n; delete a; read e/"),
            ("cp a b", "modify b; read a"),
            ("cp a d; cp b n/", "create d/a; read a; create n/b; read b"),
            ("cp -t n a; mv -T b d", "create n/a; read a; modify d/; delete b"),
            ("cp d/*.sql e", "modify e/x.sql; create e/y.sql; read d/*.sql; read d/x.sql; read d/y.sql"),
            ("cat d/.* d/*.no n/* 'd/*' \"d\"/x*", "read d/.*; read d/.z.sql; read d/*.no; read d/x*; read d/x.sql"),
            ("tee ?/[x].sql d/*.no */n", "modify ?/[x].sql; modify d/x.sql; modify e/x.sql; create d/*.no; create */n"),
            ("cd d; apply_patch <<P\n*** Delete File: x.sql\nP", "read d/; delete d/x.sql"),
            ("apply_patch '*** Add File: n'", "create n"),
            (&format!("rm /{}", "a".repeat(4096)), ""),
            (&format!("rm /{}", "a".repeat(4095)), &format!("delete /{}", "a".repeat(4095))),
        ],
    );
}

#[test]
fn parameters_and_patches_touch_paths() {
    let paths = json!({"file_path": "a", "more": {"path": "d/../n"}, "notebook_path": "", "url": "b"});
    assert_eq!(about(EventKind::Before(call(Action::Write, paths.clone())), touched), "modify a; create n");
    assert_eq!(about(EventKind::Before(call(Action::Read, paths)), touched), "read a; read n");
    let patch = "*** Update File: a\n-old\n+one\n*** Update File: b\n*** Move to: n \n*** Delete File: e\n *** Add File: d/x.sql\n+two";
    let patching = || {
        EventKind::Before(call(
            Action::Patch,
            json!({"x": {"input": "no"}, "input": "", "command": "rm a", "patch": patch}),
        ))
    };
    assert_eq!(about(patching(), touched), "modify a; delete b; create n; delete e/; create d/x.sql; modify d/x.sql");
    assert_eq!(about(patching(), |facts| texts(&facts.patched)), "a; b; n; e; d/x.sql");
    assert_eq!(about(patching(), |facts| texts(&facts.written.texts)), "one; two");
    assert_eq!(
        about(patching(), |facts| facts.matchable().map(|value| value.text.to_string()).collect()),
        "no; ; rm a"
    );
}

#[test]
fn written_text_is_what_ends_up_somewhere() {
    let cases = [
        ("echo a b > f; echo c; printf d > /dev/null; x e > f", "a b"),
        ("sudo tee f <<E\na\nE", "a\n"),
        ("x <<< 'a'", "a"),
        ("cat > f <<< 'a'", "a"),
        ("apply_patch <<P\n-a\n+b\nP", "b"),
    ];
    check(|facts| texts(&facts.written.texts), &cases);
    let edit = json!({"content": "a", "old_string": "b", "edits": [{"new_string": "c"}], "new_source": "d"});
    assert_eq!(about(EventKind::Before(call(Action::Write, edit)), |facts| texts(&facts.written.texts)), "a; c; d");
}

#[test]
fn values_know_their_key_and_their_place() {
    let input = json!({"a": ["X\\y", 1], "body": {"b": "z"}, "c": {"content": "w"}});
    let say = |facts: &Facts<'_>| {
        facts.values.iter().map(|it| format!("{}={} {} {}", it.key, it.folded(), it.content, it.top)).collect()
    };
    assert_eq!(
        about(EventKind::Before(call(Action::Read, input)), say),
        "a=x/y false true; b=z true false; content=w true false"
    );
    let response = json!({"body": "a", "b": [" {\"k\": \"c\"}", "[d", "\"e\""]});
    assert_eq!(about(EventKind::After(Call::default(), response), |facts| texts(&facts.response)), "a; c; [d; \"e\"");
}

#[test]
fn an_mcp_name_has_a_server_and_a_tool() {
    let split = |tool: &str| {
        about(EventKind::Before(Call { tool: tool.into(), ..Call::default() }), |facts| {
            facts.mcp.iter().map(|(server, tool)| format!("{server} {tool}")).collect()
        })
    };
    assert_eq!(["mcp__a-1_b__c__d", "mcp__a.b__c", "mcp___a__b", "mcp__a"].map(split), ["a-1_b c__d", "", "", ""]);
}

#[test]
fn the_haystack_has_what_triggers_read() {
    let haystack = |kind| about(kind, |facts| vec![facts.haystack().map(str::to_owned).unwrap_or("none".into())]);
    assert_eq!(haystack(EventKind::Prompt("Go".into())), "go\n");
    assert_eq!(
        haystack(EventKind::Before(call(Action::Read, json!({"url": "u", "command": "R'M' ./a"})))),
        "r'm' ./a\nt\n/0/project\nrm ./a\nurl\ncommand\na\n"
    );
    assert_eq!(["rm a", "ls d", "rm -r d"].map(|typed| haystack(line(typed)) == "none"), [false, false, true]);
}

#[test]
fn what_is_left_unread_is_named() {
    let problems = |typed: &str| about(line(typed), |facts| facts.problems.iter().map(ToString::to_string).collect());
    assert_eq!(problems(&format!("{}x", "sudo ".repeat(16))), "");
    assert!(problems(&format!("{}x", "sudo ".repeat(17))).contains("limit of 16 levels"));
    let in_long_folder = |last: &str| problems(&format!("cd {};{} {last}", "a".repeat(4094), " x".repeat(4094)));
    assert_eq!(in_long_folder("xxx"), "");
    assert!(in_long_folder("xxxx").contains("limit of 16 MiB"));
    let long_line = "a; ".repeat(100);
    assert!(shell::parse(&long_line, Instant::now()).is_none());
    assert!(shell::parse(&long_line, Instant::now() + Duration::from_secs(600)).is_some());
}

#[test]
fn the_collector_takes_paths_up_to_the_limit() {
    let tree = Tree::new(&["project/a"]);
    let mut paths = crate::facts::touched::Collector::new(&tree);
    assert!(paths.has_room_for("a".repeat(crate::limits::DERIVED_BYTES).as_ref()));
    paths.add(PROJECT.as_ref(), "a", crate::facts::touched::Use::MAY_READ);
    assert!(paths.is_full() && paths.touches.is_empty());
}

#[test]
fn a_text_has_a_size_in_each_measure() {
    assert_eq!((Measure::Utf16.of("é😀"), Measure::Bytes.of("é😀")), (3, 6));
}

#[test]
fn wildcards_are_expanded_within_bounds_and_only_in_the_word() {
    let tree = Tree::new(&["project/[id]/a", "project/i/b"]);
    let word = |text: &str| shell::Word { wild: true, ..shell::Word::plain(text) };
    let mut paths = crate::facts::touched::Collector::new(&tree);
    let mut found =
        |text: &str| paths.expand("/0/project/[id]".as_ref(), &word(text), crate::facts::touched::Use::MAY_READ);
    assert_eq!(found("*"), [std::path::Path::new("/0/project/[id]/a")]);
    assert_eq!([4096, 4097, 5000].map(|length| found(&"*".repeat(length)).len()), [1, 0, 0]);
    assert_eq!((0..2100).filter(|_| !found("*").is_empty()).count(), crate::limits::LISTED_FOLDERS - 2);
    assert!(paths.has_unlisted);
}

#[test]
fn each_limit_on_paths_is_reached_before_it_is_passed() {
    use super::touched::{Collector, Use};
    let at_limit = format!("cd {};{} xxx", "a".repeat(4094), " x".repeat(4094));
    assert!(about(line(&at_limit), |facts| texts(&facts.derived[4095..])).ends_with("a/xxx"));
    let tree = Tree::new(&["project/d/a", "project/d/b", "project/d/c"]);
    let mut paths = Collector::new(&tree);
    assert!((0..crate::limits::LISTED_FOLDERS).all(|_| paths.may_list(Use::Writes)) && !paths.has_unlisted);
    let (words, mut entries_left) = ([shell::Word::plain("d")], 2);
    let found = super::find::Find::of(&words).found(PROJECT.as_ref(), &tree, &mut entries_left);
    assert_eq!((found.unwrap().join(" "), entries_left), ("d d/a d/b".into(), 0));
}

#[test]
fn other_touches_give_another_haystack() {
    let event = event(line("touch a"));
    let facts = Facts::read(&event, &super::disk::EmptyDisk, Default::default());
    assert_eq!(facts.touched[0].paths, [std::path::Path::new("/0/project/a")]);
    assert!(facts.haystack().unwrap().contains("project/a"));
    assert!(!facts.with_touches(Vec::new()).haystack().unwrap().contains("project/a"));
}
