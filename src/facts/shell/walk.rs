//! Turns the syntax tree of a shell line into its steps.

use tree_sitter::Node;

use super::heredocs::{self, Heredoc};
use super::words::{is_word, word};
use super::{Joint, Line, Simple, Step, Word};

pub(super) fn steps(line: &Line<'_>, root: Node<'_>) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    // Nesting is unbounded, so the walk keeps its own stack.
    let mut tasks = vec![Task::Visit(root, Vec::new())];
    let mut loops = Vec::new();
    while let Some(task) = tasks.pop() {
        match task {
            Task::Emit(step) => {
                loops.extend(matches!(step, Step::For { .. }).then_some(steps.len()));
                steps.push(step);
            }
            Task::EndLoop => {
                let (start, end) = (loops.pop()?, steps.len());
                if let Step::For { length, .. } = &mut steps[start] {
                    *length = end - start - 1;
                }
            }
            Task::Visit(node, redirects) => tasks.extend(visit(line, node, redirects).into_iter().rev()),
        }
    }
    Some(steps)
}

/// An item on the stack of the walk over the syntax tree.
enum Task<'t> {
    /// A node, with the redirections that belong to its last command.
    Visit(Node<'t>, Vec<Node<'t>>),
    Emit(Step),
    /// The body of the innermost `for` ends.
    EndLoop,
}

pub(super) fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.named_children(&mut node.walk()).filter(|child| child.kind() != "comment").collect()
}

fn is_redirect(node: &Node<'_>) -> bool {
    node.kind().ends_with("_redirect")
}

fn plain(node: Node<'_>) -> Task<'_> {
    Task::Visit(node, Vec::new())
}

fn visit<'t>(line: &Line<'_>, node: Node<'t>, mut redirects: Vec<Node<'t>>) -> Vec<Task<'t>> {
    let mut parts = children(node);
    match node.kind() {
        "command" => command(line, parts.into_iter().chain(redirects)),
        // The grammar attaches the redirection of `a && b > f` to the whole list, but it belongs to `b`.
        "redirected_statement" | "list" | "pipeline" | "negated_command" => {
            redirects.splice(0..0, parts.extract_if(.., |part| is_redirect(part)));
            let (last, operator) = (parts.pop(), node.child(1).map(|operator| operator.kind()));
            let joint = match node.kind() {
                "pipeline" => Joint::Pipe,
                _ if operator == Some("||") => Joint::Or,
                _ => Joint::And,
            };
            let mut tasks = vec![join(Joint::Open)];
            // After the marker of a heredoc that has no end, the grammar starts the pipeline at its `|`.
            tasks.extend(source(line.text, node).starts_with('|').then(|| join(Joint::Pipe)));
            tasks.extend(parts.into_iter().flat_map(|part| [plain(part), join(joint)]));
            match last {
                Some(last) if joint == Joint::Or => {
                    tasks.extend(enclosed([Task::Visit(last, redirects)], Step::LeaveBranch))
                }
                Some(last) => tasks.push(Task::Visit(last, redirects)),
                None => tasks.extend(command(line, redirects)),
            }
            tasks.push(join(Joint::Close));
            tasks.extend((node.kind() == "negated_command").then(|| join(Joint::Hide)));
            tasks
        }
        _ if !redirects.is_empty() => command(line, redirects).into_iter().chain([plain(node)]).collect(),
        "subshell" | "command_substitution" | "process_substitution" => enclosed(statements(node), Step::LeaveSubshell),
        "if_statement" | "case_item" | "while_statement" | "c_style_for_statement" | "function_definition" => {
            enclosed(statements(node), Step::LeaveBranch)
        }
        "program" | "compound_statement" | "do_group" | "elif_clause" | "else_clause" => statements(node),
        "for_statement" => for_loop(line, node),
        "variable_assignment" => parts.into_iter().map(plain).chain([Task::Emit(assignment(line, node))]).collect(),
        "unset_command" => {
            let unset =
                |part: &Node<'t>| [plain(*part), Task::Emit(Step::Assign(source(line.text, *part).into(), None))];
            parts.iter().flat_map(unset).collect()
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

fn join(joint: Joint) -> Task<'static> {
    Task::Emit(Step::Join(joint))
}

/// The tasks for the statements in a node, with what stands between them.
fn statements(node: Node<'_>) -> Vec<Task<'_>> {
    let (mut tasks, mut between, mut is_open) = (Vec::new(), None, false);
    for child in node.children(&mut node.walk()).filter(|child| child.kind() != "comment") {
        match child.kind() {
            "if" | "elif" => {
                is_open = true;
                tasks.push(join(Joint::Open));
            }
            "then" => between = Some(Joint::And),
            "&" => tasks.push(join(Joint::Hide)),
            kind if child.is_named() => {
                // The other branches of an `if` do not follow from the success of its condition.
                tasks.extend(between.map(join));
                tasks.extend((kind.ends_with("_clause") && std::mem::take(&mut is_open)).then(|| join(Joint::Close)));
                tasks.push(plain(child));
                // `set -e` does not end the shell for the left side of an `&&`.
                let first = if kind == "redirected_statement" { child.child(0) } else { Some(child) };
                between = Some(if first.is_some_and(|it| it.kind() == "list") { Joint::Hide } else { Joint::Next });
            }
            _ => {}
        }
    }
    tasks.extend(is_open.then(|| join(Joint::Close)));
    tasks
}

fn enclosed<'t>(tasks: impl IntoIterator<Item = Task<'t>>, end: Step) -> Vec<Task<'t>> {
    [Task::Emit(Step::Enter)].into_iter().chain(tasks).chain([Task::Emit(end)]).collect()
}

fn assignment(line: &Line<'_>, node: Node<'_>) -> Step {
    let name = node.child(0).map_or("", |name| source(line.text, name));
    let value = match node.child_by_field_name("value") {
        Some(array) if array.kind() == "array" => {
            (children(array).into_iter().map(|it| word(line.text, it)).collect(), true)
        }
        value => (vec![value.map(|value| word(line.text, value)).unwrap_or_default()], false),
    };
    // `a+=x` and `a[1]=x` change a part of the value.
    let is_whole = !name.contains('[') && node.child(1).is_some_and(|operator| operator.kind() == "=");
    Step::Assign(name.split('[').next().unwrap_or(name).into(), is_whole.then_some(value))
}

fn for_loop<'t>(line: &Line<'_>, node: Node<'t>) -> Vec<Task<'t>> {
    let name = node.child_by_field_name("variable").map_or("", |name| source(line.text, name)).to_owned();
    let (listed, body): (Vec<_>, Vec<_>) = children(node).into_iter().partition(is_word);
    let values = listed.iter().map(|value| word(line.text, *value)).collect();
    let start = listed.into_iter().map(plain).chain([Task::Emit(Step::For { name, values, length: 0 })]);
    enclosed(start.chain(body.into_iter().map(plain)).chain([Task::EndLoop]), Step::LeaveBranch)
}

/// The tasks for one simple command: its substitutions, then the command, then what follows its heredoc marker.
fn command<'t>(line: &Line<'_>, parts: impl IntoIterator<Item = Node<'t>>) -> Vec<Task<'t>> {
    let (mut simple, mut before, mut after) = (Simple::default(), Vec::new(), Vec::new());
    let mut parts: Vec<_> = parts.into_iter().collect();
    parts.reverse();
    while let Some(part) = parts.pop() {
        let inner = children(part);
        match part.kind() {
            "variable_assignment" => {
                // The variable is set for this command alone.
                simple.assigns = true;
                before.extend(inner.into_iter().map(plain));
            }
            "file_redirect" => {
                let Some(operator) = part.children(&mut part.walk()).find(|token| !token.is_named()) else { continue };
                // The grammar takes the words after the file for more files; they are arguments.
                let mut words = inner.into_iter().filter(is_word);
                let Some(file) = words.next() else { continue };
                before.push(plain(file));
                parts.extend(words.rev());
                if let Some(heredoc @ Heredoc { body, is_expanded, .. }) = line.meet_heredoc(operator.start_byte()) {
                    let text = &heredoc.text(line.text);
                    let runs = is_expanded.then(|| heredocs::substitutions(text)).filter(|runs| !runs.is_empty());
                    // A body that runs a command gets no place, so that it is never cut out as a commit's message.
                    simple
                        .input
                        .push(Word { place: if runs.is_some() { 0..0 } else { body.clone() }, ..Word::plain(text) });
                    before.extend(runs.map(|runs| Task::Emit(Step::Line(runs))));
                    continue;
                }
                match operator.kind() {
                    "<" if source(line.text, part)
                        .trim_start_matches(|c: char| c.is_ascii_digit())
                        .starts_with("<<<") =>
                    {
                        simple.input.push(word(line.text, file))
                    }
                    "<" => simple.sources.push(word(line.text, file)),
                    ">&" if file.kind() == "number" => {}
                    ">" | ">>" | ">|" | ">&" | "&>" | "&>>" => simple.targets.push(word(line.text, file)),
                    _ => {}
                }
            }
            // A heredoc without an end is left to the grammar.
            "heredoc_redirect" => parts.extend(inner.into_iter().rev()),
            "heredoc_body" => {
                simple.input.push(Word { place: part.byte_range(), ..Word::plain(source(line.text, part)) });
                before.extend(inner.into_iter().map(plain));
            }
            _ if is_word(&part) => {
                simple.words.push(word(line.text, part));
                before.extend((!inner.is_empty()).then(|| plain(part)));
            }
            _ => after.push(plain(part)),
        }
    }
    before.push(Task::Emit(Step::Run(simple)));
    before.extend(after);
    before
}

pub(super) fn source<'a>(line: &'a str, node: Node<'_>) -> &'a str {
    line.get(node.byte_range()).unwrap_or_default()
}
