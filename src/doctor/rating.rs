//! Rates a harness by a payload that it sent before a tool call.

use serde::Serialize;

use crate::harness::contract::Point;
use crate::harness::payload::Payload;
use crate::harness::{self, Moment, Profile};

/// The points that one payload can show, each with the fields that it takes.
const SHOWN: [(Point, &[&str]); 5] = [
    (Point::Calls, &["tool_name", "tool_input"]),
    (Point::Session, &["session_id"]),
    (Point::Folder, &["cwd"]),
    (Point::Transcript, &["transcript_path"]),
    (Point::Subagents, &["agent_id"]),
];

words! {
    Grade {
        Supported = "supported",
        Degraded = "degraded",
        Incompatible = "incompatible",
    }
}

#[derive(Serialize)]
pub struct Rating {
    pub rating: Grade,
    /// The id of the harness whose adapter reads most of it.
    pub harness: &'static str,
    /// The `--event` that the hook needs, where the payload has no known name for it.
    pub event: Option<&'static str>,
    pub points: Vec<Rated>,
}

#[derive(Serialize)]
pub struct Rated {
    pub point: Point,
    pub fields: &'static [&'static str],
    pub present: bool,
    /// Of its absence.
    pub consequence: &'static str,
}

pub fn of(payload: &Payload) -> Rating {
    let ratings = harness::ALL.iter().map(|harness| by(harness.profile(), payload.clone()));
    let best = ratings.min_by_key(|rated| {
        (rated.rating, rated.points.iter().filter(|point| !point.present).count(), rated.event.is_some())
    });
    best.unwrap_or_else(|| by(&Profile::USUAL, payload.clone()))
}

fn by(profile: &Profile, mut payload: Payload) -> Rating {
    payload.respell(profile.spellings);
    let has =
        |field: &&str| payload.text(field).is_some() || (*field == "tool_input" && payload.get(field).is_object());
    let rated = |(point, fields): (Point, &'static [&str])| Rated {
        point,
        fields,
        present: fields.iter().all(has),
        consequence: point.meaning().1,
    };
    let points = Vec::from(SHOWN.map(rated));
    let grade = |absent: &Rated| if absent.point.is_required() { Grade::Incompatible } else { Grade::Degraded };
    let rating = points.iter().filter(|point| !point.present).map(grade).max().unwrap_or(Grade::Supported);
    let is_named = payload.text("hook_event_name").is_some_and(|name| profile.hook(name).is_some());
    let event = profile.at(Moment::Before).filter(|_| !is_named).map(|hook| hook.name);
    Rating { rating, harness: profile.id, event, points }
}
