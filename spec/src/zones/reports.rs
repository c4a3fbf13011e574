//! "Reports": when the model and the user hear of a zone.

use super::Moment;
use super::levels::Levels;
use super::meter::Meter;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Mode {
    #[default]
    Crossing,
    Always,
    Operator,
    Off,
}

#[derive(Clone, Copy, Default)]
pub struct Reporting {
    pub mode: Mode,
    pub debug: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Line {
    Zone(&'static str),
    Nearing(&'static str),
}

#[derive(Debug, Default, PartialEq)]
pub struct Told {
    /// That earlier lines are void.
    pub void: bool,
    pub line: Option<Line>,
    /// The zone that the user is told of, if the context is the main agent's.
    pub notice: Option<&'static str>,
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Reports {
    worst_reported: usize,
    worst_reached_or_neared: usize,
    has_had_line: bool,
    owes_void: bool,
}

impl Reports {
    pub fn step(&mut self, levels: &Levels, how: Reporting, moment: Moment, meter: &Meter, attended: bool) -> Told {
        if moment == Moment::Compaction {
            *self = Self { owes_void: self.owes_void || self.has_had_line, ..Self::default() };
        }
        let zone = levels.zone(meter);
        let ahead = zone + usize::from(levels.nears_next(meter));
        if zone == 0 {
            self.worst_reported = 0;
            self.worst_reached_or_neared = self.worst_reached_or_neared.min(ahead);
        }
        if matches!(moment, Moment::Stop | Moment::Compaction) {
            return Told::default();
        }

        let enters = zone > self.worst_reported;
        let nears = ahead > zone && ahead > self.worst_reached_or_neared;
        self.worst_reported = self.worst_reported.max(zone);
        self.worst_reached_or_neared = self.worst_reached_or_neared.max(ahead);

        let mode = if how.mode == Mode::Operator && !attended { Mode::Crossing } else { how.mode };
        let is_news = enters || (moment == Moment::Resume && zone > 0);
        let is_routine = moment == Moment::Answer && (how.debug || mode == Mode::Always);
        let line = if is_routine || (is_news && matches!(mode, Mode::Crossing | Mode::Always)) {
            Some(Line::Zone(if zone == 0 && meter.tokens.is_none() { "unknown" } else { levels.name(zone) }))
        } else {
            (nears && mode == Mode::Crossing).then(|| Line::Nearing(levels.name(ahead)))
        };
        self.has_had_line |= line.is_some();
        let notice = (enters && mode != Mode::Off).then(|| levels.name(zone));
        Told { void: std::mem::take(&mut self.owes_void), line, notice }
    }
}
