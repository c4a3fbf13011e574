//! Finds out which tests reach each mutant, and runs those with the mutant switched on.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use wait_timeout::ChildExt;

use super::build::Suite;
use super::find::Mutant;
use crate::process;

/// A test that takes longer than this, with no mutant on, is not used.
const LONGEST_TEST: Duration = Duration::from_secs(60);

/// What one test does with no mutant on.
#[derive(Serialize, Deserialize)]
struct Baseline {
    seconds: f64,
    /// The ids of the mutants whose code it runs. It is empty if the test fails.
    reaches: BTreeSet<u64>,
}

/// All that has been found out. A test is named by its suite, a space, and its own name.
#[derive(Default, Serialize, Deserialize)]
pub struct Results {
    /// The names of the mutants that do not compile.
    pub rejected: BTreeSet<String>,
    baselines: BTreeMap<String, Baseline>,
    /// The ids of the mutants that the baselines speak of.
    known: BTreeSet<u64>,
    /// For each mutant that is caught, the test that has failed or hung.
    pub caught: BTreeMap<String, String>,
    /// For each other mutant, the tests that have passed.
    passed: BTreeMap<String, BTreeSet<String>>,
}

impl Results {
    /// Takes each mutant that is newer than the baselines to be reached by every test that reaches its file.
    pub fn add_new(&mut self, mutants: &[Mutant]) {
        for new in mutants.iter().filter(|it| self.known.insert(it.id)) {
            let in_file: Vec<_> = mutants.iter().filter(|it| it.file == new.file).collect();
            for Baseline { reaches, .. } in self.baselines.values_mut() {
                reaches.extend(in_file.iter().any(|it| reaches.contains(&it.id)).then_some(new.id));
            }
        }
    }

    /// The tests that reach a mutant and have yet to meet it, each with its time.
    pub fn untried(&self, mutant: &Mutant) -> Vec<(String, f64)> {
        let has_passed = |test: &String| self.passed.get(&mutant.name).is_some_and(|all| all.contains(test));
        let all = self.baselines.iter().filter(|(test, it)| it.reaches.contains(&mutant.id) && !has_passed(test));
        all.map(|(test, it)| (test.clone(), it.seconds)).collect()
    }

    /// The same, with those first that are most likely to catch it for their time. Those are the tests that are about
    /// its file, and that have caught mutants nearby and have seldom passed one.
    fn most_promising(&self, mutant: &Mutant, affinities: &Affinities) -> Vec<(String, f64)> {
        let (in_file, in_function) = (format!("{}: ", mutant.file), format!("{}: {}: ", mutant.file, mutant.function));
        let weight = |name: &String| if name.starts_with(&in_function) { 3.0 } else { 1.0 };
        let mut record = BTreeMap::<&str, (f64, f64)>::new();
        for (name, test) in self.caught.range(in_file.clone()..).take_while(|(name, _)| name.starts_with(&in_file)) {
            record.entry(test).or_default().0 += weight(name);
        }
        for (name, tests) in self.passed.range(in_file.clone()..).take_while(|(name, _)| name.starts_with(&in_file)) {
            tests.iter().for_each(|test| record.entry(test).or_default().1 += weight(name));
        }
        let cost = |(test, seconds): &(String, f64)| {
            let (catches, passes) = record.get(test.as_str()).copied().unwrap_or_default();
            let affinity = affinities.get(&(mutant.file.clone(), test.clone())).copied().unwrap_or_default();
            // Starting a test takes some time too, which differs little.
            ((seconds + 0.05) * (3.0 + catches + passes) / (catches + affinity.sqrt()) * 1e6) as u64
        };
        let mut tests = self.untried(mutant);
        tests.sort_by_cached_key(cost);
        tests
    }

    /// How much each test is about each file: each mutant is shared out among the tests that reach it.
    pub fn affinities(&self, mutants: &[Mutant]) -> Affinities {
        let mut all = Affinities::new();
        for mutant in mutants {
            let tests: Vec<_> = self.baselines.iter().filter(|(_, it)| it.reaches.contains(&mutant.id)).collect();
            for (test, _) in &tests {
                *all.entry((mutant.file.clone(), (*test).clone())).or_default() += 1.0 / tests.len() as f64;
            }
        }
        all
    }
}

/// A weight for each pair of a file and a test.
pub type Affinities = BTreeMap<(String, String), f64>;

/// The built tests, and what they share while they run.
pub struct Trial<'a> {
    pub suites: &'a [Suite],
    /// The folder for the tests' temporary files, which a killed test leaves behind.
    pub scratch: &'a Path,
    pub deadline: Instant,
}

impl Trial<'_> {
    /// Runs, with no mutant on, each test that `results` does not know yet.
    pub fn measure(&self, results: &mut Results) -> Result<()> {
        let mut tests = BTreeSet::new();
        for suite in self.suites {
            let listed = process::stdout(Command::new(&suite.program).args(["--list", "--format=terse"]))?;
            let names = listed.lines().filter_map(|line| line.strip_suffix(": test"));
            tests.extend(names.map(|name| format!("{} {name}", suite.name)));
        }
        results.baselines.retain(|test, _| tests.contains(test));
        results.caught.retain(|_, test| tests.contains(test));
        tests.retain(|test| !results.baselines.contains_key(test));
        eprintln!("Running {} tests, to see which mutants each reaches", tests.len());
        let measure = |test: &String| {
            let (log, began) = (tempfile::NamedTempFile::new()?, Instant::now());
            let passes = self.passes(test, &log.path().to_string_lossy(), LONGEST_TEST)?;
            let seconds = began.elapsed().as_secs_f64();
            let mut reaches: BTreeSet<_> = std::fs::read_to_string(&log)?.lines().flat_map(str::parse).collect();
            if !passes && !std::mem::take(&mut reaches).is_empty() {
                eprintln!("Not used, since it fails or is too slow with no mutant on: {test}");
            }
            Ok((test.clone(), Baseline { seconds, reaches }))
        };
        results.baselines.extend(tests.iter().par_bridge().map(measure).collect::<Result<Vec<_>>>()?);
        Ok(())
    }

    /// Gives each mutant further tests, until one fails or they have taken about `seconds`.
    pub fn round(
        &self,
        mutants: &[&Mutant],
        seconds: f64,
        affinities: &Affinities,
        results: &mut Results,
    ) -> Result<()> {
        let results = Mutex::new(results);
        let results = || results.lock().unwrap_or_else(PoisonError::into_inner);
        mutants.iter().par_bridge().try_for_each(|mutant| {
            let (tests, mut left) = (results().most_promising(mutant, affinities), seconds);
            for (test, usual) in tests {
                if left <= 0.0 || Instant::now() > self.deadline {
                    break;
                }
                left -= usual;
                if !self.passes(&test, &mutant.id.to_string(), Duration::from_secs_f64(5.0 + 5.0 * usual))? {
                    results().passed.remove(&mutant.name);
                    results().caught.insert(mutant.name.clone(), test);
                    break;
                }
                results().passed.entry(mutant.name.clone()).or_default().insert(test);
            }
            Ok(())
        })
    }

    /// Runs one test with this value of `CTXROUTE_MUTANT`. A mutant may loop, so time and memory are limited.
    fn passes(&self, test: &str, mutant: &str, limit: Duration) -> Result<bool> {
        let (suite, name) = test.split_once(' ').context("a test has no suite")?;
        let suite = self.suites.iter().find(|it| it.name == suite).context("a suite is gone")?;
        let mut command = Command::new("sh");
        command.args(["-c", "ulimit -d 4000000; exec \"$0\" --exact \"$1\""]).arg(&suite.program).arg(name);
        command.env("CTXROUTE_MUTANT", mutant).env("CTXROUTE_QUICK", "1").env_remove("CTXROUTE_BLESS");
        // Each core runs a test of its own, and the smallest failing case is of no use here.
        command.env("RAYON_NUM_THREADS", "1").env("PROPTEST_MAX_SHRINK_ITERS", "0").env("RUST_BACKTRACE", "0");
        command.env("TMPDIR", self.scratch).current_dir(&suite.folder).process_group(0);
        let mut child = command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        let status = child.wait_timeout(limit)?;
        if status.is_none() {
            Command::new("sh").args(["-c", &format!("kill -s KILL -- -{}", child.id())]).status()?;
            child.wait()?;
        }
        Ok(status.is_some_and(|status| status.success()))
    }
}
