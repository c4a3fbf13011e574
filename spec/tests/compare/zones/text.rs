//! Reads the facts out of a report, whatever its wording.

use ctxroute::lab::Reply;
use ctxroute_spec::zones::usage::UsageState;

use super::walk::same;

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '=').unwrap_or(text.len()))
}

/// Returns the `zone=NAME` or `nearing=NAME` of each report, and what follows it.
pub fn zone_lines(text: &str) -> Vec<(&str, &str)> {
    let lines = text.lines().filter_map(|line| line.strip_prefix("[ctxroute] ")).map(first_word);
    lines.filter(|line| line.0.starts_with("zone=") || line.0.starts_with("nearing=")).collect()
}

/// Returns the zone that each notice names, or all of a notice that names none.
pub fn notices(reply: &Reply) -> Vec<&str> {
    let texts = reply.notices.iter();
    texts.map(|text| text.split_once("the context is ").map_or(&**text, |parts| first_word(parts.1).0)).collect()
}

/// Checks the numbers that `zones.figures` chooses for a report. The percentage must be exact, and tokens may be
/// rounded either way to thousands.
pub fn check_figures(rest: &str, usage: &UsageState, chosen: &[&str]) -> Result<(), String> {
    let figures = rest.strip_prefix(" (").and_then(|rest| rest.split(')').next()).unwrap_or("");
    let numbers = |unit| figures.split([' ', ',']).filter_map(move |word| word.strip_suffix(unit)?.parse::<u64>().ok());
    let shown = |name, value: Option<u64>| value.filter(|_| chosen.contains(&name) && usage.tokens.is_some());
    same("the percentage", numbers('%').collect(), Vec::from_iter(shown("percent", usage.percent())))?;

    let sizes: Vec<_> = [shown("tokens", usage.tokens), shown("window", usage.window)].into_iter().flatten().collect();
    let unrounded = |(index, thousands): (usize, u64)| {
        sizes.get(index).copied().filter(|size| size.abs_diff(thousands * 1_000) < 1_000).unwrap_or(thousands * 1_000)
    };
    same("the tokens", &numbers('k').enumerate().map(unrounded).collect(), &sizes)?;
    same("`estimated`", figures.contains("estimated"), usage.estimated)
}
