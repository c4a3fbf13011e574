//! ctxroute puts a Markdown doc into a coding agent's context at the tool call that the doc names.
//!
//! The stable interface is the command line. The modules of this crate are private.

#[macro_use]
mod words;

mod cli;
mod config;
mod doctor;
mod engine;
mod event;
mod facts;
mod harness;
mod hook;
mod install;
mod lang;
mod limits;
mod lint;
mod os_path;
mod platform;
mod replay;
mod rules;
mod simulator;
mod statusline;
mod store;
#[cfg(any(test, feature = "unstable-lab"))]
#[doc(hidden)]
pub mod testing;
#[cfg(test)]
mod tests;
mod text;
mod workspace;

#[cfg(feature = "unstable-lab")]
#[doc(hidden)]
pub use testing as lab;

use std::process::ExitCode;

/// Runs the program on the arguments of this process.
pub fn main() -> ExitCode {
    let args: Vec<_> = std::env::args_os().collect();
    match args.get(1) {
        // The hook has its own entry: it must exit 0 even on a usage error.
        Some(command) if command == "hook" => {
            hook::main(&args[1..]);
            ExitCode::SUCCESS
        }
        _ => cli::main(&args),
    }
}
