//! The fuzzer's seeds, and every input with which it has found a fault.

use std::path::Path;

#[test]
fn no_kept_input_finds_a_fault() {
    let entries = |folder: &Path| folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    for folder in entries(&Path::new(env!("CARGO_MANIFEST_DIR")).join("corpus/fuzz")) {
        let target = crate::lab::fuzz::target(folder.file_name().unwrap().to_str().unwrap()).unwrap();
        for file in entries(&folder) {
            // Shown only if the test fails.
            println!("{}", file.display());
            target(&std::fs::read(file).unwrap());
        }
    }
}
