//! The recipes and the census, which are docs in `corpus/` that carry their own tests.

use std::path::Path;

use serde_json::Value as Json;

use crate::manual::{TOP, keep_current};
use crate::world::{World, has};

/// The recipes' names, as `new` offers them.
fn names() -> Vec<String> {
    let complaint = World::new().run(&["new", "--recipe", "?"]).stderr;
    let listed = complaint.split_once("possible values: ").unwrap().1.split_once(']').unwrap().0;
    listed.split(',').map(|name| name.trim().to_owned()).collect()
}

/// The text of each doc in a root of `corpus/`, by its name.
fn docs(root: &str) -> Vec<(String, String)> {
    let files =
        walkdir::WalkDir::new(format!("{TOP}/corpus/{root}/docs")).into_iter().map(|it| it.unwrap().into_path());
    let read =
        |path: &Path| (path.file_stem().unwrap().to_str().unwrap().into(), std::fs::read_to_string(path).unwrap());
    files.filter(|path| path.is_file()).map(|path| read(&path)).collect()
}

#[test]
fn each_recipe_and_each_rule_of_the_census_has_examples_of_both_kinds_and_passes_them() {
    for (root, least) in [("recipes", names().len()), ("census", 195)] {
        let docs = docs(root);
        assert!(docs.len() >= least, "{root} has {} docs", docs.len());
        for (name, text) in &docs {
            assert!(text.contains("\n  fires:") && text.contains("\n  silent:"), "{name}");
        }
        let result = World::new().ok(&["test", "--json", "--root", &format!("{TOP}/corpus/{root}")]);
        assert!(serde_json::from_str::<Json>(&result).unwrap()["passed"].as_u64().unwrap() >= 2 * docs.len() as u64);
    }
}

#[test]
fn every_recipe_passes_its_examples_in_every_kind_of_project() {
    let names = names();
    for (file, text, command) in [
        ("Cargo.toml", "", "cargo test"),
        ("go.mod", "", "go test ./..."),
        ("pyproject.toml", "", "pytest"),
        (".rspec", "", "rspec"),
        ("Gemfile", "", "rake test"),
        ("pom.xml", "", "mvn test"),
        ("gradlew", "", "./gradlew test"),
        ("pnpm-lock.yaml", "", "pnpm test"),
        ("Makefile", "all:\r\ntest: all\r\n", "make test"),
    ] {
        let world = World::new();
        world.write(file, text).write(".ctxroute/config.yaml", include_str!("../../corpus/recipes/config.yaml"));
        world.sh("git init -q; git symbolic-ref HEAD refs/heads/trunk");
        names.iter().for_each(|name| _ = world.ok(&["new", "--recipe", name]));
        has(
            &world.read(".ctxroute/docs/test-before-commit.md"),
            &format!("\nuntil: {{ match: cmd:{command}, ok: true }}\n"),
        );
        has(&world.read(".ctxroute/docs/protected-branch-commit.md"), "\nwhen: branch:trunk\n");
        has(&world.ok(&["test"]), " passed, 0 failed");
    }
}

#[test]
fn new_says_what_it_has_fitted_and_what_it_could_not() {
    let world = World::new();
    let new = |name, recipe| world.ok(&["new", name, "--recipe", recipe]);
    has(
        &new("a", "test-before-commit"),
        "The project does not show its test command, so replace `npm test` in the doc.",
    );
    world.write("pyproject.toml", "");
    has(
        &new("b", "test-before-commit"),
        "It takes `pytest` for the test command. It takes `*.py` for the source files.",
    );
    has(&new("c", "lint-edited-files"), r#"Add `checks: {lint: {command: [ruff, check, "{files}"]}}` to the config"#);
    world.sh("git init -q; git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/release/2");
    has(&new("d", "protected-branch-push"), "It takes `release/2` for the main branch.");
    has(&new("linear", "github"), "docs/mcp/linear.md");
    has(&world.run(&["new", "a", "--recipe", "changelog"]).stderr, "cannot create");
    has(&world.read(".ctxroute/docs/a.md"), "npm test");
}

#[test]
fn the_page_of_recipes_is_their_text() {
    let path = Path::new(TOP).join("docs/recipes.md");
    let mut page = std::fs::read_to_string(&path).unwrap().split("\n## ").next().unwrap().to_owned();
    let docs = docs("recipes");
    for name in names() {
        let text = &docs.iter().find(|(own, _)| *own == name).unwrap().1;
        let (said, rest): (Vec<_>, Vec<_>) =
            text.lines().partition(|line| line.starts_with("description: ") || line.starts_with("note: "));
        let [title, note] = [said[0], said[1]].map(|line| line.split_once(": ").unwrap().1.trim_matches('\''));
        page += &format!(
            "\n## {title}\n\n`ctxroute new --recipe {name}`\n\n{note}\n\n```markdown\n{}\n```\n",
            rest.join("\n")
        );
    }
    keep_current(&path, &page);
}
