//! The manual of ctxroute as short, naive definitions. They share no code with the engine, so that the tests in
//! `tests/compare` can check one against the other. [`step::step`] composes them for one event, except
//! [`history`] and [`conditions`], which are each defined for one doc alone.

pub mod cadence;
pub mod conditions;
pub mod delivery;
pub mod history;
pub mod selection;
pub mod step;
pub mod terms;
pub mod watch;
pub mod wrap_up;
pub mod zones;
