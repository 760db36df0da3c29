#!/bin/sh
# Fuzzes the parsers in shared/src/fuzz.rs with libFuzzer. Needs cargo-fuzz.
# usage: scripts/fuzz.sh [SECONDS [TARGET]...]
# Copy any input that it finds to shared/fuzz-inputs/, which `cargo test` replays.
set -eu

checkout=$(cd "$(dirname "$0")/.." && pwd)
seconds=${1:-600}
[ $# -eq 0 ] || shift
[ $# -gt 0 ] || set -- notes marker reflog checks powershell phrases export

# The manifest is generated, because a second one with a binary breaks `cargo install --git`.
work=$checkout/target/fuzz
mkdir -p "$work"
cat >"$work/Cargo.toml" <<MANIFEST
[package]
name = "handoff-fuzz"
version = "0.0.0"
edition = "2024"
metadata.cargo-fuzz = true

[workspace]

[dependencies]
handoff-shared.path = "../../shared"
libfuzzer-sys = "0.4"

[[bin]]
name = "parser"
path = "parser.rs"
MANIFEST
cat >"$work/parser.rs" <<'PROGRAM'
#![no_main]
static NAME: std::sync::LazyLock<String> = std::sync::LazyLock::new(|| std::env::var("TARGET").unwrap());
libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let (_, target) = handoff_shared::fuzz::TARGETS.iter().find(|(name, _)| *name == *NAME).unwrap();
    target(&String::from_utf8_lossy(bytes));
});
PROGRAM

cd "$checkout"
for target in "$@"; do
    mkdir -p "$work/corpus/$target"
    TARGET=$target cargo fuzz run --fuzz-dir "$work" --sanitizer none parser \
        "$work/corpus/$target" shared/fuzz-inputs tests/formats/v1 -- -max_total_time="$seconds" -max_len=4096 -timeout=5
done
