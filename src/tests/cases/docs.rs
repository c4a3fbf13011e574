//! Cases of what is read from the text of a doc.

use super::{check, first_word, listing, those};
use crate::lang::format::{Format, read_doc};
use crate::lang::key::DocKind;
use crate::lang::vendor::Vendor;
use crate::lang::{Header, Pattern, guard, hookify, markdown};
use crate::words::Word;

/// Reads a header or, if the input starts with `@file`, a whole file, in which `␀` is a NUL and `␦` is no UTF-8.
/// Returns what is wrong with it, and what it means.
fn read(input: &str, format: Format) -> (Vec<String>, Vec<String>) {
    let file = input.strip_prefix("@file ").map_or_else(|| format!("---\n{input}\n---\nBody.\n"), str::to_owned);
    let bytes = file.replace('␀', "\0").split('␦').map(str::as_bytes).collect::<Vec<_>>().join(&0xFF);
    let (text, lowered) = read_doc(&bytes, format);
    let (document, is_own) = (format.split(&text), matches!(format, Format::Own(_)));
    let is_guard = if is_own { guard::is_meant(&document) } else { hookify::blocks(&document) };
    let slips = lowered.header.iter().filter(|_| is_own).flat_map(|header| guard::slips(&lowered, header));
    let mut faults = Vec::from_iter(is_guard.then(|| "meant as a guard".to_owned()));
    for found in lowered.diagnostics.iter().cloned().chain(slips) {
        let help = found.help.iter().map(|help| format!(" | {help}"));
        let fix = found.fix.iter().map(|fix| format!(" | fixed as `{}`", fix.1));
        let harm = (is_guard && guard::is_harmless(&document, &found)).then(|| " | harmless".to_owned());
        let rest: String = help.chain(fix).chain(harm).collect();
        faults.push(format!("{} ‹{}› {}{rest}", found.code, &text[found.span.start..found.span.end], found.message));
    }
    (faults, lowered.header.map(|header| meaning(&header, &text)).unwrap_or_default())
}

fn meaning(header: &Header, text: &str) -> Vec<String> {
    let written = |patterns: &[Pattern]| patterns.iter().map(|it| it.written.clone()).collect::<Vec<_>>();
    let mut lines = vec![
        listing("description", &header.description),
        listing("tool", header.tools.iter().map(|tool| &tool.text)),
        listing("prompt", written(&header.prompt)),
        listing("samples of paths", header.paths.iter().flat_map(|path| path.glob.samples())),
        listing("include", header.includes.iter().map(|it| &text[it.span.start..it.span.end])),
    ];
    for (key, filter) in header.pattern_filters() {
        lines.push(listing(&format!("{key} needs"), filter.scope.iter().map(|group| written(group).join(" or "))));
        lines.push(listing(&format!("{key} excludes"), written(&filter.exclude)));
    }
    if let Some(history) = &header.history {
        lines.push(listing("after", history.after.iter().map(|event| event.wording())));
        lines.push(listing("owed", history.owed(Default::default())));
        lines.push(listing("within", [header.within()]));
    }
    let traits = [
        (header.silent, "silent"),
        (header.stop.is_some(), "for stops"),
        (header.has_call_trigger(), "for calls"),
        (header.is_about_changes(), "about changes"),
        (header.reads_world(), "reading the world"),
        (header.options.enforce.is_some_and(|it| it.is_strict()), "strict"),
    ];
    lines.into_iter().chain([listing("it is", those(traits))]).flatten().collect()
}

#[test]
fn slips() {
    check("slips", |input| read(input, Format::Own(DocKind::Routed)).0);
}

/// An input starts with the name of its format.
#[test]
fn meanings() {
    check("meanings", |input| {
        let (format, input) = first_word(input);
        let (faults, meaning) = read(input, Vendor::parse(format).map_or(Format::Own(DocKind::Routed), Format::Vendor));
        [faults, meaning].concat()
    });
}

/// An input that starts with `?NAME` asks for the section of that name.
#[test]
fn sections() {
    check("sections", |input| {
        if let Some((name, text)) = input.strip_prefix('?').map(first_word) {
            return Vec::from_iter(markdown::find(text, name).map(|found| text[found].to_owned()));
        }
        let kinds = listing("lines", markdown::lines(input).map(|line| format!("{:?}", line.kind)));
        let sections = markdown::sections(input).into_iter().map(|it| format!("{} {}", it.level, it.title));
        kinds.into_iter().chain(listing("headings", sections)).collect()
    });
}
