//! The keys `added`, `removed` and `contains`, which are judged with `content` for each file apart.

use crate::selection::Word;

/// What a call does to one file. Each text is a list of lines.
#[derive(Clone)]
pub struct Edit {
    pub file: Word,
    pub on_disk: Vec<Word>,
    pub replaced: Vec<Word>,
    pub written: Vec<Word>,
}

/// The value of one of the keys, with plain texts for patterns. An absent key has none.
#[derive(Clone, Copy, Default)]
pub struct Filter {
    pub scope: &'static [Word],
    pub exclude: &'static [Word],
}

#[derive(Clone, Copy, Default)]
pub struct Keys {
    pub content: Filter,
    pub added: Filter,
    pub removed: Filter,
    pub contains: Filter,
}

impl Filter {
    /// Whether the filter accepts what `new` has beyond `old`.
    fn accepts(&self, new: &[Word], old: &[Word]) -> bool {
        let matches = |lines: &[Word], pattern| lines.iter().map(|line| line.matches(pattern).count()).sum::<usize>();
        let copies = |lines: &[Word], line| lines.iter().filter(|own| *own == line).count();
        let gained: Vec<_> = new.iter().filter(|line| copies(new, *line) > copies(old, *line)).copied().collect();
        (self.scope.is_empty() || self.scope.iter().any(|pattern| matches(new, *pattern) > matches(old, *pattern)))
            && self.exclude.iter().all(|pattern| matches(&gained, *pattern) == 0)
    }
}

impl Keys {
    /// Whether one of the files that have met the trigger passes all the keys.
    pub fn accept<'a>(&self, mut edits: impl Iterator<Item = &'a Edit>) -> bool {
        edits.any(|Edit { on_disk, replaced, written, .. }| {
            self.content.accepts(written, &[])
                && self.added.accepts(written, replaced)
                && self.removed.accepts(replaced, written)
                && self.contains.accepts(on_disk, &[])
        })
    }
}
