//! The table of benchmarks.

use anyhow::Result;

use super::measure::Subject;
use super::subjects::{Lab, cat, first_call, later_call, lint, metered_call, program, replay, status_line};
use super::{corpus, variants};

/// Something to time, with its name in the table.
pub struct Side {
    pub name: &'static str,
    pub set_up: fn(&Lab) -> Result<Subject>,
}

/// A row of the table. Any side can be the subject of one case and the baseline of another.
pub struct Case {
    pub subject: Side,
    pub baseline: Side,
}

const TRUE: Side = Side { name: "/bin/true", set_up: |lab| program(lab, &["/bin/true"]) };
const FIRST_100: Side = Side { name: "first call, 100 docs", set_up: |lab| first_call(lab, (0..100).map(corpus::doc)) };
const FIRST_1000: Side =
    Side { name: "first call, 1,000 docs", set_up: |lab| first_call(lab, (0..1_000).map(corpus::doc)) };
const LATER_100: Side = Side { name: "later call, 100 docs", set_up: |lab| later_call(lab, (0..100).map(corpus::doc)) };
const LATER_1000: Side =
    Side { name: "later call, 1,000 docs", set_up: |lab| later_call(lab, (0..1_000).map(corpus::doc)) };

const MIXED_1000: Side =
    Side { name: "1,000 docs by paths, cmd: and re:", set_up: |lab| first_call(lab, (0..1_000).map(variants::mixed)) };
const BARE_REGEXES: Side = Side {
    name: "those, and ten regexes with no literal",
    set_up: |lab| first_call(lab, (0..1_000).map(variants::mixed).chain(variants::bare_regexes())),
};

const LINT: Side = Side { name: "lint, 10,000 docs", set_up: |lab| lint(lab, 10_000) };
const CAT: Side = Side { name: "cat of those docs", set_up: |lab| cat(lab, 10_000) };
const REPLAY_100: Side = Side { name: "replay, 100 MB", set_up: |lab| replay(lab, 100) };
const REPLAY_10: Side = Side { name: "replay, 10 MB", set_up: |lab| replay(lab, 10) };

const TRANSCRIPT_100: Side = Side { name: "later call, 100 MB transcript", set_up: |lab| metered_call(lab, 100) };
const TRANSCRIPT_1: Side = Side { name: "later call, 1 MB transcript", set_up: |lab| metered_call(lab, 1) };
const STATUS_LINE: Side = Side { name: "statusline, outside git", set_up: status_line };

pub const CASES: &[Case] = &[
    case(FIRST_100, TRUE),
    case(FIRST_1000, TRUE),
    case(LATER_100, TRUE),
    case(LATER_1000, TRUE),
    case(MIXED_1000, FIRST_1000),
    case(BARE_REGEXES, MIXED_1000),
    case(TRANSCRIPT_100, TRANSCRIPT_1),
    case(STATUS_LINE, TRUE),
    case(LINT, CAT),
    case(REPLAY_100, REPLAY_10),
];

const fn case(subject: Side, baseline: Side) -> Case {
    Case { subject, baseline }
}
