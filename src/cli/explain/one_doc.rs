//! `explain --doc`: says why one doc fires or does not, and points at the line that decides it.

use anyhow::{Result, bail};
use serde_json::json;

use super::armed_state::ArmedState;
use crate::cli::{names_doc, print_json, shown, wording};
use crate::engine::{Decided, State};
use crate::lang::{Key, Span};
use crate::lint::{self, File, render};
use crate::rules::evidence::{Miss, Rejection};
use crate::rules::{Doc, DocQuery};
use crate::text::printable;
use crate::words::listed;
use crate::workspace::Workspace;

pub fn explain(name: &str, workspace: &Workspace, decided: &Decided<'_>, before: &State, as_json: bool) -> Result<()> {
    let Decided { input, outcome } = decided;
    let roots = workspace.roots(&DocQuery::ALL, &mut Vec::new());
    let files = lint::files(&roots, &mut Vec::new());
    let labels: std::collections::BTreeSet<_> =
        files.iter().map(File::label).chain(input.catalog.docs.iter().map(|doc| doc.label.clone())).collect();
    let exact: Vec<_> = labels.iter().filter(|label| names_doc(name, label)).collect();
    let label =
        match if exact.is_empty() { labels.iter().filter(|label| label.contains(name)).collect() } else { exact }
            .as_slice()
        {
            [] => bail!("no doc has `{name}` in its path; `ctxroute list` shows them"),
            [label] => *label,
            several => bail!("`{name}` could be any of {}", listed(several.iter().take(10))),
        };
    let file = files.iter().find(|file| file.label() == *label);
    let selected = outcome.selected.iter().find(|(hit, _)| hit.doc.label == *label);
    let (reason, span) = match (selected, input.catalog.docs.iter().find(|doc| doc.label == *label), file) {
        (Some((hit, timing)), ..) => {
            let history =
                ArmedState::of_hit(hit, before, &input.event.agent.id).map_or(String::new(), |it| format!("; {it}"));
            (
                format!("{}; {}{history}", wording::evidence(&hit.evidence), wording::timing(hit, *timing)),
                hit.evidence.span,
            )
        }
        _ if super::left::to_harness(workspace, decided).contains(label) => {
            ("it is left to this harness, which reads it by itself".into(), Span::default())
        }
        (_, Some(doc), _) => of_miss(decided, doc, file),
        (.., file) => file.map(of_unloaded).unwrap_or_default(),
    };
    let (text, path) = file.map(|file| (file.text.as_str(), file.path())).unwrap_or_default();
    if as_json {
        let line = file.filter(|_| span != Span::default()).map(|_| span.position(text).0);
        let delivered = selected.is_some_and(|(_, timing)| timing.delivers());
        return print_json(
            &json!({"doc": label, "selected": selected.is_some(), "delivered": delivered, "reason": reason, "file": file.map(|_| path.to_string_lossy()), "line": line}),
        );
    }
    let heading = format!("{label} {}: {reason}", if selected.is_some() { "fires" } else { "does not fire" });
    say!("{}", render::pointing(&printable(&heading), text, span, &shown(&workspace.env, &path)));
    Ok(())
}

/// Why a loaded doc was not selected, and the span in its file that is responsible.
fn of_miss<'a>(decided: &Decided<'a>, doc: &'a Doc, file: Option<&File<'_>>) -> (String, Span) {
    let Err(miss) = decided.evaluate(doc) else {
        return ("another vendor's rule with the same body comes in its place".into(), Span::default());
    };
    let key = |key| file.and_then(|file| file.lowered.place(key));
    let span = match &miss {
        Miss::Disabled => None,
        Miss::Silent => key(Key::Inject),
        Miss::NoTrigger => {
            file.and_then(|file| file.lowered.keys.iter().find(|(key, _)| key.is_trigger())).map(|(_, span)| *span)
        }
        // The rejection may come from the config and have no span in the doc. Point at the trigger then.
        Miss::Rejected(evidence, rejection) => match rejection {
            Rejection::Unmet(_, group) => group.first().map(|pattern| pattern.span),
            Rejection::Excluded(_, pattern, _) => Some(pattern.span),
            Rejection::Access => key(Key::Access),
            Rejection::Zone => key(Key::Zone),
            Rejection::Category(own) | Rejection::Disarmed(own) => key(*own),
            Rejection::Subagent => key(Key::Stop),
            Rejection::Ending | Rejection::HiddenStatus => key(Key::Ok),
            Rejection::Check => key(Key::Check),
            Rejection::Phase => key(Key::Response).or(key(Key::Ok)),
            Rejection::Git | Rejection::GitMessage | Rejection::Negated(_) | Rejection::Filtered => None,
        }
        .filter(|span| *span != Span::default())
        .or(Some(evidence.span)),
    };
    let is_picked = matches!(miss, Miss::Silent) && doc.vendor.is_some();
    (
        if is_picked {
            "in its vendor's format, a person or the model has to pick it".into()
        } else {
            wording::miss(&miss)
        },
        span.unwrap_or_default(),
    )
}

/// Why a doc's file is not in the catalog for this event, and the span of the error if it is invalid.
fn of_unloaded(file: &File<'_>) -> (String, Span) {
    let cause =
        file.lowered.diagnostics.iter().min_by_key(|found| !found.is_error()).filter(|_| file.lowered.header.is_none());
    match cause {
        _ if file.is_disabled() => ("`disable` in the config leaves it out".into(), Span::default()),
        Some(cause) => {
            (cause.help.iter().fold(cause.message.clone(), |message, help| format!("{message} ({help})")), cause.span)
        }
        None if matches!(file.doc_folder.format, crate::lang::format::Format::Vendor(_))
            && file.root_folders.prefix.is_empty() =>
        {
            ("this harness reads that format by itself".into(), Span::default())
        }
        None => (
            format!("the event neither runs in the package `{}` nor touches it", file.root_folders.prefix),
            Span::default(),
        ),
    }
}
