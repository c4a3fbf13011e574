//! Each vendor's format keeps its own meaning.

use super::patterns::matches;
use super::{DocKind, Document, doc, shown};
use crate::lang::rule::Mode;
use crate::lang::vendor::Vendor::{self, Claude, Cline, Copilot, Cursor, Kiro, Windsurf};
use crate::lang::vendor::lower;

const PATHS: [&str; 5] = ["a.ts", "src/a.ts", "src/deep/a.ts", "x/src/a.ts", "a.go"];

/// When a vendor's rule file applies: `always`, `never`, or the indexes of the [`PATHS`] that it matches.
fn meaning(vendor: Vendor, header: &str) -> String {
    let lowered = lower(&Document::split(&doc(header)), vendor);
    let header = lowered.header.unwrap();
    assert_eq!(header.options.mode, Some(Mode::Once));
    match (lowered.kind, header.silent) {
        (DocKind::Session, false) => "always".into(),
        (_, true) => "never".into(),
        _ => (0..PATHS.len())
            .filter(|at| header.paths.iter().any(|it| !it.negated && matches(&it.glob, PATHS[*at])))
            .map(|at| at.to_string())
            .collect(),
    }
}

#[test]
fn headers_mean_what_their_vendor_says() {
    for (vendor, header, expected) in [
        (Claude, "paths: '*.ts'", "0123"),
        (Claude, "paths: src/**", "123"),
        (Claude, "paths: src/*", "12"),
        (Claude, "paths: '**'", "always"),
        (Claude, "paths: ['**', '!*.go']", "01234"),
        (Claude, "globs: a\npaths:", "always"),
        (Cursor, "globs: *.ts", "0"),
        (Cursor, "globs: src/*", "1"),
        (Cursor, "globs: src", "12"),
        (Cursor, "globs: s*/", "12"),
        (Cursor, "globs: s*/**", "12"),
        (Cursor, "globs: **.ts", "0123"),
        (Cursor, "globs: *.(ts|go), *.@(x|y)", "04"),
        (Cursor, "globs: (a).ts, \"a.go\"", "4"),
        (Cursor, "globs: a\nalwaysApply: True", "always"),
        (Cursor, "globs: []\ndescription: x", "never"),
        (Copilot, "applyTo: src/*.ts", "13"),
        (Copilot, "applyTo: '**/*'", "always"),
        (Copilot, "description: x", "never"),
        (Windsurf, "trigger: glob\nglobs: *.ts", "0123"),
        (Windsurf, "trigger: glob\nglobs: a.(ts|go)", ""),
        (Windsurf, "trigger: always_on", "always"),
        (Windsurf, "trigger: manual\nglobs: *.ts", "never"),
        (Kiro, "inclusion: fileMatch\nfileMatchPattern: src/*.ts", "1"),
        (Kiro, "fileMatchPattern: a", "always"),
        (Kiro, "inclusion: auto", "never"),
        (Cline, "paths: ['*.ts']", "0"),
        (Cline, "paths: '*.ts'", "always"),
        (Cline, "paths: []", "never"),
    ] {
        assert_eq!(meaning(vendor, header), expected, "{vendor} {header}");
    }
}

#[test]
fn a_bad_glob_is_reported_and_spares_its_neighbours() {
    let text = doc("description: D\npaths: '[a, *.go'");
    let lowered = lower(&Document::split(&text), Claude);
    assert!(shown(&text, &lowered.diagnostics).starts_with("3:9 bad-pattern «[a»"));
    let header = lowered.header.unwrap();
    assert_eq!((header.paths.len(), header.description), (1, Some("D".into())));
    let too_deep = lower(&Document::split(&doc(&format!("a: {}", "[".repeat(20)))), Claude);
    assert_eq!((too_deep.header, too_deep.diagnostics.len()), (None, 1));
    assert_eq!(lower(&Document::split("---\na: b\n---\n"), Claude).header, None);
}

#[test]
fn packages_have_instructions_and_no_rules_of_hookify() {
    assert!(Vendor::Agents.marks().contains(&"AGENTS.md") && Vendor::Hookify.marks().is_empty());
    assert_eq!(["", "package/"].map(|prefix| Vendor::Hookify.is_read_in(prefix)), [true, false]);
}
