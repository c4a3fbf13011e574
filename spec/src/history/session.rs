//! What one event does to a session with one doc: its history, its cadence, its stops, and "Saying yes".

use std::collections::{BTreeMap, BTreeSet};

use super::line::Line;
use super::stop::{Hold, Stops};
use super::{Bits, Deed, Ending, Event, History, Span, Wanted};
use crate::cadence::pass::Attempt;
use crate::cadence::settings::Settings;
use crate::cadence::{self, AgentId, Capabilities, Selected, clears};
use crate::selection::Word;
use crate::step::Verdict;
use crate::terms::Enforce;
use crate::zones::usage::UsageState;

/// What fires a doc.
#[derive(Clone, Copy, PartialEq)]
pub enum Trigger {
    /// A deed. With the key `ok`, the doc is decided after the call.
    Deed(Deed, Option<Wanted>),
    /// The main agent's stop, and a subagent's too if `when` names it.
    Stop { subagents: bool },
}

#[derive(Clone)]
pub struct Doc {
    pub name: Word,
    pub trigger: Trigger,
    pub history: History,
    pub settings: Settings,
}

/// A shell line, a write to a file, or a script that is observed to have modified a file.
#[derive(Clone)]
pub enum Call {
    Shell(Line),
    Write(Word),
    Script(Word),
}

/// An event of the harness. A call has an id if others can come between its start and its end.
#[derive(Clone)]
pub enum Moment {
    Prompt(Word),
    Before(Call, Option<Word>),
    /// The end of a call, and whether it has succeeded if the harness says.
    After(Call, Option<Word>, Option<bool>),
    Stop {
        has_background_tasks: bool,
    },
    Compaction,
}

/// What the doc does at one event.
pub struct Outcome {
    pub verdict: Verdict,
    /// If the doc is delivered, the groups of `until` that are still owed.
    pub delivered: Option<Vec<usize>>,
    /// Whether the user is told that a stop is held no more.
    pub gives_up: bool,
}

const SILENT: Outcome = Outcome { verdict: Verdict::Pass, delivered: None, gives_up: false };

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The bits of each agent. Those that all agents share are kept as the main agent's.
    bits: BTreeMap<AgentId, Bits>,
    cadence: BTreeMap<AgentId, cadence::Context>,
    stops: BTreeMap<AgentId, Stops>,
    in_flight: BTreeSet<Word>,
    is_allowed: bool,
}

impl Doc {
    pub fn span(&self) -> Span {
        self.history.span(matches!(self.trigger, Trigger::Stop { .. }))
    }

    /// Returns the agent under which this agent's bits are kept.
    fn owner(&self, agent: AgentId) -> AgentId {
        agent.filter(|_| self.span() == Span::Context)
    }
}

impl Call {
    fn deeds(&self) -> Vec<Deed> {
        match self {
            Self::Shell(line) => line.commands.iter().map(|command| Deed::Command(command.0)).collect(),
            Self::Write(file) | Self::Script(file) => vec![Deed::Write(file)],
        }
    }

    fn ending(&self, deed: usize, has_succeeded: Option<bool>) -> Ending {
        match (self, has_succeeded) {
            (_, None) => Ending::Unknown,
            (_, Some(false)) => Ending::Failed,
            (Self::Shell(line), _) if !line.shows(deed) => Ending::Hidden,
            _ => Ending::Succeeded,
        }
    }
}

impl State {
    /// Decides one event of an agent. `asks` is whether the harness can put a call to the user.
    pub fn step(&mut self, doc: &Doc, agent: AgentId, moment: &Moment, asks: bool) -> Outcome {
        let (moment, selected) = match moment {
            Moment::Prompt(text) => (cadence::Moment::Prompt, self.prompt(doc, agent, text)),
            Moment::Before(call, id) => {
                let outcome = self.decide(doc, agent, cadence::Moment::Call, self.before(doc, agent, call), asks);
                self.in_flight.extend(id.filter(|_| outcome.verdict != Verdict::Refuse));
                return outcome;
            }
            Moment::After(call, id, status) => (cadence::Moment::Response, self.after(doc, agent, call, *id, *status)),
            Moment::Stop { has_background_tasks: true } => return SILENT,
            Moment::Stop { .. } => return self.stop(doc, agent),
            Moment::Compaction => {
                self.compact(doc, agent);
                return SILENT;
            }
        };
        self.decide(doc, agent, moment, selected, asks)
    }

    /// Whether the call has started, was not refused, and has not ended.
    pub fn is_in_flight(&self, id: Word) -> bool {
        self.in_flight.contains(id)
    }

    fn bits(&self, doc: &Doc, agent: AgentId) -> Bits {
        self.bits.get(&doc.owner(agent)).cloned().unwrap_or_default()
    }

    /// Changes the bits that this agent shares. If that arms the doc, it is due again for all who share them.
    fn change(&mut self, doc: &Doc, agent: AgentId, change: impl FnOnce(&mut Bits, &BTreeSet<Word>)) {
        let bits = self.bits.entry(doc.owner(agent)).or_default();
        let was_armed = doc.history.is_armed(bits);
        change(bits, &self.in_flight);
        if !was_armed && doc.history.is_armed(bits) {
            let sharing = self.cadence.iter_mut().filter(|(other, _)| doc.owner(**other) == doc.owner(agent));
            sharing.for_each(|(_, context)| context.forget(doc.name));
        }
    }

    fn happen(&mut self, doc: &Doc, agent: AgentId, deed: Deed, ending: Ending, id: Option<Word>) {
        self.change(doc, agent, |bits, others| doc.history.happen(bits, deed, ending, id, others));
    }

    /// Whether the agent is told at the end of a call that a hidden status has kept it from counting. That is `None`
    /// where the manual leaves it open, because the doc would not be any nearer to being disarmed.
    pub fn tells_of_hidden_status(&self, doc: &Doc, agent: AgentId, moment: &Moment) -> Option<bool> {
        let Moment::After(call, _, status) = moment else { return Some(false) };
        let is_hidden = |event: &Event| {
            let hides = |(index, deed)| deed == event.deed && call.ending(index, *status) == Ending::Hidden;
            event.ok == Some(Wanted::True) && call.deeds().into_iter().enumerate().any(hides)
        };
        let (History { after, until, unless, .. }, bits) = (&doc.history, self.bits(doc, agent));
        match until.iter().chain(unless).flatten().any(is_hidden) {
            true => doc.history.is_armed(&bits).then_some(true),
            false => (!after.iter().any(is_hidden)).then_some(false),
        }
    }

    /// Returns the bits under which the event selects the doc, if it does. So do `before` and `after`.
    fn prompt(&mut self, doc: &Doc, agent: AgentId, text: Word) -> Option<Bits> {
        if agent.is_none() {
            if doc.span() == Span::Turn {
                self.change(doc, agent, |bits, _| *bits = Bits::default());
            }
            self.stops.values_mut().for_each(|stops| stops.in_turn = 0);
            self.is_allowed = text.lines().any(|line| line.strip_prefix("allow ") == Some(doc.name));
            self.happen(doc, agent, Deed::Prompt(text), Ending::Succeeded, None);
        }
        let fires = doc.trigger == Trigger::Deed(Deed::Prompt(text), None);
        Some(self.bits(doc, agent)).filter(|bits| fires && doc.history.is_armed(bits))
    }

    fn before(&self, doc: &Doc, agent: AgentId, call: &Call) -> Option<Bits> {
        let deeds = call.deeds();
        let bits_at = |place: usize| {
            let mut bits = self.bits(doc, agent);
            for (earlier, &deed) in deeds[..place].iter().enumerate() {
                let must_succeed = matches!(call, Call::Shell(line) if line.must_succeed(earlier, place));
                doc.history.happen(&mut bits, deed, Ending::Ahead { must_succeed }, None, &self.in_flight);
            }
            bits
        };
        let places = (0..deeds.len()).filter(|&place| doc.trigger == Trigger::Deed(deeds[place], None));
        places.map(bits_at).find(|bits| doc.history.is_armed(bits))
    }

    fn after(&mut self, doc: &Doc, agent: AgentId, call: &Call, id: Option<Word>, ok: Option<bool>) -> Option<Bits> {
        self.in_flight.retain(|other| Some(*other) != id);
        let mut fires = false;
        for (index, deed) in call.deeds().into_iter().enumerate() {
            let ending = call.ending(index, ok);
            self.happen(doc, agent, deed, ending, id);
            fires |= matches!(doc.trigger, Trigger::Deed(own, Some(ok)) if own == deed && ok.is_met_by(ending));
        }
        Some(self.bits(doc, agent)).filter(|bits| fires && doc.history.is_armed(bits))
    }

    fn stop(&mut self, doc: &Doc, agent: AgentId) -> Outcome {
        let bits = self.bits(doc, agent);
        let fires = matches!(doc.trigger, Trigger::Stop { subagents } if subagents || agent.is_none());
        if !fires || !doc.history.is_armed(&bits) {
            return SILENT;
        }
        match self.stops.entry(agent).or_default().decide(doc.settings) {
            Hold::Holds => Outcome { verdict: Verdict::Hold, delivered: Some(doc.history.owed(&bits)), ..SILENT },
            hold => Outcome { gives_up: hold == Hold::GivesUp, ..SILENT },
        }
    }

    fn compact(&mut self, doc: &Doc, agent: AgentId) {
        self.bits.retain(|owner, _| doc.span() != Span::Context || !clears(agent, *owner));
        self.cadence.retain(|owner, _| !clears(agent, *owner));
        self.stops.iter_mut().for_each(|(owner, stops)| stops.in_context &= !clears(agent, *owner));
    }

    /// Applies cadence and `enforce`. Each call is taken to be a reply of its own.
    fn decide(
        &mut self,
        doc: &Doc,
        agent: AgentId,
        moment: cadence::Moment,
        bits: Option<Bits>,
        asks: bool,
    ) -> Outcome {
        let mut settings = doc.settings;
        if settings.enforce == Enforce::Ask && !asks && self.is_allowed {
            settings.enforce = Enforce::False;
        }
        let selected = Vec::from_iter(bits.is_some().then_some(Selected { name: doc.name, edition: 0, settings }));
        let (context, capabilities) = (self.cadence.entry(agent).or_default(), Capabilities { asks, remembers: true });
        let due = context.decide(moment, Attempt::default(), &selected, &UsageState::default(), capabilities);
        let verdict = match cadence::verdict(&due) {
            cadence::Verdict::Pass => Verdict::Pass,
            cadence::Verdict::Ask => Verdict::Ask,
            _ => Verdict::Refuse,
        };
        Outcome { verdict, delivered: bits.filter(|_| !due.is_empty()).map(|bits| doc.history.owed(&bits)), ..SILENT }
    }
}
