//! Hands a run of the hook to the server, and does it in this process whenever the server does not.

use std::borrow::Cow;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::process::Stdio;
use std::sync::Arc;
use std::time::Duration;

use super::log::ServerLog;
use super::protocol::{self, Request, Status, joined, receive, reply};
use crate::engine::judges::JudgeRun;
use crate::harness::wiring::SERVER_FLAG;
use crate::hook::{self, Services};
use crate::limits::PAYLOAD_BYTES;
use crate::platform::{self, Env, LocalStream};
use crate::store::server::ServerFiles;
use crate::workspace::user_dirs::UserDirs;

/// How long the server may stay silent before it counts as stuck. That is over its longest wait for a session's lock,
/// and it sends a message each second while it waits for another hook's check.
const PATIENCE: Duration = Duration::from_secs(6);
/// The line by which a server that a client has started says that it, or another, is listening.
pub const READY: &str = "ready";

fn connect(files: &ServerFiles) -> io::Result<BufReader<LocalStream>> {
    let stream = LocalStream::connect(files.socket())?;
    stream.set_read_timeout(Some(PATIENCE))?;
    stream.set_write_timeout(Some(PATIENCE))?;
    Ok(BufReader::new(stream))
}

/// Answers one event of a harness. Whatever becomes of the server, the reply is the one that this process would give.
pub fn run_hook(env: &Arc<Env>, args: &[OsString], input: &mut dyn Read, output: &mut dyn Write) {
    let state = UserDirs::new(env, None).state;
    let (files, is_wanted) = (ServerFiles::of(&state), args.iter().any(|arg| arg == SERVER_FLAG.trim()));
    // Help is printed without a payload.
    if !(is_wanted || files.socket().exists()) || args.iter().any(|arg| arg == "--help" || arg == "-h") {
        return hook::handle(env, args, input, output, &Services::default());
    }
    let (mut payload, mut printed) = (Vec::with_capacity(4096), None);
    input.take(PAYLOAD_BYTES as u64 + 1).read_to_end(&mut payload).ok();
    let mut hand_over = |printed: &mut Option<Printed>| {
        let relayed = connect(&files).and_then(|server| relay(server, (env, args, &payload), output, printed));
        if relayed.as_ref().is_err_and(|error| [ErrorKind::WouldBlock, ErrorKind::TimedOut].contains(&error.kind())) {
            // It may hold the session's lock, and would cost every later call this wait.
            kill(&files);
            ServerLog::new(&state, &Default::default()).event("stall", &[("action", &"killed")]);
        }
        relayed.ok()
    };
    let (mut last, mut problem) = (hand_over(&mut printed), None);
    if last.is_none() && is_wanted {
        problem = start(env).err().map(|why| format!("the server cannot be started: {why}"));
        // The new server needs this session's variables for the http requests that follow.
        if problem.is_none() && printed.is_none() {
            last = hand_over(&mut printed);
        }
    }
    if last == Some(reply::OTHER_BUILD) && is_wanted {
        problem = Some("the server is another build of ctxroute, and may miss docs after a call".into());
    }
    if last != Some(reply::DONE) {
        let problem = problem.map(|what| format!("{what}. Run `ctxroute doctor`"));
        let output = printed.as_mut().map_or(output, |printed| printed);
        hook::handle(env, args, &mut &payload[..], output, &Services { problem, ..Services::default() });
    }
}

/// Kills the process that has last taken the server's lock, if it lives.
fn kill(files: &ServerFiles) {
    let name = std::fs::read_to_string(files.process()).ok().filter(|name| !platform::has_ended(name));
    name.and_then(|name| name.split(':').next()?.parse().ok()).into_iter().for_each(platform::kill);
}

/// The reply of a server that has died since, perhaps before it committed the state that goes with that reply.
///
/// The event is then decided again with this as the output. Writing that same reply succeeds, and the state is committed.
/// Any other reply shows that the server had committed, so writing it fails, and the state stays as it is.
struct Printed(Vec<u8>);

impl Write for Printed {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        if text == self.0 { Ok(text.len()) } else { Err(io::Error::other("the server has sent one before it ended")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Has the server decide the event. Returns the kind of its last message.
fn relay(
    mut server: BufReader<LocalStream>,
    (env, args, payload): (&Env, &[OsString], &[u8]),
    output: &mut dyn Write,
    printed: &mut Option<Printed>,
) -> io::Result<u8> {
    // A path that is not Unicode cannot be sent.
    let Ok(request) = postcard::to_allocvec(&Request { env: Cow::Borrowed(env), args: args.into() }) else {
        return Ok(reply::DECLINED);
    };
    server.get_mut().write_all(&joined(&[protocol::hook_greeting(env.build()).as_bytes(), &request, payload]))?;
    loop {
        let answer = match receive(&mut server)?.split_first() {
            Some((&reply::PRINT, text)) => {
                *printed = Some(Printed(text.to_vec()));
                // If the text cannot be printed, the connection ends, and the server commits nothing.
                if output.write_all(text).and_then(|()| output.flush()).is_err() {
                    return Ok(reply::DONE);
                }
                Vec::new()
            }
            Some((&reply::RUN, runs)) => {
                serde_json::to_vec(&hook::run_programs(env, &serde_json::from_slice::<Vec<JudgeRun>>(runs)?))?
            }
            last => return Ok(last.map_or(reply::DECLINED, |(kind, _)| *kind)),
        };
        server.get_mut().write_all(&joined(&[&answer]))?;
    }
}

/// Starts a server that outlives this process, and waits until one is listening. An error says why none is.
pub fn start(env: &Env) -> Result<(), String> {
    let mut command = env.command(env.program.as_ref().ok_or("this program cannot be found")?);
    // It must not keep the project's folder in use.
    let dirs = UserDirs::new(env, None);
    if let Some(top) = dirs.state.ancestors().last().filter(|_| dirs.are_absolute()) {
        command.current_dir(top);
    }
    command.args(["serve", "--detach"]).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null());
    let output = platform::without_terminal(&mut command).spawn().map_err(|error| error.to_string())?.stdout.take();
    match output.and_then(|output| BufReader::new(output).lines().next()?.ok()) {
        Some(line) if line == READY => Ok(()),
        line => Err(line.unwrap_or("it has ended at once".into())),
    }
}

fn ask(files: &ServerFiles, greeting: &str) -> Option<Status> {
    let mut server = connect(files).ok()?;
    server.get_mut().write_all(&joined(&[greeting.as_bytes()])).ok()?;
    serde_json::from_slice(&receive(&mut server).ok()?).ok()
}

/// `None` if no server answers.
pub fn status(files: &ServerFiles) -> Option<Status> {
    ask(files, protocol::STATUS)
}

/// Has the server leave, and waits until it has. One that does not answer is killed. Returns whether one was running.
pub fn stop(files: &ServerFiles) -> bool {
    let is_locked = || std::fs::File::open(files.lock()).is_ok_and(|file| file.try_lock().is_err());
    let process = || std::fs::read_to_string(files.process()).ok();
    if !is_locked() {
        return false;
    }
    let running = process();
    if ask(files, protocol::STOP).is_none() && is_locked() && process() == running {
        kill(files);
    }
    platform::wait_while(PATIENCE, || is_locked() && process() == running);
    true
}
