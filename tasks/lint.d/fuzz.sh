# shellcheck shell=bash
cargo fmt --manifest-path fuzz/Cargo.toml --check
# Checking needs no libFuzzer, which is slow to compile.
CUSTOM_LIBFUZZER_PATH=unused/libfuzzer.a cargo clippy --quiet --locked --manifest-path fuzz/Cargo.toml --target-dir target/fuzz --examples -- --deny warnings
