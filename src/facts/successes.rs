//! Which commands of a line are certain to have succeeded: when another one starts, and when the line has succeeded.

use std::collections::HashSet;

use super::shell::Joint;

/// A set of commands, as an index into [`Sets`]. `None` is the empty set.
pub type Set = Option<usize>;

/// The sets of one call. Each is one command or the union of two earlier sets, so a line of any length takes linear room.
#[derive(Clone, Debug, Default)]
pub struct Sets(Vec<Node>);

#[derive(Clone, Copy, Debug)]
enum Node {
    Command(usize),
    Union(usize, usize),
}

impl Sets {
    fn add(&mut self, node: Node) -> Set {
        self.0.push(node);
        Some(self.0.len() - 1)
    }

    pub fn union(&mut self, a: Set, b: Set) -> Set {
        a.zip(b).map_or(a.or(b), |(a, b)| self.add(Node::Union(a, b)))
    }

    pub fn with(&mut self, set: Set, command: usize) -> Set {
        let command = self.add(Node::Command(command));
        self.union(set, command)
    }

    /// The indices of the commands in a set.
    pub fn members(&self, set: Set) -> HashSet<usize> {
        let (mut members, mut seen, mut pending) = (HashSet::new(), HashSet::new(), Vec::from_iter(set));
        while let Some(at) = pending.pop() {
            match self.0[at] {
                Node::Command(command) => drop(members.insert(command)),
                Node::Union(a, b) => pending.extend([a, b].into_iter().filter(|part| seen.insert(*part))),
            }
        }
        members
    }
}

/// The options of a shell that bear on the status of its commands.
#[derive(Clone, Copy, Default)]
pub struct Options {
    exits_on_error: bool,
    fails_pipes: bool,
}

impl Options {
    /// Follows the arguments of `set`, or of a shell.
    pub fn set<'a>(&mut self, words: impl Iterator<Item = &'a str>) {
        let mut is_on = true;
        for word in words {
            match (word, word.strip_prefix(['-', '+']).filter(|letters| !letters.starts_with('-'))) {
                ("pipefail", _) => self.fails_pipes = is_on,
                ("errexit", _) => self.exits_on_error = is_on,
                (_, Some(letters)) => {
                    is_on = word.starts_with('-');
                    self.exits_on_error = if letters.contains('e') { is_on } else { self.exits_on_error };
                }
                _ => {}
            }
        }
    }
}

/// What is certain at one point of a line.
#[derive(Default)]
pub struct Progress {
    /// The commands that have succeeded if the shell has come this far.
    pub given: Set,
    /// The commands that have succeeded if, besides, the last status is 0.
    pub if_ok: Set,
    /// Whether the last command ends the shell with an error, as in `a || exit 1`.
    pub has_exited: bool,
    open: Vec<Open>,
}

/// A list or a pipeline that has not ended yet.
struct Open {
    given: Set,
    /// What has succeeded if the left side of its `||` has.
    left_of_or: Option<Set>,
    /// The earlier commands of the pipeline, if its status is theirs too.
    piped: Set,
}

impl Progress {
    pub fn follow(&mut self, joint: Joint, options: Options, sets: &mut Sets) {
        match (joint, self.open.last_mut()) {
            (Joint::Open, _) => return self.open.push(Open { given: self.given, left_of_or: None, piped: None }),
            (Joint::And, _) => self.given = self.if_ok,
            (Joint::Next, _) if options.exits_on_error => self.given = self.if_ok,
            (Joint::Or, Some(open)) => open.left_of_or = Some(self.if_ok),
            (Joint::Pipe, Some(open)) if options.fails_pipes => open.piped = sets.union(open.piped, self.if_ok),
            (Joint::Close, Some(open)) => {
                self.given = open.left_of_or.filter(|_| self.has_exited).unwrap_or(open.given);
                self.if_ok = if open.left_of_or.is_some() { self.given } else { sets.union(self.if_ok, open.piped) };
                self.open.pop();
                return;
            }
            _ => {}
        }
        self.if_ok = self.given;
    }
}
