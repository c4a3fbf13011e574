//! Tests of the whole binary, each in a scratch home.

#![allow(clippy::unwrap_used, clippy::panic, reason = "the helpers of tests fail as tests do")]

mod authors;
mod bad_input;
mod checkouts;
mod checks;
mod compaction;
mod conditions;
mod delivery;
mod doctor;
mod faults;
mod guards;
mod handoff;
mod harnesses;
mod history;
mod install;
mod judges;
mod language;
mod layers;
mod limits;
mod locations;
mod manual;
mod migration;
mod misplaced;
mod obstacles;
mod order;
mod patterns;
mod questions;
mod reading;
mod recipes;
mod refusals;
mod scenarios;
mod scopes;
mod sessions;
mod shell;
mod state;
mod statusline;
mod stops;
mod tools;
mod trust;
mod watch;
mod world;
mod zones;
