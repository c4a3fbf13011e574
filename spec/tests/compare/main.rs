//! Compares the engine with the spec, exhaustively, over finite domains.

mod cadence;
mod conditions;
mod delivery;
mod explore;
mod history;
mod report;
mod selection;
mod step;
mod watch;
mod wrap_up;
mod zones;
