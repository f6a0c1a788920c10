//! The Lua customizations and the webhooks that Karmada may ask.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use wasmada_cluster::server::{ControlPlane, not_karmada};
use wasmada_core::json::{items, text};
use wasmada_core::operation::Operation;
use wasmada_core::pair::Pair;
use wasmada_core::target::Target;
use wasmada_engine::customization::{API_VERSION, KIND};
use wasmada_karmada::registration::Rule;

const WEBHOOKS: &str = "ResourceInterpreterWebhookConfiguration";

#[derive(Default)]
pub struct Configurations {
    /// By name.
    pub customizations: Vec<Value>,
    /// Each hook, ours included, as `CONFIGURATION/HOOK` and in that order.
    hooks: Vec<(String, Vec<Rule>)>,
}

impl Configurations {
    pub async fn read(server: &ControlPlane) -> Result<Self> {
        let list = async |kind| {
            let all = server.list(&Target::new(API_VERSION, kind), None).await?;
            all.with_context(|| not_karmada(kind))
        };
        Ok(Self::new(list(KIND).await?, &list(WEBHOOKS).await?))
    }

    pub fn new(mut customizations: Vec<Value>, configurations: &[Value]) -> Self {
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
    pub fn scripts(&self, kind: &Target, operation: Operation) -> Vec<String> {
        let has_script = |one: &&Value| {
            let script = &one["spec"]["customizations"][operation.lua_key()]["luaScript"];
            target_of(one) == *kind && !text(script).is_empty()
        };
        let all = self.customizations.iter().filter(has_script);
        all.map(|one| name(one).to_owned()).collect()
    }

    /// The hooks whose rules match a pair, in the order in which Karmada prefers them.
    pub fn hooks(&self, kind: &Target, operation: Operation) -> Vec<&str> {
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
pub fn target_of(customization: &Value) -> Target {
    Target::of(&customization["spec"]["target"])
}

fn name(object: &Value) -> &str {
    text(&object["metadata"]["name"])
}
