//! What is probably a mistake in a plugin that has loaded.
//!
//! A warning changes no answer and no readiness. It is worked out from the plugin and its
//! surroundings each time that it is asked for, so it goes away with its cause.

pub(crate) mod displaced;
mod dropped;
mod fit;
mod nearest;
mod paths;
mod rules;
mod unmatched;

pub use unmatched::unmatched;

use crate::plugin::Plugin;
use crate::routing::Table;
use crate::schema::Known;

/// One thing that its author should know of a plugin.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Warning {
    /// One word in camel case. In a cluster, these are reasons of `Warned=True`.
    pub reason: &'static str,
    /// What is wrong and what to do, without the plugin's name.
    pub message: String,
}

/// What a plugin is judged against.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub table: &'a Table,
    pub schemas: &'a Known,
}

type Check = fn(&Plugin, Surroundings) -> Vec<Warning>;

const CHECKS: &[Check] = &[displaced::check, paths::check, dropped::check];

/// A plugin's warnings, in the order of the checks.
pub fn warnings(plugin: &Plugin, around: Surroundings) -> Vec<Warning> {
    let each = CHECKS.iter().map(|check| check(plugin, around));
    each.flatten().collect()
}

/// Those of every plugin that serves, each with its name.
pub fn all(around: Surroundings<'_>) -> impl Iterator<Item = (&str, Warning)> {
    let serving = around.table.entries().iter().flat_map(|it| &it.serving);
    serving.flat_map(move |plugin| {
        let own = warnings(plugin, around).into_iter();
        own.map(|warning| (&*plugin.name, warning))
    })
}
