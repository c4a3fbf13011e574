//! Compares the engine with the spec, exhaustively, over finite domains.

mod cadence;
mod delivery;
mod explore;
mod report;
mod selection;
mod step;
mod watch;
mod wrap_up;
mod zones;
