//! Compares zones over every sequence of usages and compactions, for reports, the gate and docs.

mod docs;
mod gate;
mod reports;
pub mod runs;
mod setup;
mod text;
pub mod walk;
