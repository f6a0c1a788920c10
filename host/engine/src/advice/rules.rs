//! What the checks of `builtin:rules` share.

use wasmada_core::operation::Operation::{self, *};
use wasmada_rules_config::{Config, Mention};
use wasmada_values::Json;

use crate::plugin::Plugin;

/// The paths of a rules plugin that one of its routes can come to follow. Any other has none.
pub(super) fn mentions(plugin: &Plugin) -> Vec<Mention> {
    if plugin.spec.module != "builtin:rules" {
        return Vec::new();
    }
    let config = Json::parse(plugin.spec.config_text());
    let config = config.and_then(|config| Config::<String>::read(&config));
    let mut all = config.map(|config| config.mentions()).unwrap_or_default();
    all.retain(|one| (plugin.routes.iter()).any(|route| is_for(one, route.operation)));
    all
}

/// Whether an operation follows a path.
pub(super) fn is_for(mention: &Mention, operation: Operation) -> bool {
    match (mention.section, operation) {
        ("replicas", ReviseReplica) => mention.place.ends_with(".path"),
        pair => matches!(
            pair,
            ("retain", Retain)
                | ("aggregate", AggregateStatus)
                | ("dependencies", InterpretDependency)
                | ("replicas", InterpretReplica)
                | ("components", InterpretComponent)
        ),
    }
}
