//! What a shell line shows of its commands' statuses. It is found by running the line with every choice of them.

use crate::selection::Word;

/// What follows a command: `&&`, `||`, `|`, `;` or `&`.
#[derive(Clone, Copy, PartialEq)]
pub enum Joiner {
    And,
    Or,
    Pipe,
    Then,
    Background,
}

/// A line of simple commands, under `set -e` and `set -o pipefail` or not. The last joiner is `;` or `&`.
#[derive(Clone, Default)]
pub struct Line {
    pub errexit: bool,
    pub pipefail: bool,
    pub commands: Vec<(Word, Joiner)>,
}

/// One way in which a line can go.
struct Execution {
    /// Whether each command has succeeded, or `None` if it has not run.
    results: Vec<Option<bool>>,
    succeeds: bool,
}

impl Line {
    /// Whether the command at `earlier` has succeeded whenever the one at `later` runs.
    pub fn must_succeed(&self, earlier: usize, later: usize) -> bool {
        self.executions().filter(|it| it.results[later].is_some()).all(|it| it.results[earlier] == Some(true))
    }

    /// Whether the command has succeeded whenever the line has.
    pub fn shows(&self, command: usize) -> bool {
        self.executions().filter(|it| it.succeeds).all(|it| it.results[command] == Some(true))
    }

    fn executions(&self) -> impl Iterator<Item = Execution> {
        (0..1_u32 << self.commands.len()).map(|choice| self.execute(|command| choice >> command & 1 == 1))
    }

    fn execute(&self, would_succeed: impl Fn(usize) -> bool) -> Execution {
        let (mut results, mut succeeds) = (vec![None; self.commands.len()], true);
        let (mut start, mut runs) = (0, true);
        for (last, &(_, joiner)) in self.commands.iter().enumerate().filter(|(_, it)| it.1 != Joiner::Pipe) {
            if runs {
                (start..=last).for_each(|command| results[command] = Some(would_succeed(command)));
                succeeds = (if self.pipefail { start } else { last }..=last).all(&would_succeed);
                if self.errexit && !succeeds && joiner == Joiner::Then {
                    break;
                }
            }
            succeeds |= joiner == Joiner::Background;
            runs = match joiner {
                Joiner::And => succeeds,
                Joiner::Or => !succeeds,
                _ => true,
            };
            start = last + 1;
        }
        Execution { results, succeeds }
    }
}
