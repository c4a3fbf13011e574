//! Serves a harness's http hooks. Other users and web pages can reach a loopback port, so each request needs the token.

use std::convert::Infallible;
use std::ffi::OsString;
use std::io::{self, Write};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use http_body_util::{BodyExt, Full, Limited};
use hyper::body::{Bytes, Incoming};
use hyper::header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue, ORIGIN};
use hyper::server::conn::http1;
use hyper::{Method, Request, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use sha2::{Digest, Sha256};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;

use super::resident::Resident;
use crate::engine::judges::{JudgeResult, JudgeRun};
use crate::harness::handlers::HTTP_PATH;
use crate::harness::payload::Head;
use crate::hook;
use crate::limits::PAYLOAD_BYTES;
use crate::store::server::ServerFiles;

/// How long a client may take for a request's head, for its body, and for reading the reply.
const PATIENCE: Duration = Duration::from_secs(5);
/// The longest time of a connection. A check may run for most of it.
const LONGEST: Duration = Duration::from_secs(600);
const MOST_CONNECTIONS: usize = 256;
/// The path to which the JavaScript ctxroute's handlers post.
const OLD_PATH: &str = "/pretool";

/// Serves `listener` on a thread of its own.
pub fn start(resident: Arc<Resident>, listener: std::net::TcpListener, files: ServerFiles) -> io::Result<()> {
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_io().enable_time().thread_stack_size(super::STACK_BYTES).build()?;
    listener.set_nonblocking(true)?;
    let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
    let accept = async move {
        let room = Arc::new(Semaphore::new(MOST_CONNECTIONS));
        while let Ok(place) = room.clone().acquire_owned().await {
            match listener.accept().await {
                Ok((stream, _)) => {
                    // The token is read each time, so that a new one counts at once.
                    let (resident, token) = (resident.clone(), files.token());
                    tokio::spawn(async move { (serve(&resident, stream, &token).await, place) });
                }
                Err(error) => {
                    resident.log.failure("accept-failed", &[("route", &"http"), ("error", &error)]);
                    tokio::time::sleep(Duration::from_millis(50)).await;
                }
            }
        }
    };
    std::thread::Builder::new().spawn(move || runtime.block_on(accept)).map(drop)
}

/// Serves the one request of a connection. Its clean end is the sign that the reply has gone out.
async fn serve(resident: &Arc<Resident>, stream: TcpStream, token: &str) {
    let (has_gone_out, sign) = mpsc::channel();
    let sign = std::sync::Mutex::new(Some(sign));
    let service = hyper::service::service_fn(|request| {
        let sign = super::resident::locked(&sign).take();
        async move {
            let (status, body) = match respond(resident, request, token, sign).await {
                Ok(reply) => (StatusCode::OK, reply),
                Err((status, cause)) => {
                    resident.log.failure("refused", &[("route", &"http"), ("cause", &cause)]);
                    (status, serde_json::json!({"error": cause}).to_string().into())
                }
            };
            let mut response = Response::new(Full::new(body));
            *response.status_mut() = status;
            response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
            Ok::<_, Infallible>(response)
        }
    });
    let mut settings = http1::Builder::new();
    settings.keep_alive(false).timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(64 << 10);
    if let Ok(Ok(())) = timeout(LONGEST, settings.serve_connection(TokioIo::new(stream), service)).await {
        has_gone_out.send(()).ok();
    }
}

/// The reply to a request, or the status and the cause of its refusal.
async fn respond(
    resident: &Arc<Resident>,
    request: Request<Incoming>,
    token: &str,
    sign: Option<mpsc::Receiver<()>>,
) -> Result<Bytes, (StatusCode, &'static str)> {
    let (head, body) = request.into_parts();
    // Hashes are compared, so that the time of a refusal says nothing of the token.
    let is_right = |given| !token.is_empty() && Sha256::digest(given) == Sha256::digest(format!("Bearer {token}"));
    let has_token = head.headers.get(AUTHORIZATION).is_some_and(is_right);
    if head.headers.contains_key(AUTHORIZATION) && !head.headers.contains_key(ORIGIN) {
        resident.has_met_wrong_token.store(!has_token, Relaxed);
    }
    match () {
        _ if head.headers.contains_key(ORIGIN) => return Err((StatusCode::FORBIDDEN, "from-browser")),
        _ if !has_token => return Err((StatusCode::UNAUTHORIZED, "bad-token")),
        _ if head.method != Method::POST || ![HTTP_PATH, OLD_PATH].contains(&head.uri.path()) => {
            return Err((StatusCode::NOT_FOUND, "unknown-path"));
        }
        _ => {}
    }
    let read = timeout(PATIENCE, Limited::new(body, PAYLOAD_BYTES).collect()).await;
    let payload = read.map_err(|_| (StatusCode::REQUEST_TIMEOUT, "too-slow"))?;
    let payload = payload.map_err(|_| (StatusCode::PAYLOAD_TOO_LARGE, "too-large-or-cut"))?.to_bytes();
    let pairs = head.uri.query().unwrap_or_default().split('&').filter_map(|pair| pair.split_once('='));
    let flags = pairs
        .filter(|(name, _)| ["frame", "harness", "budget"].contains(name))
        .map(|(name, value)| format!("--{name}={value}"));
    let args: Vec<OsString> = ["hook".to_owned()].into_iter().chain(flags).map(Into::into).collect();

    let (resident, (reply, replied)) = (resident.clone(), oneshot::channel());
    tokio::task::spawn_blocking(move || {
        let env = resident.environment(&Head::of(&payload), None);
        let runner = |runs: &[JudgeRun]| match runs.iter().all(|run| run.is_check) {
            true => hook::run_programs(&env, runs),
            false => vec![JudgeResult::Broken("no judge runs for an http hook".into()); runs.len()],
        };
        resident.answer("http", (&env, &args, &payload), &mut Body { reply: Some(reply), sign }, &runner);
    });
    Ok(replied.await.ok().filter(|text| text.starts_with(b"{")).unwrap_or(Bytes::from_static(b"{}")))
}

/// The body of a response. Writing it returns only once it has gone out, so that no state is committed before.
struct Body {
    reply: Option<oneshot::Sender<Bytes>>,
    sign: Option<mpsc::Receiver<()>>,
}

impl Write for Body {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let is_taken = self.reply.take().is_some_and(|reply| reply.send(Bytes::copy_from_slice(text)).is_ok());
        let has_gone_out = is_taken && self.sign.take().is_some_and(|sign| sign.recv_timeout(PATIENCE).is_ok());
        if has_gone_out { Ok(text.len()) } else { Err(io::Error::other("the client has gone away")) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
