//! Finds docs that can never be armed or never be disarmed, by a search through the states of their histories.
//!
//! The bits of some docs are the states of a finite automaton, and the witnesses of their events are its alphabet. A doc
//! with an event that has no witness is passed over, so a finding is certain but not every such doc is found.

use std::collections::BTreeMap;

use indexmap::IndexMap;

use super::witness::{self, Witness};
use super::{File, finding};
use crate::config::Source;
use crate::event::{Agent, Status};
use crate::facts::Facts;
use crate::lang::history::{Bits, Role};
use crate::lang::rule::Enforce;
use crate::lang::{Code, Header, Key, Problem};
use crate::rules::doc_settings::resolve;
use crate::rules::history::{Fate, happenings};
use crate::rules::needles::{joined, may_fire};
use crate::rules::{ContextView, Doc, Origin, select};
use crate::words::listed;

/// How many docs one search follows at once, and how many states it visits, before it gives up.
const MOST_DOCS: usize = 8;
const MOST_STATES: usize = 5000;

/// A doc that has a history or refuses calls.
struct Member<'a> {
    file: &'a File<'a>,
    doc: Doc,
    /// The same doc without its history, if it refuses every call that its triggers meet while it is armed.
    guard: Option<(Doc, String)>,
    /// The witnesses of all its events. `None` if some event has none.
    witnesses: Option<Vec<Witness>>,
}

/// One letter of the alphabet: a witness, and how it ends.
struct Letter<'a> {
    witness: &'a Witness,
    status: Status,
    /// For each doc of the search, whether it refuses this while it is armed, and which of its events this is.
    effects: Vec<(bool, Vec<Role>)>,
}

/// The states that were reached, each with the state and the letter that first led to it.
type Reached = IndexMap<Vec<Bits>, Option<(usize, usize)>>;

impl<'a> Member<'a> {
    fn of(file: &'a File<'a>) -> Option<Self> {
        let (header, root) = (file.lowered.header.as_ref().filter(|it| !it.silent)?, &file.root_folders.root);
        let refuses = resolve(&header.options, Source::File, &root.settings).enforce == Enforce::Always
            && witness::is_plain(header);
        (refuses || header.history.is_some()).then_some(())?;
        let doc = |header| Doc { name: file.name.clone(), ..Doc::of_header(Origin::Doc(file.lowered.kind), header) };
        let guard =
            refuses.then(|| Header { history: None, ..header.clone() }).map(|it| (joined(it.needles()), doc(it)));
        let witnesses =
            header.events().map(|event| witness::of(&event.header, root.bases.first()?)).collect::<Option<Vec<_>>>();
        let witnesses = witnesses.map(|all| all.into_iter().flatten().collect());
        Some(Self { file, doc: doc(header.clone()), guard: guard.map(|(needles, doc)| (doc, needles)), witnesses })
    }

    fn refuses(&self, facts: &Facts<'_>) -> bool {
        let (agent, root) = (Agent::default(), &self.file.root_folders.root);
        let guard = self
            .guard
            .as_ref()
            .filter(|(_, needles)| facts.event.kind.call().is_some() && may_fire(needles, facts.haystack()));
        guard.is_some_and(|(doc, _)| select::evaluate(doc, root, facts, &ContextView::fresh(&agent)).is_ok())
    }

    fn roles(&self, facts: &Facts<'_>, status: Status) -> Vec<Role> {
        let line = happenings(&self.doc, &self.file.root_folders.root, facts, &ContextView::fresh(&Agent::default()));
        let own_status = facts.commands.with_own_status();
        line.iter().filter(|it| it.fate(status, &own_status) == Fate::Happened).map(|it| it.role).collect()
    }

    fn is_armed(&self, bits: Bits) -> bool {
        self.doc.header.history.as_ref().is_none_or(|history| history.is_armed(bits))
    }
}

/// The automaton of one doc, which is the first, and of the guards that can refuse its events or theirs.
struct Automaton<'a> {
    docs: Vec<&'a Member<'a>>,
    letters: Vec<Letter<'a>>,
}

impl<'a> Automaton<'a> {
    fn around(first: &'a Member<'a>, all: &'a [Member<'a>]) -> Option<Self> {
        let (mut docs, mut witnesses) = (vec![first], Vec::new());
        for at in 0.. {
            let Some(doc) = docs.get(at) else { break };
            for witness in doc.witnesses.as_ref().filter(|_| at < MOST_DOCS)? {
                let facts = witness.facts();
                // A package's docs apply only in that package.
                let applies =
                    |it: &Member<'_>| first.file.root_folders.prefix.starts_with(&it.file.root_folders.prefix);
                let others: Vec<_> =
                    all.iter().filter(|it| it.witnesses.is_some() && applies(it) && it.refuses(&facts)).collect();
                docs.extend(
                    others
                        .into_iter()
                        .filter(|it| docs.iter().all(|known| !std::ptr::eq(*known, *it)))
                        .collect::<Vec<_>>(),
                );
                witnesses.push((witness, facts));
            }
        }
        let letter = |witness, facts: &Facts<'_>, status| Letter {
            witness,
            status,
            effects: docs.iter().map(|doc| (doc.refuses(facts), doc.roles(facts, status))).collect(),
        };
        let letters = witnesses
            .iter()
            .flat_map(|(witness, facts)| witness.statuses().iter().map(|it| letter(*witness, facts, *it)));
        Some(Self { letters: letters.collect(), docs })
    }

    /// The docs that refuse a letter in a state.
    fn refusing(&self, state: &[Bits], letter: &Letter<'_>) -> Vec<usize> {
        (0..self.docs.len()).filter(|at| letter.effects[*at].0 && self.docs[*at].is_armed(state[*at])).collect()
    }

    fn next(&self, state: &[Bits], letter: &Letter<'_>) -> Option<Vec<Bits>> {
        let one = |at: usize| match &self.docs[at].doc.header.history {
            Some(history) => letter.effects[at].1.iter().fold(state[at], |bits, role| history.next(bits, *role)),
            None => state[at],
        };
        self.refusing(state, letter).is_empty().then(|| (0..state.len()).map(one).collect())
    }

    /// Every state that can be reached, the nearest first, and for each the states that lead to it.
    fn explore(&self, with_failures: bool) -> Option<(Reached, BTreeMap<usize, Vec<usize>>)> {
        let (mut reached, mut sources) =
            (Reached::from([(vec![Bits::default(); self.docs.len()], None)]), BTreeMap::<_, Vec<_>>::new());
        for at in 0..MOST_STATES {
            let Some(state) = reached.get_index(at).map(|(state, _)| state.clone()) else {
                return Some((reached, sources));
            };
            for (number, letter) in
                self.letters.iter().enumerate().filter(|it| with_failures || it.1.status != Status::Failed)
            {
                let Some(entry) = self.next(&state, letter).map(|next| reached.entry(next)) else { continue };
                sources.entry(entry.index()).or_default().push(at);
                entry.or_insert(Some((at, number)));
            }
        }
        None
    }

    /// The shortest sequence that leads to a state, in words.
    fn path(&self, reached: &Reached, state: usize) -> String {
        let steps = std::iter::successors(reached[state], |(earlier, _)| reached[*earlier]);
        let mut steps: Vec<_> = steps.map(|(_, letter)| self.letters[letter].to_string()).collect();
        steps.reverse();
        if steps.is_empty() { "from the start".into() } else { format!("after {}", steps.join(", then ")) }
    }

    /// What becomes of the first letter that has one of these roles for the first doc, in a state.
    fn attempt(&self, state: &[Bits], is_wanted: impl Fn(Role) -> bool, otherwise: &str) -> String {
        let wanted: Vec<_> =
            self.letters.iter().filter(|letter| letter.effects[0].1.iter().any(|role| is_wanted(*role))).collect();
        let refused = wanted.iter().map(|letter| (letter, self.refusing(state, letter))).find(|(_, by)| !by.is_empty());
        match (refused, wanted.first()) {
            (Some((letter, by)), _) if by == [0] => format!("this doc itself refuses {}", letter.witness.wording),
            (Some((letter, by)), _) => format!(
                "{} is refused by {}",
                letter.witness.wording,
                listed(by.iter().map(|at| self.docs[*at].file.label()))
            ),
            (None, Some(letter)) => format!("{letter} {otherwise}"),
            (None, None) => "nothing meets its events".into(),
        }
    }

    fn problem(&self) -> Option<Problem> {
        let (Member { file, doc, .. }, (reached, sources)) = (self.docs[0], self.explore(true)?);
        let history = doc.header.history.as_ref()?;
        let is_armed = |state: &[Bits]| history.is_armed(state[0]);
        if !reached.keys().any(|state| is_armed(state)) {
            let why =
                self.attempt(reached.first()?.0, |role| role == Role::After, "meets `after`, and disarms it at once");
            let help = "make `until` and `unless` narrower than `after`, and let the events of `after` run";
            return Some(file.problem(finding(
                Code::NeverFires,
                file.lowered.place(Key::After)?,
                format!("the doc can never be armed: {why}"),
                help,
            )));
        }
        let asks_for_failure = history.after.iter().any(|event| event.header.options.ok.is_some());
        if !asks_for_failure && !self.explore(false)?.0.keys().any(|state| is_armed(state)) {
            let message =
                "only a call that fails can arm the doc: one that meets `after` and succeeds disarms it at once";
            let help =
                "make `until` and `unless` narrower than `after`, or add `ok: false` to `after` if that is meant";
            return Some(file.problem(finding(
                Code::NeverFires,
                file.lowered.place(Key::After)?,
                message.to_owned(),
                help,
            )));
        }
        let span = file.lowered.place(Key::Until).or(file.lowered.place(Key::Unless))?;
        let mut is_free: Vec<_> = reached.keys().map(|state| !is_armed(state)).collect();
        let mut pending: Vec<_> = (0..is_free.len()).filter(|at| is_free[*at]).collect();
        while let Some(at) = pending.pop() {
            pending.extend(
                sources
                    .get(&at)
                    .into_iter()
                    .flatten()
                    .filter(|source| !std::mem::replace(&mut is_free[**source], true)),
            );
        }
        let stuck = is_free.iter().position(|is_free| !is_free)?;
        let why = self.attempt(
            reached.get_index(stuck)?.0,
            |role| role != Role::After,
            "does not disarm it, since its events undo each other",
        );
        let message = format!("the doc can never be disarmed {}: {why}", self.path(&reached, stuck));
        Some(file.problem(finding(
            Code::NeverDisarmed,
            span,
            message,
            "narrow the trigger that refuses its way out, or choose another event",
        )))
    }
}

impl std::fmt::Display for Letter<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}", self.witness.wording, if self.status == Status::Failed { " that fails" } else { "" })
    }
}

pub fn all<'a>(files: &'a [File<'a>]) -> Vec<Problem> {
    if files.iter().all(|file| file.lowered.header.as_ref().is_none_or(|header| header.history.is_none())) {
        return Vec::new();
    }
    let members: Vec<_> = files.iter().filter_map(Member::of).collect();
    let with_events = members.iter().filter(|it| it.doc.header.events().next().is_some());
    with_events.filter_map(|it| Automaton::around(it, &members)?.problem()).collect()
}
