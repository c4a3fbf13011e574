//! `LANGUAGE.md` as definitions: short, naive, and with nothing in common with the engine.

pub mod cadence;
pub mod delivery;
pub mod selection;
pub mod terms;
pub mod wrap_up;
pub mod zones;
