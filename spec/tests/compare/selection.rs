//! Compares selection. Each domain is a list of rule sets, each of which meets each of a list of events in a fresh
//! session.

mod build;
mod cells;
mod configs;
mod events;
mod facts;
mod patterns;
mod render;
mod run;
mod shapes;
