//! Applies `scope`, `exclude` and `keys` to a trigger that has fired.

use super::evidence::Rejection;
use super::matcher::Matcher;
use crate::facts::CWD_KEY;
use crate::facts::values::Value;
use crate::lang::Key;
use crate::lang::hookify::PATCHED_FILES;
use crate::lang::keys::{Keys, Operator, reads};
use crate::lang::rule::{Filters, PatternFilter};

/// The parameter in which the agent says what its shell command is for.
const DESCRIPTION_KEY: &str = "description";

/// The filters that narrow one trigger.
#[derive(Clone, Copy)]
pub struct Narrowing<'a> {
    pub filter: &'a PatternFilter,
    pub keys: Option<&'a Keys>,
    /// The filters from the config's `defaults`. Only `match`, `rules` and `paths` take them.
    pub defaults: Option<&'a Filters>,
    /// The event's folder, if it counts as the parameter `cwd`.
    pub cwd: Option<&'a Value<'a>>,
}

impl<'a> Narrowing<'a> {
    pub fn reads(&self, operator: Operator, key: &str, by_default: bool) -> bool {
        let default = self.defaults.and_then(|defaults| defaults.keys.as_ref()?.of(operator));
        reads(self.keys.and_then(|keys| keys.of(operator)), default, key, by_default)
    }

    /// The parameters among `values`, with the event's folder in the place of any real `cwd`.
    pub fn parameters(&self, values: impl Iterator<Item = &'a Value<'a>>) -> impl Iterator<Item = &'a Value<'a>> {
        let cwd = self.cwd;
        values.filter(move |value| !(cwd.is_some() && value.top && value.key == CWD_KEY)).chain(cwd)
    }

    /// `met` holds the values that made the trigger fire, which `exclude` is tested against whatever `keys` says. With
    /// `is_strict`, `exclude` does not read the agent's description of the call unless `keys` names it.
    pub fn apply(
        self,
        matcher: Matcher<'a>,
        is_strict: bool,
        mut met: Vec<&'a Value<'a>>,
    ) -> Result<(), Rejection<'a>> {
        let seen = |operator| {
            let is_excuse =
                move |value: &Value<'_>| is_strict && operator == Operator::Exclude && value.key == DESCRIPTION_KEY;
            let parameters = self.parameters(matcher.facts.values.iter());
            let patched = matcher.facts.patched.iter().filter(move |_| self.reads(operator, PATCHED_FILES, false));
            parameters
                .filter(move |value| self.reads(operator, value.key, !value.content && !is_excuse(value)))
                .chain(patched)
        };
        let scope = self
            .defaults
            .filter(|_| self.filter.scope.is_empty())
            .map_or(&self.filter.scope, |defaults| &defaults.filter.scope);
        let exclude = self
            .defaults
            .filter(|_| self.filter.exclude.is_empty())
            .map_or(&self.filter.exclude, |defaults| &defaults.filter.exclude);
        matcher.scope(Key::Scope, scope, &seen(Operator::Scope).collect::<Vec<_>>())?;
        met.extend(seen(Operator::Exclude));
        matcher.exclude(Key::Exclude, exclude, &met)
    }
}
