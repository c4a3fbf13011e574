//! Tests that span several layers.

mod engine;
mod fuzz;
mod laws;
mod manual;
mod stored;
