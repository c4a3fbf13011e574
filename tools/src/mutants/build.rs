//! Builds the tests once, from a copy of the workspace that has all the mutants in it.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value as Json;

use super::find::Mutant;
use crate::{cargo, process};

/// An executable of tests.
pub struct Suite {
    pub name: String,
    pub program: PathBuf,
    /// The folder of its package.
    pub folder: PathBuf,
}

/// Where a mutant stands in the text that is compiled.
struct Placed<'m> {
    mutant: &'m Mutant,
    before: Range<usize>,
    after: Range<usize>,
}

/// Builds the suites. The mutants that do not compile are left out, and their names are added to `rejected`.
pub fn suites(copy: &Path, in_memory: bool, mutants: &[Mutant], rejected: &mut BTreeSet<String>) -> Result<Vec<Suite>> {
    loop {
        let viable: Vec<_> = mutants.iter().filter(|mutant| !rejected.contains(&mutant.name)).collect();
        eprintln!("Compiling {} mutants", viable.len());
        let placed = write_copy(copy, &viable)?;
        let mut command = Command::new(env!("CARGO"));
        command.args(["test", "--workspace", "--no-run"]);
        command.args(if in_memory { &["--lib", "--test=compare"][..] } else { &["--tests"] });
        // The copy shares the built dependencies. A setting of their own keeps its packages apart from the real ones.
        for package in ["ctxroute", "ctxroute-spec", "xtask"] {
            command.arg(format!("--config=profile.test.package.{package}.codegen-units=255"));
        }
        command.arg("--message-format=json").arg("--target-dir").arg(cargo::target_dir()?);
        // Inside the copy, cargo would read the copied `.cargo/config.toml` too, and double the flags.
        let output = command.arg("--manifest-path").arg(copy.join("Cargo.toml")).current_dir(cargo::TOP).output()?;
        let messages = output.stdout.split(|byte| *byte == b'\n').filter_map(|line| serde_json::from_slice(line).ok());
        let messages: Vec<Json> = messages.collect();
        if output.status.success() {
            return Ok(messages.iter().filter_map(suite).collect());
        }
        let errors: Vec<_> = messages.iter().map(|it| &it["message"]).filter(|it| it["level"] == "error").collect();
        let blamed: Vec<_> = errors.iter().filter_map(|error| blame(error, &placed)).collect();
        let rendered: String = errors.iter().filter_map(|error| error["rendered"].as_str()).collect();
        ensure!(!blamed.is_empty(), "the tests do not compile\n{rendered}{}", String::from_utf8_lossy(&output.stderr));
        rejected.extend(blamed.into_iter().map(|mutant| mutant.name.clone()));
    }
}

fn suite(message: &Json) -> Option<Suite> {
    let program = message["executable"].as_str().filter(|_| message["profile"]["test"] == true)?;
    let folder = Path::new(message["manifest_path"].as_str()?).parent()?.to_owned();
    Some(Suite { name: message["target"]["name"].as_str()?.into(), program: program.into(), folder })
}

/// The mutant in whose own text an error lies, or else the innermost one around it.
fn blame<'m>(error: &Json, placed: &BTreeMap<String, Vec<Placed<'m>>>) -> Option<&'m Mutant> {
    let mut spans: Vec<_> = error["spans"].as_array()?.iter().collect();
    spans.sort_by_key(|span| span["is_primary"] != true);
    let find = |holds: &dyn Fn(&Placed<'_>, usize) -> bool| {
        spans.iter().find_map(|span| {
            let (all, at) = (placed.get(span["file_name"].as_str()?)?, span["byte_start"].as_u64()? as usize);
            all.iter().filter(|it| holds(it, at)).max_by_key(|it| it.before.start).map(|it| it.mutant)
        })
    };
    find(&|it, at| it.before.contains(&at) || it.after.contains(&at))
        .or_else(|| find(&|it, at| (it.before.start..it.after.end).contains(&at)))
}

/// Brings the copy up to date. Files that are the same keep their times, and so their builds.
fn write_copy<'m>(copy: &Path, mutants: &[&'m Mutant]) -> Result<BTreeMap<String, Vec<Placed<'m>>>> {
    let mut list = Command::new("git");
    list.args(["ls-files", "--cached", "--others", "--exclude-standard"]).current_dir(cargo::TOP);
    let mut placed = BTreeMap::new();
    for name in process::stdout(&mut list)?.lines() {
        let Ok(original) = fs::read(Path::new(cargo::TOP).join(name)) else { continue };
        let own: Vec<_> = mutants.iter().copied().filter(|mutant| mutant.file == name).collect();
        let (mut contents, places) = with_mutants(&original, &own);
        placed.insert(name.to_owned(), places);
        match name {
            "src/lib.rs" => contents.extend(include_bytes!("switch.rs.txt")),
            // These have no test that reaches a mutant, and would take time to compile.
            "tools/src/lib.rs" => contents.clear(),
            "tools/src/main.rs" => contents = b"fn main() {}".into(),
            _ => {}
        }
        let path = copy.join(name);
        if fs::read(&path).ok().as_ref() != Some(&contents) {
            fs::create_dir_all(path.parent().context("a file has no folder")?)?;
            fs::write(path, contents)?;
        }
    }
    Ok(placed)
}

fn with_mutants<'m>(original: &[u8], mutants: &[&'m Mutant]) -> (Vec<u8>, Vec<Placed<'m>>) {
    let mut placed: Vec<_> = mutants.iter().map(|mutant| Placed { mutant, before: 0..0, after: 0..0 }).collect();
    placed.sort_by_key(|it| (it.mutant.range.start, Reverse(it.mutant.range.end)));
    // At one byte, the mutants that end there are closed, the innermost first, before others are opened.
    let ends = placed.iter().enumerate().rev().map(|(at, it)| (it.mutant.range.end, at, false));
    let starts = placed.iter().enumerate().map(|(at, it)| (it.mutant.range.start, at, true));
    let mut insertions: Vec<_> = ends.chain(starts).collect();
    insertions.sort_by_key(|(byte, ..)| *byte);
    let (mut text, mut copied) = (Vec::new(), 0);
    for (byte, at, is_start) in insertions {
        text.extend(&original[std::mem::replace(&mut copied, byte)..byte]);
        let Placed { mutant, before, after } = &mut placed[at];
        let (inserted, place) = if is_start { (&mutant.before, before) } else { (&mutant.after, after) };
        *place = text.len()..text.len() + inserted.len();
        text.extend(inserted.bytes());
    }
    text.extend(&original[copied..]);
    (text, placed)
}
