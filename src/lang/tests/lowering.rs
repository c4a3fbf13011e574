//! What a header means, and each reason for which one is invalid.

use serde_json::json;

use super::{DocKind, Document, Node, doc, lower, shown, valid};
use crate::lang::category::{Category, Term, Trait};
use crate::lang::diagnostic::{Code, Severity};
use crate::lang::keys::{Keys, Operator, reads};
use crate::lang::paths::{Access, AccessWord};
use crate::lang::rule::{Enforce, Mode, Rule, Unit};
use crate::lang::value::Lower;
use crate::words::Word;

/// Lowers a doc. Returns its diagnostics, and whether it still loads.
fn check(text: &str, kind: DocKind) -> (String, bool) {
    let lowered = lower(&Document::split(text), kind);
    (shown(text, &lowered.diagnostics), lowered.header.is_some())
}

#[test]
fn each_key_reaches_the_header() {
    let header = valid(
        "Match: [a, 404]\npaths: a, !b\nprompt: p\ntool: T\nscope: [[a, b], [c]]\nexclude: d\naccess: WRITE\n\
         content:\n  scope: e\nrank: '-1.5'\nmode: Once\nthreshold: 2.0\ndriftunit: turn\nenforce: Yes\ndescription: D\nnote:",
    );
    assert_eq!(header.rules.iter().map(|rule| &rule.pattern.written).collect::<Vec<_>>(), ["a", "404"]);
    assert_eq!(header.paths.iter().map(|glob| glob.negated).collect::<Vec<_>>(), [false, true]);
    assert_eq!((header.prompt.len(), header.tools[0].text.as_str(), header.silent), (1, "T", false));
    assert_eq!((header.filters.filter.scope.len(), header.filters.filter.exclude.len()), (2, 1));
    assert_eq!(
        (header.access, header.rank, header.description),
        (vec![AccessWord::Write], Some(-1.5), Some("D".into()))
    );
    let options = header.options;
    assert_eq!((options.mode, options.threshold, options.unit), (Some(Mode::Once), Some(2), Some(Unit::Turn)));
    assert_eq!(options.enforce, Some(Enforce::Due));
    assert_eq!(
        valid("match: a\nenforce: no\nresponse: x\ndescription:\nthreshold: 1").options.enforce,
        Some(Enforce::Off)
    );
    assert_eq!(valid("match: a\nrank: -0").rank.map(f64::to_bits), Some(0));
    assert!(valid("inject: never\nscope: []").silent);
    for filter in ["scope: a", "exclude: a", "content: a", "response:\n  re: a"] {
        valid(&format!("tool: '*'\n{filter}"));
    }
    let rule = &valid("rules: {pattern: a, scope: b, exclude: [c, d], keys: e, rank: 3}").rules[0];
    let filters = rule.filters.as_ref().unwrap();
    assert_eq!(
        (filters.filter.scope.len(), filters.filter.exclude.len(), filters.keys.is_some(), rule.rank),
        (1, 2, true, Some(3.0))
    );
}

#[test]
fn a_map_on_one_line_is_text_where_text_is_wanted() {
    let header = valid("match:\n  - cmd: git push\n  - TODO:\n  - {\"a\": 1}");
    let written: Vec<_> = header.rules.iter().map(|rule| rule.pattern.written.as_str()).collect();
    assert_eq!(written, ["cmd: git push", "TODO:", "{\"a\": 1}"]);
}

#[test]
fn an_invalid_header_says_where_and_why() {
    let cases = [
        ("mach: a", "2:1 unknown-key «mach» unknown key `mach` | did you mean `match`?"),
        ("mcp: a", "2:1 unknown-key «mcp» unknown key `mcp` | an MCP doc is chosen by its name: `docs/mcp/SERVER.md`"),
        ("match:", "2:1 bad-value «match» `match`: expected text, found nothing"),
        ("match: ' '", "2:8 bad-value «' '» `match`: expected text, found nothing"),
        ("match: []", "2:8 bad-value «[]» `match`: the list is empty"),
        ("match: [[a]]", "2:9 bad-value «[a]» `match`: expected text, found a list"),
        ("match:\n  a: b\n  c: d", "3:3 bad-value «a: b\n  c: d» `match`: expected text, found a map"),
        (
            "match: a\nnote: &x y",
            "3:7 bad-value «&x y» `note`: YAML anchors and tags are not supported | if this is text, put it in quotes",
        ),
        ("match: a\ndescription: [a]", "3:14 bad-value «[a]» `description`: expected text, found a list"),
        (
            "match: a\nmode: onc",
            "3:7 bad-value «onc» `mode`: expected one of `dumb`, `once`, `smart`, found `onc` | did you mean `once`?",
        ),
        ("match: a\nrank: inf", "3:7 bad-value «inf» `rank`: expected a number, found `inf`"),
        ("match: a\nthreshold: 0", "3:12 bad-value «0» `threshold`: expected a whole number of at least 1, found `0`"),
        (
            "match: a\nthreshold: 1.5",
            "3:12 bad-value «1.5» `threshold`: expected a whole number of at least 1, found `1.5`",
        ),
        (
            "match: a\nscope: [a, [b]]",
            "3:8 bad-value «[a, [b]]» `scope`: the list mixes groups and single values | put brackets around each group, as in `[[a, b], [c]]`",
        ),
        ("match: a\nscope: [[]]", "3:9 bad-value «[]» `scope`: the list is empty"),
        ("match: a\nkeys: [-]", "3:8 bad-value «-» `keys`: a dash needs a name, as in `-command`"),
        ("match: a\nkeys: {}", "3:7 bad-value «{}» `keys`: the map is empty"),
        (
            "match: a\nkeys: {all: a}",
            "3:8 unknown-key «all» `keys`: unknown key `all` | the keys are `match`, `scope`, `exclude`",
        ),
        ("match: a\nresponse: {scope: []}", "3:11 bad-value «{scope: []}» `response`: there is no pattern"),
        (
            "match: a\nresponse: {exclude: cmd:a}",
            "3:21 bad-pattern «cmd:a» `response`: `cmd:a` cannot match here, where there is only text | use plain text or `re:`",
        ),
        (
            "prompt: glob:a",
            "2:9 bad-pattern «glob:a» `prompt`: `glob:a` cannot match here, where there is only text | use plain text or `re:`",
        ),
        ("rules: [a]", "2:9 bad-value «a» `rules`: expected a map with a `pattern`, found `a`"),
        ("rules: [{scope: a}]", "2:9 bad-value «{scope: a}» `rules`: this entry has no `pattern`"),
        ("paths: ','", "2:8 bad-value «','» `paths`: there is no glob"),
        ("paths: a, !", "2:12 bad-pattern «» `paths`: bad glob ``: it is empty"),
        (
            "paths: re:a",
            "2:11 bad-pattern «a» `paths`: bad glob `a`: `re:` is no glob | other kinds of pattern go under `match`",
        ),
        (
            "match: glob:!a",
            "2:13 bad-pattern «!a» `match`: bad glob `!a`: it cannot be negated here | use `!` in `paths`, or put the glob in `exclude`",
        ),
        ("match: 'glob:a[b'", "2:15 bad-pattern «[b» `match`: bad glob `a[b`: unclosed character class; missing ']'"),
        (r#"match: "re:\\a(b""#, r#"2:8 bad-pattern «"re:\\a(b"» `match`: bad regex `\a(b`: unclosed group"#),
        (
            r"match: re:a\p{Nope}",
            r"2:12 bad-pattern «\p{Nope}» `match`: bad regex `a\p{Nope}`: Unicode property not found",
        ),
        (
            "match: cmd:-f",
            "2:12 bad-pattern «-f» `match`: bad command pattern `-f`: it starts with an option | name the program first, or `*` for any",
        ),
        (
            "match: cmd:a|",
            "2:12 bad-pattern «a|» `match`: bad command pattern `a|`: expected a word | `cmd:` names one simple command, and `a|b` takes no blanks; put a second command in `scope`",
        ),
        (
            "match: 're: '",
            "2:8 bad-pattern «'re: '» `match`: nothing follows `re:` | for these very characters, write `text:re:`",
        ),
        (
            "mode: once",
            "1:1 no-trigger «---» the doc has no trigger | add one of `match`, `rules`, `paths`, `prompt`, `stop`, `tool`, or `inject: never` if it is meant to be silent",
        ),
        (
            "tool: '*'",
            "2:7 conflict «'*'» `tool: \"*\"` without a filter would fire on every call | add `scope`, `exclude`, `content` or `response`",
        ),
        (
            "match: a\naccess: read",
            "3:1 conflict «access» `access` narrows `paths`, and there is none | name the files with `paths`",
        ),
        (
            "match: a\ninject: never",
            "3:1 conflict «inject» `inject` does not go with `match` | a doc either has a trigger or is silent",
        ),
        (
            "rules: {pattern: a}\nscope: a",
            "3:1 conflict «scope» `scope` does not go with `rules` | give each entry of `rules` its own `scope`",
        ),
        (
            "match: a\nresponse: a\nenforce: ask",
            "4:1 conflict «enforce» `enforce` does not go with `response` | a call that has answered can no longer be refused",
        ),
    ];
    for (header, expected) in cases {
        assert_eq!(check(&doc(header), DocKind::Routed), (expected.into(), false), "{header}");
    }
}

#[test]
fn a_doc_without_a_header_or_a_body_says_so() {
    let empty = "empty-body «---» the doc has no body, so it counts as absent | write what the agent should know below the header";
    assert_eq!(check("\n---\nmatch: a\n---\n \n", DocKind::Routed), (format!("2:1 {empty}"), false));
    assert!(check("", DocKind::Routed).0.starts_with("1:1 empty-body"));
    assert_eq!(
        check("---\nmatch: a\n", DocKind::Routed).0,
        "1:1 no-header «---» the header is never closed | end it with a line of `---`"
    );
    assert!(check("# Title\nText", DocKind::Routed).0.starts_with("1:1 no-header «# Title» the doc has no header"));

    assert_eq!(check("Text", DocKind::Mcp), (String::new(), true));
}

#[test]
fn a_bad_key_costs_an_mcp_or_session_doc_only_that_key() {
    for (kind, header, found) in [
        (DocKind::Mcp, "mode: once\nscope: a", ""),
        (
            DocKind::Mcp,
            "match: a",
            "2:1 unknown-key «match» MCP docs do not take `match` | their keys are `inject`, `scope`",
        ),
        (DocKind::Mcp, "rank: 1", "2:1 unknown-key «rank» MCP docs do not take `rank`"),
        (DocKind::Session, "category: role:main", ""),
        (
            DocKind::Session,
            "mode: once",
            "2:1 unknown-key «mode» session docs do not take `mode` | their keys are `inject`, `when`, `category`, `check`",
        ),
        (DocKind::Session, "category: ops", "2:11 bad-value «ops» `category`: a session doc takes no free name"),
    ] {
        let (shown, loads) = check(&doc(header), kind);
        assert!(loads && shown.starts_with(found) && shown.is_empty() == found.is_empty(), "{shown}");
    }
}

#[test]
fn category_names_are_checked() {
    let term = |negated, name| Term { negated, name };
    let terms = vec![
        term(false, Trait::Main),
        term(true, Trait::Subagent),
        term(false, Trait::Type("A".into())),
        term(true, Trait::Free("a:b".into())),
    ];
    assert_eq!(
        valid("match: a\ncategory: [Role:Main, -role:subagent, type: A, -a:b]").options.category,
        Some(Category(vec![terms]))
    );
    for name in ["role:boss", "type:", "depth:1", "-", "--a"] {
        assert!(
            check(&doc(&format!("match: a\ncategory: '{name}'")), DocKind::Routed).0.contains("expected `role:main`"),
            "{name}"
        );
    }
}

#[test]
fn config_values_keep_their_types() {
    let rule = |json| Rule::lower(&Node::from_json(&json)).map(|rule| rule.rank).map_err(|error| error.message);
    assert_eq!(rule(json!({"pattern": "a", "scope": ["b"], "rank": 2})), Ok(Some(2.0)));
    assert_eq!(rule(json!({"pattern": 404})), Err("expected text, found the number 404".into()));
    assert_eq!(rule(json!({"pattern": true})), Err("expected text, found the boolean true".into()));
}

#[test]
fn keys_combine_with_their_default() {
    // Each row gives the doc's list, the config's list and the parameters that are then read. `a` and `b` are read by
    // default, and `c` is not.
    for (own, default, read) in [
        ("", "", "ab"),
        ("c", "", "c"),
        ("-a c", "", "bc"),
        ("-a a", "", "ab"),
        ("", "-a", "b"),
        ("a", "-a c", "a"),
        ("-c a", "b c", "ab"),
        ("-a", "-b c", "c"),
        ("-c", "-a c", "bc"),
        ("-x a", "-a", "ab"),
    ] {
        let [own, default] = [own, default].map(|list| {
            Keys::lower(&Node::from_json(&json!({"scope": list.split_whitespace().collect::<Vec<_>>()})))
                .unwrap_or_default()
        });
        assert_eq!(own.of(Operator::Match), None);
        let found = ["a", "b", "c"]
            .into_iter()
            .filter(|key| reads(own.of(Operator::Scope), default.of(Operator::Scope), key, *key != "c"));
        assert_eq!(found.collect::<String>(), read, "{own:?} {default:?}");
    }
}

#[test]
fn write_is_every_access_but_read() {
    let covered = |word: AccessWord| {
        Access::ALL.iter().filter(|access| word.covers(**access)).map(|access| access.word()).collect::<Vec<_>>()
    };
    assert_eq!(covered(AccessWord::Write), ["create", "modify", "delete"]);
    assert_eq!(covered(AccessWord::Modify), ["modify"]);
}

#[test]
fn a_warning_does_not_disable_a_doc() {
    assert!(check(&doc("match: a\nsome prose"), DocKind::Routed).1);
    assert_eq!([Code::Untrusted, Code::NotUtf8].map(Code::severity), [Severity::Error, Severity::Warning]);
}

#[test]
fn a_text_from_elsewhere_has_the_span_of_the_whole_node() {
    let node = Node::new(super::Value::Text("abc".into()), crate::lang::Span::new(4, 7));
    assert_eq!(node.span_of("b"), node.span);
}
