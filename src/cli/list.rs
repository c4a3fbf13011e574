//! `ctxroute list`.

use std::process::ExitCode;
use std::sync::Arc;

use anyhow::Result;
use serde_json::json;

use super::{BOLD, DIM, Location, print_json, shown};
use crate::config::Source;
use crate::lang::Key;
use crate::lang::history::Role;
use crate::lang::key::DocKind;
use crate::lang::rule::Enforce;
use crate::platform::Env;
use crate::rules::doc_settings::resolve;
use crate::rules::{Body, Doc, DocQuery, Origin};
use crate::text::{self, counted, excerpt};
use crate::words::listed;
use crate::workspace::read_body;

/// How many problems are named below the list.
const MOST_PROBLEMS: usize = 10;

/// List the docs of this project, its packages and your own root
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  ctxroute list
  ctxroute list --json | jq '.docs[] | select(.enforce != \"false\")'")]
pub struct List {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    location: Location,
}

/// One line for each kind of trigger that a doc has. A silent doc has none.
fn triggers(doc: &Doc) -> Vec<String> {
    let header = &doc.header;
    let lists: [(_, Vec<_>); 6] = [
        ("match", header.rules.iter().map(|rule| rule.pattern.written.as_str()).collect()),
        ("paths", header.paths.iter().map(|path| path.written.as_str()).collect()),
        ("prompt", header.prompt.iter().map(|pattern| pattern.written.as_str()).collect()),
        (
            "stop",
            header
                .stop
                .iter()
                .flat_map(|stop| {
                    stop.patterns.iter().map(|it| &*it.written).chain(stop.patterns.is_empty().then_some("true"))
                })
                .collect(),
        ),
        ("servers", header.servers.iter().map(|name| name.text.as_str()).collect()),
        ("tool", header.tools.iter().map(|name| name.text.as_str()).collect()),
    ];
    match doc.origin {
        _ if header.silent => Vec::new(),
        Origin::Doc(DocKind::Session) => vec!["every start".into()],
        Origin::Doc(DocKind::Mcp) => vec![format!("MCP: {}", doc.name.trim_end_matches(".md"))],
        _ => lists
            .iter()
            .filter(|(_, items)| !items.is_empty())
            .map(|(key, items)| format!("{key}: {}", items.join(", ")))
            .collect(),
    }
}

/// One line for each thing beyond the call itself that a doc depends on.
fn circumstances(doc: &Doc) -> Vec<String> {
    let header = &doc.header;
    let names = header.when.iter().map(|names| format!("when: {}", listed(names.terms())));
    let events = header.history.iter().flat_map(|history| history.events()).map(|(role, event)| {
        let key = match role {
            Role::After => Key::After,
            Role::Until(_) => Key::Until,
            Role::Unless(_) => Key::Unless,
        };
        format!("{key}: {}", event.wording())
    });
    names.chain(events).chain(header.check.iter().map(|name| format!("check: {}", name.text))).collect()
}

impl List {
    pub fn run(self, env: &Arc<Env>) -> Result<ExitCode> {
        let catalog = self.location.workspace(env)?.load(&DocQuery::ALL);
        let problems = &catalog.problems;
        let mut rows = Vec::new();
        for doc in &catalog.docs {
            let source = match doc.origin {
                Origin::Skill(_) => Source::Skill,
                Origin::Doc(kind) => {
                    crate::lint::inert::sources(kind, &doc.header).first().copied().unwrap_or(Source::File)
                }
            };
            let settings = resolve(&doc.header.options, source, &catalog.roots[doc.root].settings);
            let (triggers, tokens) = (triggers(doc), read_body(doc).map_or(0, |body| text::tokens(&body)));
            if self.json {
                let file = if let Body::File(path) = &doc.body { Some(path.to_string_lossy()) } else { None };
                rows.push(json!({
                    "doc": doc.label, "file": file, "description": doc.header.description, "source": source,
                    "triggers": triggers, "mode": settings.mode, "enforce": settings.enforce, "tokens": tokens,
                }));
                continue;
            }
            let cadence = match settings.enforce {
                _ if triggers.is_empty() => "silent, ".to_owned(),
                _ if source == Source::Session => String::new(),
                Enforce::Off => format!("{}, ", settings.mode),
                enforce => format!("enforce: {enforce}, "),
            };
            say!("{BOLD}{}{BOLD:#} {DIM}({cadence}about {tokens} tokens){DIM:#}", excerpt(&doc.label, 200));
            doc.header
                .description
                .iter()
                .chain(&triggers)
                .chain(&circumstances(doc))
                .for_each(|line| say!("    {}", excerpt(line, 110)));
        }
        match problems.len() {
            _ if self.json => print_json(
                &json!({"docs": rows, "problems": problems.iter().map(super::lint::to_json).collect::<Vec<_>>()}),
            )?,
            0 if catalog.docs.is_empty() => say!("There are no docs yet. `ctxroute new` starts one."),
            0 => {}
            count => {
                say!("\n{} may keep more docs from loading. Run `ctxroute lint`.", counted(count, "problem"));
                problems
                    .iter()
                    .take(MOST_PROBLEMS)
                    .for_each(|it| say!("  {}: {}", shown(env, it.path()), it.wording()));
            }
        }
        Ok(ExitCode::SUCCESS)
    }
}
