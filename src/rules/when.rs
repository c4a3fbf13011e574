//! Decides `when` and `category`: who is acting, and under what circumstances.

use super::ContextView;
use super::matcher::Matcher;
use super::place::Place;
use super::world::Checkout;
use crate::facts::arguments::Arguments;
use crate::facts::commands::Command;
use crate::lang::category::{Category, Circumstance, Trait};
use crate::os_path::native;
use crate::text::wildcard;

/// Whether the context fits all the groups of names, for one place of its event.
pub fn holds(category: &Category, matcher: Matcher<'_>, place: &Place<'_>, context: &ContextView<'_>) -> bool {
    let agent = context.agent;
    // Where it is not known whether the context carries a name, neither form of the term holds.
    let carries = |name: &Trait| match name {
        Trait::Main => Some(agent.is_main()),
        Trait::Subagent => Some(!agent.is_main()),
        Trait::Type(_) if agent.is_main() => Some(false),
        Trait::Type(wanted) => agent.kind.as_ref().map(|kind| kind == wanted),
        Trait::Free(wanted) => Some(context.categories.contains(wanted)),
        Trait::Circumstance(_, _, whole) if context.categories.contains(whole) => Some(true),
        Trait::Circumstance(kind, value, _) => is_so(*kind, value, matcher, place, context),
    };
    category.0.iter().all(|group| {
        let mut positive = group.iter().filter(|term| !term.negated).peekable();
        (positive.peek().is_none() || positive.any(|term| carries(&term.name) == Some(true)))
            && group.iter().filter(|term| term.negated).all(|term| carries(&term.name) == Some(false))
    })
}

fn is_so(
    kind: Circumstance,
    value: &str,
    matcher: Matcher<'_>,
    place: &Place<'_>,
    context: &ContextView<'_>,
) -> Option<bool> {
    let (facts, world) = (matcher.facts, context.world);
    let folder = place.command.map_or(&*facts.event.cwd, |command| facts.folder_of(command));
    let checkout = || world.checkout(place.file.as_deref().unwrap_or(folder));
    Some(match kind {
        Circumstance::Branch => {
            let Checkout { top, branch, .. } = checkout()?;
            let switched =
                facts.commands.list[..place.command.unwrap_or(0)].iter().enumerate().rev().find_map(|(at, command)| {
                    let folder = facts.folder_of(at);
                    let named = switch(command, |name| world.exists(&folder.join(name)))?;
                    world.checkout(folder).is_some_and(|it| it.top == top).then_some(named)
                });
            wildcard(value, &switched.unwrap_or(branch)?)
        }
        Circumstance::Checkout => checkout()?.is_linked? == (value == "linked"),
        Circumstance::Exists => world.exists(&matcher.root.bases.first()?.join(native(value))),
        Circumstance::Variable => match value.split_once('=') {
            Some((name, wanted)) => world.variable(name).is_some_and(|own| own == wanted),
            None => world.variable(value).is_some_and(|own| !own.is_empty()),
        },
        Circumstance::Harness => world.harness()?.eq_ignore_ascii_case(value),
        Circumstance::Model => wildcard(&value.to_lowercase(), &world.model()?.to_lowercase()),
    })
}

/// The branch that a command checks out. The outer `None` is a command that checks out none, and the inner one a branch
/// that is not known.
fn switch(command: &Command, is_path: impl Fn(&str) -> bool) -> Option<Option<String>> {
    let subcommand = command.simple.words.get(command.known.length - 1).map(|word| word.text.as_str());
    let subcommand = subcommand
        .filter(|it| command.program() == "git" && !command.is_remote && ["switch", "checkout"].contains(it))?;
    let (words, arguments) = (command.own_arguments(), Arguments::of(command.own_arguments(), &command.known));
    let created = ["-b", "-B", "-c", "-C", "--orphan"].iter().find_map(|option| arguments.named(option).next()?.value);
    let restores = arguments.dashes.is_some() || arguments.has("-p") || arguments.has("--patch");
    // A file that is to be restored may be gone, and is then known only by its ending.
    let has_ending = |name: &str| name.rsplit_once('.').is_some_and(|it| it.1.chars().all(|c| c.is_ascii_alphabetic()));
    let stays = |name: &str| name == "HEAD" || name.contains(['*', '?', '[']) || has_ending(name) || is_path(name);
    let name = match (created, &arguments.operands[..]) {
        (Some(name), _) => name,
        _ if arguments.has("--detach") => return Some(None),
        (None, [only]) if subcommand == "switch" || !(restores || stays(&words[*only].text)) => &words[*only].text,
        _ => return None,
    };
    let is_known = name != "-" && !name.contains(['$', '`', '@', '~', '^']) && name != "HEAD";
    Some(is_known.then(|| name.to_owned()))
}
