//! Tests that span several layers.

mod laws;
mod manual;
