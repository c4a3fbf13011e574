//! Draws the status line from the configured widgets. [`input`] and [`branch`] gather what it shows.

pub mod branch;
pub mod input;

use anstyle::{AnsiColor, Style};
use branch::Branch;
use unicode_width::UnicodeWidthStr;

use crate::config::Settings;
use crate::config::statusline::{Colour, Widget};
use crate::engine::handoff::Handoff;
use crate::engine::handoff::wash::Command;
use crate::event::usage::{TokenCount, Window, WindowSource};
use crate::event::usage_state::UsageState;
use crate::platform::Env;
use crate::rules::CurrentZone;
use crate::text::{duration, excerpt, thousands};
use crate::words::Word;

/// The terminal columns that Claude Code keeps for itself.
const MARGIN: usize = 4;

/// Everything that the widgets can show. A widget whose data is missing is left out.
#[derive(Clone, Debug, Default)]
pub struct Status {
    pub model: Option<String>,
    pub effort: Option<String>,
    pub usage: UsageState,
    pub handoff: Handoff,
    pub branch: Option<Branch>,
    /// The five-hour rate limit.
    pub session: Option<RateLimit>,
    pub weekly: Option<RateLimit>,
    pub dollars: Option<f64>,
    /// How long the session has run.
    pub seconds: Option<u64>,
}

/// How much of one of the account's rate limits is used.
#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    pub percent: f64,
    /// The seconds until the limit resets.
    pub resets_in: Option<u64>,
}

/// How much each widget says. A line is drawn at the first of these that fits the terminal.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Detail {
    Full,
    Less,
    Least,
}

/// Draws the configured lines to fit `COLUMNS`, in colour unless `NO_COLOR` is set.
pub fn draw(status: &Status, settings: &Settings, env: &Env) -> String {
    let room = env.number("COLUMNS").map_or(usize::MAX, |columns: usize| columns.saturating_sub(MARGIN));
    let has_colour = env.get("NO_COLOR").is_none_or(|value| value.is_empty());
    let drawn = settings.statusline.lines.each_ref().map(|widgets| line(widgets, status, settings, room, has_colour));
    drawn.into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn line(widgets: &[Widget], status: &Status, settings: &Settings, room: usize, has_colour: bool) -> String {
    let paint = |text: &str, colour| paint(text, if has_colour { colour } else { Colour::None });
    let separator = excerpt(&settings.statusline.separator, 20);
    let texts = |(detail, last): (Detail, &Widget)| {
        let kept = widgets.iter().filter(|widget| *widget <= last);
        kept.filter_map(|widget| Some((*widget, text(*widget, status, settings, detail)?))).collect::<Vec<_>>()
    };
    let fits = |texts: &Vec<(Widget, String)>| {
        texts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(&separator).width() <= room
    };
    // To fit the line, first reduce the detail, then drop widgets from the end of `Widget::ALL`.
    let with_all = [Detail::Full, Detail::Less].into_iter().zip(std::iter::repeat(&Widget::Duration));
    let with_fewer = Widget::ALL.iter().rev().map(|last| (Detail::Least, last));
    let chosen = with_all.chain(with_fewer).map(texts).find(fits).unwrap_or_default();
    let painted = chosen.iter().map(|(widget, text)| paint(text, colour(*widget, status, settings)));
    painted.collect::<Vec<_>>().join(&paint(&separator, Colour::Gray))
}

/// The text of one widget, or `None` if it has no data.
fn text(widget: Widget, status: &Status, settings: &Settings, detail: Detail) -> Option<String> {
    let longest = if detail == Detail::Least { 16 } else { 40 };
    let limit = |name: &str, limit: RateLimit| {
        let resets = limit
            .resets_in
            .filter(|_| detail == Detail::Full)
            .map_or(String::new(), |seconds| format!(", resets in {}", duration(seconds)));
        format!("{name} {:.0}%{resets}", limit.percent)
    };
    Some(match widget {
        Widget::Model => excerpt(status.model.as_ref()?, longest),
        Widget::Effort => excerpt(status.effort.as_ref()?, longest),
        Widget::Context => context(&status.usage.with_configured_window(settings.zones.window), settings, detail)?,
        Widget::Branch => match status.branch.as_ref()? {
            Branch { name, added, removed } if added + removed > 0 && detail < Detail::Least => {
                format!("{} +{added} -{removed}", excerpt(name, longest))
            }
            Branch { name, .. } => excerpt(name, longest),
        },
        Widget::Brief if status.handoff.pending.is_some() => "writing a brief".into(),
        Widget::Brief if status.handoff.has_brief => "brief ready: /clear".into(),
        Widget::Brief => (CurrentZone::of(&settings.zones, &status.usage).place > 0)
            .then(|| status.handoff.spell(Command::Wash, '/'))?,
        Widget::Session => limit("5h", status.session?),
        Widget::Weekly => limit("7d", status.weekly?),
        Widget::Cost => format!("${:.2}", status.dollars?),
        Widget::Duration => duration(status.seconds?),
    })
}

fn context(usage: &UsageState, settings: &Settings, detail: Detail) -> Option<String> {
    let Some(tokens) = usage.tokens() else { return usage.compacted.then(|| "compacted".into()) };
    let (Some(percent), Some(window)) = (usage.percent(), usage.window) else { return Some(thousands(tokens)) };
    let own = &settings.statusline;
    let width = own.bar_width;
    let filled = (percent.min(100) * width + 50) / 100;
    let cell = |at| if at < filled { own.bar_filled } else { own.bar_empty };
    let bar = excerpt(&(0..width).map(cell).collect::<String>(), usize::MAX);
    Some(match detail {
        Detail::Full => format!("{bar} {}/{} {percent}%", thousands(tokens), thousands(window.tokens)),
        Detail::Less => format!("{bar} {percent}%"),
        Detail::Least => format!("{percent}%"),
    })
}

fn colour(widget: Widget, status: &Status, settings: &Settings) -> Colour {
    let chosen = |name: &str| settings.statusline.colors.get(name).copied();
    let by_zone = || {
        let zone = CurrentZone::of(&settings.zones, &status.usage);
        chosen(&zone.level().name)
            .unwrap_or([Colour::Green, Colour::Yellow, Colour::Red, Colour::Magenta][zone.place.min(3)])
    };
    chosen(widget.word()).unwrap_or_else(|| match widget {
        Widget::Context => by_zone(),
        Widget::Model => Colour::Cyan,
        Widget::Branch => Colour::Blue,
        _ => Colour::None,
    })
}

fn paint(text: &str, colour: Colour) -> String {
    let colour = match colour {
        Colour::None => None,
        Colour::Gray => Some(AnsiColor::BrightBlack),
        Colour::Red => Some(AnsiColor::Red),
        Colour::Green => Some(AnsiColor::Green),
        Colour::Yellow => Some(AnsiColor::Yellow),
        Colour::Blue => Some(AnsiColor::Blue),
        Colour::Magenta => Some(AnsiColor::Magenta),
        Colour::Cyan => Some(AnsiColor::Cyan),
        Colour::White => Some(AnsiColor::White),
    };
    let style = Style::new().fg_color(colour.map(Into::into));
    format!("{style}{text}{style:#}")
}

/// Made-up statuses of one session as its usage grows, for `statusline --preview`.
pub fn samples() -> impl Iterator<Item = Status> {
    (1..).zip([48_000, 231_000, 301_000, 341_000]).map(|(step, tokens)| {
        let mut usage = UsageState::default();
        usage.count = Some(TokenCount { tokens, estimated: false });
        usage.window = Some(Window { tokens: 367_000, source: WindowSource::Table });
        Status {
            model: Some("Opus 5.6".into()),
            effort: Some("medium".into()),
            usage,
            handoff: Default::default(),
            branch: Some(Branch { name: "billing-retries".into(), added: 61 * step, removed: 14 * step }),
            session: Some(RateLimit { percent: 12.0 * step as f64, resets_in: Some(16_000 - 2_000 * step) }),
            weekly: Some(RateLimit { percent: 30.0 + step as f64, resets_in: Some(270_000) }),
            dollars: Some(tokens as f64 / 40_000.0),
            seconds: Some(2_000 * step),
        }
    })
}
