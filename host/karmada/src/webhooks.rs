//! Reads a webhook configuration, ours or another's.

use serde::Deserialize;
use serde_json::Value;
use wasmada_core::json::items;

use crate::registration::Rule;

pub fn hooks(configuration: &Value) -> &[Value] {
    items(&configuration["webhooks"])
}

pub fn rules(hook: &Value) -> impl Iterator<Item = Rule> {
    (items(&hook["rules"]).iter()).filter_map(|rule| Rule::deserialize(rule).ok())
}
