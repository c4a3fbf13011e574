//! Finds the heredocs of a line without the parser, which misreads much of what may follow a marker, as in
//! `cat <<E 2>&1 | tail`, and takes quadratic time on a long line of a body.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

/// One heredoc, by its bytes in the line.
#[derive(Clone, Debug)]
pub struct Heredoc {
    /// The `<<` or `<<-`.
    pub operator: Range<usize>,
    pub body: Range<usize>,
    /// Where the line that ends it ends.
    pub end: usize,
    /// Whether its marker has no quotes, so that the shell expands its body.
    pub is_expanded: bool,
}

impl Heredoc {
    /// The body as its command gets it. After `<<-` the shell drops the tabs that its lines start with.
    pub fn text(&self, line: &str) -> String {
        let dropped: &[_] = if line[self.operator.clone()].ends_with('-') { &['\t'] } else { &[] };
        line[self.body.clone()].split_inclusive('\n').map(|line| line.trim_start_matches(dropped)).collect()
    }
}

/// The marker that a line would end a heredoc with.
fn as_marker(line: &str) -> &str {
    line.trim_start_matches('\t').trim_end_matches(['\r', '\n'])
}

/// What looks like a heredoc: a `<<WORD` that a line of that word follows. Some may be in quotes or in a comment.
pub fn candidates(text: &str) -> Vec<Heredoc> {
    if !text.contains("<<") {
        return Vec::new();
    }
    let lines = || text.split_inclusive('\n').map(|line| (line.as_ptr().addr() - text.as_ptr().addr(), line));
    let last_places: HashMap<_, _> = lines().map(|(start, line)| (as_marker(line), start)).collect();
    let (mut found, mut awaited, mut body) = (Vec::new(), VecDeque::<(String, Heredoc)>::new(), None);
    for (start, line) in lines() {
        let end = start + line.len();
        if let Some(body_start) = body {
            if let Some((_, heredoc)) = awaited.pop_front_if(|(marker, _)| marker == as_marker(line)) {
                found.push(Heredoc { body: body_start..start, end, ..heredoc });
                body = (!awaited.is_empty()).then_some(end);
            }
            continue;
        }
        for (at, _) in line.match_indices("<<").filter(|(at, _)| !line[at + 2..].starts_with('<')) {
            let length = if line[at + 2..].starts_with('-') { 3 } else { 2 };
            let typed =
                line[at + length..].trim_start().split(|c: char| c.is_whitespace() || ";|&<>()".contains(c)).next();
            let marker = typed.unwrap_or_default().replace(['"', '\'', '\\'], "");
            if !marker.is_empty() && last_places.get(&*marker).is_some_and(|last| *last > start) {
                let (operator, is_expanded) = (start + at..start + at + length, typed == Some(&marker));
                awaited.push_back((marker, Heredoc { operator, body: 0..0, end, is_expanded }));
            }
        }
        body = (!awaited.is_empty() && !line.ends_with("\\\n")).then_some(end);
    }
    found
}

/// The commands that the shell runs to expand a body, as one line in which each is a subshell.
pub fn substitutions(body: &str) -> String {
    let (mut line, mut bytes) = (String::new(), body.bytes().enumerate().peekable());
    while let Some((at, byte)) = bytes.next() {
        let (start, end) = match byte {
            b'\\' => (0, bytes.next().and(None)),
            b'`' => (at + 1, bytes.find(|(_, byte)| *byte == b'`')),
            b'$' if bytes.next_if(|(_, next)| *next == b'(').is_some() => {
                let mut depth = 1;
                let closes = |(_, byte): &(usize, u8)| {
                    depth += i32::from(*byte == b'(') - i32::from(*byte == b')');
                    depth == 0
                };
                (at + 2, bytes.find(closes))
            }
            _ => continue,
        };
        let is_arithmetic = |text: &&str| text.starts_with('(') && text.ends_with(')');
        line.extend(
            end.map(|(end, _)| &body[start..end]).filter(|it| !is_arithmetic(it)).map(|it| format!("( {it}\n)\n")),
        );
    }
    line
}
