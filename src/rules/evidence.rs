//! Why a doc was selected, or why not.

use super::Doc;
use super::doc_settings::DocSettings;
use crate::config::Source;
use crate::facts::values::Value;
use crate::lang::{Key, Pattern, Span};

/// A trigger that fired.
#[derive(Clone, Copy, Debug)]
pub struct Evidence<'a> {
    pub trigger: Trigger,
    /// The pattern or name, as written.
    pub pattern: &'a str,
    pub span: Span,
    /// The fact of the call that met it, and that fact's value.
    pub fact: &'a str,
    pub value: &'a str,
}

words! {
    /// In the order in which a doc's triggers are tried.
    Trigger {
        Match = "match",
        Paths = "paths",
        Prompt = "prompt",
        Servers = "servers",
        Tool = "tool",
        /// An MCP doc is named after its server or tool.
        Name = "name",
        Start = "start",
    }
}

#[derive(Clone, Debug)]
pub struct Hit<'a> {
    pub doc: &'a Doc,
    pub source: Source,
    pub rank: Option<f64>,
    pub evidence: Evidence<'a>,
    pub settings: DocSettings<'a>,
}

#[derive(Clone, Debug)]
pub enum Miss<'a> {
    /// `enabled: false`.
    Disabled,
    /// `inject: never`.
    Silent,
    NoTrigger,
    /// A trigger fired, and then something said no.
    Rejected(Evidence<'a>, Rejection<'a>),
}

#[derive(Clone, Debug)]
pub enum Rejection<'a> {
    /// Every command of the call is git.
    Git,
    /// The path is touched in a way that `access` leaves out.
    Access,
    /// This `!` glob takes the path out.
    Negated(&'a str),
    /// No pattern of this group is met. The key is `scope`, or the narrowing key that holds the group.
    Unmet(Key, &'a [Pattern]),
    /// This pattern is present in this value.
    Excluded(Key, &'a Pattern, &'a str),
    /// The config's target filter drops docs on this call.
    Filtered,
    Category,
    /// The context has not reached the doc's `zone`.
    Zone,
    /// A doc with `response` is decided after the call, and any other before it.
    Phase,
}

impl<'a> Evidence<'a> {
    pub fn new(trigger: Trigger, pattern: &'a str, span: Span, met: &'a Value<'a>) -> Self {
        Self { trigger, pattern, span, fact: met.key, value: &met.text }
    }
}
