//! The command line of `cargo xtask`.

use std::process::ExitCode;

use clap::Parser;
use xtask::{bench, e2e, fuzz, mutants};

/// Development tasks of ctxroute
#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Test ctxroute in real coding agents, against a scripted model (needs Linux, npm, git, ip and tmux)
    E2e(e2e::Options),
    /// Time whole runs of the release binary
    Bench(bench::Options),
    /// Fuzz the grammars and the readers of commands, patches and transcripts (needs a C++ compiler)
    Fuzz(fuzz::Options),
    /// Measure the strength of the tests with cargo-mutants, which must be installed
    Mutants(mutants::Options),
}

fn main() -> anyhow::Result<ExitCode> {
    match Task::parse() {
        Task::E2e(options) => e2e::run(options),
        Task::Fuzz(options) => fuzz::run(&options),
        Task::Mutants(options) => mutants::run(&options),
        Task::Bench(options) => bench::run(options).map(|()| ExitCode::SUCCESS),
    }
}
