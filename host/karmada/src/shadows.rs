//! Whom Karmada asks: a Lua customization first, and then the first webhook by name.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;
use wasmada_core::operation::Operation;
use wasmada_core::pair::Pair;
use wasmada_core::target::Target;

use crate::registration::{HOOK, NAME, Rule};
use crate::webhooks::{hooks, rules};

/// Another interpreter that gets some calls in a plugin's place.
pub struct Shadow {
    pub reason: &'static str,
    pub message: String,
}

/// Everything that Karmada prefers to us for any of these pairs.
pub fn over<O: AsRef<Value>>(
    pairs: &BTreeSet<Pair>,
    customizations: &BTreeMap<String, Arc<O>>,
    webhooks: &BTreeMap<String, Arc<O>>,
) -> Vec<Shadow> {
    let mut shadows = Vec::new();
    let mut add = |reason, who: String, taken: BTreeSet<Pair>| {
        let taken: Vec<_> = taken.iter().map(Pair::to_string).collect();
        if !taken.is_empty() {
            let message = format!("{who} answers {} instead", taken.join(", "));
            shadows.push(Shadow { reason, message });
        }
    };
    for (name, customization) in customizations {
        let spec = &O::as_ref(customization)["spec"];
        let Ok(target) = Target::deserialize(&spec["target"]) else {
            continue;
        };
        let has_script = |key: &str| {
            spec["customizations"][key]["luaScript"]
                .as_str()
                .is_some_and(|lua| !lua.is_empty())
        };
        let scripted = Operation::ALL
            .into_iter()
            .filter(|&operation| has_script(operation.lua_key()));
        let theirs = scripted.map(|operation| Pair {
            target: target.clone(),
            operation,
        });
        let taken = theirs.filter(|theirs| pairs.iter().any(|ours| ours.covers(theirs)));
        add(
            "LuaCustomization",
            format!("the ResourceInterpreterCustomization {name}"),
            taken.collect(),
        );
    }
    for (name, configuration) in webhooks.iter().filter(|(name, _)| *name != NAME) {
        for hook in hooks(O::as_ref(configuration)) {
            let id = format!("{name}/{}", hook["name"].as_str().unwrap_or_default());
            if id < format!("{NAME}/{HOOK}") {
                let share = |rule: Rule| {
                    pairs
                        .iter()
                        .flat_map(|ours| rule.share_of(ours))
                        .collect::<Vec<_>>()
                };
                add(
                    "OtherWebhook",
                    format!("the webhook {id}"),
                    rules(hook).flat_map(share).collect(),
                );
            }
        }
    }
    shadows
}
