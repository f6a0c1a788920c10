# shellcheck shell=bash
cargo fmt --all --check
cargo clippy --quiet --locked --workspace --all-targets -- --deny warnings
guest_cargo clippy --quiet --locked --workspace --exclude wasmada -- --deny warnings
tasks/builtins --check
