//! The manual of ctxroute as short, naive definitions. They share no code with the engine, so that the tests in
//! `tests/compare` can check one against the other. [`step::step`] composes them for one event.

pub mod cadence;
pub mod delivery;
pub mod selection;
pub mod step;
pub mod terms;
pub mod watch;
pub mod wrap_up;
pub mod zones;
