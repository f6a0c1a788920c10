//! Reads Karmada's webhook configurations, ours and others'.

use std::collections::BTreeSet;

use wasmada_core::pair::Pair;
use wasmada_karmada::registration::{NAME, Rule};
use wasmada_karmada::webhooks::{hooks, rules};

use crate::api::Objects;

/// The pairs that our configuration has, among all webhook configurations.
pub fn registered(webhooks: &Objects) -> BTreeSet<Pair> {
    let hooks = webhooks
        .get(NAME)
        .into_iter()
        .flat_map(|ours| hooks(&ours.data));
    hooks
        .flat_map(rules)
        .flat_map(|rule| rule.pairs().collect::<Vec<_>>())
        .collect()
}

/// The rules of all the others.
pub fn others(webhooks: &Objects) -> Vec<Rule> {
    let others = webhooks.iter().filter(|(name, _)| *name != NAME);
    others
        .flat_map(|(_, it)| hooks(&it.data))
        .flat_map(rules)
        .collect()
}
