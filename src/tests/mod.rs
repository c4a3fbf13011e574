//! Tests that span several layers.

mod fuzz;
mod laws;
mod manual;
mod stored;
