//! Runs another program, such as a judge or git, with limits on its time and its output.

use std::io::{Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use super::{Env, system};
use crate::limits::{self, CHILD_OUTPUT_BYTES};

/// How long a program's own children may keep its output open once it has exited.
const LINGER: Duration = Duration::from_millis(200);

/// The exit status and the output of a program that has ended by itself.
pub struct Ended {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// A stream that is read in the background, up to one byte past the limit.
struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: thread::JoinHandle<()>,
}

impl Capture {
    fn start(stream: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::new(Mutex::new(Vec::new()));
        let shared = bytes.clone();
        let reader = thread::spawn(move || {
            let (Some(stream), mut chunk) = (stream, [0; 8192]) else { return };
            let mut stream = stream.take(CHILD_OUTPUT_BYTES as u64 + 1);
            while let (Ok(length @ 1..), Ok(mut bytes)) = (stream.read(&mut chunk), shared.lock()) {
                bytes.extend(&chunk[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn overflows(&self) -> bool {
        self.bytes.lock().is_ok_and(|bytes| bytes.len() > CHILD_OUTPUT_BYTES)
    }

    fn text(&self) -> String {
        self.bytes.lock().map(|bytes| crate::text::decode(&bytes).0).unwrap_or_default()
    }
}

/// Runs a command to its end, with `stdin` as its input.
///
/// An error says why there is no result: the program could not start, took too long or printed too much. The program
/// and its children have then been killed.
pub fn run(command: &mut Command, stdin: Vec<u8>, timeout: Duration) -> Result<Ended, String> {
    run_in_group(command, stdin, timeout, None, None)
}

/// Like [`run`], for a program of the user's, which may never end by itself. If this process is killed first, that
/// program and its children are killed too.
pub fn run_watched(env: &Env, command: &mut Command, stdin: Vec<u8>, timeout: Duration) -> Result<Ended, String> {
    let watchdog = system::start_watchdog(env);
    let result = run_in_group(command, stdin, timeout, watchdog.as_ref(), None);
    if let Some(mut watchdog) = watchdog {
        watchdog.kill().and_then(|()| watchdog.wait()).ok();
    }
    result
}

/// Runs a server that would drop its requests if its input ended. The input is closed only once the output so far
/// `is_complete`. Returns the output, or `None` if the server did not then end in time.
pub fn converse(
    command: &mut Command,
    requests: Vec<u8>,
    timeout: Duration,
    is_complete: &dyn Fn(&str) -> bool,
) -> Option<String> {
    run_in_group(command, requests, timeout, None, Some(is_complete)).ok().map(|ended| ended.stdout)
}

fn run_in_group(
    command: &mut Command,
    stdin: Vec<u8>,
    timeout: Duration,
    leader: Option<&Child>,
    is_complete: Option<&dyn Fn(&str) -> bool>,
) -> Result<Ended, String> {
    let program = command.get_program().to_string_lossy().into_owned();
    let spawned =
        system::in_group(command, leader).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| format!("`{program}` cannot be started: {error}"))?;
    let input = child.stdin.take();
    // A program need not read its input, so a thread writes it and a failure is ignored.
    let writer = thread::spawn(move || input.inspect(|mut input| _ = input.write_all(&stdin)));
    // The thread hands the input back, so it is closed once the thread has ended and its handle is dropped.
    let mut writer = is_complete.and(Some(writer));
    let streams = [Capture::start(child.stdout.take()), Capture::start(child.stderr.take())];
    let (began, mut exited) = (Instant::now(), None);
    let result = loop {
        writer.take_if(|_| is_complete.is_some_and(|is_complete| is_complete(&streams[0].text())));
        let is_drained = streams.iter().all(|stream| stream.reader.is_finished());
        exited = exited.or_else(|| Some((child.try_wait().ok()??, Instant::now())));
        match exited {
            _ if streams.iter().any(Capture::overflows) => {
                break Err(format!("its output was cut at the limit of {}", limits::size(CHILD_OUTPUT_BYTES)));
            }
            Some((status, at)) if is_drained || at.elapsed() > LINGER => {
                break Ok(Ended { status, stdout: streams[0].text(), stderr: streams[1].text() });
            }
            None if began.elapsed() > timeout => {
                break Err(format!(
                    "it was stopped after {}",
                    crate::text::counted(timeout.as_secs() as usize, "second")
                ));
            }
            _ => thread::sleep((began.elapsed() / 10).clamp(Duration::from_micros(200), Duration::from_millis(20))),
        }
    };
    if result.is_err() {
        system::kill_group(&mut child, leader);
    }
    result
}
