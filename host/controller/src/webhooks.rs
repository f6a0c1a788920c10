//! Reads Karmada's webhook configurations, ours and others'.

use std::collections::BTreeSet;

use serde::Deserialize;
use serde_json::Value;

use crate::api::{Object, Objects};
use crate::registration::{NAME, Pair, Rule};

/// The pairs that our configuration has, among all webhook configurations.
pub(crate) fn registered(webhooks: &Objects) -> BTreeSet<Pair> {
    let hooks = webhooks.get(NAME).into_iter().flat_map(|ours| hooks(ours));
    hooks
        .flat_map(rules)
        .flat_map(|rule| rule.pairs().collect::<Vec<_>>())
        .collect()
}

/// The rules of all the others.
pub(crate) fn others(webhooks: &Objects) -> Vec<Rule> {
    let others = webhooks.iter().filter(|(name, _)| *name != NAME);
    others
        .flat_map(|(_, it)| hooks(it))
        .flat_map(rules)
        .collect()
}

pub(crate) fn hooks(configuration: &Object) -> &[Value] {
    items(&configuration.data["webhooks"])
}

pub(crate) fn rules(hook: &Value) -> impl Iterator<Item = Rule> {
    (items(&hook["rules"]).iter()).filter_map(|rule| Rule::deserialize(rule).ok())
}

pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
