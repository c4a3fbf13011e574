//! The section "Checks" of `LANGUAGE.md`, for a doc whose trigger is `paths`.

use crate::selection::Word;
use crate::wrap_up::JudgeResult;

/// What a doc's check comes to at one event.
#[derive(Debug, PartialEq)]
pub struct Outcome {
    /// For each run of the program, what stands for `{files}`.
    pub runs: Vec<Vec<Word>>,
    /// Whether the doc is delivered with the findings, which it then is whatever its cadence.
    pub delivers: bool,
}

/// Decides the check. `files` have met the doc's triggers and conditions, and `gone` are those that no longer exist at
/// the end of the call.
pub fn decide(files: &[Word], gone: &[Word], result: JudgeResult) -> Outcome {
    let files: Vec<_> = files.iter().copied().filter(|file| !gone.contains(file)).collect();
    let runs = !files.is_empty();
    Outcome { runs: Vec::from_iter(runs.then_some(files)), delivers: runs && result == JudgeResult::Fail }
}
