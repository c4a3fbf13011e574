//! Prints the one reply of a run of the hook.

use std::cell::{Cell, RefCell};
use std::io::{self, Write};

use crate::engine::Verdict;
use crate::harness::{Harness, Reply, replies};

/// Collects the notices of a run, and writes them with its one reply in the harness's format.
pub struct ReplyWriter<'o> {
    output: RefCell<&'o mut dyn Write>,
    pub harness: &'static dyn Harness,
    /// The harness's name for the event.
    pub event_name: String,
    /// Notices that wait for the reply.
    waiting: RefCell<Vec<String>>,
    has_written: Cell<bool>,
}

impl<'o> ReplyWriter<'o> {
    pub fn new(harness: &'static dyn Harness, event_name: &str, output: &'o mut dyn Write) -> Self {
        Self {
            output: RefCell::new(output),
            harness,
            event_name: event_name.into(),
            waiting: RefCell::default(),
            has_written: Cell::new(false),
        }
    }

    /// Keeps notices for the reply.
    pub fn keep(&self, notices: &[String]) {
        self.waiting.borrow_mut().extend_from_slice(notices);
    }

    /// Writes the reply, with the notices that have been kept for it.
    pub fn write(&self, reply: Reply) -> io::Result<()> {
        let mut reply = Reply { notices: self.waiting.take(), ..reply };
        if let (Verdict::Hold(reason), true) = (&mut reply.verdict, self.harness.profile().echoes_holds) {
            reason.insert_str(0, replies::HOLD_MARK);
        }
        self.has_written.set(true);
        let Some(output) = self.harness.encode(&self.event_name, &reply) else { return Ok(()) };
        let text = output.as_str().map_or_else(|| output.to_string(), str::to_owned);
        let mut output = self.output.borrow_mut();
        output.write_all((text + "\n").as_bytes()).and_then(|()| output.flush())
    }

    /// Writes the default reply if none has been written: notices may be waiting, and some harnesses always need one.
    pub fn finish(&self) {
        if !self.has_written.get() {
            self.write(Reply::default()).ok();
        }
    }
}
