//! Times two commands in turn.

use std::ffi::OsString;
use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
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
    /// The most memory that one more run of the subject held, in bytes.
    pub peak: u64,
}

pub fn compare(mut subject: Subject, mut baseline: Subject, runs: u32) -> Result<Medians> {
    let (mut rounds, began) = (Vec::new(), Instant::now());
    for round in 0..WARM_UP + runs {
        let times = (time(subject(round)?)?, time(baseline(round)?)?);
        if round >= WARM_UP {
            rounds.push(times);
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
        peak: peak(subject(WARM_UP + runs)?)?,
    })
}

/// In bytes. The system counts the memory of a process's parent as its least, so a fresh, small one starts it.
fn peak(Invocation { command, stdin, expected }: Invocation) -> Result<u64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut starter = Command::new(std::env::current_exe()?);
    starter.arg("peak").arg(report.path()).arg(command.get_program()).args(command.get_args());
    starter.env_clear().envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    starter.current_dir(command.get_current_dir().unwrap_or(".".as_ref()));
    time(Invocation { command: starter, stdin, expected })?;
    Ok(std::fs::read_to_string(report)?.parse()?)
}

/// That starter. `args` are a file for the figure, and the command.
pub fn report_peak(args: &[OsString]) -> Result<()> {
    let [report, program, args @ ..] = args else { bail!("expected a file and a command") };
    let ended = Command::new(program).args(args).spawn()?.wait4()?;
    ensure!(ended.status.success(), "it ended with {}", ended.status);
    Ok(std::fs::write(report, ended.rusage.maxrss.to_string())?)
}

/// In seconds.
pub fn time(mut invocation: Invocation) -> Result<f64> {
    let (mut stdin, mut stdout) = (tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(invocation.stdin.as_bytes())?;
    stdin.rewind()?;
    // The command holds the files open, so freeing them is not part of the child's exit.
    invocation.command.stdin(stdin);
    invocation.command.stdout(if invocation.expected.is_empty() { Stdio::null() } else { stdout.try_clone()?.into() });

    let start = Instant::now();
    let status = invocation.command.status()?;
    let elapsed = start.elapsed();

    stdout.rewind()?;
    let stdout = std::io::read_to_string(stdout)?;
    ensure!(status.success(), "it ended with {status}: {stdout}");
    for text in invocation.expected {
        ensure!(stdout.contains(text), "the reply lacks `{text}`: {stdout}");
    }
    Ok(elapsed.as_secs_f64())
}
