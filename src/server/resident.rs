//! What all threads of the server share, and the one way in which each has an event decided.

use std::ffi::OsString;
use std::io::Write;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::{Duration, Instant};

use indexmap::IndexMap;

use super::log::ServerLog;
use super::protocol::{Status, build_name};
use crate::harness::payload::Head;
use crate::harness::{self, Moment};
use crate::hook::{self, Runner, Services};
use crate::platform::{self, Env};
use crate::workspace::kept::KeptIndexes;

/// How many sessions the server knows the environment of.
const MOST_SESSIONS: usize = 256;
/// A request that takes this long is logged.
const STALL: Duration = Duration::from_secs(2);
const WRONG_TOKEN: &str = "the server has refused a hook's token, so the ends of its calls count for nothing. Run `ctxroute init` in each wired project";

/// The state of a running server. None of it is needed for a decision, so the server may be killed at any time.
pub struct Resident {
    pub env: Arc<Env>,
    /// The build of the executable when the server started.
    pub build: u64,
    pub log: ServerLog,
    /// Where it takes http requests, or why it takes none.
    pub http: Mutex<Result<String, String>>,
    /// Whether the last http request that had a token had a wrong one.
    pub has_met_wrong_token: AtomicBool,
    /// Why it is to leave, once it is.
    pub exit: OnceLock<&'static str>,
    /// The thread that waits for that.
    main: std::thread::Thread,
    kept: Arc<KeptIndexes>,
    /// The sessions whose commands have come by the socket. The one that was last heard of comes last.
    sessions: Mutex<IndexMap<String, Session>>,
    requests: AtomicU64,
    active: AtomicUsize,
    last_end: Mutex<Instant>,
}

/// What an http request does not say of its session.
struct Session {
    env: Arc<Env>,
    /// Whether a call has begun whose end is yet to be posted.
    has_open_call: bool,
}

/// Locks a value that is sound even if a thread has panicked with it.
pub fn locked<T>(value: &Mutex<T>) -> MutexGuard<'_, T> {
    value.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Resident {
    pub fn new(env: &Arc<Env>, log: ServerLog, http: Result<String, String>) -> Self {
        let (exit, kept, sessions, requests, active) = Default::default();
        let (main, last_end) = (std::thread::current(), Mutex::new(Instant::now()));
        Self {
            env: env.clone(),
            build: env.build(),
            log,
            http: Mutex::new(http),
            has_met_wrong_token: false.into(),
            exit,
            main,
            kept,
            sessions,
            requests,
            active,
            last_end,
        }
    }

    pub fn leave(&self, cause: &'static str) {
        self.exit.get_or_init(|| cause);
        self.main.unpark();
    }

    pub fn status(&self) -> Status {
        let http = locked(&self.http).clone();
        Status {
            process: std::process::id(),
            version: env!("CARGO_PKG_VERSION").into(),
            build: build_name(self.build),
            address: http.clone().ok(),
            problem: http.err(),
            requests: self.requests.load(Relaxed),
        }
    }

    pub fn is_busy(&self) -> bool {
        self.active.load(Relaxed) > 0
    }

    /// Whether no request has come for so long. A call that runs, or waits for the user's answer, keeps the server from
    /// being idle while its harness lives, since the call's end could not be posted otherwise.
    pub fn is_idle_for(&self, time: Duration) -> bool {
        let is_alive = |env: &Env| {
            harness::DEFAULT.process(env).is_some_and(|id| !platform::has_ended(&platform::process_name(id)))
        };
        let is_awaited = || locked(&self.sessions).values().any(|it| it.has_open_call && is_alive(&it.env));
        !self.is_busy() && locked(&self.last_end).elapsed() > time && !is_awaited()
    }

    /// Notes an event of a session, and returns the environment to decide it in. Only a command brings its `own`.
    pub fn environment(&self, head: &Head, own: Option<Arc<Env>>) -> Arc<Env> {
        let mut sessions = locked(&self.sessions);
        let (before, was_open) = sessions.shift_remove(&head.session).map(|it| (it.env, it.has_open_call)).unzip();
        let Some(env) = own.or(before) else {
            // The server has the variables of whichever session has started it, and those are not this one's.
            let of_session = |name: &OsString| {
                let mut profiles = harness::ALL.iter().map(|it| it.profile());
                name == "CTXROUTE_CATEGORIES" || profiles.any(|it| it.project_variable.is_some_and(|own| name == own))
            };
            let variables = self.env.variables.iter().filter(|(name, _)| !of_session(name)).cloned().collect();
            return Arc::new(Env { variables, ..Env::clone(&self.env) });
        };
        // Calls run side by side, so only the end of their batch says that none is left.
        let is_at = |moment| harness::DEFAULT.profile().is_at(&head.event_name, moment);
        let has_open_call =
            is_at(Moment::Before) || (was_open == Some(true) && (is_at(Moment::After) || is_at(Moment::Failure)));
        sessions.insert(head.session.clone(), Session { env: env.clone(), has_open_call });
        if sessions.len() > MOST_SESSIONS {
            sessions.shift_remove_index(0);
        }
        env
    }

    /// Decides one event as the command would. `route` says how it has come, for the log.
    pub fn answer(
        &self,
        route: &str,
        (env, args, payload): (&Arc<Env>, &[OsString], &[u8]),
        output: &mut dyn Write,
        runner: &Runner<'_>,
    ) {
        let began = Instant::now();
        self.active.fetch_add(1, Relaxed);
        let problem = match locked(&self.http).as_ref() {
            Err(why) => Some(format!("the server takes no http requests: {why}. Run `ctxroute doctor`")),
            Ok(_) => self.has_met_wrong_token.load(Relaxed).then(|| WRONG_TOKEN.into()),
        };
        let problem = problem.filter(|_| harness::DEFAULT.process(env).is_some());
        hook::handle(
            env,
            args,
            &mut &payload[..],
            output,
            &Services { kept: Some(self.kept.clone()), runner: Some(runner), problem },
        );
        *locked(&self.last_end) = Instant::now();
        self.requests.fetch_add(1, Relaxed);
        self.active.fetch_sub(1, Relaxed);
        let fields: super::log::Fields<'_> =
            &[("route", &route), ("bytes", &payload.len()), ("ms", &began.elapsed().as_millis())];
        if began.elapsed() > STALL { self.log.event("stall", fields) } else { self.log.debug("request", fields) }
    }
}
