//! `builtin:lua`, through the real host. With `KARMADA_BIN` set, Karmada's own VM must
//! give the answers that these tests expect too, except where the docs list a difference.

#[path = "../support/mod.rs"]
mod support;

mod bundled;
mod fixtures;
mod generated;
mod hooks;
mod language;
mod library;
mod mistakes;
mod results;
