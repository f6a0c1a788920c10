//! The commands, run as a user runs them.

#[path = "../support/mod.rs"]
mod support;

mod cases;
mod compare;
mod customizations;
mod desk;
mod doubts;
mod files;
mod grants;
mod inspect;
mod interpret;
mod karmada;
mod live;
mod manual;
mod migrate;
mod plan;
mod scale;
mod terminal;
mod yaml;
