//! Runs the commands of the manual. `CTXROUTE_BLESS=1` rewrites the output that it shows.
//!
//! Each page has a project of its own. A block marked `file=PATH` is saved there, a `console` block is compared with
//! what its commands print, and the commands of an `sh` block must succeed.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::sessions::{replayed_in, with_binary_on_path};
use crate::world::*;

pub const TOP: &str = env!("CARGO_MANIFEST_DIR");

fn pages() -> Vec<(PathBuf, String)> {
    let folders = ["", "docs", "src/harness/skills"].map(|folder| Path::new(TOP).join(folder).read_dir().unwrap());
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let pages = files.filter(|path| path.extension().is_some_and(|ending| ending == "md"));
    pages.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// The block as it should be.
fn run_block(world: &World, block: &str) -> String {
    let (info, text) = block.split_once('\n').unwrap();
    match (info, info.split_once(" file=")) {
        (_, Some((_, path))) => _ = world.write(path, text),
        ("console", _) => {
            return format!("console\n{}", replayed_in(world, text).replace("$TOP/project", "/work/shop"));
        }
        ("sh", _) => text.lines().for_each(|line| match line.strip_prefix("cargo run -q --") {
            Some(arguments) => _ = world.sh(&format!("cd {TOP}; ctxroute {arguments}")),
            // A test cannot build or test the program again, so CI runs these very lines.
            None if line.starts_with("cargo ") => {
                has(include_str!("../../.ci/run"), line.split('#').next().unwrap().trim())
            }
            None => _ = world.sh(line),
        }),
        ("yaml config", _) => {
            let linted = World::new().write("~/.config/ctxroute/config.yaml", text).run(&["lint"]);
            assert_eq!(linted.code, Some(0), "{text}{}", linted.stdout);
        }
        _ => {}
    }
    block.to_owned()
}

#[test]
fn each_block_does_what_it_shows() {
    pages().par_iter().for_each(|(path, page)| {
        let world = with_binary_on_path();
        // Codex would need its trust step.
        world.write("~/.claude/settings.json", "{}");
        let parts = page.split("```").enumerate();
        let parts: Vec<_> =
            parts.map(|(at, part)| if at % 2 == 1 { run_block(&world, part) } else { part.to_owned() }).collect();
        keep_current(path, &parts.join("```"));
    });
}

pub fn keep_current(path: &Path, current: &str) {
    let written = std::fs::read_to_string(path).unwrap_or_default();
    if written != current && std::env::var_os("CTXROUTE_BLESS").is_some() {
        return std::fs::write(path, current).unwrap();
    }
    let first_difference = written.lines().zip(current.lines()).find(|(written, current)| written != current);
    assert!(written == current, "{} differs at {first_difference:#?}", path.display());
}

#[test]
fn each_command_in_the_text_has_the_flags_that_it_is_given() {
    let (world, pages) = (World::new(), pages());
    let spans = pages
        .iter()
        .flat_map(|(_, page)| page.split("```").step_by(2))
        .flat_map(|text| text.split('`').skip(1).step_by(2));
    let commands: Vec<_> = spans.filter_map(|span| span.strip_prefix("ctxroute ")).collect();
    assert!(commands.len() > 40);
    for command in commands {
        let words = || command.split([' ', '\n', '[', ']']);
        let name = words().take(if command.starts_with("judge ") { 2 } else { 1 }).chain(["--help"]);
        let help = world.ok(&name.collect::<Vec<_>>());
        words().filter(|word| word.starts_with("--")).for_each(|flag| has(&help, flag));
    }
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    for (path, page) in pages() {
        for link in page
            .split("](")
            .skip(1)
            .filter_map(|rest| Some(rest.split_once(')')?.0))
            .filter(|link| !link.contains("://"))
        {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.parent().unwrap().join(file) };
            let text =
                std::fs::read_to_string(&target).unwrap_or_default().to_lowercase().replace(['\'', '`', ','], "");
            let has_heading = text
                .lines()
                .any(|line| line.starts_with('#') && line.trim_start_matches(['#', ' ']).replace(' ', "-") == anchor);
            assert!(target.exists() && (anchor.is_empty() || has_heading), "{link} in {}", path.display());
        }
    }
}

#[test]
fn the_config_reference_names_every_key() {
    fn keys(schema: &serde_json::Value, found: &mut Vec<String>) {
        found.extend(schema["properties"].as_object().into_iter().flat_map(|map| map.keys().cloned()));
        schema.as_object().into_iter().flat_map(|map| map.values()).for_each(|inner| keys(inner, found));
    }
    let (mut found, reference) = (Vec::new(), include_str!("../../docs/config.md"));
    keys(&serde_json::from_str(&World::new().ok(&["schema"])).unwrap(), &mut found);
    let words: Vec<_> = reference.split('`').skip(1).step_by(2).flat_map(|span| span.split('.')).collect();
    assert!(found.len() > 80);
    found.retain(|key| !words.contains(&key.as_str()));
    assert_eq!(found, NONE);
}

/// The commands that `--help` lists, but `help` itself.
fn commands(world: &World) -> Vec<String> {
    let help = world.ok(&["--help"]);
    let listed =
        help.lines().skip_while(|line| *line != "Commands:").skip(1).map_while(|line| line.split_whitespace().next());
    listed.filter(|name| *name != "help").map(str::to_owned).collect()
}

#[test]
fn the_help_names_a_first_step_and_the_manual_and_each_command_has_examples() {
    let world = World::new();
    ["ctxroute init", "docs/tutorial.md"].into_iter().for_each(|part| has(&world.ok(&["--help"]), part));
    assert!(commands(&world).len() > 15);
    for command in commands(&world) {
        let help = world.ok(&[&command, "--help"]);
        has(help.split_once("\nExamples:\n").unwrap_or_default().1, &format!("ctxroute {command}"));
    }
}

#[test]
fn the_page_of_commands_is_their_help() {
    let world = World::new();
    let help = |command: &str| {
        let text = world.ok(&command.split_whitespace().chain(["--help"]).collect::<Vec<_>>());
        format!("```text\n{}```\n", text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect::<String>())
    };
    let mut page = format!(
        "# Commands\n\nThis page is the `--help` of every command. The hook always exits 0. Every other command exits 0 if all is well, 1 if it\n\
         has findings, and 2 if it is misused.\n\n{}",
        help("")
    );
    for command in commands(&world) {
        page += &format!("\n## {command}\n\n{}", help(&command));
        page += &if command == "judge" { format!("\n{}", help("judge undocumented")) } else { String::new() };
    }
    keep_current(&Path::new(TOP).join("docs/commands.md"), &page);
}
