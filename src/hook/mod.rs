//! `ctxroute hook`: reads one payload, and prints one reply or nothing. A failure is reported, and blocks nothing.

mod arguments;
mod context_file;
mod handoff;
mod host;
mod judges;
mod ledger;
mod plugin_failure;
mod reply_writer;
mod saved_file;
mod session_start;
mod sheets;
mod snapshot;
mod usage;

pub use arguments::Arguments;
pub use judges::{run as run_programs, run_one as run_check};

use std::cell::Cell;
use std::ffi::OsString;
use std::io::{self, Read, Write};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Instant;

use host::HookHost;
use reply_writer::ReplyWriter;

use crate::compat::options;
use crate::compat::telemetry::Sink;
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::event::EventKind;
use crate::facts::Facts;
use crate::harness::payload::Payload;
use crate::harness::usage::reader::UsageReader;
use crate::harness::{self, Decoded, claude_code, declared};
use crate::lang::{Code, Problem};
use crate::platform::Env;
use crate::store::journal::Journal;
use crate::store::session::SessionFile;
use crate::words::listed;
use crate::workspace::Workspace;
use crate::workspace::kept::KeptIndexes;
use crate::workspace::project::Project;
use crate::workspace::user_dirs::UserDirs;
use crate::workspace::world::RealWorld;

/// The smallest output in which a part of a doc has room beside its labels.
const LEAST_BUDGET: usize = 200;

/// Runs judges or checks, and returns the result of each.
pub type Runner<'a> = dyn Fn(&[JudgeRun]) -> Vec<JudgeResult> + 'a;

/// What a run of the hook gets from the server, or in its place. The default is for a run that has none.
#[derive(Default)]
pub struct Services<'a> {
    /// The indexes in the server's memory.
    pub kept: Option<Arc<KeptIndexes>>,
    /// Runs programs elsewhere than in this process.
    pub runner: Option<&'a Runner<'a>>,
    /// What is wrong with the server. The user is told at each prompt.
    pub problem: Option<String>,
}

/// Records a panic in the journal. Its message may quote the user's text, so only its place in the source is kept.
pub fn record_panic(env: &Env, panic: &std::panic::PanicHookInfo<'_>) {
    let journal = Journal::new(&UserDirs::new(env, None).state, &Default::default());
    journal.error("panic", &panic.location().map(ToString::to_string).unwrap_or_default());
}

/// Answers the payload on `output`. Whatever goes wrong, the harness gets a reply that it can go on with.
pub fn handle(
    env: &Arc<Env>,
    args: &[OsString],
    payload: &mut dyn Read,
    output: &mut dyn Write,
    services: &Services<'_>,
) {
    let Some((arguments, bad_flag)) = Arguments::read(args) else { return };
    let dirs = UserDirs::new(env, arguments.ctxroute_config.clone());
    let journal = Journal::new(&dirs.state, &Default::default());
    let Some(harness) = harness::find(&arguments.harness) else {
        let message = format!("unknown harness `{}`; the harnesses are {}", arguments.harness, listed(harness::ids()));
        writeln!(io::stderr(), "ctxroute: {}", crate::text::printable(&message)).ok();
        return journal.problem(&Problem::without_place(Code::BadFlag, message));
    };
    let mut writer = ReplyWriter::new(harness, arguments.invocation(env).event.unwrap_or_default(), output);
    let attempt = AssertUnwindSafe(|| answer(env, dirs, &arguments, bad_flag, payload, &mut writer, services));
    let failure = match catch_unwind(attempt) {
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

/// Decodes the payload and has the engine decide its event. An error says why the payload cannot be understood.
fn answer(
    env: &Arc<Env>,
    dirs: UserDirs,
    arguments: &Arguments,
    bad_flag: Option<String>,
    payload: &mut dyn Read,
    writer: &mut ReplyWriter<'_>,
    services: &Services<'_>,
) -> Result<(), String> {
    let (began, payload) = (Instant::now(), Payload::read(payload)?);
    let guest = harness::guest(writer.harness, &payload);
    let harness = guest.unwrap_or(writer.harness);
    let mut decoded = harness.decode(payload, arguments.invocation(env))?;
    (writer.harness, writer.event_name) = (harness, decoded.name.clone());
    let project = Project::find(harness.project_dir(env, &decoded).as_deref(), &decoded.event.cwd);
    if arguments.only_in.as_ref().is_some_and(|repository| *repository != project.identity()) {
        return Ok(());
    }
    let workspace = Workspace { kept: services.kept.clone(), ..Workspace::open(env, dirs, project) };
    if arguments.plugin && claude_code::is_wired_in_settings(&workspace) {
        return Ok(());
    }
    let workspace = &if arguments.plugin { options::applied(workspace) } else { workspace };
    // A harness that has run another's hook sends the same event to its own wiring, if it has any, so leave it to that.
    if guest.is_some_and(|guest| !declared::in_force(guest, workspace).is_empty()) {
        return Ok(());
    }
    plugin_failure::note(&decoded, harness.profile(), workspace);
    let file = &SessionFile::new(workspace.state_dir(), &decoded.event.session);
    if services.kept.is_some() && file.path.with_added_extension("draft").exists() {
        // An http reply goes out before its state is committed, and the next request must not read the old one.
        file.lock().ok();
    }
    harness.complete(&mut decoded, workspace, file);
    let Decoded { mut event, details, .. } = decoded;
    if let Some(cap) = &mut event.channel.context {
        let budgets =
            arguments.budget.filter(|budget| *budget > 0).into_iter().chain([workspace.settings().output_budget]);
        cap.size = budgets.fold(cap.size, usize::min).max(LEAST_BUDGET);
    }
    // Most events of this kind are spare frames with nothing to carry, and need not wait for the lock.
    if matches!(event.kind, EventKind::Other) && !file.read().is_ok_and(|state| state.owes_text(&event.agent.id)) {
        return Ok(());
    }
    let journal = &Journal::new(workspace.state_dir(), &workspace.settings().journal);
    let reader = UsageReader { harness, workspace, details: &details, session: file };
    usage::prepare(&event, reader, journal);
    writer.keep(session_start::introduction(&event, reader).as_slice());
    let is_prompt = matches!(event.kind, EventKind::Prompt(_));
    writer.keep(services.problem.as_ref().filter(|_| is_prompt).map(|it| format!("ctxroute: {it}")).as_slice());
    let bad_flag = bad_flag.map(|message| Problem::without_place(Code::BadFlag, message));
    let sink = Sink::of(workspace);
    writer.keep(sink.as_ref().err().filter(|_| is_prompt).map(|why| format!("ctxroute: {why}")).as_slice());
    let host = HookHost {
        sink: sink.ok().flatten(),
        began,
        writer,
        reader,
        journal,
        categories: workspace.categories(),
        world: RealWorld::new(env, harness.profile().id, || reader.model()),
        bad_flag,
        runner: services.runner,
        reported_window: Cell::default(),
    };
    let facts = Facts::read(&event, &workspace.disk, workspace.hints(harness.profile().project_variable));
    context_file::keep(&event, reader, journal, || crate::engine::drive(&facts, harness.profile().for_engine(), &host));
    session_start::prune(&event, workspace);
    Ok(())
}
