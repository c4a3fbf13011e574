//! Puts the parameters of Oh-My-Pi's `edit`, which has several modes, in the standard terms.

use serde_json::{Value as Json, json};

pub fn is_patch(input: &str) -> bool {
    ["*** Add File:", "*** Update File:", "*** Delete File:"]
        .iter()
        .any(|header| input.lines().any(|line| line.starts_with(header)))
}

/// The path in a header such as `[src/a.ts#1A2B]`, whose tag may be missing.
pub fn header(line: &str) -> Option<&str> {
    let inner = line.trim().strip_prefix('[')?.strip_suffix(']')?;
    let is_tag = |tag: &str| tag.len() == 4 && tag.chars().all(|c| c.is_ascii_hexdigit());
    Some(
        inner.rsplit_once('#').filter(|(_, tag)| is_tag(tag)).map_or(inner, |(path, _)| path).trim_matches(['"', '\'']),
    )
}

/// Rewrites `input` so that each file is a `file_path` beside its `new_string`. Returns the files that it deletes.
pub fn standardise(input: &mut Json) -> Vec<String> {
    let Some(parameters) = input.as_object_mut() else { return Vec::new() };
    let (mut deleted, path) = (Vec::new(), parameters.get("path").and_then(Json::as_str).map(str::to_owned));
    // In the mode `patch`, each edit of the one file may delete or rename it.
    for edit in
        parameters.get_mut("edits").and_then(Json::as_array_mut).into_iter().flatten().filter(|it| it.is_object())
    {
        deleted.extend(path.clone().filter(|_| edit["op"] == "delete" || edit["rename"].is_string()));
        (edit["file_path"], edit["new_string"]) = (edit["rename"].take(), edit["diff"].take());
    }
    let Some(text) = parameters.get("input").and_then(Json::as_str).filter(|text| !is_patch(text)) else {
        return deleted;
    };
    // In the default mode, a header opens the section of each file.
    let mut sections: Vec<(Vec<&str>, Vec<&str>)> = Vec::new();
    for line in text.lines() {
        match (header(line), sections.last_mut(), line.strip_prefix("MV ")) {
            (Some(path), ..) => sections.push((vec![path], Vec::new())),
            (_, Some((files, _)), target) if target.is_some() || line.trim_end() == "REM" => {
                deleted.push(files[0].to_owned());
                files.extend(target.map(|target| target.trim().trim_matches(['"', '\''])));
            }
            (_, Some((_, added)), _) => added.extend(line.strip_prefix('+')),
            _ => {}
        }
    }
    let edits: Vec<_> =
        sections.iter().map(|(files, added)| json!({"file_path": files, "new_string": added.join("\n")})).collect();
    let (key, value) = if edits.is_empty() { ("new_string", json!(text)) } else { ("edits", edits.into()) };
    parameters.shift_remove("input");
    parameters.insert(key.into(), value);
    deleted
}
