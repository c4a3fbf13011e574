//! The parts that must not know of each other.

const HARNESS_NAMES: &[&str] = &["claude", "codex", "gemini", "copilot", "cursor", "opencode", "antigravity"];
const HARNESS_FIELDS: &[&str] = &[
    "hook_event_name",
    "tool_name",
    "tool_input",
    "tool_response",
    "tool_use_id",
    "session_id",
    "agent_id",
    "transcript_path",
    "hookspecificoutput",
    "additionalcontext",
    "permissiondecision",
    "systemmessage",
    "pretooluse",
    "posttooluse",
    "sessionstart",
];
const OF_ONE_SYSTEM: &[&str] = &[
    "(unix)",
    "(unix,",
    "(windows)",
    "(windows,",
    "target_os",
    "std::os::",
    "rustix",
    "\"/proc",
    "canonicalize",
    "main_separator",
];
const OUTSIDE_WORLD: &[&str] =
    &["std::fs", "std::io", "std::env", "std::process", "std::time", "platform::", "store::", "harness::"];

fn assert_absent(folder: &str, words: &[&str], applies: impl Fn(&std::path::Path) -> bool) {
    let walk = walkdir::WalkDir::new(format!("{}/src/{folder}", env!("CARGO_MANIFEST_DIR")));
    let files: Vec<_> = walk
        .into_iter()
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file() && applies(path))
        .collect();
    assert!(files.len() > 5);
    for file in files {
        let text = std::fs::read_to_string(&file).unwrap().to_lowercase();
        assert_eq!(words.iter().find(|word| text.contains(**word)), None, "in {}", file.display());
    }
}

#[test]
fn the_language_and_the_engine_name_no_harness() {
    for folder in ["lang", "engine"] {
        // The formats of rule files go by their vendors' names.
        assert_absent(folder, HARNESS_NAMES, |file| {
            !file.ends_with("lang/vendor.rs")
                && !file.ends_with("lang/tests/vendors.rs")
                && !file.ends_with("lang/tests/laws.rs")
        });
        assert_absent(folder, HARNESS_FIELDS, |_| true);
    }
}

#[test]
fn the_engine_does_no_io() {
    assert_absent("engine", OUTSIDE_WORLD, |_| true);
}

#[test]
fn only_the_platform_module_knows_the_system() {
    assert_absent("", OF_ONE_SYSTEM, |file| !file.parent().unwrap().ends_with("src/platform"));
}
