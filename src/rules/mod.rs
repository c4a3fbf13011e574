//! Which docs an event selects, and why.

mod catalog;
pub mod command;
mod condition;
pub mod doc_settings;
pub mod evidence;
mod matcher;
pub mod needles;
mod order;
pub mod perimeter;
mod query;
pub mod select;
mod trigger;
pub mod watch;
mod zone;

pub use catalog::{Body, Catalog, Doc, Origin, Root};
pub use condition::ContextView;
pub use query::DocQuery;
pub use zone::CurrentZone;
