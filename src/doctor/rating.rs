//! Rates how well ctxroute would work with a harness, from one payload that the harness sent before a tool call.

use serde::Serialize;

use crate::harness::contract::Point;
use crate::harness::payload::Payload;
use crate::harness::{self, Moment, Profile};

/// The points of the harness contract that one payload can show, each with the fields that it needs.
const SHOWN: [(Point, &[&str]); 5] = [
    (Point::Calls, &["tool_name", "tool_input"]),
    (Point::Session, &["session_id"]),
    (Point::Folder, &["cwd"]),
    (Point::Transcript, &["transcript_path"]),
    (Point::Subagents, &["agent_id"]),
];

words! {
    /// How well a harness would work: `Degraded` if it lacks an optional point, `Incompatible` if a required one.
    Grade {
        Supported = "supported",
        Degraded = "degraded",
        Incompatible = "incompatible",
    }
}

/// The grade of a payload, the points behind that grade, and the hook flags under which it holds.
#[derive(Serialize)]
pub struct Rating {
    pub rating: Grade,
    /// The id of the harness whose adapter understands most of the payload.
    pub harness: &'static str,
    /// The `--event` that the hook needs, if the payload does not name an event that the adapter knows.
    pub event: Option<&'static str>,
    pub points: Vec<Rated>,
}

/// One point of the harness contract, and whether the payload has the fields for it.
#[derive(Serialize)]
pub struct Rated {
    pub point: Point,
    pub fields: &'static [&'static str],
    pub present: bool,
    /// What the user loses if the point is absent.
    pub consequence: &'static str,
}

/// Rates the payload as each known adapter would read it, and returns the best rating.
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
