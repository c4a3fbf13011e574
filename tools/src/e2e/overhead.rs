//! What the default wiring adds to a tool call in the real Claude Code.

use std::process::ExitCode;

use anyhow::Result;

use super::claude::ClaudeCode;
use super::harness::Harness;
use super::run::Lane;
use super::script::{Script, say, shell};
use super::{Options, Rig, offline};
use crate::bench::corpus::{self, PROBE_FILE, PROBE_MARKS};

const CALLS: usize = 30;
const ROUNDS: usize = 5;
const DOCS: usize = 100;

/// Plays sessions with and without the wiring in turn, and times each call from one request to the next.
pub fn run(options: &Options) -> Result<ExitCode> {
    offline("overhead", options, &[&ClaudeCode], |binary, installed| {
        let scratch = tempfile::tempdir()?;
        let program = ClaudeCode.package().command_line(installed);
        let rig = || Rig::new(scratch.path(), &ClaudeCode, program.clone(), binary.to_owned());
        let (bare, wired) = (rig()?, rig()?);
        wired.init(&[])?;
        (0..DOCS).map(corpus::doc).try_for_each(|(path, text)| wired.write(format!(".ctxroute/docs/{path}"), &text))?;
        // Only the first call draws docs, so that both conversations grow alike.
        let calls = (1..CALLS).map(|_| shell("true"));
        let script = Script::new([shell(&format!("ls {PROBE_FILE}"))].into_iter().chain(calls).chain([say("Done.")]));
        let mut times = [Vec::new(), Vec::new()];
        for _ in 0..ROUNDS {
            for (is_wired, rig) in [&bare, &wired].into_iter().enumerate() {
                let run = rig.run(&script)?;
                let requests = run.lane(&Lane::Main);
                requests[1].has(PROBE_MARKS[0], is_wired)?;
                times[is_wired].extend(requests.windows(2).map(|pair| pair[1].arrived - pair[0].arrived));
            }
        }
        let [bare, wired] = times.map(|mut times| {
            times.sort();
            times[times.len() / 2].as_secs_f64() * 1e3
        });
        println!("A call takes {bare:.1} ms without the wiring, and {wired:.1} ms with it: {:.2}×.", wired / bare);
        Ok(ExitCode::SUCCESS)
    })
}
