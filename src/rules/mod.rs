//! Which docs an event selects, and why.

mod catalog;
mod changes;
pub mod command;
mod condition;
pub mod doc_settings;
pub mod evidence;
pub mod history;
mod matcher;
mod narrowing;
pub mod native;
pub mod needles;
mod order;
pub mod perimeter;
mod place;
mod query;
pub mod select;
mod trigger;
pub mod watch;
mod when;
pub mod world;
mod zone;

pub use catalog::{Body, Catalog, Doc, Origin, Root};
pub use condition::ContextView;
pub use query::DocQuery;
pub use zone::CurrentZone;
