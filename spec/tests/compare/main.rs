//! Compares the engine with the spec, exhaustively, over finite domains.

mod cadence;
mod delivery;
mod report;

mod selection;
