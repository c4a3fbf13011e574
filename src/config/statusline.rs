//! The config's `statusline` key, and the settings that it resolves to.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;

use super::types::{Listed, Ranged};

const LINE1: &[Widget] = &[Widget::Model, Widget::Effort, Widget::Context, Widget::Branch, Widget::Brief];
const LINE2: &[Widget] = &[Widget::Session, Widget::Weekly, Widget::Cost, Widget::Duration];

/// The content and the look of Claude Code's status line.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct StatusLine {
    /// `false` draws nothing, and makes `init` leave the status line alone.
    pub enabled: Option<bool>,
    /// The widgets of the first line, from left to right.
    pub line1: Option<Listed<Widget>>,
    /// The widgets of the second line, from left to right.
    pub line2: Option<Listed<Widget>>,
    /// The width of a bar, in characters.
    pub bar_width: Option<Ranged<1, 100>>,
    /// The character for the used part of a bar.
    pub bar_filled: Option<char>,
    /// The character for the unused part of a bar.
    pub bar_empty: Option<char>,
    /// The text between two widgets.
    pub separator: Option<String>,
    /// Colours, by the name of a widget or a zone.
    pub colors: IndexMap<String, Colour>,
}

words! {
    /// One item of the status line. A narrow terminal drops the widgets at the end of this list first.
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
    /// A colour of the terminal. `none` leaves the text uncoloured.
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

/// What `statusline` resolves to.
#[derive(Clone, Debug)]
pub struct StatusLineSettings {
    pub enabled: bool,
    pub lines: [Vec<Widget>; 2],
    pub bar_width: u64,
    pub bar_filled: char,
    pub bar_empty: char,
    pub separator: String,
    pub colors: IndexMap<String, Colour>,
}

impl StatusLine {
    pub(super) fn into_settings(self) -> StatusLineSettings {
        let line = |own: Option<Listed<Widget>>, usual: &[Widget]| own.map_or_else(|| usual.to_vec(), |own| own.0);
        StatusLineSettings {
            enabled: self.enabled.unwrap_or(true),
            lines: [line(self.line1, LINE1), line(self.line2, LINE2)],
            bar_width: self.bar_width.map_or(10, |width| width.0),
            bar_filled: self.bar_filled.unwrap_or('█'),
            bar_empty: self.bar_empty.unwrap_or('░'),
            separator: self.separator.unwrap_or_else(|| " │ ".into()),
            colors: self.colors,
        }
    }
}
