//! Compares what the hook says of shell commands with what they really do in bash.

mod lines;
mod trial;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use lines::Programs;
use rayon::prelude::*;
use trial::{Line, Outcome, Template};

use crate::cargo;

const OPEN: &str = include_str!("../../../corpus/effects/open.jsonl");
const EXTRA: &str = include_str!("../../../corpus/effects/extra.jsonl");

#[derive(clap::Args)]
pub struct Options {
    /// Try this binary instead of building one
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many lines to generate
    #[arg(long, default_value_t = 300)]
    lines: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
}

/// The shares that a set of lines must keep to.
struct Target {
    /// The least share, of the lines that change the folder, that is refused.
    refused: f64,
    /// The least share of them that is refused or reported.
    caught: f64,
    /// The greatest share, of the other lines, that is refused or reported.
    wrong: f64,
    /// Whether lines may be left out because their program is not installed.
    may_skip: bool,
}

const EXACT: Target = Target { refused: 1.0, caught: 1.0, wrong: 0.0, may_skip: false };

/// Prints the figures of each set of lines, and fails if one misses its target.
pub fn run(options: &Options) -> Result<ExitCode> {
    let (scratch, programs) = (tempfile::tempdir()?, Programs::read()?);
    let template = Template::new(scratch.path(), cargo::binary(options.binary.as_deref(), "dev")?)?;
    let sets = [
        ("open", lines::of_cases(OPEN)?, Target { refused: 0.6, caught: 0.92, wrong: 0.05, ..EXACT }),
        ("extra", lines::of_cases(EXTRA)?, Target { refused: 0.0, ..EXACT }),
        ("programs", programs.each_alone(), Target { may_skip: true, ..EXACT }),
        ("generated", programs.generated(options.lines, options.seed), EXACT),
    ];
    let mut is_met = true;
    for (name, lines, target) in sets {
        let outcomes: Vec<_> = lines.par_iter().map(|line| template.try_line(line)).collect::<Result<_>>()?;
        is_met &= report(name, &lines, &outcomes, &target);
    }
    Ok(if is_met { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// Prints what went amiss and the figures, and returns whether they meet the target.
fn report(name: &str, lines: &[Line], outcomes: &[Outcome], target: &Target) -> bool {
    let is_skipped =
        |it: &Outcome| it.lacks_program || (target.may_skip && it.has_failed && !it.has_changed && it.is_refused);
    for (line, it) in lines.iter().zip(outcomes) {
        let what = match (it.has_changed, it.is_refused, it.is_told) {
            _ if is_skipped(it) => "did not run",
            (true, false, false) => "missed",
            (true, false, true) if target.refused == 1.0 => "only reported",
            (false, true, _) => "wrongly refused",
            (false, false, true) => "wrongly reported",
            _ => continue,
        };
        println!("  {what}: {:?}", line.command);
    }
    let (changing, others): (Vec<_>, Vec<_>) =
        outcomes.iter().filter(|it| !is_skipped(it)).partition(|it| it.has_changed);
    let refused = changing.iter().filter(|it| it.is_refused).count();
    let [caught, wrong] = [&changing, &others].map(|all| all.iter().filter(|it| it.is_refused || it.is_told).count());
    let (changing, others) = (changing.len(), others.len());
    let is_met = refused as f64 / changing as f64 >= target.refused
        && caught as f64 / changing as f64 >= target.caught
        && wrong as f64 / others as f64 <= target.wrong
        && (target.may_skip || changing + others == lines.len());
    println!(
        "{name}: of {changing} lines that change the folder, {refused} are refused and {caught} refused or reported; \
         of {others} others, {wrong}{}",
        if is_met { "" } else { ". This misses the target." }
    );
    is_met
}
