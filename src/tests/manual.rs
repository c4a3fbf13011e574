//! Keeps the manual's tables equal to the constants. `CTXROUTE_BLESS=1 cargo test --workspace manual` rewrites them.

use crate::config::sources;
use crate::facts::{self, values};
use crate::harness::contract::{Feature, Point};
use crate::harness::{self, Profile};
use crate::lang::Key;
use crate::lang::key::DocKind;
use crate::lang::paths::AccessWord;
use crate::lang::rule::{Enforce, Mode, Unit};
use crate::limits::{self, size};
use crate::text::thousands;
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
        let kinds: Vec<_> = DocKind::ALL.iter().filter(|kind| kind.admits(*key)).map(|kind| kind.word()).collect();
        let (role, value) = describe(*key);
        format!("`{key}` | {role} | {value} | {}", kinds.join(", "))
    });
    ["Key | Role | Value | In docs".into()].into_iter().chain(rows).collect()
}

fn defaults() -> Vec<String> {
    vec![
        "Setting | Global key | Built in".into(),
        format!("`mode` | `mode`, which skills skip | `{}`; for skills `{}`", sources::MODE, sources::SKILL_MODE),
        format!("`threshold` | `defaultThreshold` | {}; in tokens {}", sources::THRESHOLD, sources::TOKEN_THRESHOLD),
        format!("`driftUnit` | `defaultDriftUnit` | `{}`", sources::UNIT),
        format!("`enforce` | None | `{}`", Enforce::Off),
        "`category`, `response` | None | None".into(),
    ]
}

fn limits() -> Vec<String> {
    const UNUSED: &str = "It is not used, and you are told once in a session";
    const IN_PART: &str = "The call is judged in part, and you are told at each such call";
    vec![
        "Input | Limit | Past it".into(),
        format!(
            "A payload | {}, and fewer than {} levels | The event is passed over, and you are told each time",
            size(limits::PAYLOAD_BYTES),
            limits::PAYLOAD_LEVELS
        ),
        format!("A doc or a config | {} | {UNUSED}", size(limits::DOC_BYTES)),
        format!("A header | {} and {} levels | {UNUSED}", size(limits::HEADER_BYTES), limits::HEADER_LEVELS),
        format!("Docs in one folder of a root | {} | {UNUSED}", limits::DOCS_IN_FOLDER),
        format!(
            "One glob, with its braces expanded | {} patterns and {} | {UNUSED}",
            limits::GLOB_PATTERNS,
            size(limits::GLOB_BYTES)
        ),
        format!(
            "One regex | {} compiled, and {} wide classes such as `\\p{{L}}` after `(?i)` | {UNUSED}",
            size(limits::REGEX_BYTES),
            limits::WIDE_CLASSES
        ),
        format!("Bad keys in one config | {} | {UNUSED}", limits::BAD_KEYS),
        format!("A task sheet | {} | {UNUSED}", size(limits::SHEET_BYTES)),
        format!(
            "Parsing the commands of a call | {} seconds, and {} wrappers within each other | {IN_PART}",
            limits::SHELL_SECONDS,
            limits::SHELL_LEVELS
        ),
        format!(
            "The paths of a call | {} bytes each without `.` and `..`, and {} in all | {IN_PART}",
            limits::LONGEST_PATH,
            size(limits::DERIVED_BYTES)
        ),
        format!(
            "Folders listed for the wildcards of a call | {} for reads, and as many for changes | {IN_PART}",
            limits::LISTED_FOLDERS
        ),
        format!(
            "Each stream of a judge | {} | The judge is passed over, and you are told",
            size(limits::CHILD_OUTPUT_BYTES)
        ),
        format!(
            "The written files that a session remembers | {} | Every judge runs, whatever its perimeter",
            limits::WRITTEN_FILES
        ),
        format!(
            "The end of a transcript that is read | {} | Usage is estimated, and after a rewind the docs before it come again",
            size(2 * limits::TRANSCRIPT_LINE_BYTES)
        ),
    ]
}

fn matrix<T: Word>(title: &str, cell: fn(T, &Profile) -> &'static str) -> Vec<String> {
    let row = |first: &str, cell: &dyn Fn(&Profile) -> &'static str| {
        harness::ALL.iter().fold(first.to_owned(), |row, harness| format!("{row} | {}", cell(harness.profile())))
    };
    let rows = T::ALL.iter().map(|item| row(item.word(), &|profile| cell(*item, profile)));
    [row(title, &|profile| profile.name)].into_iter().chain(rows).collect()
}

fn points() -> Vec<String> {
    let rows = Point::ALL.iter().map(|point| {
        let (what, without) = point.meaning();
        format!("{point} | {} | {what} | {without}", if point.is_required() { "must" } else { "may" })
    });
    ["Point | A harness | What it is | Without it".into()].into_iter().chain(rows).collect()
}

fn adapters() -> Vec<String> {
    let rows = harness::ALL.iter().map(|harness| harness.profile()).map(|profile| {
        let rooms = profile.hooks.iter().filter(|hook| hook.room > 0);
        let rooms: Vec<_> = rooms.map(|hook| format!("`{}` {}", hook.name, thousands(hook.room as u64))).collect();
        let (tested, caveats) = (profile.tested.unwrap_or("Not run: from its docs"), profile.caveats.join(" "));
        format!("{} | `{}` | {tested} | {} | {caveats}", profile.name, profile.id, rooms.join(", "))
    });
    ["Harness | Id | Tested on | Text in one reply | Other limits".into()].into_iter().chain(rows).collect()
}

fn path(file: &str) -> String {
    format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn keep_current<const N: usize>(file: &str, tables: [(&str, Vec<String>); N]) {
    let written = std::fs::read_to_string(path(file)).unwrap();
    let mut current = written.clone();
    for (name, mut rows) in tables {
        rows.insert(1, vec!["---"; rows[0].split(" | ").count()].join(" | "));
        let (open, close) = (format!("<!-- {name} -->\n"), format!("<!-- /{name} -->"));
        let table = current.find(&open).unwrap() + open.len()..current.find(&close).unwrap();
        current.replace_range(table, &rows.iter().map(|row| format!("| {row} |\n")).collect::<String>());
    }
    if std::env::var_os("CTXROUTE_BLESS").is_some() {
        return std::fs::write(path(file), current).unwrap();
    }
    assert_eq!(written, current, "run `CTXROUTE_BLESS=1 cargo test --workspace manual`");
}

#[test]
fn the_tables_of_the_language_are_current() {
    keep_current("LANGUAGE.md", [("keys", keys()), ("defaults", defaults()), ("limits", limits())]);
}

#[test]
fn the_tables_of_the_contract_are_current() {
    let features = matrix("Feature", |feature: Feature, profile| feature.support(profile).word());
    let offered = matrix("Point", |point: Point, profile| if point.is_offered_by(profile) { "yes" } else { "**no**" });
    keep_current(
        "HARNESS-CONTRACT.md",
        [("features", features), ("points", points()), ("offered", offered), ("adapters", adapters())],
    );
}

#[test]
fn the_parameters_with_a_meaning_are_all_named() {
    let written = std::fs::read_to_string(path("LANGUAGE.md")).unwrap();
    for key in [facts::MATCH_KEYS, facts::PATH_KEYS, facts::WRITTEN_KEYS, values::CONTENT_KEYS].concat() {
        assert!(written.contains(&format!("`{key}`")), "{key}");
    }
}
