//! The Lua customizations and the webhooks that Karmada may ask.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;

use super::server::{ControlPlane, not_karmada};
use super::{items, text};
use crate::customization::{API_VERSION, KIND};
use crate::operation::Operation;
use crate::registration::{Pair, Rule};
use crate::target::Target;

const WEBHOOKS: &str = "ResourceInterpreterWebhookConfiguration";

#[derive(Default)]
pub(crate) struct Rivals {
    /// By name.
    pub customizations: Vec<Value>,
    /// Each hook, ours included, as `CONFIGURATION/HOOK` and in that order.
    hooks: Vec<(String, Vec<Rule>)>,
}

impl Rivals {
    pub(crate) async fn read(server: &ControlPlane) -> Result<Self> {
        let list = async |kind| {
            let all = server.list(&Target::new(API_VERSION, kind), None).await?;
            all.with_context(|| not_karmada(kind))
        };
        Ok(Self::new(list(KIND).await?, &list(WEBHOOKS).await?))
    }

    pub(crate) fn new(mut customizations: Vec<Value>, configurations: &[Value]) -> Self {
        let mut hooks = Vec::new();
        for configuration in configurations {
            for hook in items(&configuration["webhooks"]) {
                let id = format!("{}/{}", name(configuration), text(&hook["name"]));
                hooks.push((
                    id,
                    items(&hook["rules"])
                        .iter()
                        .flat_map(Rule::deserialize)
                        .collect(),
                ));
            }
        }
        hooks.sort_by(|a, b| a.0.cmp(&b.0));
        customizations.sort_by(|a, b| name(a).cmp(name(b)));
        Self {
            customizations,
            hooks,
        }
    }

    /// The customizations that have a script for a pair.
    pub(crate) fn scripts(&self, kind: &Target, operation: Operation) -> Vec<String> {
        let has_script = |one: &&Value| {
            let script = &one["spec"]["customizations"][operation.lua_key()]["luaScript"];
            target_of(one) == *kind && !text(script).is_empty()
        };
        let all = self.customizations.iter().filter(has_script);
        all.map(|one| name(one).to_owned()).collect()
    }

    /// The hooks whose rules match a pair, in the order in which Karmada prefers them.
    pub(crate) fn hooks(&self, kind: &Target, operation: Operation) -> Vec<&str> {
        let target = kind.clone();
        let pair = Pair { target, operation };
        let matches = |rule: &Rule| !rule.share_of(&pair).is_empty();
        let all = self
            .hooks
            .iter()
            .filter(|(_, rules)| rules.iter().any(matches));
        all.map(|(id, _)| id.as_str()).collect()
    }
}

/// The kind that a customization is for.
pub(crate) fn target_of(customization: &Value) -> Target {
    let target = &customization["spec"]["target"];
    Target::new(text(&target["apiVersion"]), text(&target["kind"]))
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}
