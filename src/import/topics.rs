//! What a heading says that its section is about, and the files and commands that such a section is for.

use std::collections::{BTreeMap, BTreeSet};

use super::evidence::Tree;

/// A subject that instruction files commonly have a section on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// What the agent needs before its first call, or at every one. Such a section stays.
    Orientation,
    Commits,
    PullRequests,
    Reviews,
    Releases,
    Dependencies,
    Docs,
    Tests,
    /// Building, formatting and linting.
    Tooling,
    /// How code is written.
    Code,
}

/// The words of headings that give each topic. A word that ends in `*` is the start of one. The first row that fits counts.
const HEADINGS: [(Topic, &str); 10] = [
    (Topic::Reviews, "review*"),
    (Topic::Commits, "commit commits"),
    (Topic::PullRequests, "pr prs pull github"),
    (
        Topic::Orientation,
        "overview about intro* structure architecture layout organi* terminology glossary skill* routing \
        status start setup environment security safety secret* credential* communicat* reporting authority important critical general principles resources ai agent agents",
    ),
    (Topic::Docs, "documentation docs"),
    (Topic::Releases, "release releases releasing publishing"),
    (Topic::Dependencies, "dependenc* msrv"),
    (Topic::Tests, "test tests testing coverage"),
    (Topic::Tooling, "build building lint linting formatting"),
    (Topic::Code, "style standards convention* naming error* exception* logging typing imports exports code coding"),
];

/// Phrases whose words would give another topic or none, each with a word that gives the right one.
const PHRASES: [(&str, &str); 3] =
    [("pre-commit", "lint"), ("test structure", "test"), ("package manage", "dependenc")];

/// Each kind of project by its manifest, with the commands that test it, build or check it, and change its dependencies.
const ECOSYSTEMS: [(&str, &str, &str, &str); 5] = [
    ("Cargo.toml", "cargo test|nextest", "cargo build|check|clippy|fmt", "cargo add|update|remove"),
    ("pyproject.toml", "pytest", "ruff|mypy|pyright|black", "pip|uv|poetry install|add|lock|pip"),
    ("package.json", "npm|pnpm|yarn test", "tsc|eslint|prettier", "npm|pnpm|yarn install|add|update"),
    ("go.mod", "go test", "go build|vet|fmt", "go get|mod"),
    ("Gemfile", "rspec", "rubocop", "bundle add|update|install"),
];
const LANGUAGES: [&str; 13] = [
    "rs",
    "py",
    "ts tsx js jsx",
    "go",
    "rb",
    "java kt",
    "c h cc cpp hpp",
    "cs",
    "swift",
    "php",
    "ex exs",
    "dart",
    "scala",
];
const TEST_FOLDERS: [&str; 7] = ["tests/", "test/", "spec/", "e2e/", "test-int/", "ui-tests/", "__tests__/"];

const TEST_ENDINGS: [&str; 7] = ["_test.go", "_test.py", ".test.ts", ".test.tsx", ".test.js", ".spec.ts", ".spec.js"];

/// What a section on some topic fires on in one project.
#[derive(Default)]
pub struct Usual {
    /// Files, folders with a slash at their end, and globs such as `*.rs`.
    pub paths: Vec<String>,
    pub commands: Vec<String>,
    pub prompt: Option<&'static str>,
}

impl Topic {
    pub fn of(title: &str) -> Option<Self> {
        let title = PHRASES.iter().fold(title.to_lowercase(), |title, (phrase, word)| title.replace(phrase, word));
        let words: Vec<_> = title.split(|c: char| !c.is_alphanumeric()).collect();
        let is_there = |known: &str| words.iter().any(|word| crate::text::wildcard(known, word));
        HEADINGS.iter().find(|(_, known)| known.split_whitespace().any(is_there)).map(|(topic, _)| *topic)
    }

    /// Whether its commands cannot be taken back, so that the agent must read the doc before it runs one.
    pub fn is_read_first(self) -> bool {
        matches!(self, Self::Commits | Self::PullRequests | Self::Releases)
    }

    pub fn usual(self, tree: &Tree) -> Usual {
        let existing = |paths: &[&str]| -> Vec<String> {
            paths.iter().filter(|it| tree.first_at(it).is_some()).map(|it| it.to_string()).collect()
        };
        let ecosystems = || ECOSYSTEMS.iter().filter(|(manifest, ..)| tree.first_at(manifest).is_some());
        let (paths, commands, prompt): (_, Vec<_>, _) = match self {
            Self::Orientation => return Usual::default(),
            Self::Commits => (Vec::new(), vec!["git commit", "gh pr create|merge"], None),
            Self::PullRequests => (Vec::new(), vec!["gh pr|issue create|edit|comment|merge|review"], None),
            Self::Reviews => (Vec::new(), vec!["gh pr review|diff"], Some(r"re:(?i)\breview")),
            Self::Releases => (Vec::new(), vec!["gh release", "git tag"], Some(r"re:(?i)\breleas")),
            Self::Dependencies => {
                (ecosystems().map(|it| it.0.to_owned()).collect(), ecosystems().map(|it| it.3).collect(), None)
            }
            Self::Docs => (existing(&["docs/", "doc/"]), Vec::new(), None),
            Self::Tests => (
                [existing(&TEST_FOLDERS), tests_beside_source(tree)].concat(),
                ecosystems().map(|it| it.1).collect(),
                None,
            ),
            Self::Tooling => (Vec::new(), ecosystems().map(|it| it.2).collect(), None),
            Self::Code => (tree.source_globs.clone(), Vec::new(), None),
        };
        Usual { paths, commands: commands.into_iter().map(Into::into).collect(), prompt }
    }
}

/// A glob for each ending of the project's main languages, which are those with a tenth of its source files.
pub fn source_globs(files: &[String]) -> Vec<String> {
    let mut counts = BTreeMap::<_, BTreeMap<_, usize>>::new();
    for ending in files.iter().filter_map(|file| Some(file.rsplit_once('.')?.1)) {
        if let Some(language) = LANGUAGES.iter().find(|it| it.split(' ').any(|own| own == ending)) {
            *counts.entry(language).or_default().entry(ending).or_default() += 1;
        }
    }
    let all: usize = counts.values().flat_map(BTreeMap::values).sum();
    let main = counts.values().filter(|endings| endings.values().sum::<usize>() * 10 >= all);
    let endings: BTreeSet<_> = main.flat_map(BTreeMap::keys).collect();
    endings.into_iter().map(|ending| format!("*.{ending}")).collect()
}

/// A glob for each kind of test that the project keeps outside its folders of tests.
fn tests_beside_source(tree: &Tree) -> Vec<String> {
    let is_used = |ending: &&&str| {
        tree.files().any(|file| file.ends_with(**ending) && TEST_FOLDERS.iter().all(|it| !file.starts_with(it)))
    };
    TEST_ENDINGS.iter().filter(is_used).map(|ending| format!("*{ending}")).collect()
}
