//! `ctxroute hook`: one payload in, one reply or nothing out. It fails open, and never silently.

mod arguments;
mod handoff;
mod implied;
mod judges;
mod notices;
mod reply_writer;
mod run;
mod sheets;
mod snapshot;
mod write_guard;

pub use arguments::Arguments;

use std::ffi::OsString;
use std::io::{self, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};

use reply_writer::ReplyWriter;

use crate::harness::payload::Payload;
use crate::harness::usage::reader::UsageReader;
use crate::harness::{self, Decoded, declared};
use crate::lang::{Code, Problem};
use crate::store::journal::Journal;
use crate::store::session::SessionFile;
use crate::words::listed;
use crate::workspace::Workspace;
use crate::workspace::project::Project;
use crate::workspace::user_dirs::UserDirs;

/// The smallest output in which a part of a doc has room beside its labels.
const LEAST_BUDGET: usize = 200;

pub fn main(args: &[OsString]) {
    let Some((arguments, problem)) = Arguments::read(args) else { return };
    let dirs = UserDirs::from_env(arguments.ctxroute_config.clone());
    let journal = Journal::new(&dirs.state, &Default::default());
    let Some(harness) = harness::find(&arguments.harness) else {
        let message = format!("unknown harness `{}`; the harnesses are {}", arguments.harness, listed(harness::ids()));
        writeln!(io::stderr(), "ctxroute: {}", crate::text::printable(&message)).ok();
        return journal.error("bad-flag", &message);
    };
    // A panic's own message may quote the user's text.
    std::panic::set_hook(Box::new(|panic| {
        let journal = Journal::new(&UserDirs::from_env(None).state, &Default::default());
        journal.error("panic", &panic.location().map(ToString::to_string).unwrap_or_default());
    }));
    let mut writer = ReplyWriter::new(harness, arguments.invocation().event.unwrap_or_default());
    let failure = match catch_unwind(AssertUnwindSafe(|| handle(&mut writer, &arguments, problem, dirs))) {
        Ok(Ok(())) => None,
        Ok(Err(bad_payload)) => {
            journal.error("bad-payload", &bad_payload);
            Some(bad_payload)
        }
        Err(_) => Some("an internal error, which is in the journal".into()),
    };
    writer.keep(failure.map(|failure| format!("ctxroute: this event was passed over: {failure}")).as_slice());
    writer.finish();
}

fn handle(
    writer: &mut ReplyWriter,
    arguments: &Arguments,
    problem: Option<String>,
    dirs: UserDirs,
) -> Result<(), String> {
    let payload = Payload::read(io::stdin().lock())?;
    let guest = harness::guest(writer.harness, &payload);
    let harness = guest.unwrap_or(writer.harness);
    let mut decoded = harness.decode(payload, arguments.invocation())?;
    *writer = ReplyWriter::new(harness, &decoded.name);
    let project = Project::find(harness.project_dir().as_deref(), &decoded.event.cwd);
    if arguments.only_in.as_ref().is_some_and(|repository| *repository != project.identity()) {
        return Ok(());
    }
    let workspace = &Workspace::open(dirs, project);
    // It sends the same event to its own hooks.
    if guest.is_some_and(|guest| !declared::in_force(guest, workspace).is_empty()) {
        return Ok(());
    }
    let file = &SessionFile::new(workspace.state_dir(), &decoded.event.session);
    harness.complete(&mut decoded, workspace, file);
    let Decoded { mut event, details, .. } = decoded;
    let configured = workspace.config().budget_injection.map(|budget| budget.0 as usize);
    if let Some(cap) = &mut event.channel.context {
        let budgets = [configured, arguments.budget.filter(|budget| *budget > 0)].into_iter().flatten();
        cap.size = budgets.fold(cap.size, usize::min).max(LEAST_BUDGET);
    }
    let journal = &Journal::new(workspace.state_dir(), &workspace.config().logging);
    let problems = problem.into_iter().map(|message| Problem::without_place(Code::BadFlag, message)).collect();
    let reader = UsageReader { harness, workspace, details: &details, session: file };
    run::Run { writer, event: &event, is_implied: false, frame: arguments.frame, workspace, reader, file, journal }
        .with_implied(problems);
    Ok(())
}
