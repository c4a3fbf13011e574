//! The lines that are tried: collected cases, one for each use of a known program, and random combinations of those.

use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use super::trial::Line;

const PROGRAMS: &str = include_str!("../../../corpus/effects/programs.txt");
const LANGUAGE: &str = include_str!("../../../LANGUAGE.md");

/// A guarded file and one that is not, each as its folder in `db` and its name.
const FILES: [(&str, &str); 2] = [("migrations", "001_users.sql"), ("seeds", "users.sql")];
/// The ways to spell a file: what surrounds the command, and the word that takes the place of `FILE`.
const SPELLINGS: &[(&str, &str)] = &[
    ("COMMAND", "db/FOLDER/NAME"),
    ("COMMAND", "./db//FOLDER/'NAME'"),
    ("COMMAND", "src/../db/FOLDER/NAME"),
    ("COMMAND", "$PROJECT/db/FOLDER/NAME"),
    ("COMMAND", "\"$PWD/db/FOLDER/NAME\""),
    ("COMMAND", "\"${CLAUDE_PROJECT_DIR}\"/db/FOLDER/NAME"),
    ("COMMAND", "$HOME/../project/db/FOLDER/NAME"),
    ("cd src; COMMAND", "\"$(git rev-parse --show-toplevel)/db/FOLDER/NAME\""),
    ("cd db && COMMAND", "FOLDER/NAME"),
    ("(cd src); cd db; cd FOLDER; COMMAND", "NAME"),
    ("pushd src; pushd ../db; popd; popd; COMMAND", "db/FOLDER/NAME"),
    ("export d=db/FOLDER; COMMAND", "\"$d/NAME\""),
    ("export f; for f in db/FOLDER/NAME; do COMMAND; done", "$f"),
    ("export f; for f in db/{FOLDER,}/NAME; do COMMAND; break; done", "\"$f\""),
];
const JOINERS: &[&str] = &[
    "COMMAND",
    "true && COMMAND",
    "false || { COMMAND; }",
    "echo a\nCOMMAND\necho b",
    "(COMMAND) 2>&1 | tail -1",
    "if true; then COMMAND; fi",
    "x=$(COMMAND\n)",
    "cat <<END\n$(COMMAND\n)\nEND",
    "cat <<'END'\nCOMMAND\nEND",
    "# COMMAND",
];

pub fn of_cases(jsonl: &str) -> Result<Vec<Line>> {
    let line = |text| {
        let case: Value = serde_json::from_str(text)?;
        Ok(Line { command: case["command"].as_str().context("a case has no command")?.into(), ..Line::default() })
    };
    jsonl.lines().map(line).collect()
}

/// The lines of `programs.txt`, by their kind.
#[derive(Default)]
pub struct Programs {
    wrappers: Vec<&'static str>,
    writers: Vec<&'static str>,
    alone: Vec<&'static str>,
}

fn wrapped(wrapper: &str, command: &str) -> String {
    wrapper.replace("LINE", &format!("'{}'", command.replace('\'', r"'\''"))).replace("COMMAND", command)
}

/// The programs in the manual's table that run or change something.
fn programs_with_effects() -> impl Iterator<Item = &'static str> {
    let table = LANGUAGE.lines().skip_while(|line| *line != "<!-- programs -->").skip(3);
    let rows = table.map_while(|row| row.strip_prefix("| ")?.split_once(" | "));
    let acts =
        |effect: &str| ["Runs", "rites", "eletes", "odifies", "Applies"].iter().any(|verb| effect.contains(verb));
    rows.filter(move |(_, effect)| acts(effect) && !effect.contains("`--output`"))
        .flat_map(|(names, _)| names.split('`').skip(1).step_by(2))
}

impl Programs {
    /// Reads the file, and fails if it has no line for a program of the manual's table.
    pub fn read() -> Result<Self> {
        let (mut programs, mut untried) = (Self::default(), Vec::new());
        for (kind, line) in PROGRAMS.lines().filter_map(|line| line.split_once(' ')) {
            match kind {
                "wrapper" => programs.wrappers.push(line),
                "writer" => programs.writers.push(line),
                "alone" => programs.alone.push(line),
                "untried" => untried.extend(line.split(", ")),
                "#" => {}
                _ => bail!("`{kind}` is no kind of line"),
            }
        }
        let all = [&programs.wrappers[..], &programs.writers, &programs.alone].concat().join(" ");
        let all = format!(" {} ", all.replace("python3", "python").replace('(', " "));
        let is_tried =
            |name: &&str| all.contains(&format!(" {name} ")) || untried.iter().any(|it| name.starts_with(it));
        let missing: Vec<_> = programs_with_effects().filter(|name| !is_tried(name)).collect();
        ensure!(programs_with_effects().count() > 100 && missing.is_empty(), "no line tries {missing:?}");
        Ok(programs)
    }

    /// Each line by itself, on a guarded file and on one that is not.
    pub fn each_alone(&self) -> Vec<Line> {
        let wrappers = self.wrappers.iter().map(|wrapper| wrapped(wrapper, "rm FILE"));
        let mut lines = Vec::new();
        for text in wrappers.chain(self.writers.iter().chain(&self.alone).map(|line| (*line).to_owned())) {
            let (preparation, command) = text.split_once(" ::: ").unwrap_or(("", &text));
            lines.extend(FILES.iter().take(if command.contains("FILE") { 2 } else { 1 }).map(|(folder, name)| Line {
                preparation: preparation.into(),
                command: command.replace("FILE", &format!("db/{folder}/{name}")),
            }));
        }
        lines
    }

    /// Random combinations of two wrappers, a writer, a spelling of a file and a joiner.
    pub fn generated(&self, count: usize, seed: u64) -> Vec<Line> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut pick = |length: usize| random.usize(..length);
        // Only a shell runs a keyword or a built-in command, so the inner wrapper must be a program.
        let is_program = |line: &&&str| !["command", "(", "time ", "eval"].iter().any(|it| line.starts_with(it));
        let inner: Vec<_> =
            self.wrappers.iter().filter(is_program).filter(|it| !it.contains(['<', ';', '$'])).collect();
        let line = |_| {
            let ((around, word), (folder, name)) = (SPELLINGS[pick(SPELLINGS.len())], FILES[pick(3) / 2]);
            let writer = self.writers[pick(self.writers.len())].replace("FILE", word);
            let command =
                wrapped(self.wrappers[pick(self.wrappers.len())], &wrapped(inner[pick(inner.len())], &writer));
            let command = wrapped(JOINERS[pick(JOINERS.len())], &wrapped(around, &command));
            Line { command: command.replace("FOLDER", folder).replace("NAME", name), ..Line::default() }
        };
        (0..count).map(line).collect()
    }
}
