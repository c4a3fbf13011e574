//! `statusline`.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::types::{Listed, Ranged};

#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StatusLine {
    /// `false` draws nothing, and makes `init` leave the status line alone.
    pub enabled: Option<bool>,
    pub line1: Option<Listed<Widget>>,
    pub line2: Option<Listed<Widget>>,
    pub bar_width: Option<Ranged<1, 100>>,
    pub bar_filled: Option<char>,
    pub bar_empty: Option<char>,
    pub separator: Option<String>,
    /// By the name of a widget or a zone.
    pub colors: IndexMap<String, Colour>,
}

words! {
    /// A narrow terminal drops the last of these first.
    Widget {
        Context = "context",
        Model = "model",
        Branch = "branch",
        Brief = "brief",
        Session = "session",
        Weekly = "weekly",
        Cost = "cost",
        Effort = "effort",
        Duration = "duration",
    }
}

words! {
    Colour {
        None = "none",
        Gray = "gray",
        Red = "red",
        Green = "green",
        Yellow = "yellow",
        Blue = "blue",
        Magenta = "magenta",
        Cyan = "cyan",
        White = "white",
    }
}
