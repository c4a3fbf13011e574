//! Gives libFuzzer's inputs to the target that `FUZZ_TARGET` names.

#![no_main]

use std::sync::LazyLock;

use ctxroute::testing::fuzz::{Target, target};

static CHOSEN: LazyLock<Target> = LazyLock::new(|| {
    std::env::var("FUZZ_TARGET").ok().and_then(|name| target(&name)).expect("`FUZZ_TARGET` should name a target")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| CHOSEN(input));
