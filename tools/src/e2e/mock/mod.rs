//! A scripted model behind an HTTP server on loopback.

mod model;

use std::path::Path;
use std::sync::Arc;
use std::thread::{self, JoinHandle};

use anyhow::{Context, Result, anyhow};
use serde_json::Value;
use tiny_http::{Header, Response, Server};

use super::run::Request;
use super::script::{Script, Step};
use crate::sandbox::Sandbox;
use model::Model;

/// The wire format of a model API, with the tools that one harness offers through it.
pub trait Api: Sync {
    /// The path that takes requests. Any other gets a 404.
    fn path(&self) -> &'static str;

    /// The part of a request that the model reads as the conversation.
    fn conversation<'a>(&self, body: &'a Value) -> Vec<&'a Value>;

    fn purpose<'a>(&self, body: &'a Value) -> Purpose<'a>;

    /// The server-sent events that play `step`. `number` is unique to the request.
    fn events(&self, step: &Step, number: usize, body: &Value, project: &Path) -> Vec<Value>;
}

/// Why a request was sent.
pub enum Purpose<'a> {
    /// An agent wants its next step. A subagent's task is in one of these messages.
    Step(Vec<&'a Value>),
    Compaction,
    /// The script has no say in the reply.
    Aside(Step),
}

/// A running server, which stops when this is dropped.
pub struct Mock {
    pub url: String,
    server: Arc<Server>,
    thread: Option<JoinHandle<Result<Vec<Request>>>>,
}

impl Mock {
    pub fn start(api: &'static dyn Api, script: &Script, sandbox: &Sandbox) -> Result<Self> {
        let server = Arc::new(Server::http("127.0.0.1:0").map_err(anyhow::Error::from_boxed)?);
        let model = Model::new(api, script, sandbox)?;
        let serving = Arc::clone(&server);
        Ok(Self {
            url: format!("http://{}", server.server_addr()),
            server,
            thread: Some(thread::spawn(move || serve(&serving, api, model))),
        })
    }

    /// Stops the server and returns the requests. A step that was never played is an error.
    pub fn finish(mut self) -> Result<Vec<Request>> {
        self.server.unblock();
        let thread = self.thread.take().context("the mock has stopped")?;
        thread.join().map_err(|_| anyhow!("the mock panicked"))?
    }
}

impl Drop for Mock {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(server: &Server, api: &dyn Api, mut model: Model) -> Result<Vec<Request>> {
    let event_stream: Header = "content-type: text/event-stream".parse().map_err(|()| anyhow!("bad header"))?;
    for mut request in server.incoming_requests() {
        if request.url().split('?').next() != Some(api.path()) {
            request.respond(Response::empty(404))?;
            continue;
        }
        let body = std::io::read_to_string(request.as_reader())?;
        let mut stream = String::new();
        for event in model.answer(serde_json::from_str(&body)?)? {
            let name = event["type"].as_str().context("an event has no type")?;
            stream += &format!("event: {name}\ndata: {event}\n\n");
        }
        request.respond(Response::from_string(stream).with_header(event_stream.clone()))?;
    }
    model.finish()
}
