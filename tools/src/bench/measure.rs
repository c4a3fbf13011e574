//! Times two commands in turn.

use std::io::{Seek, Write};
use std::process::Command;
use std::time::Instant;

use anyhow::{Result, ensure};

use crate::process;

/// Rounds that fill the index and the page cache, and are not counted.
const WARM_UP: u32 = 10;

/// Prepares the run of the given round, which counts from 0. The preparation is not timed.
pub type Subject = Box<dyn FnMut(u32) -> Result<Invocation>>;

/// One process to time, from its start to its exit.
pub struct Invocation {
    pub command: Command,
    pub stdin: String,
    /// What stdout must contain for the run to have done its work.
    pub expected: &'static [&'static str],
}

/// Wall times in seconds, and the median of the rounds' own ratios.
pub struct Medians {
    pub subject: f64,
    pub baseline: f64,
    pub ratio: f64,
}

pub fn compare(mut subject: Subject, mut baseline: Subject, runs: u32) -> Result<Medians> {
    let mut rounds = Vec::new();
    for round in 0..WARM_UP + runs {
        let times = (time(subject(round)?)?, time(baseline(round)?)?);
        if round >= WARM_UP {
            rounds.push(times);
        }
    }
    let median = |figure: fn(&(f64, f64)) -> f64| {
        let mut figures: Vec<f64> = rounds.iter().map(figure).collect();
        figures.sort_by(f64::total_cmp);
        figures[figures.len() / 2]
    };
    Ok(Medians {
        subject: median(|round| round.0),
        baseline: median(|round| round.1),
        ratio: median(|round| round.0 / round.1),
    })
}

fn time(mut invocation: Invocation) -> Result<f64> {
    let mut stdin = tempfile::tempfile()?;
    stdin.write_all(invocation.stdin.as_bytes())?;
    stdin.rewind()?;
    // The command holds the file open, so freeing it is not part of the child's exit.
    invocation.command.stdin(stdin);

    let start = Instant::now();
    let stdout = process::stdout(&mut invocation.command)?;
    let elapsed = start.elapsed();

    for text in invocation.expected {
        ensure!(stdout.contains(text), "the reply lacks `{text}`: {stdout}");
    }
    Ok(elapsed.as_secs_f64())
}
