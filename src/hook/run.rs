//! One run of the hook: load, lock, decide, print, and only then commit.

use super::notices::{self, Complaint};
use crate::catalog::load::Wanted;
use crate::catalog::{Catalog, Doc, Workspace};
use crate::engine::{self, Input, State};
use crate::event::{Event, Facts, Kind};
use crate::harness::{Harness, Reply};
use crate::platform;
use crate::store::journal::Journal;
use crate::store::session::{self, SessionFile};
use crate::store::versioned::ReadError;

pub struct Run<'a> {
    pub harness: &'static dyn Harness,
    pub event_name: &'a str,
    pub event: &'a Event,
    pub frame: Option<usize>,
    pub workspace: &'a Workspace,
    pub journal: Journal,
}

/// The free `category` names of this session.
pub fn categories() -> Vec<String> {
    let names = std::env::var("CTXROUTE_CATEGORIES").unwrap_or_default();
    names.split(',').map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect()
}

impl Run<'_> {
    pub fn go(&self, mut complaints: Vec<Complaint>) {
        let event = self.event;
        let file = SessionFile::new(self.workspace.state_dir(), &event.session);
        let decides = !matches!(event.kind, Kind::Other);
        if !decides
            && !file.read().is_ok_and(|state| {
                state.contexts.get(event.context()).is_some_and(|context| !context.outbox.is_empty())
            })
        {
            return;
        }
        let facts = Facts::read(event, &self.workspace.places);
        let (catalog, problems) = if decides {
            self.workspace.load(&Wanted::by(event, &facts, self.harness.profile().own_rules))
        } else {
            (Catalog::default(), Vec::new())
        };
        complaints.extend(problems.iter().map(Complaint::from));
        complaints.extend(facts.shortfalls.iter().map(|shortfall| Complaint::new("over-limit", shortfall.clone())));
        let notes = Vec::from_iter(super::guard::note(self.workspace, event, &facts));
        let (categories, now) = (categories(), platform::now().as_secs());
        let input = Input {
            event,
            facts: &facts,
            catalog: &catalog,
            categories: &categories,
            now,
            remembers: true,
            notes: &notes,
            body: &Doc::read_body,
        };
        if let Err(why) = self.with_state(&file, &input, complaints.clone()) {
            complaints.push(Complaint::new(
                "bad-state",
                format!("the session's state in {} {why}; docs may repeat", file.path.display()),
            ));
            self.without_state(&input, complaints);
        }
        if matches!(event.kind, Kind::Start) && event.agent.is_none() && self.frame.is_none_or(|frame| frame == 1) {
            session::prune(self.workspace.state_dir());
            crate::store::prune(&self.workspace.places.cache, crate::store::KEPT_FOR, |path| {
                path.extension().is_some_and(|it| it == "index")
            });
        }
    }

    /// An error means that nothing has been printed.
    fn with_state(&self, file: &SessionFile, input: &Input<'_>, mut complaints: Vec<Complaint>) -> Result<(), String> {
        let lock = file.lock().map_err(|error| format!("cannot be locked: {error}"))?;
        let before = match file.read() {
            Ok(state) => Some(state),
            Err(ReadError::Corrupt) => {
                complaints.push(Complaint::new(
                    "bad-state",
                    format!("the session's state in {} was corrupt, and starts anew", file.path.display()),
                ));
                None
            }
            Err(error) => return Err(error.to_string()),
        };
        let mut state = before.clone().unwrap_or_default();
        let reply = self.reply(&Input { remembers: before.is_some(), ..*input }, &mut state, &mut complaints);
        let staged = (before.as_ref() != Some(&state)).then(|| file.stage(&lock, &state)).transpose();
        let staged = staged.map_err(|error| format!("cannot be written: {error}"))?;
        // A kill between these two repeats a doc, and never loses one.
        if self.print(&reply, &complaints)
            && let Some(Err(error)) = staged.map(|staged| staged.commit())
        {
            self.journal.error("bad-state", &format!("{} cannot be replaced: {error}", file.path.display()));
        }
        Ok(())
    }

    /// Decides as in a fresh context. Each frame then prints the output that falls to its number.
    fn without_state(&self, input: &Input<'_>, mut complaints: Vec<Complaint>) {
        let (input, mut state) = (Input { remembers: false, ..*input }, State::default());
        let mut reply = self.reply(&input, &mut state, &mut complaints);
        for _ in 1..self.frame.unwrap_or(1).min(256) {
            reply = self.reply(&input, &mut state, &mut complaints);
        }
        // With no record of what was told, a complaint rides only on a start or a delivery.
        if reply.context.is_empty() && reply.verdict == engine::Verdict::Pass && !matches!(self.event.kind, Kind::Start)
        {
            reply.notices.clear();
        }
        self.print(&reply, &complaints);
    }

    /// Leaves in `complaints` those that are news.
    fn reply(&self, input: &Input<'_>, state: &mut State, complaints: &mut Vec<Complaint>) -> Reply {
        let outcome = engine::step(input, state);
        complaints.retain(|complaint| state.first_telling(&complaint.message));
        let mut notices = notices::of_complaints(complaints);
        if let Some(delivery) = notices::of_delivery(&outcome) {
            self.journal.debug("delivery", &delivery);
            notices.extend((self.workspace.config().show_notification != Some(false)).then_some(delivery));
        }
        Reply { verdict: outcome.verdict, context: outcome.context, notices }
    }

    fn print(&self, reply: &Reply, complaints: &[Complaint]) -> bool {
        complaints.iter().take(100).for_each(|complaint| self.journal.error(&complaint.code, &complaint.detail));
        let printed = super::print(self.harness, self.event_name, reply);
        printed
            .inspect_err(|error| self.journal.error("bad-stdout", &format!("the reply cannot be written: {error}")))
            .is_ok()
    }
}
