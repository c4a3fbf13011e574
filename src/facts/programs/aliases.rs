//! The other names that a program takes for the same command.

use super::Known;
use crate::facts::arguments::Arguments;

/// Each item has the spellings of one command, with `, ` between them.
pub const SAME: &[&str] = &[
    "npm install, npm i, npm add",
    "npm uninstall, npm remove, npm rm",
    "npm test, npm t, npm run test",
    "npm start, npm run start",
    "npm run, npm run-script",
    "pnpm install, pnpm i",
    "pnpm remove, pnpm rm, pnpm uninstall",
    "bun install, bun i",
    "python, python3",
    "pip, pip3",
    "cargo build, cargo b",
    "cargo check, cargo c",
    "cargo run, cargo r",
    "cargo test, cargo t",
    "docker compose, docker-compose",
    "gradle, gradlew",
    "mvn, mvnw",
    "helm uninstall, helm delete",
];

/// The commands of pnpm, Yarn and Bun themselves. Any other name is a script's or a package's program.
const OWN_COMMANDS: &str = "add audit bin cache config create deploy dlx exec i import info init install link list \
    ls outdated pack patch prune publish rebuild remove rm run setup store uninstall unlink up update upgrade version why \
    workspace workspaces x";

pub fn is_own_command(program: &str, name: &str) -> bool {
    OWN_COMMANDS.split(' ').any(|own| own == name) || (program == "bun" && matches!(name, "build" | "test"))
}

/// The same command under each of its other names.
pub fn of(words: &[&str], known: &Known) -> Vec<Vec<String>> {
    let Some((program, arguments)) = words.split_first() else { return Vec::new() };
    let program = crate::os_path::program_name(program);
    // `python3.12` is `python3`.
    let program = ["python3", "pip3"].into_iter().find(|it| program.starts_with(&format!("{it}."))).unwrap_or(program);
    let has_scripts = matches!(program, "pnpm" | "yarn" | "bun");
    let mut groups = SAME.iter().filter(|group| group.contains(program)).map(|group| (*group).to_owned()).peekable();
    if groups.peek().is_none() && !has_scripts {
        return Vec::new();
    }
    let places = Arguments::of(arguments, known).operands;
    let names: Vec<_> = std::iter::once(program).chain(places.iter().map(|at| arguments[*at])).collect();
    let script =
        names[1..].iter().find(|name| **name != "run").filter(|name| has_scripts && !is_own_command(program, name));
    let mut found = Vec::new();
    for group in groups.chain(script.map(|script| format!("{program} {script}, {program} run {script}"))) {
        let spellings: Vec<Vec<_>> = group.split(", ").map(|spelling| spelling.split(' ').collect()).collect();
        let Some(typed) = spellings.iter().find(|spelling| names.starts_with(spelling)) else { continue };
        let rest = (0..arguments.len()).filter(|at| !places[..typed.len() - 1].contains(at)).map(|at| &arguments[at]);
        let others = spellings.iter().filter(|other| *other != typed);
        found.extend(others.map(|other| other.iter().chain(rest.clone()).map(|word| (*word).to_owned()).collect()));
    }
    found
}
