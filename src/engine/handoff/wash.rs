//! Handles the prompts `/wash`, `/handoff` and `/pickup`, and saves the brief that `/wash` asks for.

use serde::{Deserialize, Serialize};

use super::brief::{self, Brief, HEADING};
use super::restart::RESET;
use super::{Effect, Handoff, HandoffStep, arrival};
use crate::engine::Verdict;
use crate::text;
use crate::words::{Word, nearest};

/// The tokens that a brief may always have, however small the context is.
const LEAST_CAP: u64 = 300;
/// How often a reply is sent back for its length, and how often for being no brief.
const MOST_RETURNS: u8 = 2;

words! {
    /// A command of ctxroute's that the user can type as a prompt.
    Command {
        Wash = "wash",
        Handoff = "handoff",
        Pickup = "pickup",
    }
}

words! {
    /// How detailed a brief is to be, which also limits its size. It has nothing to do with the levels of zones.
    Level {
        Light = "light",
        Mid = "mid",
        Detailed = "detailed",
    }
}

/// A brief that the agent has been asked for and has yet to write.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Request {
    level: Level,
    /// The most tokens that the brief may have.
    cap: u64,
    /// The harness's id of the prompt that asked for the brief. Only a reply to that prompt counts.
    turn: Option<String>,
    /// How often the reply has been sent back for its length.
    too_long: u8,
    /// How often the reply has been sent back for being no brief.
    not_a_brief: u8,
}

impl Command {
    /// The command as the user must type it. If they have `taken` its name for one of their own, `$` still reaches it.
    pub fn spelled(self, sigil: char, taken: &[Self]) -> String {
        format!("{}{self}", if taken.contains(&self) { '$' } else { sigil })
    }
}

/// The command that a prompt starts with, after `/` or `$`, and the rest of the prompt.
///
/// After the harness's own `sigil`, a name that the user has `taken` means their command and not ctxroute's.
pub fn command<'p>(prompt: &'p str, sigil: char, taken: &[Command]) -> Option<(Command, &'p str)> {
    let prompt = prompt.trim_start();
    let (name, rest) = first_word(prompt.strip_prefix(['/', '$'])?);
    // A skill that comes with a plugin has the plugin's name before its own.
    if let Some(name) = name.strip_prefix("ctxroute:") {
        return Some((Command::parse(name)?, rest));
    }
    Some((Command::parse(name).filter(|command| !(prompt.starts_with(sigil) && taken.contains(command)))?, rest))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

impl Request {
    pub fn new(step: &HandoffStep<'_, '_>, level: Level) -> Self {
        let percent = match level {
            Level::Light => 1,
            Level::Mid => 3,
            Level::Detailed => 10,
        };
        let cap = (step.tokens() * percent / 100).max(LEAST_CAP);
        Self { level, cap, turn: step.input.event.turn.clone(), too_long: 0, not_a_brief: 0 }
    }

    fn instructions(&self) -> String {
        const PARTS: [&str; 3] = [
            "the goal, the present state and the next step",
            "the constraints, the decisions made and the pitfalls found",
            "the reasons, the history, the test results, the risks and a checklist of what is left",
        ];
        format!(
            "Reply with a brief for the session that will take over with nothing else, and call no tool. Open with the heading \
             `{HEADING}`. Give {}. Name files and commands exactly. Stay under {} tokens, which is about {} characters.",
            PARTS[..=self.level as usize].join("; "),
            self.cap,
            self.cap * 4
        )
    }
}

/// Carries out the command that a prompt starts with, unless the user has a command of their own by that name.
pub fn prompt(handoff: &mut Handoff, step: &mut HandoffStep<'_, '_>, prompt: &str) {
    let Some((command, rest)) = command(prompt, step.input.harness.sigil, &handoff.taken_commands) else { return };
    if command != Command::Wash {
        let session = &step.input.event.session;
        let sheets = arrival::list_of_sheets(step).unwrap_or("No task sheet is active.".into());
        return step.send("ctxroute handoff", format!("This session's id is {session}.\n{sheets}"));
    }
    let answer = match first_word(rest) {
        ("help" | "stats", "") => help(handoff, step),
        ("discard", "") => discard(step),
        ("load", id) if !id.contains(' ') => load(handoff, step, id),
        // With more words it is a note, as in `mind the tests`.
        (word, "") if let Some(meant) = mistyped(word) => {
            let wash = handoff.spell(Command::Wash, step.input.harness.sigil);
            format!("Did you mean `{wash} {meant}`? To pass that word on as a note, type `{wash} mid {word}`.")
        }
        (word, note) => {
            let (level, note) = Level::parse(word).map_or((Level::Mid, rest), |level| (level, note));
            let request = handoff.pending.insert(Request::new(step, level));
            let note = if note.is_empty() { String::new() } else { format!("\nThe user adds: {note}") };
            return step.send("ctxroute wash", request.instructions() + &note);
        }
    };
    step.outcome.verdict = Verdict::Answer(answer);
}

/// The size or the form that a word is nearly, and not quite.
fn mistyped(word: &str) -> Option<&'static str> {
    nearest(word, Level::words().chain(["help", "discard", "load"])).filter(|_| Level::parse(word).is_none())
}

fn help(handoff: &Handoff, step: &HandoffStep<'_, '_>) -> String {
    let (wash, new_session) = (handoff.spell(Command::Wash, step.input.harness.sigil), step.input.harness.new_session);
    let [light, mid, detailed] = [Level::Light, Level::Mid, Level::Detailed].map(|level| Request::new(step, level).cap);
    format!(
        "{wash} [light|mid|detailed] [note]  the agent writes a brief, here of up to {light}, {mid} or {detailed} tokens\n\
         {new_session}  then starts a new session, which has the brief\n\
         {wash} load [id]  puts a brief into this session\n\
         {wash} discard  deletes the brief of this session\n\
         `ctxroute brief` in a shell lists and shows them."
    )
}

fn discard(step: &mut HandoffStep<'_, '_>) -> String {
    let own = brief::id_of(&step.input.event.session);
    match step.input.handoff.briefs.iter().find(|brief| brief.id == own && brief.delivered.is_none()) {
        Some(brief) => {
            step.outcome.effects.push(Effect::Discard(own));
            format!("Discarded the brief {}.", brief.summary(step.input.now))
        }
        None => "This session has no brief waiting. `ctxroute brief discard ID` deletes another's.".into(),
    }
}

fn load(handoff: &mut Handoff, step: &mut HandoffStep<'_, '_>, id: &str) -> String {
    let inputs = step.input.handoff;
    let here = || inputs.briefs.iter().filter(|brief| brief.folder == inputs.folder);
    let mut found: Vec<_> = match id {
        "" => here().filter(|brief| brief.delivered.is_none()).collect(),
        id => inputs.briefs.iter().filter(|brief| brief.id.starts_with(id)).collect(),
    };
    if found.is_empty() && id.is_empty() {
        found = here().collect();
    }
    match found[..] {
        [] => "There is no such brief. `ctxroute brief` lists them.".into(),
        [brief] => {
            arrival::deliver(handoff, step, brief);
            format!("Loaded the brief {}. The agent gets it from your next prompt on.", brief.summary(step.input.now))
        }
        _ => format!("Name one of these:{}", arrival::list_of_briefs(&found, step.input.now)),
    }
}

/// Saves a reply that is a brief, at a stop where the record of the `wash` that may have asked for it is lost. Its
/// first line must be the heading alone, since a reply such as `# Brief summary` would replace a real brief.
pub fn take_unasked_brief(handoff: &mut Handoff, step: &mut HandoffStep<'_, '_>, reply: &str) {
    if reply.trim_start().lines().next().map(str::trim_end) == Some(HEADING) {
        handoff.pending = Some(Request { cap: u64::MAX, ..Request::new(step, Level::Mid) });
        take_brief(handoff, step, reply);
    }
}

/// Saves the reply to a `wash` as a brief. Returns the reason to hold the stop, if the reply is no brief or too long.
pub fn take_brief(handoff: &mut Handoff, step: &mut HandoffStep<'_, '_>, reply: &str) -> Option<String> {
    let mut request = handoff.pending.take().filter(|request| request.turn == step.input.event.turn)?;
    let reply = reply.trim().trim_end_matches(RESET).trim_end();
    let (returns, reason) = if brief::is_one(reply) {
        // A brief that is too long is saved too, since it is better than none if the turn is interrupted.
        let brief = Brief::new(step, reply, handoff.restart.next());
        let (summary, size) = (brief.summary(step.input.now), text::tokens(reply) as u64);
        step.outcome.effects.push(Effect::Save(brief));
        handoff.has_brief = true;
        if size <= request.cap || request.too_long == MOST_RETURNS {
            let over = if size > request.cap {
                format!(", though it is over its cap of {}", request.cap)
            } else {
                String::new()
            };
            let next = if handoff.restart.next().is_some() {
                String::new()
            } else {
                format!(" Type {} to go on from it.", step.input.harness.new_session)
            };
            step.tell(format!("saved the brief {summary}{over}.{next}"));
            return None;
        }
        (&mut request.too_long, format!("That brief has about {size} tokens."))
    } else if request.not_a_brief == MOST_RETURNS {
        step.tell(format!("the last reply did not open with `{HEADING}`, so it was not saved"));
        return None;
    } else {
        (&mut request.not_a_brief, "A brief is needed, and that reply was none.".to_owned())
    };
    *returns += 1;
    Some(format!("{reason} {}", handoff.pending.insert(request).instructions()))
}
