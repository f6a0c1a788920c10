//! What a plugin that is not loaded was meant to do.
//!
//! Retain and InterpretDependency are answered by all their plugins together. Without one
//! of them the answer would overwrite a field or delete a dependency, so these operations
//! fail while such a plugin is missing. Here a manifest is read for that purpose alone,
//! and leniently, since it may be broken.

use serde_json::Value;

use super::{Spec, builtin};
use crate::operation::Operation;
use crate::target::Target;

const COMPOSING: [Operation; 2] = [Operation::Retain, Operation::InterpretDependency];

/// The kinds and composing operations that a manifest declares, or may.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Claims {
    pub targets: Vec<Target>,
    pub operations: Vec<Operation>,
}

impl Claims {
    /// Of a well-formed spec.
    pub fn of(spec: &Spec) -> Self {
        Self::salvage(&serde_json::to_value(spec).unwrap_or_default())
    }

    /// Of whatever is in a manifest's `spec`.
    pub fn salvage(spec: &Value) -> Self {
        let targets = match &spec["targets"] {
            Value::Array(targets) => targets.as_slice(),
            one => std::slice::from_ref(one),
        };
        let target = |target: &Value| match (target["apiVersion"].as_str(), target["kind"].as_str())
        {
            (None, None) => None,
            (api_version, kind) => {
                let api_version =
                    api_version.filter(|text| Target::new(*text, "*").validate().is_ok());
                Some(Target::new(api_version.unwrap_or("*"), kind.unwrap_or("*")))
            }
        };
        let listed = serde_json::from_value::<Vec<Operation>>(spec["operations"].clone()).ok();
        let listed = listed.filter(|listed| !listed.is_empty());
        let is_listed = |operation: &Operation| {
            listed
                .as_ref()
                .is_none_or(|listed| listed.contains(operation))
        };
        let possible = COMPOSING
            .into_iter()
            .filter(|operation| may_offer(spec, *operation));
        Self {
            targets: targets.iter().filter_map(target).collect(),
            operations: possible.filter(is_listed).collect(),
        }
    }

    /// Whether the plugin would have taken part in this call.
    pub fn cover(&self, kind: &Target, operation: Operation) -> bool {
        self.operations.contains(&operation)
            && self.targets.iter().any(|target| target.covers(kind))
    }
}

/// Only of a built-in plugin is it known, without loading it, what a config makes it offer.
fn may_offer(spec: &Value, operation: Operation) -> bool {
    let name = spec["module"]
        .as_str()
        .and_then(|module| module.strip_prefix("builtin:"));
    let Some(builtin) = name.and_then(|name| builtin::find(name).ok()) else {
        return true;
    };
    let could = builtin
        .keys
        .iter()
        .any(|(_, turns_on)| *turns_on == Some(operation));
    // A key that the plugin does not know may be a misspelling of any.
    let turns_on = |key: &String| {
        let known = builtin.keys.iter().find(|(known, _)| known == key);
        known.is_none_or(|(_, turns_on)| *turns_on == Some(operation))
    };
    could
        && spec["config"]
            .as_object()
            .is_none_or(|config| config.keys().any(turns_on))
}
