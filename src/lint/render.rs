//! Formats findings: as a compiler does, with the line quoted, or as annotations for GitHub Actions.

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};

use crate::lang::{Problem, Span};
use crate::text::{decode, excerpt, printable};
use crate::{limits, platform};

/// Formats a finding with its line quoted. The text has colours, which `anstream` strips unless it goes to a terminal.
pub fn finding(problem: &Problem, shown_path: &str) -> String {
    let diagnostic = &problem.diagnostic;
    let level = if diagnostic.is_error() { Level::ERROR } else { Level::WARNING };
    let title = level.primary_title(excerpt(&diagnostic.message, 1000)).id(diagnostic.code.to_string());
    // A finding with no span quotes nothing, because its file may be a harness's settings, with secrets in it.
    let source =
        (diagnostic.span != Span::default()).then(|| platform::read(problem.path(), limits::DOC_BYTES).ok()).flatten();
    let source = source.map(|bytes| decode(&bytes).0).unwrap_or_default();
    let group = match snippet(&source, diagnostic.span, shown_path) {
        Some(snippet) => title.element(snippet),
        None => title.element(Origin::path(shown_path).line(problem.position().0).char_column(problem.position().1)),
    };
    Renderer::styled()
        .render(&[group.elements(diagnostic.help.iter().map(|help| Level::HELP.message(printable(help))))])
}

/// Formats `heading`, and below it the line of `source` with carets under `span`.
pub fn pointing(heading: &str, source: &str, span: Span, shown_path: &str) -> String {
    let title = Level::NOTE.no_name().primary_title(heading);
    Renderer::styled().render(&[title.elements(snippet(source, span, shown_path))])
}

fn snippet<'a>(source: &'a str, span: Span, path: &'a str) -> Option<Snippet<'a, annotate_snippets::Annotation<'a>>> {
    let first_line = source.get(span.start..span.end).filter(|_| span != Span::default())?.split('\n').next()?;
    Some(
        Snippet::source(source)
            .path(path)
            .annotation(AnnotationKind::Primary.span(span.start..span.start + first_line.len())),
    )
}

/// Formats a finding as a workflow command, which GitHub Actions shows as an annotation.
pub fn github(problem: &Problem, shown_path: &str) -> String {
    let data = |text: &str| printable(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"));
    let diagnostic = &problem.diagnostic;
    let file = data(shown_path).replace(':', "%3A").replace(',', "%2C");
    let text =
        diagnostic.help.iter().fold(diagnostic.message.clone(), |message, help| format!("{message}\nhelp: {help}"));
    format!(
        "::{} file={file},line={},col={},title={}::{}",
        diagnostic.code.severity(),
        problem.position().0,
        problem.position().1,
        diagnostic.code,
        data(&text)
    )
}
