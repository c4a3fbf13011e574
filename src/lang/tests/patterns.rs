//! What each kind of pattern matches, and which literal texts (needles) it requires.

use super::valid;
use crate::lang::Pattern;
use crate::lang::glob::{Dialect, Glob, Subject};
use crate::lang::pattern::Test;

fn pattern(written: &str) -> Pattern {
    valid(&format!("match: '{written}'")).rules.remove(0).pattern
}

pub fn parts(path: &str) -> Vec<String> {
    path.split_terminator('/').map(str::to_owned).collect()
}

/// Whether a glob matches a path. A path that ends in a slash is a folder.
pub fn matches(glob: &Glob, path: &str) -> bool {
    glob.matches(&Subject { parts: &parts(path), is_folder: path.ends_with('/') })
}

fn glob(text: &str) -> Glob {
    Glob::parse(text, Dialect::OWN).unwrap()
}

#[test]
fn globs_match_as_in_gitignore() {
    for (text, yes, no) in [
        ("*.TS", "a.ts x/.b.ts a.ts/b", "a.tsx ts"),
        ("/a", "a a/b", "x/a"),
        ("./a", "a", "x/a"),
        ("a/b", "a/b a/b/c", "x/a/b a a/c/b"),
        ("a/", "a/ x/a/ a/b", "a x/a"),
        ("a/**", "a a/ a/b/c", "x/a/b ab"),
        ("a/*/**", "a/b/ a/b/c", "a/b a/"),
        ("**/a/b", "a/b x/y/a/b", "a/x/b"),
        ("a/**/b", "a/b a/x/y/b", "x/a/b"),
        ("{a,b/{c, d}}.x", "y/a.x b/c.x b/d.x", "y/b/c.x a"),
        ("a?[b-c]", "axb x/ayc", "ab axd"),
        (r"\[a\],b", "[a],b", "a,b"),
        ("**", "a a/b", ""),
        ("**/**/", "a/ a/b", "a"),
        ("a/**/**", "a", "b"),
        ("a/a", "a/a", "a"),
    ] {
        yes.split_whitespace().for_each(|path| assert!(matches(&glob(text), path), "{text} {path}"));
        no.split_whitespace().for_each(|path| assert!(!matches(&glob(text), path), "{text} {path}"));
    }
}

#[test]
fn an_anchor_keeps_a_glob_inside_and_lets_it_reach_under_a_folder() {
    let outside = |text| glob(text).matches_anywhere(&Subject { parts: &parts("a/b"), is_folder: false });
    assert_eq!(["b", "**/a/b", "a/b", "/**/b", "c"].map(outside), [true, true, false, false, false]);
    let under = |text| glob(text).reaches_under(&parts("a/b"));
    assert_eq!(
        ["a/b/c", "a/*/c/d", "a/**/x", "a/c/d", "c", "**/c"].map(under),
        [true, true, true, false, false, false]
    );
}

#[test]
fn braces_expand_up_to_the_limit() {
    let digits = "{0,1,2,3,4,5,6,7,8,9}".repeat(3);
    assert_eq!(glob(&digits).needles().len(), 1000);
    assert_eq!(Glob::parse(&format!("x{{{digits},a}}"), Dialect::OWN).unwrap_err().at, 1);
    assert!(Glob::parse(&format!("{digits}{{a,b}}"), Dialect::OWN).is_err());
    assert!(Glob::parse(&"{a,b}".repeat(10), Dialect::OWN).is_err());
}

#[test]
fn a_regex_needs_both_its_literal_and_a_match() {
    let Test::Regex(regex) = pattern(r"re:Ab\d").test else { panic!() };
    assert_eq!(
        [("Ab1", "ab1"), ("ab1", "ab1"), ("Ab1", "")].map(|(text, folded)| regex.is_in(text, folded)),
        [true, false, false]
    );
}

#[test]
fn equal_patterns_are_equal_whether_compiled_or_not() {
    for (one, other) in [("re:a.", "re:a+"), ("glob:a?", "glob:b?")] {
        let stored: Pattern = postcard::from_bytes(&postcard::to_allocvec(&pattern(one)).unwrap()).unwrap();
        assert_eq!(stored, pattern(one));
        assert_ne!(stored.test, pattern(other).test);
    }
}

#[test]
fn needles_are_the_most_selective_that_every_match_holds() {
    for (header, needles) in [
        (r"match: [A\b, 'text: re:x', http://a]", "a/b,re:x,http://a"),
        (r"match: re:\bab\d+(CDE)+f?", "cde"),
        ("match: re:(?i)drop table", "drop table"),
        ("match: re:a(bcd|xyz)", "bcd,xyz"),
        ("match: re:ab.cd(efg)*", "ab"),
        ("match: re:[ab]", ""),
        ("paths: src/**/billing/{a,b}/*.ts, x?/yz", "billing/a,billing/b,yz"),
        ("match: cmd:git push|pull* --longest", "push,pull"),
        ("tool: mcp__GitHub__*\nprompt: p", "p,mcp__github__"),
        ("match: a\nkeys: url", ""),
        ("match: a\nkeys: {match: -path, scope: url}", "a"),
        ("rules: [{pattern: a, keys: -path}, {pattern: b}]\nkeys: url", "a,"),
    ] {
        assert_eq!(valid(header).needles(), needles.split(',').collect::<Vec<_>>(), "{header}");
    }
}

#[test]
fn the_git_rule_mutes_only_text_that_is_neither_an_option_nor_about_git() {
    use crate::lang::pattern::OnGitLine::*;
    let views = |all: &[&str]| all.iter().map(|written| pattern(written).on_git_line()).collect::<Vec<_>>();
    assert_eq!(views(&["Git push", "re:git commit.*WIP", "re:git tag", "glob:a", "cmd:a"]), [Whole; 5]);
    assert_eq!(views(&["re:git .*", "re:a", "--no-verify", "text:-f"]), [WithoutMessages; 4]);
    assert_eq!(views(&["git", "github"]), [Muted; 2]);
}
