//! Gives a written value the type that its key needs. Headers and configs share these conversions.

use super::node::{Entry, Node, Value};
use super::pattern::{TextPattern, split_prefix};
use super::rule::{Enforce, Filters, Name, PatternFilter, Rule};
use super::{Code, Diagnostic, Pattern};
use crate::words::{Word, listed, nearest};

/// A type that can be read from an untyped [`Node`]. The error points at the part of the node that is wrong.
pub trait Lower: Sized {
    fn lower(node: &Node) -> Result<Self, Diagnostic>;
}

/// Lowers a list that may be empty.
impl<T: Lower> Lower for Vec<T> {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        node.items().iter().map(T::lower).collect()
    }
}

/// Lowers a list that must have at least one item.
pub fn some<T: Lower>(node: &Node) -> Result<Vec<T>, Diagnostic> {
    node.some_items()?.iter().map(T::lower).collect()
}

/// Lowers a list of lists. A flat list is one group, and an empty list has no groups.
pub fn groups<T: Lower>(node: &Node) -> Result<Vec<Vec<T>>, Diagnostic> {
    let is_group = |item: &Node| matches!(item.value, Value::List(_));
    match node.items() {
        items if items.iter().all(is_group) => items.iter().map(some).collect(),
        items if items.iter().any(is_group) => Err(node
            .bad("the list mixes groups and single values")
            .help("put brackets around each group, as in `[[a, b], [c]]`")),
        _ => Ok(vec![some(node)?]),
    }
}

/// Lowers a value that must be one of the words `W`.
pub fn word<W: Word>(node: &Node) -> Result<W, Diagnostic> {
    let typed = node.text().unwrap_or_default();
    W::parse(typed).ok_or_else(|| suggest::<W>(node.expected(&format!("one of {}", listed(W::words()))), typed))
}

/// Reads the key of an entry, which must be one of the words `W`.
pub fn field<W: Word>(entry: &Entry) -> Result<W, Diagnostic> {
    W::parse(&entry.key).ok_or_else(|| {
        let unknown = Diagnostic::new(Code::UnknownKey, entry.key_span, format!("unknown key `{}`", entry.key));
        suggest::<W>(unknown.help(format!("the keys are {}", listed(W::words()))), &entry.key)
    })
}

/// Adds "did you mean" to a diagnostic. It also adds a fix if only one word is close to the typo.
fn suggest<W: Word>(diagnostic: Diagnostic, typo: &str) -> Diagnostic {
    match nearest(typo, W::words()) {
        Some(meant) if W::words().filter(|word| nearest(typo, [*word]).is_some()).count() == 1 => {
            diagnostic.help(format!("did you mean `{meant}`?")).replace(typo, meant)
        }
        Some(meant) => diagnostic.help(format!("did you mean `{meant}`?")),
        None => diagnostic,
    }
}

impl Lower for f64 {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let number = match &node.value {
            Value::Number(number) => Some(*number),
            Value::Text(text) => text.parse().ok(),
            _ => None,
        };
        // Adding zero turns -0 into 0, so that the two rank alike.
        number.filter(|number| number.is_finite()).map(|number| number + 0.0).ok_or_else(|| node.expected("a number"))
    }
}

/// Lowers a whole number of at least 1.
pub fn count(node: &Node) -> Result<u64, Diagnostic> {
    match f64::lower(node) {
        Ok(number) if number >= 1.0 && number.fract() == 0.0 => Ok(number as u64),
        _ => Err(node.expected("a whole number of at least 1")),
    }
}

impl Lower for bool {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        match node.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" => Ok(true),
            "false" | "no" => Ok(false),
            _ => Err(node.expected("`true` or `false`")),
        }
    }
}

impl Lower for Enforce {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        match node.text().unwrap_or_default().to_lowercase().as_str() {
            "yes" => Ok(Self::Due),
            "no" => Ok(Self::Off),
            _ => word(node),
        }
    }
}

impl Lower for Name {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        Ok(Self { text: node.text()?.to_owned(), span: node.span })
    }
}

words! {
    /// A key of the map that `content` or `response` may have as its value.
    FilterKey {
        Scope = "scope",
        Exclude = "exclude",
    }
}

/// Lowers the value of `content` or `response`. Patterns without a map around them are short for `scope`.
impl Lower for PatternFilter {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let mut filter = Self::default();
        let scope = |node| groups(node).map(|all| all.into_iter().map(TextPattern::unwrap_all).collect());
        match &node.value {
            Value::Map(entries) if !node.text().is_ok_and(|text| split_prefix(text).0.is_some()) => {
                for entry in entries {
                    match field(entry)? {
                        FilterKey::Scope => filter.scope = scope(&entry.node)?,
                        FilterKey::Exclude => filter.exclude = TextPattern::unwrap_all(Lower::lower(&entry.node)?),
                    }
                }
            }
            _ => filter.scope = scope(node)?,
        }
        if filter.is_empty() { Err(node.bad("there is no pattern")) } else { Ok(filter) }
    }
}

words! {
    /// A key of one entry of `rules`.
    RuleKey {
        Pattern = "pattern",
        Scope = "scope",
        Exclude = "exclude",
        Keys = "keys",
        Rank = "rank",
    }
}

/// Lowers one entry of `rules`.
impl Lower for Rule {
    fn lower(node: &Node) -> Result<Self, Diagnostic> {
        let Value::Map(entries) = &node.value else { return Err(node.expected("a map with a `pattern`")) };
        let (mut pattern, mut filters, mut rank) = (None, Filters::default(), None);
        for entry in entries {
            match field(entry)? {
                RuleKey::Pattern => pattern = Some(Pattern::lower(&entry.node)?),
                RuleKey::Scope => filters.filter.scope = groups(&entry.node)?,
                RuleKey::Exclude => filters.filter.exclude = Lower::lower(&entry.node)?,
                RuleKey::Keys => filters.keys = Some(Lower::lower(&entry.node)?),
                RuleKey::Rank => rank = Some(Lower::lower(&entry.node)?),
            }
        }
        Ok(Self {
            pattern: pattern.ok_or_else(|| node.bad("this entry has no `pattern`"))?,
            filters: Some(filters),
            rank,
        })
    }
}
