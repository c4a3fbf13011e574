//! `ctxroute judge`: the built-in judges of wrap-up.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use serde_json::Value as Json;

use super::{Location, findings};
use crate::engine::gate::HANDOFF_FOLDER;
use crate::lang::glob::{Dialect, Glob, Subject};
use crate::os_path::slashed;
use crate::platform::{Env, git};
use crate::simulator::Simulator;
use crate::text::{lowercase, printable};
use crate::workspace::project::ROOT_NAME;

/// Run a built-in judge, which can hold the end of a turn under `wrapUp`
#[derive(clap::Subcommand)]
#[command(after_help = "\
Examples:
  ctxroute judge undocumented   name the changed files that no doc covers

In the config:
  wrapUp:
    enabled: true
    judges:
      docs: { command: [ctxroute, judge, undocumented] }")]
pub enum Judge {
    /// Fail while a written file would draw no doc, and name each
    ///
    /// The files are those in the judge's input or, if that list is not complete, those that git shows as changed.
    #[command(after_help = "\
Examples:
  ctxroute judge undocumented --ignore '*.md' --ignore 'tests/**'
  ctxroute judge undocumented --since origin/main")]
    Undocumented {
        /// Files that need no doc; may be repeated
        #[arg(long, value_name = "GLOB")]
        ignore: Vec<String>,
        /// The commit that git's changes are counted from
        #[arg(long, value_name = "REF", default_value = "HEAD")]
        since: String,
    },
}

/// The written files that wrap-up lists on stdin. `None` if there is no such list, or it is not complete.
fn written() -> Option<Vec<PathBuf>> {
    let input: Json =
        (!std::io::stdin().is_terminal()).then(|| serde_json::from_reader(std::io::stdin().lock()).ok())??;
    let files = input["touched"]["files"].as_array().filter(|_| input["touched"]["complete"] == true)?;
    Some(files.iter().filter_map(Json::as_str).map(PathBuf::from).collect())
}

/// The files that git shows as changed since the commit `since`, and the untracked ones.
fn changed(env: &Env, top: &Path, since: &str) -> Result<Vec<PathBuf>> {
    let git = |args: &[&str]| {
        // Not `git::output`, which limits the output's size: this list may be longer.
        let output = git::command(env, top, args).output().context("cannot run git")?;
        ensure!(
            output.status.success(),
            "git cannot list the changes: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        );
        Ok(String::from_utf8_lossy(&output.stdout).split_terminator('\0').map(str::to_owned).collect::<Vec<_>>())
    };
    let tracked = match since == "HEAD" && git(&["rev-parse", "--verify", "HEAD"]).is_err() {
        true => git(&["ls-files", "-z"])?,
        // `--name-only` would list a file that has only a new time.
        false => {
            let rows =
                git(&["diff", "--numstat", "--no-renames", "--no-textconv", "-z", "--end-of-options", since, "--"])?;
            rows.iter().filter_map(|row| Some(row.splitn(3, '\t').nth(2)?.to_owned())).collect()
        }
    };
    Ok([tracked, git(&["ls-files", "-z", "--others", "--exclude-standard"])?]
        .concat()
        .iter()
        .map(|name| top.join(name))
        .collect())
}

impl Judge {
    pub fn run(self, env: &Arc<Env>) -> Result<ExitCode> {
        let Self::Undocumented { ignore, since } = self;
        let workspace = Location::default().workspace(env)?;
        let parse = |glob: &str| {
            Glob::parse(glob, Dialect::OWN).map_err(|error| anyhow!("bad glob `{glob}`: {}", error.message))
        };
        let ignored = ignore
            .iter()
            .map(String::as_str)
            .chain([ROOT_NAME, HANDOFF_FOLDER])
            .map(parse)
            .collect::<Result<Vec<_>>>()?;
        let files = written().map_or_else(|| changed(env, &workspace.project.top, &since), Ok)?;
        let inside = files.iter().filter(|file| file.is_file()).filter_map(|file| workspace.project.inside(file));
        let simulator = Simulator::new(&workspace);
        let bare = inside.map(slashed).filter(|file| {
            let parts: Vec<_> = file.split('/').map(lowercase).collect();
            !ignored.iter().any(|glob| glob.matches(&Subject { parts: &parts, is_folder: false }))
                && !["Edit", "Read"].iter().any(|tool| simulator.covers(tool, file))
        });
        let bare: std::collections::BTreeSet<_> = bare.collect();
        if !bare.is_empty() {
            say!(
                "No doc fires on these files. Write down what the next agent must know about them (`ctxroute new --file PATH`):"
            );
            bare.iter().for_each(|file| say!("- {}", printable(file)));
        }
        Ok(findings(bare.len()))
    }
}
