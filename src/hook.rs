//! `ctxroute hook`: one payload in, one reply or nothing out. It fails open, and never silently.

mod arguments;
mod guard;
mod handoff;
mod judges;
mod notices;
mod run;
mod sheets;
mod snapshot;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

pub use arguments::Arguments;
pub use run::categories;

use crate::catalog::Workspace;
use crate::catalog::places::Places;
use crate::catalog::project::Project;
use crate::gauge::Gauge;
use crate::harness::payload::Payload;
use crate::harness::{self, Decoded, Harness, Reply};
use crate::store::journal::Journal;
use crate::store::session::SessionFile;
use crate::words::listed;

/// The smallest output in which a part of a doc has room beside its labels.
const LEAST_BUDGET: usize = 200;

pub fn main(args: &[OsString]) {
    let Some((arguments, complaint)) = Arguments::read(args) else { return };
    let places = Places::from_env(arguments.ctxroute_config.clone());
    let journal = Journal::new(&places.state, &Default::default());
    let Some(harness) = harness::find(&arguments.harness) else {
        let message = format!("unknown harness `{}`; the harnesses are {}", arguments.harness, listed(harness::ids()));
        writeln!(io::stderr(), "ctxroute: {}", crate::text::printable(&message)).ok();
        return journal.error("bad-flag", &message);
    };
    // A panic's own message may quote the user's text.
    std::panic::set_hook(Box::new(|panic| {
        let journal = Journal::new(&Places::from_env(None).state, &Default::default());
        journal.error("panic", &panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    let failure = match catch_unwind(AssertUnwindSafe(|| handle(harness, &arguments, complaint, places))) {
        Ok(Ok(())) => return,
        Ok(Err(bad_payload)) => {
            journal.error("bad-payload", &bad_payload);
            bad_payload
        }
        Err(_) => "an internal error, which is in the journal".into(),
    };
    let reply = Reply { notices: vec![format!("ctxroute: this event was passed over: {failure}")], ..Reply::default() };
    print(harness, "", &reply).ok();
}

fn handle(
    harness: &'static dyn Harness,
    arguments: &Arguments,
    complaint: Option<String>,
    places: Places,
) -> Result<(), String> {
    let Decoded { mut event, name, clues } =
        harness.decode(Payload::read(io::stdin().lock())?, arguments.invocation())?;
    let project = Project::find(harness.project_dir().as_deref(), &event.cwd);
    if arguments.only_in.as_ref().is_some_and(|repository| *repository != project.identity()) {
        return Ok(());
    }
    let workspace = Workspace::open(places, project);
    let configured = workspace.config().budget_injection.map(|budget| budget.0 as usize);
    if let Some(cap) = &mut event.channel.context {
        let budgets = [configured, arguments.budget.filter(|budget| *budget > 0)].into_iter().flatten();
        cap.size = budgets.fold(cap.size, usize::min).max(LEAST_BUDGET);
    }
    let journal = Journal::new(workspace.state_dir(), &workspace.config().logging);
    let complaints = complaint.into_iter().map(|message| notices::Complaint::new("bad-flag", message)).collect();
    let file = &SessionFile::new(workspace.state_dir(), &event.session);
    let gauge =
        Gauge { harness, workspace: &workspace, clues: &clues, in_subagent: event.agent.is_some(), session: file };
    run::Run {
        harness,
        event_name: &name,
        event: &event,
        frame: arguments.frame,
        workspace: &workspace,
        gauge,
        file,
        journal,
    }
    .go(complaints);
    Ok(())
}

fn print(harness: &dyn Harness, event_name: &str, reply: &Reply) -> io::Result<()> {
    let Some(output) = harness.encode(event_name, reply) else { return Ok(()) };
    let text = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
    io::stdout().lock().write_all((text + "\n").as_bytes())
}
