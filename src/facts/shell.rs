//! Parses a shell line into its simple commands. Nothing is executed or expanded.

use std::ops::{ControlFlow, Range};
use std::time::{Duration, Instant};

use tree_sitter::{Node, ParseOptions, ParseState, Parser};

use crate::limits::SHELL_SECONDS;

/// One word of a shell command.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Word {
    /// The word without its quotes and escapes. A variable stays as it was typed.
    pub text: String,
    /// Whether it has a `*`, `?` or `[` that the shell would expand.
    pub wild: bool,
    /// The bytes that it takes in the line. The range is empty for a word that was given as an item of an array.
    pub place: Range<usize>,
}

/// A simple command: a program with its arguments and redirections.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Simple {
    /// The program and its arguments. A redirection without a command has none.
    pub words: Vec<Word>,
    /// Whether `NAME=value` comes before the first word.
    pub assigns: bool,
    /// The files that are redirected to its input.
    pub sources: Vec<Word>,
    /// The files that its output is redirected to.
    pub targets: Vec<Word>,
    /// The text of its heredocs and here-strings.
    pub input: Vec<Word>,
}

/// One step of a [`Script`]. Subshells are marked because a `cd` lasts only to the end of its subshell.
#[derive(Debug, PartialEq, Eq)]
pub enum Step {
    Run(Simple),
    /// A subshell begins.
    Enter,
    /// The innermost subshell ends.
    Leave,
    /// The output of the last command goes into a pipe.
    Pipe,
}

/// A line's simple commands in the order in which they start.
#[derive(Debug, Default)]
pub struct Script {
    pub steps: Vec<Step>,
    /// Whether the line has a syntax error. `steps` then has what could be read.
    pub broken: bool,
}

/// The deadline for parsing all the shell lines of one call, counted from now.
pub fn deadline() -> Instant {
    Instant::now() + Duration::from_secs(SHELL_SECONDS)
}

/// Parses a shell line. Returns `None` if the parser has not finished by the deadline.
pub fn parse(line: &str, deadline: Instant) -> Option<Script> {
    let mut parser = Parser::new();
    parser.set_language(&tree_sitter_bash::LANGUAGE.into()).ok()?;
    // The grammar does not end a heredoc without a line break.
    let line = format!("{line}\n");
    let bytes = masked(&line);
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let tree = parser.parse_with_options(&mut |at, _| bytes.get(at..).unwrap_or_default(), None, Some(options))?;
    let mut script = Script { steps: Vec::new(), broken: tree.root_node().has_error() };
    // Nesting is unbounded, so the walk keeps its own stack.
    let mut tasks = vec![Task::Visit(tree.root_node(), Vec::new())];
    while let Some(task) = tasks.pop() {
        match task {
            Task::Emit(step) => script.steps.push(step),
            Task::Visit(node, redirects) => tasks.extend(visit(&line, node, redirects).into_iter().rev()),
        }
    }
    Some(script)
}

/// Replaces the characters that the parser cannot be given, keeping every byte at its offset.
///
/// The grammar takes a here-string after another redirection for an error, so it is shown every `<<<` as a `<`.
///
/// Within what may be `{1..9}`, the grammar's scanner gives any character to C's `isdigit`, which reads past its table
/// for one that is not ASCII. Those are replaced by DEL, which has no meaning in the grammar either.
fn masked(line: &str) -> Vec<u8> {
    let mut bytes = line.replace("<<<", "<  ").into_bytes();
    for (brace, _) in line.match_indices('{') {
        let rest = line[brace + 1..].trim_start_matches(|c: char| c.is_ascii_digit() || c == '.');
        if let Some(next) = rest.chars().next().filter(|next| !next.is_ascii()) {
            bytes[line.len() - rest.len()..][..next.len_utf8()].fill(0x7f);
        }
    }
    bytes
}

/// An item on the stack of the walk over the syntax tree.
enum Task<'t> {
    /// A node, with the redirections that belong to its last command.
    Visit(Node<'t>, Vec<Node<'t>>),
    Emit(Step),
}

fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn is_redirect(node: &Node<'_>) -> bool {
    node.kind().ends_with("_redirect")
}

fn is_word(node: &Node<'_>) -> bool {
    const WORDS: &[&str] = &[
        "command_name",
        "word",
        "number",
        "string",
        "raw_string",
        "ansi_c_string",
        "translated_string",
        "concatenation",
        "simple_expansion",
        "expansion",
        "arithmetic_expansion",
        "brace_expression",
        "command_substitution",
        "process_substitution",
    ];
    WORDS.contains(&node.kind())
}

fn plain(node: Node<'_>) -> Task<'_> {
    Task::Visit(node, Vec::new())
}

fn visit<'t>(line: &str, node: Node<'t>, mut redirects: Vec<Node<'t>>) -> Vec<Task<'t>> {
    let mut parts = children(node);
    match node.kind() {
        "command" => command(line, parts.into_iter().chain(redirects)),
        // The grammar attaches the redirection of `a && b > f` to the whole list, but it belongs to `b`.
        "redirected_statement" | "list" | "pipeline" | "negated_command" => {
            redirects.splice(0..0, parts.extract_if(.., |part| is_redirect(part)));
            let last = parts.pop();
            let pipe = || (node.kind() == "pipeline").then_some(Task::Emit(Step::Pipe));
            // After a heredoc's marker, the grammar starts the pipeline at its `|`.
            let mut tasks = Vec::from_iter(pipe().filter(|_| source(line, node).starts_with('|')));
            tasks.extend(parts.into_iter().flat_map(|part| std::iter::once(plain(part)).chain(pipe())));
            match last {
                Some(last) => tasks.push(Task::Visit(last, redirects)),
                None => tasks.extend(command(line, redirects)),
            }
            tasks
        }
        _ if !redirects.is_empty() => command(line, redirects).into_iter().chain([plain(node)]).collect(),
        "subshell" | "command_substitution" | "process_substitution" => {
            let inner = parts.into_iter().map(plain);
            [Task::Emit(Step::Enter)].into_iter().chain(inner).chain([Task::Emit(Step::Leave)]).collect()
        }
        // Where the parse failed, each run of loose words is taken for a command.
        "ERROR" => {
            let tokens: Vec<_> = node.children(&mut node.walk()).collect();
            let loose = |token: &Node<'_>| is_word(token) || is_redirect(token);
            let runs = tokens.chunk_by(|a, b| loose(a) && loose(b) && a.end_position().row == b.start_position().row);
            runs.flat_map(|run| if loose(&run[0]) { command(line, run.iter().copied()) } else { vec![plain(run[0])] })
                .collect()
        }
        _ if is_redirect(&node) => command(line, [node]),
        _ => parts.into_iter().map(plain).collect(),
    }
}

/// The tasks for one simple command: its substitutions, then the command, then what follows its heredoc marker.
fn command<'t>(line: &str, parts: impl IntoIterator<Item = Node<'t>>) -> Vec<Task<'t>> {
    let (mut simple, mut before, mut after) = (Simple::default(), Vec::new(), Vec::new());
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.reverse();
    while let Some(part) = parts.pop() {
        let inner = children(part);
        match part.kind() {
            "variable_assignment" => {
                simple.assigns = true;
                before.push(plain(part));
            }
            "file_redirect" => {
                let operator =
                    part.children(&mut part.walk()).find(|token| !token.is_named()).map_or("", |token| token.kind());
                // The grammar takes the words after the file for more files; they are arguments.
                let mut words = inner.into_iter().filter(is_word);
                let Some(file) = words.next() else { continue };
                before.push(plain(file));
                parts.extend(words.rev());
                match operator {
                    "<" if source(line, part).trim_start_matches(|c: char| c.is_ascii_digit()).starts_with("<<<") => {
                        simple.input.push(word(line, file))
                    }
                    "<" => simple.sources.push(word(line, file)),
                    ">&" if file.kind() == "number" => {}
                    ">" | ">>" | ">|" | ">&" | "&>" | "&>>" => simple.targets.push(word(line, file)),
                    _ => {}
                }
            }
            "heredoc_redirect" => parts.extend(inner.into_iter().rev()),
            "heredoc_body" => {
                simple.input.push(Word { text: source(line, part).into(), wild: false, place: part.byte_range() })
            }
            _ if is_word(&part) => {
                simple.words.push(word(line, part));
                before.extend((!inner.is_empty()).then(|| plain(part)));
            }
            _ => after.push(plain(part)),
        }
    }
    before.push(Task::Emit(Step::Run(simple)));
    before.extend(after);
    before
}

fn source<'a>(line: &'a str, node: Node<'_>) -> &'a str {
    line.get(node.byte_range()).unwrap_or_default()
}

fn word(line: &str, node: Node<'_>) -> Word {
    let (typed, place) = (source(line, node), node.byte_range());
    let between = |open: &str, close: char| {
        typed.strip_prefix(open).map_or(typed, |rest| rest.strip_suffix(close).unwrap_or(rest))
    };
    let text = match node.kind() {
        "command_name" | "concatenation" | "translated_string" => {
            let parts: Vec<_> = node.children(&mut node.walk()).map(|part| word(line, part)).collect();
            return Word {
                wild: parts.iter().any(|part| part.wild),
                text: parts.into_iter().map(|part| part.text).collect(),
                place,
            };
        }
        "raw_string" => between("'", '\'').to_owned(),
        "ansi_c_string" => between("$'", '\'').replace("\\n", "\n").replace("\\t", "\t").replace("\\'", "'"),
        "string" => {
            let (mut text, mut at) = (String::new(), node.start_byte() + 1);
            let quoted =
                |from: usize, to: usize| unescape(line.get(from..to).unwrap_or_default(), |c| "\"\\$`".contains(c));
            for part in children(node).into_iter().filter(is_word) {
                // The grammar counts the blanks before an expansion as a part of it.
                let start = part.end_byte() - source(line, part).trim_start().len();
                text += &(quoted(at, start) + &word(line, part).text);
                at = part.end_byte();
            }
            text + &quoted(at, node.end_byte() - 1)
        }
        // Copying these whole at each level of nesting would take quadratic time.
        _ if node.named_child_count() > 0 && typed.len() > 200 => "$(…)".to_owned(),
        "word" => return Word { text: unescape(typed, |_| true), wild: typed.contains(['*', '?', '[']), place },
        _ => typed.trim_start().to_owned(),
    };
    Word { text, wild: false, place }
}

fn unescape(typed: &str, escapes: impl Fn(char) -> bool) -> String {
    let mut text = String::with_capacity(typed.len());
    let mut chars = typed.chars().peekable();
    while let Some(c) = chars.next() {
        match chars.next_if(|next| c == '\\' && (*next == '\n' || escapes(*next))) {
            Some('\n') => {}
            escaped => text.push(escaped.unwrap_or(c)),
        }
    }
    text
}
