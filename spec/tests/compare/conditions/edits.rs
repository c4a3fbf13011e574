//! `content`, `added`, `removed` and `contains`, against edits, writes, shell lines and patches of two files.

use ctxroute_spec::conditions::edit::{Edit, Filter, Keys};
use ctxroute_spec::selection::Word;
use serde_json::{Value, json};

use super::{Call, compare};
use crate::selection::build::{tier, tuples};

const TEXTS: [&[Word]; 6] = [&["zz"], &["xx"], &["xx yy"], &["xx", "yy"], &["xx xx"], &["yy", "yy"]];
const FILTERS: [Filter; 4] = [
    Filter { scope: &[], exclude: &[] },
    Filter { scope: &["xx"], exclude: &[] },
    Filter { scope: &["xx", "yy"], exclude: &[] },
    Filter { scope: &["xx"], exclude: &["yy"] },
];

fn lines(prefix: &str, lines: &[Word]) -> String {
    lines.iter().map(|line| format!("{prefix}{line}\n")).collect()
}

/// Returns an edit that replaces one text by another, in a file that also has the lines `kept`.
fn edit(file: Word, old: usize, new: usize, kept: &[Word]) -> Edit {
    Edit { file, on_disk: [TEXTS[old], kept].concat(), replaced: TEXTS[old].to_vec(), written: TEXTS[new].to_vec() }
}

fn call(tool: Word, input: Value, edits: Vec<Edit>) -> (Vec<Edit>, Call) {
    let mut call = Call::before(tool, input, &["a.rs", "b.rs"]);
    call.engine.texts = edits.iter().map(|edit| (format!("project/{}", edit.file), lines("", &edit.on_disk))).collect();
    (edits, call)
}

fn calls() -> Vec<(Vec<Edit>, Call)> {
    let (mut calls, path) = (Vec::new(), "$PROJECT/a.rs");
    for [old, new] in tuples([TEXTS.len(); 2], 2) {
        let (old_text, new_text, whole) = (lines("", TEXTS[old]), lines("", TEXTS[new]), edit("a.rs", old, new, &[]));
        for kept in [&[][..], &["xx"]] {
            let input = json!({"file_path": path, "old_string": old_text, "new_string": new_text});
            calls.push(call("Edit", input, vec![edit("a.rs", old, new, kept)]));
        }
        calls.push(call("Write", json!({"file_path": path, "content": new_text}), vec![whole.clone()]));
        let input = json!({"command": format!("cat > a.rs <<'EOF'\n{new_text}EOF")});
        calls.push(call("Bash", input, vec![Edit { replaced: Vec::new(), ..whole }]));
    }
    for [a_old, a_new, b_old, b_new] in tuples([4; 4], tier(2, 4)) {
        let edits = vec![edit("a.rs", a_old, a_new, &[]), edit("b.rs", b_old, b_new, &[])];
        let hunk = |Edit { file, replaced, written, .. }: &Edit| {
            format!("*** Update File: {file}\n@@\n{}{}", lines("-", replaced), lines("+", written))
        };
        let patch = format!("*** Begin Patch\n{}*** End Patch", edits.iter().map(hunk).collect::<String>());
        calls.push(call("apply_patch", json!({"command": patch}), edits));
    }
    calls
}

#[test]
fn keys_by_edits() {
    let doc = |[glob, chosen @ ..]: [usize; 5]| {
        let glob = ["*.rs", "a.rs"][glob];
        let mut header = json!({"paths": glob});
        for (key, index) in ["content", "added", "removed", "contains"].into_iter().zip(chosen).filter(|it| it.1 > 0) {
            let Filter { scope, exclude } = FILTERS[index];
            header[key] = if exclude.is_empty() { json!(scope) } else { json!({"scope": scope, "exclude": exclude}) };
        }
        let [content, added, removed, contains] = chosen.map(|index| FILTERS[index]);
        ((glob, Keys { content, added, removed, contains }), header)
    };
    let docs: Vec<_> = tuples([2, 4, 4, 4, 4], tier(2, 3)).into_iter().map(doc).collect();
    let tally = compare(&docs, &calls(), |(glob, keys), edits| {
        keys.accept(edits.iter().filter(|edit| edit.file.ends_with(glob.trim_start_matches('*'))))
    });
    tally.conclude("conditions: keys x edits", 96_000);
}
