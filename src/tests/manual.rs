//! Keeps the tables of `LANGUAGE.md` equal to the constants. `CTXROUTE_BLESS=1 cargo test manual` rewrites them.

use crate::engine::settings;
use crate::event::{facts, values};
use crate::lang::Key;
use crate::lang::key::Kind;
use crate::lang::paths::AccessWord;
use crate::lang::rule::{Enforce, Mode, Unit};
use crate::limits::{self, size};
use crate::words::{Word, listed};

fn describe(key: Key) -> (&'static str, String) {
    let (role, value) = match key {
        Key::Match | Key::Prompt => ("Trigger", "Patterns"),
        Key::Rules => ("Trigger", "Maps of `pattern`, `scope`, `exclude`, `keys`, `rank`"),
        Key::Paths => ("Trigger", "Globs and `!`globs"),
        Key::Tool => ("Trigger", "Tool names"),
        Key::Inject => ("Silences", "`never`"),
        Key::Scope => ("Filter", "Patterns, or lists of them"),
        Key::Exclude => ("Filter", "Patterns"),
        Key::Keys => ("Filter", "Keys and `-`keys, or a map of such lists"),
        Key::Access => return ("Narrows `paths`", listed(AccessWord::words())),
        Key::Content | Key::Response => ("Narrows", "Patterns, or a map of `scope` and `exclude`"),
        Key::Category => ("Narrows", "Names and `-`names, or lists of them"),
        Key::Zone => ("Narrows", "A zone's name"),
        Key::Rank => ("Order", "A number"),
        Key::Mode => return ("Cadence", listed(Mode::words())),
        Key::Threshold => ("Cadence", "A whole number of at least 1"),
        Key::DriftUnit => return ("Cadence", listed(Unit::words())),
        Key::Enforce => return ("Verdict", listed(Enforce::words())),
        Key::Description => ("None", "One line for people"),
        Key::Examples => ("None", "`fires` and `silent` lists of events, for `ctxroute test`"),
        Key::Note => ("None", "Anything"),
    };
    (role, value.into())
}

fn keys() -> Vec<String> {
    let rows = Key::ALL.iter().map(|key| {
        let kinds: Vec<_> = Kind::ALL.iter().filter(|kind| kind.admits(*key)).map(|kind| kind.word()).collect();
        let (role, value) = describe(*key);
        format!("`{key}` | {role} | {value} | {}", kinds.join(", "))
    });
    ["Key | Role | Value | In docs".into()].into_iter().chain(rows).collect()
}

fn defaults() -> Vec<String> {
    vec![
        "Setting | Global key | Built in".into(),
        format!("`mode` | `mode`, which skills skip | `{}`; for skills `{}`", settings::MODE, settings::SKILL_MODE),
        format!("`threshold` | `defaultThreshold` | {}; in tokens {}", settings::THRESHOLD, settings::TOKEN_THRESHOLD),
        format!("`driftUnit` | `defaultDriftUnit` | `{}`", settings::UNIT),
        format!("`enforce` | None | `{}`", Enforce::Off),
        "`category`, `response` | None | None".into(),
    ]
}

fn limits() -> Vec<String> {
    vec![
        "Input | Limit".into(),
        format!("A payload | {}, and fewer than {} levels", size(limits::PAYLOAD_BYTES), limits::PAYLOAD_LEVELS),
        format!("A doc or a config | {}", size(limits::DOC_BYTES)),
        format!("A header | {} and {} levels", size(limits::HEADER_BYTES), limits::HEADER_LEVELS),
        format!("Docs in one folder of a root | {}", limits::DOCS_IN_FOLDER),
        format!("One glob, with its braces expanded | {} patterns", limits::GLOB_PATTERNS),
        format!("One compiled regex | {}", size(limits::REGEX_BYTES)),
        format!(
            "Parsing the commands of a call | {} seconds, and {} wrappers within each other",
            limits::SHELL_SECONDS,
            limits::SHELL_LEVELS
        ),
        format!("Each stream of a judge | {}", size(limits::CHILD_OUTPUT_BYTES)),
        format!("The paths read from a call | {}", size(limits::DERIVED_BYTES)),
    ]
}

fn path() -> String {
    format!("{}/LANGUAGE.md", env!("CARGO_MANIFEST_DIR"))
}

#[test]
fn the_tables_are_current() {
    let written = std::fs::read_to_string(path()).unwrap();
    let mut current = written.clone();
    for (name, mut rows) in [("keys", keys()), ("defaults", defaults()), ("limits", limits())] {
        rows.insert(1, vec!["---"; rows[0].split(" | ").count()].join(" | "));
        let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
        let table = current.find(&open).unwrap() + open.len()..current.find(&close).unwrap();
        current.replace_range(table, &rows.iter().map(|row| format!("| {row} |\n")).collect::<String>());
    }
    if std::env::var_os("CTXROUTE_BLESS").is_some() {
        return std::fs::write(path(), current).unwrap();
    }
    assert_eq!(written, current, "run `CTXROUTE_BLESS=1 cargo test manual`");
}

#[test]
fn the_parameters_with_a_meaning_are_all_named() {
    let written = std::fs::read_to_string(path()).unwrap();
    for key in [facts::MATCH_KEYS, facts::PATH_KEYS, facts::WRITTEN_KEYS, values::CONTENT_KEYS].concat() {
        assert!(written.contains(&format!("`{key}`")), "{key}");
    }
}
