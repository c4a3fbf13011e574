//! Finds text that is valid as typed but almost surely a mistake, such as a regex without `re:` or a misspelled tool.

use super::{File, finding, patterns};
use crate::harness;
use crate::harness::tools::Tool;
use crate::lang::document::Document;
use crate::lang::node::Value;
use crate::lang::pattern::split_prefix;
use crate::lang::rule::Name;
use crate::lang::vendor::Vendor;
use crate::lang::{Code, Diagnostic, Header, Key, Pattern, Span};
use crate::words::{Word, nearest};

const SOURCE_TAG: &str = "[source: ";
const CURLY_QUOTES: [char; 4] = ['“', '”', '‘', '’'];

pub fn of_header(header: &Header) -> Vec<Diagnostic> {
    let globs = header.paths.iter().filter_map(|glob| misquoted(&glob.written, glob.span));
    let patterns = patterns(header)
        .filter_map(|(key, pattern)| misquoted(&pattern.written, pattern.span).or_else(|| unprefixed(key, pattern)));
    patterns.chain(globs).chain(header.tools.iter().filter_map(|name| unknown_tool(name, &header.tools))).collect()
}

/// Reports a pattern that holds stray quotes, list syntax or control characters, which would be matched literally.
fn misquoted(written: &str, span: Span) -> Option<Diagnostic> {
    let unclosed = |open, close| written.strip_prefix(open).is_some_and(|rest| !rest.contains(close));
    let (what, help) = match written {
        _ if written.contains(char::is_control) => (
            "a control character or a line break",
            "in JSON write a backslash as `\\\\`; for several patterns use a list",
        ),
        _ if written.starts_with(CURLY_QUOTES) => {
            ("curly quotes, which are part of the pattern", "use straight quotes")
        }
        _ if unclosed('"', '"') || unclosed('\'', '\'') => {
            ("an unclosed quote, which is part of the pattern", "close the quote, or start the pattern with `text:`")
        }
        _ if written.starts_with("- ") => ("a dash and a blank in front", "a list starts on the line after its key"),
        _ if written.starts_with('[') && (unclosed('[', ']') || written.contains(',')) => {
            ("brackets, but it is no list", "end the list with `]`, and put nothing after it")
        }
        _ => return None,
    };
    Some(finding(Code::Misspelled, span, format!("`{}` has {what}", crate::text::excerpt(written, 60)), help))
}

/// Reports a plain-text pattern that looks like a regex, a glob, a list or a negation, or has an unknown prefix.
fn unprefixed(key: Key, pattern: &Pattern) -> Option<Diagnostic> {
    let (None, text) = split_prefix(&pattern.written) else { return None };
    let one_word = !text.contains(' ');
    let takes_globs = matches!(key, Key::Match | Key::Scope);
    let is_glob = one_word && (text.contains("**") || text.starts_with("*.") || text.contains("/*"));
    let has_escape =
        ["\\.", "\\s+", "\\s*", "\\d+", "\\w+", "\\d{"].iter().any(|mark| text.contains(mark)) || text.ends_with("\\b");
    let is_regex = has_escape
        || text.starts_with('^')
        || text.starts_with("(?")
        || (one_word && (text.contains(".*") || text.contains('|') || text.ends_with('$')));
    let other_prefix = text
        .split_once(':')
        .map(|(prefix, _)| prefix)
        .filter(|prefix| ["regex", "regexp", "command", "path"].contains(prefix));
    let plain = |what: &str, help: String| {
        finding(
            Code::PlainText,
            pattern.span,
            format!("`{text}` looks like {what}, but is matched as plain text"),
            help,
        )
    };
    let or_text = "or `text:` for these very characters";
    Some(match () {
        () if other_prefix.is_some() => {
            plain("a pattern with a prefix", "the prefixes are `re:`, `glob:`, `cmd:` and `text:`".into())
        }
        () if is_regex && !is_glob => plain("a regex", format!("write `re:{text}`, {or_text}")),
        () if takes_globs && one_word && (text.contains('*') || (text.contains('{') && text.contains(','))) => {
            let found = plain("a glob", format!("write `glob:{text}`, {or_text}"));
            if is_glob { found.replace(text, &format!("glob:{text}")) } else { found }
        }
        () if takes_globs
            && text.split(',').count() > 1
            && text.split(',').all(|part| !part.trim().contains(' ') && part.contains(['.', '/'])) =>
        {
            plain("a list", format!("write `[{text}]`, {or_text}"))
        }
        () if key == Key::Match && one_word && text.starts_with('!') && text.contains(['.', '/']) => {
            plain("a negation", format!("use `exclude`, {or_text}"))
        }
        () => return None,
    })
}

/// Reports a tool name that is malformed or looks like a typo. `all` is the whole `tool` list: another harness's
/// spelling is accepted if the list also has the name that every harness knows.
fn unknown_tool(name: &Name, all: &[Name]) -> Option<Diagnostic> {
    let known = || harness::ALL.iter().flat_map(|harness| harness.profile().tools.built_in);
    let unknown =
        |help: String| finding(Code::UnknownTool, name.span, format!("no known tool is named `{}`", name.text), help);
    let text = name.text.as_str();
    if text.contains([',', '|', ' ', '(']) {
        return Some(unknown("`tool` takes exact names, several as a list: `[Edit, Write]`".into()));
    }
    if text.starts_with("mcp_") && !text.contains('*') && text.matches("__").count() < 2 {
        return Some(unknown(
            "MCP tools are named `mcp__SERVER__TOOL`, and `mcp__SERVER__*` is all of a server's".into(),
        ));
    }
    let standard = || harness::DEFAULT.profile().tools.built_in.iter().map(|tool| tool.name);
    if text.contains('*') || standard().any(|tool| tool == text) {
        return None;
    }
    // Suggest the default harness's name for a tool, because that name matches in every harness.
    let in_every_harness = |tool: &Tool| tool.known_as.first().copied().unwrap_or(tool.name);
    let (meant, found) = match known().find(|tool| tool.name == text) {
        Some(tool) => {
            let meant = in_every_harness(tool);
            let is_slip = standard().any(|tool| tool.eq_ignore_ascii_case(text));
            (is_slip && meant != text && all.iter().all(|other| other.text != meant)).then_some(())?;
            let message = format!("only some harnesses have a tool named `{text}`, and letter case counts");
            (meant, finding(Code::UnknownTool, name.span, message, format!("every harness knows it as `{meant}`")))
        }
        None => {
            let closest = nearest(text, known().map(|tool| tool.name))?;
            let tool = known().find(|tool| tool.name == closest)?;
            let meant = if standard().any(|tool| tool == closest) { closest } else { in_every_harness(tool) };
            (meant, unknown(format!("did you mean `{meant}`?")))
        }
    };
    Some(if meant.eq_ignore_ascii_case(text) { found.replace(text, meant) } else { found })
}

/// Reports a `[source: …]` tag in the body. ctxroute appends the right one to each doc that it delivers.
pub fn of_body(file: &File<'_>) -> Option<Diagnostic> {
    let body = file.body();
    let at = memchr::memmem::find(body.as_bytes(), SOURCE_TAG.as_bytes())?;
    let tag = body[at..].lines().next()?.split_inclusive(']').next()?;
    let found = finding(
        Code::SourceTag,
        file.in_body(at..at + tag.len()),
        "the body has a source tag",
        "delete it: ctxroute ends each doc with the right one",
    );
    (tag.ends_with(".md]") || tag.contains("skill/")).then_some(found)
}

/// Reports what a vendor would not read as meant: a header that does not open the file, another vendor's key for globs,
/// or Cline's `paths` as one string.
pub fn of_vendor_rule(file: &File<'_>, vendor: Vendor) -> Vec<Diagnostic> {
    let document = Document::split(&file.text);
    let own = vendor.format().glob_key;
    let owner = |key: &str| Vendor::ALL.iter().find(|other| other.format().glob_key.eq_ignore_ascii_case(key));
    if document.header.is_none() {
        let late = file.text.find(&format!("---\n{own}:")).map(|at| Span::new(at, at + 3));
        return Vec::from_iter(late.map(|span| {
            finding(
                Code::VendorKey,
                span,
                "this header does not open the file, so it is not read",
                "move it to the top",
            )
        }));
    }
    let entries = document.entries(&mut Vec::new()).unwrap_or_default();
    let found = entries.iter().filter_map(|entry| match entry.key.eq_ignore_ascii_case(own) {
        true => (vendor == Vendor::Cline && matches!(entry.node.value, Value::Text(_))).then(|| {
            finding(
                Code::VendorKey,
                entry.node.span,
                "cline reads `paths` only as a list, so this rule is always on",
                "put the globs in a list",
            )
        }),
        false => owner(&entry.key).map(|other| {
            let message = format!("`{}` is a key of {other} rules, and {vendor} ignores it", entry.key);
            finding(Code::VendorKey, entry.key_span, message, format!("{vendor} takes its globs from `{own}`"))
        }),
    });
    found.collect()
}
