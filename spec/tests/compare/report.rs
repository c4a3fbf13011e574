//! Counts a domain's cases, and shows the smallest one on which the two sides disagree.

use std::io::Write;

use serde_json::Value;

/// Whether to use the small domains, as a mutation run does.
pub fn quick() -> bool {
    std::env::var_os("CTXROUTE_QUICK").is_some()
}

/// Writes a line straight to stderr, because the test runner would capture `eprintln!`.
fn show(line: &str) {
    std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
}

/// The counts of one domain, and its smallest disagreement.
#[derive(Default)]
pub struct Tally {
    cases: u64,
    fired: u64,
    disagreements: u64,
    /// The smallest disagreement, as a line for a scenario file and what the engine did instead.
    smallest: Option<(String, String)>,
}

impl Tally {
    /// Counts one distinct case. It fires if the spec has it deliver something.
    pub fn count(&mut self, fires: bool) {
        self.cases += 1;
        self.fired += u64::from(fires);
    }

    /// Records a disagreement. `scenario` holds what the spec expects, and `engine` what the engine did.
    pub fn disagree(&mut self, scenario: &Value, engine: String) {
        if quick() {
            show(&format!("the engine gave {engine} in\n{scenario}"));
            // The first disagreement is all that a mutation run needs.
            std::process::exit(1);
        }
        self.disagreements += 1;
        self.keep_smaller(Some((scenario.to_string(), engine)));
    }

    pub fn merge(mut self, other: Self) -> Self {
        self.cases += other.cases;
        self.fired += other.fired;
        self.disagreements += other.disagreements;
        self.keep_smaller(other.smallest);
        self
    }

    fn keep_smaller(&mut self, other: Option<(String, String)>) {
        self.smallest = self.smallest.take().into_iter().chain(other).min_by_key(|case| (case.0.len(), case.clone()));
    }

    /// Prints the counts. Fails on a disagreement, and if the domain has shrunk or is nearly all one way.
    pub fn conclude(self, domain: &str, at_least: u64) {
        let share = 100.0 * self.fired as f64 / self.cases as f64;
        show(&format!("{domain}: {} cases, {share:.1}% fire", self.cases));
        if let Some((scenario, engine)) = self.smallest {
            panic!(
                "{domain}: {} disagreements. In the smallest the engine gave {engine}:\n{scenario}",
                self.disagreements
            );
        }
        assert!(quick() || self.cases >= at_least, "{domain} has fewer than {at_least} cases");
        assert!((1.0..=99.0).contains(&share), "{domain} hardly tells firing from silence");
    }
}
