//! The docs that `ctxroute new --recipe` writes, and how they are fitted to a project.

use std::path::Path;

use anyhow::Result;
use regex::{Captures, Regex};

use super::starter::Starter;
use crate::platform::{Env, git};

macro_rules! recipe {
    ($name:literal $(in $folder:literal)?) => {
        Starter {
            name: $name,
            path: concat!("docs/", $($folder, "/",)? $name, ".md"),
            text: include_str!(concat!("../../corpus/recipes/docs/", $($folder, "/",)? $name, ".md")),
        }
    };
}

/// Every recipe, in the order of the manual. Each is written for a project that uses npm and has the branch `main`.
pub const RECIPES: &[Starter] = &[
    recipe!("migrations"),
    recipe!("marked-generated"),
    recipe!("env-files"),
    recipe!("force-push"),
    recipe!("production"),
    recipe!("refund-limit"),
    recipe!("package-manager"),
    recipe!("protected-branch-commit"),
    recipe!("protected-branch-push"),
    recipe!("linked-worktree"),
    recipe!("subagent-commits"),
    recipe!("push-when-asked"),
    recipe!("test-before-commit"),
    recipe!("tests-before-stop"),
    recipe!("changelog"),
    recipe!("read-guide-first"),
    recipe!("lint-edited-files"),
    recipe!("no-skipped-tests"),
    recipe!("keep-assertions"),
    recipe!("unsafe"),
    recipe!("test-database"),
    recipe!("release"),
    recipe!("github" in "mcp"),
    recipe!("house-rules" in "session"),
];

/// What a recipe needs to know of a project's language.
struct Language {
    /// The glob of the source files, quoted for YAML.
    code: &'static str,
    /// The source file that examples name.
    file: &'static str,
    /// The items of the linter's `command`.
    linter: &'static str,
}

const JAVASCRIPT: Language =
    Language { code: r#""*.{js,jsx,ts,tsx}""#, file: "src/a.ts", linter: r#"npx, eslint, "{files}""# };
const RUST: Language = Language { code: r#""*.rs""#, file: "src/a.rs", linter: "cargo, clippy, --, -D, warnings" };
const GO: Language = Language { code: r#""*.go""#, file: "src/a.go", linter: "go, vet, ./..." };
const PYTHON: Language = Language { code: r#""*.py""#, file: "src/a.py", linter: r#"ruff, check, "{files}""# };
const RUBY: Language = Language { code: r#""*.rb""#, file: "lib/a.rb", linter: r#"rubocop, "{files}""# };
const MAVEN: Language = Language { code: r#""*.{java,kt}""#, file: "src/A.java", linter: "mvn, -q, checkstyle:check" };
const GRADLE: Language = Language { linter: "./gradlew, -q, check, -x, test", ..MAVEN };

/// Files that mark a kind of project, each with its test command. The first that exists counts.
const MARKERS: &[(&str, &str, &Language)] = &[
    ("Cargo.toml", "cargo test", &RUST),
    ("go.mod", "go test ./...", &GO),
    ("pyproject.toml", "pytest", &PYTHON),
    ("setup.py", "pytest", &PYTHON),
    ("pytest.ini", "pytest", &PYTHON),
    (".rspec", "rspec", &RUBY),
    ("Gemfile", "rake test", &RUBY),
    ("pom.xml", "mvn test", &MAVEN),
    ("gradlew", "./gradlew test", &GRADLE),
    ("pnpm-lock.yaml", "pnpm test", &JAVASCRIPT),
    ("yarn.lock", "yarn test", &JAVASCRIPT),
    ("bun.lock", "bun test", &JAVASCRIPT),
    ("package.json", "npm test", &JAVASCRIPT),
    ("requirements.txt", "pytest", &PYTHON),
];

/// Files of tasks. A task `test` in one of them is the project's own word on how to test.
const TASK_FILES: [(&str, &str); 3] = [("Makefile", "make test"), ("justfile", "just test"), ("Justfile", "just test")];

/// A recipe for one project.
pub struct Fitted {
    pub text: String,
    /// What the user should know about it, in sentences.
    pub remarks: Vec<String>,
}

/// Puts the test command, the source files and the main branch of the project at `top` into a recipe.
pub fn fit(recipe: &Starter, env: &Env, top: &Path) -> Result<Fitted> {
    let marked = MARKERS.iter().find(|(file, ..)| top.join(file).exists());
    let language = marked.map(|(.., language)| *language);
    let has_test = |file: &str| {
        std::fs::read_to_string(top.join(file)).is_ok_and(|text| text.lines().any(|line| line.starts_with("test:")))
    };
    let task = TASK_FILES.iter().find(|(file, _)| has_test(file)).map(|(_, command)| *command);
    let branch = main_branch(env, top);
    let parts = [
        ("npm test", task.or(marked.map(|(_, command, _)| *command)), Some("test command")),
        (JAVASCRIPT.code, language.map(|it| it.code), Some("source files")),
        (JAVASCRIPT.file, language.map(|it| it.file), None),
        (JAVASCRIPT.linter, language.map(|it| it.linter), None),
        ("main", branch.as_deref(), Some("main branch")),
    ];
    let any = parts.map(|(written, ..)| regex::escape(written)).join("|").replace("|main", r"|\bmain\b");
    let any = Regex::new(&any)?;
    let own = |written: &str| parts.iter().find(|part| part.0 == written).and_then(|part| part.1);
    let text = any.replace_all(recipe.text, |found: &Captures<'_>| own(&found[0]).unwrap_or(&found[0]).to_owned());
    let used = parts.iter().filter(|part| any.find_iter(recipe.text).any(|found| found.as_str() == part.0));
    let remarks = used.filter_map(|(written, own, role)| match own {
        _ if *written == JAVASCRIPT.linter => Some(format!(
            "Add `checks: {{lint: {{command: [{}]}}}}` to the config, and then run `ctxroute trust`.",
            own.unwrap_or(written)
        )),
        Some(own) => Some(format!("It takes `{}` for the {}.", own.trim_matches('"'), (*role)?)),
        None => Some(format!(
            "The project does not show its {}, so replace `{}` in the doc.",
            (*role)?,
            written.trim_matches('"')
        )),
    });
    Ok(Fitted { text: text.into_owned(), remarks: remarks.collect() })
}

/// The default branch of the remote `origin`, or else a local branch with a usual name, or else the current one.
fn main_branch(env: &Env, top: &Path) -> Option<String> {
    let ask = |args: &[&str]| Some(git::output(env, top, args, git::PATIENCE).ok()?.lines().next()?.to_owned());
    let usual = ["refs/heads/main", "refs/heads/master", "refs/heads/trunk"];
    ask(&["symbolic-ref", "refs/remotes/origin/HEAD"])
        .and_then(|name| Some(name.strip_prefix("refs/remotes/origin/")?.to_owned()))
        .or_else(|| ask(&[&["for-each-ref", "--format=%(refname:lstrip=2)"], &usual[..]].concat()))
        .or_else(|| ask(&["branch", "--show-current"]))
        // Any other character could mean something in YAML or in a pattern.
        .filter(|name| name.chars().all(|c| c.is_alphanumeric() || "._-/".contains(c)))
}
