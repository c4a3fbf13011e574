//! Runs the fuzzer's seeds and every input with which it has found a fault, and tests the fixes of those faults.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::facts::shell::{self, Step};
use crate::lang::node::{Node, Value};
use crate::lang::value::Lower;
use crate::lang::{Pattern, Span};

#[test]
fn no_kept_input_finds_a_fault() {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/fuzz")) {
        let target = crate::testing::fuzz::target(folder.file_name().unwrap().to_str().unwrap()).unwrap();
        for file in entries(&folder) {
            // The test runner shows this only if the test fails, and it then names the input.
            println!("{}", file.display());
            target(&std::fs::read(file).unwrap());
        }
    }
}

/// The error for a pattern, or `None` if it is valid.
fn error(written: &str) -> Option<String> {
    Pattern::lower(&Node::new(Value::Text(written.into()), Span::default())).err().map(|error| error.message)
}

#[test]
fn a_glob_expands_to_a_bounded_size() {
    let braces = "{a,b}".repeat(9);
    for glob in [|text, braces| format!("glob:{text}{braces}"), |text, braces| format!("glob:{braces}{text}")] {
        assert_eq!(error(&glob("x".repeat(503), &braces)), None);
        assert!(error(&glob("x".repeat(504), &braces)).unwrap().ends_with("past the limit of 256 KiB"));
    }
}

#[test]
fn a_regex_folds_the_case_of_few_wide_classes() {
    let regex = |flags: &str, class: &str, count| format!("re:{flags}{}", class.repeat(count));
    assert_eq!(error(&regex("(?i)", r"\p{Greek}", 32)), None);
    assert_eq!(error(&regex("(?i)", r"[a-z\d]", 33)), None);
    assert_eq!(error(&regex("", r"[\S]", 33)), None);
    for class in [r"\p{Greek}", r"[\PL]", r"[\S]", r"[a-😀]", "[[:^alpha:]]", "[a[^b]]"] {
        assert!(error(&regex("(?i)", class, 33)).unwrap().ends_with("limit of 32 wide classes"), "{class}");
    }
}

#[test]
fn no_emoji_is_a_digit_of_a_brace_range() {
    let ranges = ('😀'..='🙏').flat_map(|c| [format!("{{{c}..1}}"), format!("{{1..2{c}}}")]);
    let words: Vec<_> = ["echo".to_owned()].into_iter().chain(ranges).collect();
    let script = shell::parse(&words.join(" "), Instant::now() + Duration::from_secs(60)).unwrap();
    let [Step::Run(simple)] = &script.steps[..] else { panic!("{script:?}") };
    assert!(!script.broken);
    assert_eq!(simple.words.iter().map(|word| word.text.clone()).collect::<Vec<_>>(), words);
}
