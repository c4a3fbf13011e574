//! The syntax of a header: each way to write a value, skipped lines, limits and fences.

use serde_json::json;

use super::{Document, read};

#[test]
fn values_read_as_they_were_meant() {
    let cases = [
        ("a: x # why\nb:y\nc : #z\nd:#e", json!({"a": "x", "b": "y", "c": null, "d": "#e"})),
        ("  a: x\n  b: **/*.ts", json!({"a": "x", "b": "**/*.ts"})),
        ("\ta: x\n    b: y", json!({"a": "x", "b": "y"})),
        ("a:\u{a0}x", json!({"a": "x"})),
        ("\"a b\": x\n'c': y", json!({"a b": "x", "c": "y"})),
        ("a: cmd: git push", json!({"a": "cmd: git push"})),
        ("a:\n  x", json!({"a": "x"})),
        ("a:\n- x\n-\n- role:main\nb: y", json!({"a": ["x", "role:main"], "b": "y"})),
        ("a:\n\t- x\n  - y", json!({"a": ["x", "y"]})),
        ("a:\n  - - x\n    - y\n  - - z\n  -\n    - w", json!({"a": [["x", "y"], ["z"], ["w"]]})),
        (
            "a:\n- p: x\n  s:\n  - y\n  k:\n  r: 1\n- p: z",
            json!({"a": [{"p": "x", "s": ["y"], "k": null, "r": "1"}, {"p": "z"}]}),
        ),
        ("a:\n\t- p: x\n\t\tq: y", json!({"a": [{"p": "x", "q": "y"}]})),
        ("a:\n[x]\nb: [\n  x, # one\n  'y, z',,\n]", json!({"a": ["x"], "b": ["x", "y, z"]})),
        (
            "a: [*.{c,h}, {x,y}/z, [id].ts, app/[id]/p, [x]]",
            json!({"a": ["*.{c,h}", "{x,y}/z", "[id].ts", "app/[id]/p", ["x"]]}),
        ),
        ("a: {s: [x], e: y z, n:}\nb: {}", json!({"a": {"s": ["x"], "e": "y z", "n": null}, "b": {}})),
        ("a: [ab]c\nb: {x,y}\nc: [x", json!({"a": "[ab]c", "b": "{x,y}", "c": "[x"})),
        (r#"a: "\b\\b\"\n""#, json!({"a": r#"\b\b"\n"#})),
        (r#"a: ["x\out\", "y\"]"#, json!({"a": ["x\\out\\", "y\\"]})),
        ("a: 'it''s'\nb: 'it's'\nc: \"x\" y", json!({"a": "it's", "b": "it's", "c": "\"x\" y"})),
        ("a: \"x\n  y\"\nb: 'z\n\n  w'", json!({"a": "x y", "b": "z w"})),
        ("a: |\n  x\n\n   y\nb: >-\n  x\n\n  y \nc: |\nd: z", json!({"a": "x\n\n y", "b": "x y", "c": "|", "d": "z"})),
        ("a: |\n  ---\n  x", json!({"a": "---\nx"})),
        (r#"Rules: [{"p": "\t"}]"#, json!({"Rules": [{"p": "\t"}]})),
        (r#"response: {"s": "\t"}"#, json!({"response": {"s": "\t"}})),
        (r#"scope: [ ["\t"]]"#, json!({"scope": [["\t"]]})),
        (r#"scope: ["\t"]"#, json!({"scope": ["\\t"]})),
        (r#"rules: [{p: "\t"}]"#, json!({"rules": [{"p": "\\t"}]})),
        (r#"response: "\t""#, json!({"response": "\\t"})),
        ("a: !x\nb: & y\nc: !*.ts z\nd: !x,y z", json!({"a": "!x", "b": "& y", "c": "!*.ts z", "d": "!x,y z"})),
        ("a: &x_1 y\nb: [!!str z]", json!({"a": {"marked": "&x_1 y"}, "b": [{"marked": "!!str z"}]})),
    ];
    for (header, expected) in cases {
        assert_eq!(read(header), (expected, String::new()), "{header}");
    }
}

#[test]
fn skipped_lines_and_repeats_are_pointed_at() {
    let skipped = "this line is no part of any value, and is skipped |";
    let repeated = "is given again below, and only the last one counts | keep one, with a list for several values";
    let cases = [
        (
            "a: x\n  b: y",
            json!({"a": "x"}),
            format!("3:3 skipped-line «b: y» {skipped} line the key up with the other keys"),
        ),
        (
            "a: x\n- y",
            json!({"a": "x"}),
            format!("3:1 skipped-line «- y» {skipped} a list starts on the line after a key that has no value"),
        ),
        (
            "a:\nsome prose",
            json!({"a": null}),
            format!(
                "3:1 skipped-line «some prose» {skipped} an entry is `key: value` on one line, and a comment starts with `#`"
            ),
        ),
        (
            "a:\n  - x\n  b: y",
            json!({"a": ["x"]}),
            format!("4:3 skipped-line «b: y» {skipped} line the key up with the other keys"),
        ),
        (
            "a: &x\n  b: y",
            json!({"a": {"marked": "&x"}}),
            format!("3:3 skipped-line «b: y» {skipped} line the key up with the other keys"),
        ),
        ("a: x\nb: y\nA: z", json!({"b": "y", "A": "z"}), format!("2:1 repeated-key «a» `a` {repeated}")),
        ("a: [{p: x, p: y}]", json!({"a": [{"p": "y"}]}), format!("2:6 repeated-key «p» `p` {repeated}")),
    ];
    for (header, values, found) in cases {
        assert_eq!(read(header), (values, found), "{header}");
    }
}

#[test]
fn a_header_works_up_to_each_limit() {
    let flow = |levels: usize| format!("a: {}x{}", "[".repeat(levels - 1), "]".repeat(levels - 1));
    let maps = |levels: usize| format!("a: {}x{}", "{a: ".repeat(levels - 1), "}".repeat(levels - 1));
    let dashes = |levels: usize| format!("a:\n{}x", "- ".repeat(levels - 1));
    let keys = |levels: usize| (0..levels).map(|level| format!("{}a:\n", " ".repeat(level))).collect::<String>();
    for nested in [&flow as &dyn Fn(usize) -> String, &maps, &dashes, &keys] {
        assert_eq!(read(&nested(16)).1, "");
        for levels in [17, 18, 100] {
            assert!(
                read(&nested(levels)).1.ends_with("the header nests past the limit of 16 levels"),
                "{}",
                nested(levels)
            );
        }
    }
    assert_eq!(read(&format!("a: {}\nb: x{}", "[a]".repeat(20), "[".repeat(20))).1, "");
    assert_ne!(read(&format!("a: {}", "[".repeat(16))).1, "");
    assert_eq!(read("prose\n  a: x").0, json!({"a": "x"}));
    let of_size = |bytes: usize| read(&format!("#{}", "x".repeat(bytes - 2))).1;
    assert_eq!(of_size(64 << 10), "");
    assert_eq!(of_size((64 << 10) + 1), "1:1 over-limit «---» the header is over the limit of 64 KiB");
}

#[test]
fn fences_part_the_header_from_the_body() {
    let cases = [
        ("\n \n--- \na: b\n---\t\n\n x \n---\n", Some("a: b\n"), "x \n---"),
        ("  ---\n  a: b\n  ---\nx", Some("  a: b\n"), "x"),
        ("---\n---\nx", Some(""), "x"),
        ("---\na: b\n---", Some("a: b\n"), ""),
        ("x\n---\na: b\n---\n", None, "x\n---\na: b\n---"),
        ("---\na: b\n", None, "---\na: b"),
    ];
    for (text, header, body) in cases {
        let document = Document::split(text);
        assert_eq!((document.header.map(|span| &text[span.start..span.end]), document.body), (header, body));
    }
}
