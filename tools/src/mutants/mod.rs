//! `cargo xtask mutants`: checks that a test fails for each small change to the language, the facts, the rules and the engine.
//!
//! Compiling each mutant by itself would take a day. So all are compiled at once, a variable switches one on, and it
//! meets only the tests that reach its code.

mod build;
mod find;
mod trial;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

use crate::{cargo, process};
use find::Mutant;
use trial::{Results, Trial};

const FOLDERS: [&str; 5] = ["src/lang", "src/event", "src/facts", "src/rules", "src/engine"];
/// Names each mutant that no test can catch, under a comment that gives the reason.
const EQUIVALENT: &str = "corpus/mutants.txt";
/// The seconds of tests that a mutant gets in each round. Most are caught early, and then show which tests are good.
const ROUNDS: [f64; 6] = [0.2, 0.6, 1.5, 4.0, 20.0, f64::INFINITY];

#[derive(clap::Args)]
pub struct Options {
    /// Only the mutants whose name has this in it, such as a part of a path
    #[arg(default_value = "")]
    filter: String,
    /// Only the mutants of the lines that have changed since this commit
    #[arg(long, value_name = "COMMIT")]
    since: Option<String>,
    /// Only the tests that run in memory: the unit tests and the comparison with the spec
    #[arg(long)]
    in_memory: bool,
    /// Start no test of a mutant after this time. The mutants that still have tests to meet are listed, and fail nothing
    #[arg(long, default_value_t = 600)]
    minutes: u64,
    /// Keep the results of the last run, and so try only the tests that are new to a mutant
    #[arg(long)]
    resume: bool,
}

/// Fails if a mutant has passed all the tests that reach it, and is not listed as equivalent.
pub fn run(options: &Options) -> Result<ExitCode> {
    let deadline = Instant::now() + Duration::from_secs(60 * options.minutes);
    let (home, list) =
        (cargo::target_dir()?.join("mutants"), fs::read_to_string(Path::new(cargo::TOP).join(EQUIVALENT))?);
    let equivalent: BTreeSet<_> = list.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).collect();
    let mut mutants = all_mutants()?;
    let gone: Vec<_> = equivalent.iter().filter(|name| mutants.iter().all(|mutant| mutant.name != **name)).collect();
    gone.iter().for_each(|name| println!("{EQUIVALENT} names a mutant that is gone: {name}"));
    if let Some(changed) = options.since.as_deref().map(changed_lines).transpose()? {
        mutants.retain(|it| {
            let overlaps =
                |lines: &RangeInclusive<_>| lines.start() <= it.lines.end() && it.lines.start() <= lines.end();
            changed.get(&it.file).is_some_and(|all| all.iter().any(overlaps))
        });
    }
    let record = home.join("results.json");
    let mut results = if options.resume { serde_json::from_slice(&fs::read(&record)?)? } else { Results::default() };
    let save = |results: &Results| anyhow::Ok(fs::write(&record, serde_json::to_vec(results)?)?);
    let is_wanted = |it: &&Mutant| it.name.contains(&options.filter) && !equivalent.contains(it.name.as_str());
    if mutants.iter().any(|it| is_wanted(&it)) {
        let suites = build::suites(&home.join("workspace"), options.in_memory, &mutants, &mut results.rejected)?;
        // The scenarios match texts in paths, so this name must have no word in it.
        let scratch = tempfile::Builder::new().prefix(&format!("_{}", std::process::id())).rand_bytes(0).tempdir()?;
        let trial = Trial { suites: &suites, scratch: scratch.path(), deadline };
        results.add_new(&mutants);
        trial.measure(&mut results)?;
        save(&results)?;
        let affinities = results.affinities(&mutants);
        for seconds in ROUNDS {
            let is_open = |it: &&Mutant| !results.caught.contains_key(&it.name) && !results.rejected.contains(&it.name);
            let open: Vec<_> = mutants.iter().filter(is_wanted).filter(is_open).collect();
            eprintln!("{} mutants are left", open.len());
            for some in open.chunks(100) {
                trial.round(some, seconds, &affinities, &mut results)?;
                save(&results)?;
            }
        }
    }
    mutants.retain(|it| it.name.contains(&options.filter) && !results.rejected.contains(&it.name));
    let survivors = report(&mutants, &equivalent, &results);
    Ok(if survivors == 0 && gone.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn git(args: &[&str]) -> Result<String> {
    process::stdout(Command::new("git").args(args).arg("--").args(FOLDERS).current_dir(cargo::TOP))
}

fn all_mutants() -> Result<Vec<Mutant>> {
    let (files, mut all) = (git(&["ls-files", "--cached", "--others", "--exclude-standard"])?, Vec::new());
    for file in files.lines().filter(|file| file.ends_with(".rs") && !file.contains("/tests")) {
        let text = fs::read_to_string(Path::new(cargo::TOP).join(file));
        all.extend(text.map_err(Into::into).and_then(|text| find::mutants(file, &text)).context(file.to_owned())?);
    }
    Ok(all)
}

/// The lines of each file that differ from those at a commit.
fn changed_lines(since: &str) -> Result<BTreeMap<String, Vec<RangeInclusive<usize>>>> {
    let diff = git(&["diff", "--unified=0", "--no-prefix", "--no-color", "--no-ext-diff", since])?;
    let (mut changed, mut file) = (BTreeMap::<_, Vec<_>>::new(), "");
    for line in diff.lines() {
        file = line.strip_prefix("+++ ").unwrap_or(file);
        if let Some(new) = line.strip_prefix("@@ ").and_then(|hunk| hunk.split(' ').nth(1)) {
            let (start, count) = new.split_once(',').unwrap_or((new, "1"));
            let (start, count): (usize, usize) = (start.parse()?, count.parse()?);
            changed.entry(file.to_owned()).or_default().push(start..=start + count.saturating_sub(1));
        }
    }
    Ok(changed)
}

/// Lists the mutants that are not caught, and prints the counts of each folder. Returns the number of survivors.
fn report(mutants: &[Mutant], equivalent: &BTreeSet<&str>, results: &Results) -> usize {
    const ENDS: [&str; 4] = ["Caught", "Equivalent", "Undecided", "Survived"];
    let mut counts = FOLDERS.map(|folder| (folder, [0; ENDS.len()]));
    for mutant in mutants {
        let end = match () {
            _ if equivalent.contains(mutant.name.as_str()) => 1,
            _ if results.caught.contains_key(&mutant.name) => 0,
            _ if !results.untried(mutant).is_empty() => 2,
            _ => 3,
        };
        if end > 1 {
            println!("{}, at line {}: {}", ENDS[end], mutant.lines.start(), mutant.name);
        }
        counts.iter_mut().filter(|(folder, _)| mutant.file.starts_with(folder)).for_each(|(_, row)| row[end] += 1);
    }
    println!("| Folder | {} |", ENDS.join(" | "));
    counts.iter().for_each(|(folder, row)| println!("| `{folder}` | {} |", row.map(|it| it.to_string()).join(" | ")));
    counts.iter().map(|(_, row)| row[3]).sum()
}
