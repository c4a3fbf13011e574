//! The session in the README is one that the real terminal UI shows.

use anyhow::{Context, Result, ensure};

use crate::e2e::Rig;
use crate::e2e::script::{Script, create, say};

const README: &str = include_str!("../../../../README.md");

fn block(info: &str) -> Result<&'static str> {
    let found = README.split_once(&format!("```{info}\n")).and_then(|(_, rest)| rest.split_once("```"));
    Ok(found.with_context(|| format!("the README has no block `{info}`"))?.0)
}

pub fn the_session_is_real(rig: &Rig) -> Result<()> {
    let path = ".ctxroute/docs/money.md";
    rig.init(&["--no-statusline"])?;
    rig.write(path, block(&format!("markdown file={path}"))?)?;
    let write = |line| create("src/billing/tax.ts", line);
    let steps =
        [write("export const fee = 0.3;\n"), write("export const feeCents = 30;\n"), say("The fee is 30 cents.")];

    let terminal = rig.terminal(&Script::new(steps), 110)?;
    terminal.exchange("Add a fee of 30 cents.", "The fee is 30 cents.")?;

    let screen = terminal.screen()?.replace('\u{a0}', " ");
    let mut shown = screen.lines().map(str::trim_end);
    for line in block("text")?.lines().filter(|line| !line.is_empty()) {
        ensure!(shown.any(|shown| shown == line), "`{line}` is not in its place on the screen:\n{screen}");
    }
    Ok(())
}
