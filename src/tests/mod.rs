//! Tests that span several layers.

mod cases;
mod commands;
mod engine;
mod fuzz;
mod laws;
mod manual;
mod session_laws;
mod stored;
