# shellcheck shell=bash
# Advisories are left to `cargo deny check advisories`, which needs the network.
have cargo-deny || conda_install cargo-deny cargo-deny=0.19
cargo deny --workspace --locked check licenses bans sources
