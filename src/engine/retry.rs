//! The pass that `enforce: true` gives to a retry. It begins once the model has seen the refusal, and soon lapses.

use serde::{Deserialize, Serialize};

use super::state::Context;
use crate::event::{Call, ModelReply};
use crate::text::hash;

/// A pass lapses after this many calls that do not select its doc.
pub const LAPSES_AFTER: u8 = 4;
/// How many refused calls of one reply are remembered.
const MOST_REFUSED: usize = 64;

/// Where one doc stands between its refusal and the retry.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub enum Pass {
    #[default]
    None,
    /// The doc has refused a call of the current reply, and the model has not seen that yet.
    Unseen,
    /// The model has seen the refusal, and has since made this many calls that did not select the doc.
    Open(u8),
    /// The current reply is the retry, and all its calls pass.
    InUse,
}

/// How a [`Pass`] is stored in its doc's record. `denied` alone is an open pass.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
#[serde(default)]
struct Stored {
    denied: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    missed: Option<u8>,
    /// Whether the refusal, or else the retry, is in the current reply.
    #[serde(rename = "inReply", skip_serializing_if = "std::ops::Not::not")]
    is_in_reply: bool,
}

impl From<Stored> for Pass {
    fn from(Stored { denied, missed, is_in_reply }: Stored) -> Self {
        match (denied, is_in_reply) {
            (false, false) => Self::None,
            (true, true) => Self::Unseen,
            (true, false) => Self::Open(missed.unwrap_or(0)),
            (false, true) => Self::InUse,
        }
    }
}

impl From<Pass> for Stored {
    fn from(pass: Pass) -> Self {
        Self {
            denied: matches!(pass, Pass::Unseen | Pass::Open(_)),
            missed: if let Pass::Open(missed @ 1..) = pass { Some(missed) } else { None },
            is_in_reply: matches!(pass, Pass::Unseen | Pass::InUse),
        }
    }
}

impl Pass {
    /// The pass after a call that has not selected its doc.
    pub fn missed(self) -> Self {
        match self {
            Self::Open(missed) if missed >= LAPSES_AFTER - 1 => Self::None,
            Self::Open(missed) => Self::Open(missed + 1),
            other => other,
        }
    }
}

/// What a context remembers of the model's current reply, while some pass depends on that.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CurrentReply {
    name: Option<u64>,
    /// Hashes of the calls that were refused in it.
    refused: Vec<u64>,
}

impl CurrentReply {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }
}

fn fingerprint(call: &Call) -> u64 {
    hash(format!("{} {}", call.tool, call.input))
}

/// Ends the model's current reply. The model has now seen its refusals, and a retry in it is over.
pub fn end_reply(context: &mut Context) {
    context.reply = CurrentReply::default();
    for record in context.records.values_mut() {
        record.pass = match record.pass {
            Pass::Unseen => Pass::Open(0),
            Pass::InUse => Pass::None,
            other => other,
        };
    }
}

/// Ends the current reply if `call` belongs to a later one.
pub fn before_call(context: &mut Context, call: &Call, reply: ModelReply) {
    // A model that repeats a refused call has seen the refusal, whatever the harness has left unreported. A script that
    // the model runs may try again by itself, so a reply with a name takes a second repeat.
    let refused = &context.reply.refused;
    let repeats = || {
        (!refused.is_empty())
            .then(|| fingerprint(call))
            .map_or(0, |own| refused.iter().filter(|it| **it == own).count())
    };
    let is_later = match reply {
        ModelReply::Unknown => true,
        ModelReply::UntilBatchEnd => repeats() >= 1,
        ModelReply::Named(name) => context.reply.name != Some(name) || repeats() >= 2,
    };
    if is_later {
        end_reply(context);
    }
    if let ModelReply::Named(name) = reply {
        context.reply.name = Some(name);
    }
}

/// Notes how a call has fared. A call that is a reply of its own ends that reply.
pub fn after_call(context: &mut Context, call: &Call, reply: ModelReply, is_refused: bool) {
    if reply == ModelReply::Unknown {
        end_reply(context);
    } else if is_refused {
        let refused = &mut context.reply.refused;
        refused.push(fingerprint(call));
        refused.drain(..refused.len().saturating_sub(MOST_REFUSED));
    }
}
