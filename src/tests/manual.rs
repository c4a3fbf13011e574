//! Keeps the manual's tables equal to the constants. `CTXROUTE_BLESS=1 cargo test --workspace manual` rewrites them.

use indexmap::IndexMap;

use crate::config::sources;
use crate::facts::parameters::{self, Verb};
use crate::facts::programs::{Program, Role, table};
use crate::facts::{self, values};
use crate::harness::contract::{Feature, Point};
use crate::harness::{self, Profile};
use crate::lang::Key;
use crate::lang::history::{Ending, Within};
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
        Key::Stop => ("Trigger", "`true`, or patterns"),
        Key::Tool => ("Trigger", "Tool names"),
        Key::Inject => ("Silences", "`never`"),
        Key::Scope => ("Filter", "Patterns, or lists of them"),
        Key::Exclude => ("Filter", "Patterns"),
        Key::Keys => ("Filter", "Keys and `-`keys, or a map of such lists"),
        Key::Access => return ("Narrows `paths`", listed(AccessWord::words())),
        Key::Content | Key::Added | Key::Removed | Key::Contains | Key::Response => {
            ("Narrows", "Patterns, or a map of `scope` and `exclude`")
        }
        Key::Ok => return ("Narrows", listed(Ending::words())),
        Key::After => ("History", "Events"),
        Key::Until | Key::Unless => ("History", "Events, or lists of them"),
        Key::Within => return ("History", listed(Within::words())),
        Key::Check => ("Narrows", "The name of a check in the config"),
        Key::When | Key::Category => ("Narrows", "Names and `-`names, or lists of them"),
        Key::Zone => ("Narrows", "A zone's name"),
        Key::Rank => ("Order", "A number"),
        Key::Mode => return ("Cadence", listed(Mode::words())),
        Key::Threshold => ("Cadence", "A whole number of at least 1"),
        Key::DriftUnit => return ("Cadence", listed(Unit::words())),
        Key::Enforce => return ("Verdict", listed(Enforce::words())),
        Key::Watch => ("Turns off the look", "`true`, `false`"),
        Key::Include => ("Body", "Files, each perhaps with `#HEADING`"),
        Key::Lint => ("None", "A map whose `ignore` lists codes of `ctxroute lint`"),
        Key::Description => ("None", "One line for people"),
        Key::Examples => ("None", "`fires` and `silent` lists of events or sequences, for `ctxroute test`"),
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

/// What a row of the table of programs says that its programs do, in words.
fn effect(row: &Program) -> String {
    let after = |own| ["", " after one operand"][own];
    let role = match row.role {
        Role::Plain => None,
        Role::Runs(own) => Some(format!("Runs the command that follows{}", after(own))),
        Role::RunsPackage => Some("Runs the command that follows, without its `@version`".into()),
        Role::RunsAfterDashes => Some("Runs the command after `--`".into()),
        Role::RunsLine(own) => Some(format!("Runs its words{} as a shell line", after(own))),
        Role::Shell => Some("Runs the line after `-c`, or else a script, or else its heredoc".into()),
        Role::PowerShell => Some("Runs the [line](#powershell) after `-Command`, or else a script".into()),
        Role::Interpreter if row.options.contains("-m:") => Some("Runs a script, or the module after `-m`".into()),
        Role::Interpreter => Some("Runs a script".into()),
        Role::RunsByName => Some("Runs a script by its name, unless that is a command of its own".into()),
        Role::Copies => Some("Writes its last operand".into()),
        Role::Find => Some("Deletes what it finds, or runs the command of `-exec` on it".into()),
        Role::AppliesPatch => Some("Applies a patch".into()),
        Role::AppliesDiff => Some("Applies the unified diff in its heredoc".into()),
        Role::Prints => Some("Prints its arguments, which are no paths".into()),
    };
    let verbs = [('w', "writes"), ('m', "modifies"), ('d', "deletes"), ('e', "deletes"), ('n', "only names")];
    let operands = verbs.iter().find(|(letter, _)| row.operands.contains(*letter)).map(|(_, verb)| {
        let which = match row.role {
            Role::Copies => "the others",
            _ if row.operands.ends_with('*') => "its files",
            _ if row.operands.starts_with('r') => "its second operand",
            _ => "its first operand",
        };
        format!("{verb} {which}")
    });
    let with = |what: &str, options: Vec<&str>| (!options.is_empty()).then(|| format!("{what} {}", listed(options)));
    let outputs = row.options.split(' ').filter_map(|it| it.strip_suffix('>')?.split('|').next());
    let parts = [
        role,
        operands,
        row.operands.starts_with('-').then(|| "its first operand is no path".into()),
        with("writes its files with", row.in_place.split_whitespace().collect()),
        with("writes the value of", outputs.collect()),
        with("does nothing with", row.idle.split_whitespace().collect()),
        with("acts all the same with", row.active.split_whitespace().collect()),
        row.is_remote.then(|| "the paths of what it runs are not ours".into()),
        row.only_reads.then(|| "needs no look".into()),
    ];
    let text = parts.into_iter().flatten().collect::<Vec<_>>().join("; ");
    text.get(..1).map_or("Known for its options or subcommands".into(), |first| first.to_uppercase() + &text[1..])
}

fn programs() -> Vec<String> {
    let mut by_effect = IndexMap::<_, Vec<_>>::new();
    table::all().for_each(|row| by_effect.entry(effect(row)).or_default().extend(row.names.split(", ")));
    let rows = by_effect.into_iter().map(|(effect, names)| format!("{} | {effect}", listed(names)));
    ["Program | What it does".into()].into_iter().chain(rows).collect()
}

fn verbs() -> Vec<String> {
    let rows = parameters::VERBS.iter().map(|(verb, words)| {
        let does = match verb {
            Verb::Reads => "Reads its paths",
            Verb::Writes => "Writes its paths",
            Verb::Deletes => "Deletes its paths",
            Verb::Moves => "Writes its target, and deletes its source and its other paths",
            Verb::Copies => "Writes its target, and reads its source and its other paths",
        };
        format!("{} | {does}", listed(words.split(' ')))
    });
    ["A word in its name | The tool".into()].into_iter().chain(rows).collect()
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
        format!(
            "The includes of one doc | {} and {} levels | The rest is left out, and you are told once in a session",
            size(limits::INCLUDED_BYTES),
            limits::INCLUDE_LEVELS
        ),
        format!("Roots that one config extends, with theirs | {} | {UNUSED}", limits::EXTENDED_ROOTS),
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
            "Loops, braces and variables | {} for a call, and {} words from the braces of one word of up to {} bytes | {IN_PART}",
            size(limits::EXPANDED_BYTES),
            limits::BRACE_WORDS,
            limits::LONGEST_PATH
        ),
        format!(
            "Names tried for the `find` commands of a call | {} | The rest is left to the look",
            limits::FOUND_ENTRIES
        ),
        format!(
            "Names read for one look | {} | Only some files are watched. The doc is named once in a session, and by `lint`",
            limits::WATCHED_NAMES
        ),
        format!(
            "Bytes read for one look | {}, and {} of one file | The other files are compared by size, mode and time",
            size(limits::WATCHED_BYTES),
            size(limits::WATCHED_BYTES / 8)
        ),
        format!(
            "Each stream of a judge or a check | {} | It is passed over, and you are told",
            size(limits::CHILD_OUTPUT_BYTES)
        ),
        format!("The findings of a check | {} bytes | They are cut, and the agent is told so", limits::FINDINGS_BYTES),
        format!("Groups in one `until` or `unless` | {} | {UNUSED}", crate::lang::history::MOST_GROUPS),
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

fn instructions() -> Vec<String> {
    let rows =
        harness::ALL.iter().map(|harness| harness.profile()).map(|Profile { name, instructions: own, .. }| {
            let names: Vec<_> = own.names.iter().map(|names| listed(*names)).collect();
            let tools = own
                .nested_by
                .iter()
                .map(|tool| if tool.contains(' ') { tool.to_string() } else { format!("`{tool}`") });
            let tools =
                Some(tools.collect::<Vec<_>>().join(", ")).filter(|it| !it.is_empty()).unwrap_or("Never".into());
            format!(
                "{name} | {} | {tools} | {}",
                names.join("; else "),
                if own.follows_references { "yes" } else { "no" }
            )
        });
    ["Harness | Files | Loads nested ones at | Follows `@path`".into()].into_iter().chain(rows).collect()
}

fn path(file: &str) -> String {
    format!("{}/{file}", env!("CARGO_MANIFEST_DIR"))
}

fn keep_current(file: &str, tables: impl IntoIterator<Item = (&'static str, Vec<String>)>) {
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
    let tables = [("keys", keys()), ("defaults", defaults()), ("programs", programs()), ("verbs", verbs())];
    keep_current("LANGUAGE.md", tables.into_iter().chain([("limits", limits())]));
}

#[test]
fn the_tables_of_the_contract_are_current() {
    let features = matrix("Feature", |feature: Feature, profile| feature.support(profile).word());
    let offered = matrix("Point", |point: Point, profile| if point.is_offered_by(profile) { "yes" } else { "**no**" });
    keep_current(
        "HARNESS-CONTRACT.md",
        [
            ("features", features),
            ("points", points()),
            ("offered", offered),
            ("adapters", adapters()),
            ("instructions", instructions()),
        ],
    );
}

#[test]
fn the_parameters_with_a_meaning_are_all_named() {
    let written = std::fs::read_to_string(path("LANGUAGE.md")).unwrap();
    let words = [
        parameters::PATH_WORDS,
        parameters::SOURCE_WORDS,
        parameters::TARGET_WORDS,
        parameters::SEARCHES,
        parameters::OTHER_THINGS,
    ]
    .concat();
    for key in [facts::MATCH_KEYS, facts::PATH_KEYS, facts::WRITTEN_KEYS, values::CONTENT_KEYS, &words].concat() {
        assert!(written.contains(&format!("`{key}`")), "{key}");
    }
}
