//! `cargo xtask mutants`: cargo-mutants over `lang`, `event`, `facts`, `rules` and `engine`.
//!
//! Nearly all the time goes into compiling. So each core has a copy of the workspace whose crate holds only the
//! modules that one tier of tests needs, and a mutant meets the next tier only if it has survived the first.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};

use anyhow::{Context, Result, ensure};

use crate::{cargo, process};

const WORKSPACE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/..");
const COMMON: &str =
    "#![allow(warnings)] #[macro_use] mod words; mod event; mod facts; mod lang; mod limits; mod os_path; mod text;";
const ENGINE: &str = "mod config; mod engine; mod harness; mod platform; mod rules; mod simulator; mod store; mod workspace; \
                      pub mod testing; pub use testing as lab;";

struct Tier {
    name: &'static str,
    /// Those beside [`COMMON`].
    modules: &'static str,
    package: &'static str,
    target: &'static str,
    /// After which the tests are taken to hang.
    seconds: u32,
}

const FRONT: Tier = Tier { name: "front", modules: "", package: "ctxroute", target: "--lib", seconds: 15 };
const SPEC: Tier =
    Tier { name: "spec", modules: ENGINE, package: "ctxroute-spec", target: "--test=compare", seconds: 90 };
const UNIT: Tier = Tier { name: "unit", modules: ENGINE, package: "ctxroute", target: "--lib", seconds: 15 };

/// Each folder, its tiers, and the percentage of each file's mutants that must be caught.
const FOLDERS: [(&str, [Tier; 2], usize); 5] = [
    ("src/lang/", [FRONT, SPEC], 95),
    ("src/event/", [UNIT, SPEC], 95),
    ("src/facts/", [FRONT, SPEC], 95),
    ("src/rules/", [UNIT, SPEC], 100),
    ("src/engine/", [UNIT, SPEC], 100),
];

#[derive(clap::Args)]
pub struct Options {
    /// Only the files whose path has this in it
    #[arg(default_value = "")]
    filter: String,
    /// Skip the mutants that the runs since the last one without this flag have settled
    #[arg(long)]
    resume: bool,
}

/// For each mutant that has met its end, whether it compiled.
type Settled = BTreeMap<String, bool>;

pub fn run(options: &Options) -> Result<ExitCode> {
    let home = cargo::target_dir()?.join("mutants");
    let record = home.join("settled.json");
    let mut settled: Settled =
        if options.resume { serde_json::from_slice(&fs::read(&record)?)? } else { Settled::new() };
    let listed = process::stdout(
        Command::new(env!("CARGO")).args(["mutants", "--list", "-p", "ctxroute"]).current_dir(WORKSPACE),
    )?;
    let mut strong = true;
    for (folder, tiers, needed) in FOLDERS {
        let mutants: Vec<_> =
            listed.lines().filter(|name| name.starts_with(folder) && file_of(name).contains(&options.filter)).collect();
        for tier in &tiers {
            let open: Vec<_> = mutants.iter().copied().filter(|name| !settled.contains_key(*name)).collect();
            eprintln!("{folder}: {} mutants meet the tier `{}`", open.len(), tier.name);
            settled.extend(try_all(&home, tier, &open)?);
            fs::create_dir_all(&home)?;
            fs::write(&record, serde_json::to_vec(&settled)?)?;
        }
        strong &= report(&mutants, &settled, needed);
    }
    Ok(if strong { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn file_of(mutant: &str) -> &str {
    mutant.split(':').next().unwrap_or_default()
}

/// Returns whether every file has what it needs.
fn report(mutants: &[&str], settled: &Settled, needed: usize) -> bool {
    let mut strong = true;
    for file in mutants.iter().map(|name| file_of(name)).collect::<BTreeSet<_>>() {
        let viable: Vec<_> =
            mutants.iter().filter(|name| file_of(name) == file && settled.get(**name) != Some(&false)).collect();
        let survivors: Vec<_> = viable.iter().filter(|name| !settled.contains_key(***name)).collect();
        let caught = viable.len() - survivors.len();
        let enough = 100 * caught >= needed * viable.len();
        println!("{file}: {caught} of {} caught{}", viable.len(), if enough { "" } else { ": TOO FEW" });
        survivors.iter().for_each(|name| println!("    survived: {name}"));
        strong &= enough;
    }
    strong
}

fn try_all(home: &Path, tier: &Tier, mutants: &[&str]) -> Result<Settled> {
    let cores = std::thread::available_parallelism()?.get();
    std::thread::scope(|scope| {
        let shares = mutants.chunks(mutants.len().div_ceil(cores).max(1)).enumerate();
        let runs: Vec<_> = shares
            .map(|(core, share)| scope.spawn(move || try_share(&home.join(core.to_string()), tier, share)))
            .collect();
        let results = runs.into_iter().map(|run| run.join().ok().context("a run has panicked")?);
        Ok(results.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
    })
}

fn try_share(copy: &Path, tier: &Tier, mutants: &[&str]) -> Result<Settled> {
    refresh(copy, tier)?;
    let mut command = Command::new(env!("CARGO"));
    command.args([
        "mutants",
        "--in-place",
        "--profile=dev",
        &format!("--timeout={}", tier.seconds),
        "--build-timeout=900",
        "--baseline=skip",
        "-p",
        "ctxroute",
    ]);
    command.args(["--test-package", tier.package, &format!("--cargo-arg={}", tier.target)]);
    for name in mutants {
        let escaped: String = name.chars().map(|c| format!("\\x{{{:x}}}", u32::from(c))).collect();
        // `--re` alone lets every deletion of a field through.
        command.args(["--file", file_of(name), "--re", &format!("^{escaped}$")]);
    }
    let in_copy = |command: &mut Command| {
        command.current_dir(copy).env("CTXROUTE_QUICK", "1").env("RUST_BACKTRACE", "0").env_remove("CARGO_TARGET_DIR");
    };
    let mut baseline = Command::new(env!("CARGO"));
    in_copy(baseline.args(["test", "--profile=dev", "-p", tier.package, tier.target]));
    process::stdout(&mut baseline).context("the tests fail without a mutant")?;
    in_copy(&mut command);
    let status = command.stdout(Stdio::null()).status()?;
    // 2 and 3 report survivors and timeouts.
    ensure!(matches!(status.code(), Some(0 | 2 | 3)), "cargo-mutants ended with {status}");
    let mut settled = Settled::new();
    for (list, compiled) in [("caught", true), ("timeout", true), ("unviable", false)] {
        settled.extend(
            fs::read_to_string(copy.join(format!("mutants.out/{list}.txt")))?
                .lines()
                .map(|name| (name.to_owned(), compiled)),
        );
    }
    Ok(settled)
}

/// Brings the copy up to date. Files that are the same keep their times, and so their builds.
fn refresh(copy: &Path, tier: &Tier) -> Result<()> {
    let files = process::stdout(
        Command::new("git").args(["ls-files", "--cached", "--others", "--exclude-standard"]).current_dir(WORKSPACE),
    )?;
    for name in files.lines() {
        let contents = match name {
            "src/lib.rs" => format!("{COMMON} {}", tier.modules).into_bytes(),
            "src/main.rs" => "fn main() {}".into(),
            _ => fs::read(Path::new(WORKSPACE).join(name)).unwrap_or_default(),
        };
        let path: PathBuf = copy.join(name);
        if fs::read(&path).ok().as_ref() != Some(&contents) {
            fs::create_dir_all(path.parent().unwrap_or(copy))?;
            fs::write(path, contents)?;
        }
    }
    Ok(())
}
