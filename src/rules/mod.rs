//! Which docs an event selects, and why.

mod catalog;
pub mod doc_settings;
pub mod evidence;
pub mod matcher;
pub mod needles;
pub mod order;
pub mod perimeter;
mod query;
pub mod select;
pub mod trigger;

pub use catalog::{Body, Catalog, Doc, Origin, Root};
pub use query::DocQuery;
