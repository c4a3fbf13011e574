//! Reads a rule of Claude Code's hookify plugin, by writing it in the keys of our own language.
//!
//! Its header is not YAML: a value is the rest of its line without the quotes around it, and nothing is unescaped.

use super::document::Document;
use super::key::DocKind;
use super::lower::{Lowered, set};
use super::node::{Entry, Node, Value};
use super::value::word;
use super::{Code, Diagnostic, Header, Key, Span};

/// The name under which `keys` lets a filter read the files of a patch. No parameter is named so.
pub const PATCHED_FILES: &str = "\u{1}patched";
const FILE_TOOLS: [&str; 3] = ["Edit", "Write", "MultiEdit"];

words! {
    /// What a rule is about.
    Occasion {
        Bash = "bash",
        File = "file",
        Stop = "stop",
        Prompt = "prompt",
        All = "all",
    }
}

words! {
    /// How a condition compares its field with its pattern.
    Operator {
        Regex = "regex_match",
        Contains = "contains",
        NotContains = "not_contains",
        Equals = "equals",
        StartsWith = "starts_with",
        EndsWith = "ends_with",
    }
}

/// The keys of a rule or of one of its conditions, with their values.
#[derive(Default)]
struct Fields<'a>(Vec<(&'a str, Node)>);

impl Fields<'_> {
    fn get(&self, key: &str) -> Option<&Node> {
        self.0.iter().rfind(|(own, node)| *own == key && node.text().is_ok()).map(|(_, node)| node)
    }

    fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.text().ok()
    }
}

/// The rule's own keys, and those of each condition.
fn read<'a>(document: &Document<'a>) -> (Fields<'a>, Vec<Fields<'a>>) {
    let field = |part: &'a str| {
        let (key, value) = part.split_once(':')?;
        let value = value.trim().trim_matches('"').trim_matches('\'');
        let start = value.as_ptr().addr() - document.text.as_ptr().addr();
        Some((key.trim(), Node::new(Value::Text(value.into()), Span::new(start, start + value.len()))))
    };
    let (mut own, mut conditions) = (Fields::default(), Vec::<Fields<'_>>::new());
    let header = document.header.map_or("", |span| &document.text[span.start..span.end]);
    for line in header.lines().filter(|line| !line.trim_start().starts_with('#')) {
        match (line.trim_start().strip_prefix("- "), conditions.last_mut()) {
            (Some(item), _) if item.starts_with("field") && item.contains(',') => {
                conditions.push(Fields(item.splitn(3, ',').filter_map(field).collect()));
            }
            (Some(item), _) => conditions.push(Fields(Vec::from_iter(field(item)))),
            (None, Some(last)) if line.starts_with([' ', '\t']) => last.0.extend(field(line)),
            _ => own.0.extend(field(line)),
        }
    }
    (own, conditions)
}

/// Whether a rule is meant to refuse, whether or not it is valid.
pub fn blocks(document: &Document<'_>) -> bool {
    read(document).0.text("action") == Some("block")
}

/// A Python regex as ours. There a `{` that starts no count is a plain character, a count may lack its least number,
/// and the end of a text is `\Z`.
fn from_python(source: &str) -> String {
    let is_count = |rest: &str| {
        let inner = rest.split_once('}').map_or("", |(inner, _)| inner);
        !inner.is_empty() && inner.chars().all(|c| c.is_ascii_digit() || c == ',')
    };
    let (mut ours, mut is_escaped) = (String::new(), false);
    for (at, c) in source.char_indices() {
        match c {
            'Z' if is_escaped => ours.push('z'),
            '<' | '>' if is_escaped => ours.push_str(if c == '<' { "x3c" } else { "x3e" }),
            '{' if !is_escaped && !is_count(&source[at + 1..]) => ours.push_str("\\{"),
            '{' if !is_escaped && source[at + 1..].starts_with(',') => ours.push_str("{0"),
            _ => ours.push(c),
        }
        is_escaped = c == '\\' && !is_escaped;
    }
    ours
}

/// The patterns that one kind of text must meet, and those that it must not.
#[derive(Default)]
struct Tests {
    met: Vec<Node>,
    unmet: Vec<Node>,
}

/// A rule's conditions, by the text that they read.
#[derive(Default)]
struct Conditions {
    /// The names of the parameters that `on_parameters` reads.
    parameters: Vec<String>,
    on_parameters: Tests,
    written: Tests,
    replaced: Tests,
    /// On the user's prompt, or on the agent's last reply.
    words: Tests,
    transcript: Tests,
}

fn text(text: &str) -> Node {
    Node::new(Value::Text(text.into()), Span::default())
}

fn list(items: impl IntoIterator<Item = Node>) -> Node {
    Node::new(Value::List(items.into_iter().collect()), Span::default())
}

fn entry(key: &str, node: Node) -> Entry {
    Entry { key: key.into(), key_span: Span::default(), node }
}

fn map(entries: Vec<Entry>) -> Node {
    Node::new(Value::Map(entries), Span::default())
}

impl Tests {
    fn is_empty(&self) -> bool {
        self.met.is_empty() && self.unmet.is_empty()
    }

    /// The entries `scope` and `exclude` that say the same.
    fn entries(&self) -> Vec<Entry> {
        let groups = self.met.iter().map(|pattern| list([pattern.clone()]));
        vec![entry("scope", list(groups)), entry("exclude", list(self.unmet.clone()))]
    }
}

impl Conditions {
    fn add(&mut self, field: &Node, operator: Operator, pattern: &Node) -> Result<(), Diagnostic> {
        let (name, typed) = (field.text()?, pattern.text()?);
        // The plugin's manual lists several commands in one `not_contains` of the transcript.
        let parts = typed.split(|c| c == '|' && name == "transcript");
        let literal = parts.map(regex_syntax::escape).collect::<Vec<_>>().join("|");
        let source = match operator {
            Operator::Regex => format!("(?i){}", from_python(typed)),
            Operator::Contains | Operator::NotContains => format!("(?:{literal})"),
            Operator::Equals => format!("^(?:{literal})$"),
            Operator::StartsWith => format!("^(?:{literal})"),
            Operator::EndsWith => format!("(?:{literal})$"),
        };
        let tests = match name {
            "new_text" | "new_string" | "content" => &mut self.written,
            "old_text" | "old_string" => &mut self.replaced,
            "user_prompt" | "prompt" | "reason" => &mut self.words,
            "transcript" => &mut self.transcript,
            _ if self.parameters.first().is_some_and(|first| first != name) => {
                return Err(field.bad("ctxroute cannot test two different parameters in one rule"));
            }
            _ => {
                self.parameters =
                    [name].into_iter().chain((name == "file_path").then_some(PATCHED_FILES)).map(Into::into).collect();
                &mut self.on_parameters
            }
        };
        let patterns = if operator == Operator::NotContains { &mut tests.unmet } else { &mut tests.met };
        patterns.push(Node::new(Value::Text(format!("re:{source}")), pattern.span));
        Ok(())
    }

    /// The keys for the conditions on the transcript, which stands for the session's calls and prompts.
    fn history(&self) -> Vec<Entry> {
        let event = |it: &Node| map(vec![entry("match", it.clone()), entry("prompt", it.clone())]);
        let keys = [("after", &self.transcript.met), ("unless", &self.transcript.unmet)];
        let given = keys.into_iter().filter(|(_, patterns)| !patterns.is_empty());
        let within = (!self.transcript.is_empty()).then(|| entry("within", text("session")));
        given.map(|(key, patterns)| entry(key, list(patterns.iter().map(event)))).chain(within).collect()
    }
}

/// The entries of our own header that mean what the rule does. There are none if it never applies.
fn translate(own: &Fields<'_>, listed: &[Fields<'_>]) -> Result<Vec<Entry>, Diagnostic> {
    let mut occasion = own.get("event").map_or(Ok(Occasion::All), word)?;
    let (mut conditions, blocks) = (Conditions::default(), own.text("action") == Some("block"));
    for it in listed {
        let first = it.0.first().map_or(Span::default(), |(_, node)| node.span);
        let whole = it.get("field").zip(it.get("pattern"));
        let (field, pattern) = whole
            .ok_or_else(|| Diagnostic::new(Code::BadValue, first, "a condition needs a `field` and a `pattern`"))?;
        conditions.add(field, it.get("operator").map_or(Ok(Operator::Regex), word)?, pattern)?;
    }
    if listed.is_empty() {
        let Some(pattern) = own.get("pattern") else { return Ok(Vec::new()) };
        let field = match occasion {
            Occasion::Bash => "command",
            Occasion::File | Occasion::All => "content",
            Occasion::Stop | Occasion::Prompt => "reason",
        };
        conditions.add(&text(field), Operator::Regex, pattern)?;
    }
    let Conditions { parameters, on_parameters, written, replaced, words, .. } = &conditions;
    let is_about_calls = !(on_parameters.is_empty() && written.is_empty() && replaced.is_empty());
    if occasion == Occasion::All && !words.is_empty() {
        occasion = Occasion::Prompt;
    }
    let mut entries = match occasion {
        // A field that an event lacks makes its condition false.
        Occasion::Stop | Occasion::Prompt if is_about_calls => return Ok(Vec::new()),
        // A warning at a stop is for the user alone.
        Occasion::Stop if !blocks => return Ok(Vec::new()),
        Occasion::Stop => [vec![entry("stop", text("true"))], words.entries()].concat(),
        Occasion::Prompt => {
            [vec![entry("prompt", words.met.first().cloned().unwrap_or(text("re:^")))], words.entries()].concat()
        }
        _ if !words.is_empty() => return Ok(Vec::new()),
        _ => {
            let tools: Vec<_> = match (own.text("tool_matcher").filter(|it| *it != "*"), occasion) {
                (Some(names), _) => names.split('|').map(str::trim).collect(),
                (_, Occasion::Bash) => vec!["Bash"],
                (_, Occasion::All) if written.is_empty() && replaced.is_empty() => vec!["*"],
                _ => FILE_TOOLS.into(),
            };
            let mut entries = vec![entry("tool", list(tools.into_iter().map(text)))];
            if !parameters.is_empty() {
                entries.push(entry("keys", list(parameters.iter().map(|name| text(name)))));
                let met = Some(on_parameters.met.clone()).filter(|met| !met.is_empty()).unwrap_or(vec![text("re:^")]);
                entries.extend(Tests { met, unmet: on_parameters.unmet.clone() }.entries());
            }
            let texts =
                [("content", written), ("removed", replaced)].into_iter().filter(|(_, tests)| !tests.is_empty());
            entries.extend(texts.map(|(key, tests)| entry(key, map(tests.entries()))));
            entries
        }
    };
    entries.extend(conditions.history());
    let enforces = blocks && occasion != Occasion::Prompt;
    entries.extend([entry("mode", text("dumb")), entry("enforce", text(if enforces { "always" } else { "false" }))]);
    Ok(entries)
}

pub fn lower(document: &Document<'_>) -> Lowered {
    let ((own, conditions), mut lowered) = (read(document), Lowered::new(DocKind::Routed));
    if document.header.is_none() {
        return Lowered { diagnostics: vec![Diagnostic { help: None, ..document.missing_header() }], ..lowered };
    }
    let is_on = own.text("enabled").is_none_or(|value| !value.eq_ignore_ascii_case("false"));
    let mut header = Header { description: own.text("name").map(Into::into), ..Header::default() };
    let entries = if is_on { translate(&own, &conditions) } else { Ok(Vec::new()) };
    let keys: Result<Vec<Key>, _> =
        entries.and_then(|all| all.iter().map(|it| set(&mut header, &mut lowered, it)).collect());
    match keys {
        Ok(keys) if !keys.is_empty() && document.body.is_empty() => {
            let empty = Diagnostic::new(
                Code::EmptyBody,
                document.fence.unwrap_or_default(),
                "the rule has no message, so it does nothing",
            );
            lowered.diagnostics.push(empty.help("write below the header what the agent is to be told"));
        }
        Ok(keys) => lowered.header = Some(Header { silent: keys.is_empty(), ..header }),
        Err(error) => {
            // The message starts with the name of one of our keys, which the rule does not have.
            let message = error
                .message
                .split_once("`: bad regex")
                .map_or(error.message.clone(), |(_, rest)| format!("bad regex{rest}"));
            lowered.diagnostics.push(Diagnostic { message, ..error });
        }
    }
    lowered
}
