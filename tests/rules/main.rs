//! `builtin:rules`, as the committed module answers through a real host.

#[path = "../support/mod.rs"]
mod support;

mod scenarios;
