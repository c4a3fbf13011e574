#!/usr/bin/env bash
# Compiles the workspace's own crates with libFuzzer's coverage. Other crates stay fast, and out of its way.
# Tracing comparisons would take over half of the time, and the dictionaries have the words.
# libFuzzer looks up functions of the C library at run time, so the binary cannot be static.
exec "${@/#target-feature=+crt-static/target-feature=-crt-static}" \
  -Copt-level=1 -Cdebug-assertions -Coverflow-checks -Clto=off \
  -Cpasses=sancov-module \
  -Cllvm-args=-sanitizer-coverage-level=4 \
  -Cllvm-args=-sanitizer-coverage-inline-8bit-counters \
  -Cllvm-args=-sanitizer-coverage-pc-table
