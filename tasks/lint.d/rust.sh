# shellcheck shell=bash
cargo fmt --all --check
cargo clippy --quiet --locked --workspace --all-targets -- --deny warnings
host_crates=(wasmada wasmada-support wasmada-needs)
for manifest in host/*/Cargo.toml; do host_crates+=("wasmada-$(basename "$(dirname "$manifest")")"); done
guest_cargo clippy --quiet --locked --workspace "${host_crates[@]/#/--exclude=}" -- --deny warnings
tasks/builtins --check
