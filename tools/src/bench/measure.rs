//! Times two commands in turn.

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use wait4::Wait4;

/// Rounds that fill the index and the page cache, and are not counted.
const WARM_UP: u32 = 3;
/// A slow case stops after this long, once it has [`FEWEST_RUNS`].
const PATIENCE: Duration = Duration::from_secs(10);
const FEWEST_RUNS: usize = 5;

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
    /// The most memory that the subject ever held, in bytes.
    pub peak: u64,
}

pub fn compare(mut subject: Subject, mut baseline: Subject, runs: u32) -> Result<Medians> {
    let (mut rounds, mut peak, began) = (Vec::new(), 0, Instant::now());
    for round in 0..WARM_UP + runs {
        let ((time_taken, memory), (base_time, _)) = (time(subject(round)?)?, time(baseline(round)?)?);
        if round >= WARM_UP {
            rounds.push((time_taken, base_time));
            peak = peak.max(memory);
        }
        if rounds.len() >= FEWEST_RUNS && began.elapsed() > PATIENCE {
            break;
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
        peak,
    })
}

/// Seconds, and bytes of memory.
fn time(mut invocation: Invocation) -> Result<(f64, u64)> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(invocation.stdin.as_bytes())?;
    stdin.rewind()?;
    // The command holds the files open, so freeing them is not part of the child's exit.
    invocation.command.stdin(stdin);
    invocation.command.stdout(if invocation.expected.is_empty() { Stdio::null() } else { stdout.try_clone()?.into() });

    let start = Instant::now();
    let ended = invocation.command.spawn()?.wait4()?;
    let elapsed = start.elapsed();

    stdout.rewind()?;
    let stdout = std::io::read_to_string(stdout)?;
    ensure!(ended.status.success(), "it ended with {}: {stdout}", ended.status);
    for text in invocation.expected {
        ensure!(stdout.contains(text), "the reply lacks `{text}`: {stdout}");
    }
    Ok((elapsed.as_secs_f64(), ended.rusage.maxrss))
}
