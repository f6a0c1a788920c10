//! Which objects a reference to a dependency stands for. Only their names and labels are kept.

use std::collections::BTreeMap;

use anyhow::{Result, anyhow};
use serde_json::Value;

use super::bindings::Key;
use super::server::{ControlPlane, Query};
use super::{items, text};
use crate::target::Target;

/// Each object's labels as text, by namespace and name.
type Labelled = BTreeMap<String, BTreeMap<String, Box<str>>>;

pub(crate) struct Inventory<'a> {
    server: &'a ControlPlane,
    namespace: Option<&'a str>,
    kinds: BTreeMap<Target, Result<Labelled, String>>,
}

impl<'a> Inventory<'a> {
    pub(crate) fn new(server: &'a ControlPlane, namespace: Option<&'a str>) -> Self {
        Self {
            server,
            namespace,
            kinds: BTreeMap::new(),
        }
    }

    /// The objects that exist, of those that a reference names or selects.
    pub(crate) async fn resolve(&mut self, reference: &Value) -> Result<Vec<Key>> {
        let wanted = Key::of_reference(reference);
        if !self.kinds.contains_key(&wanted.kind) {
            let read = self.read(&wanted.kind).await;
            (self.kinds).insert(
                wanted.kind.clone(),
                read.map_err(|error| format!("{error:#}")),
            );
        }
        let all = self.kinds[&wanted.kind]
            .as_ref()
            .map_err(|why| anyhow!("{why}"))?;
        let cluster_scoped = all.get_key_value("");
        let Some((namespace, objects)) = cluster_scoped.or(all.get_key_value(&wanted.namespace))
        else {
            return Ok(Vec::new());
        };
        let key = |name: &String| Key {
            kind: wanted.kind.clone(),
            namespace: namespace.clone(),
            name: name.clone(),
        };
        if !wanted.name.is_empty() {
            let exists = objects.contains_key(&wanted.name);
            return Ok(Vec::from_iter(exists.then(|| key(&wanted.name))));
        }
        let selected = objects.iter().filter(|(_, labels)| {
            selects(
                &reference["labelSelector"],
                &labels.parse().unwrap_or_default(),
            )
        });
        Ok(selected.map(|(name, _)| key(name)).collect())
    }

    async fn read(&self, kind: &Target) -> Result<Labelled> {
        let mut all = Labelled::new();
        let Some(resource) = self.server.resource(kind).await? else {
            return Ok(all);
        };
        let query = Query {
            namespace: self.namespace.filter(|_| resource.namespaced),
            only_metadata: true,
            ..Query::default()
        };
        let mut pages = self.server.pages(&resource, query);
        while let Some(page) = pages.next().await? {
            for object in page {
                let Key {
                    namespace, name, ..
                } = Key::of(&object);
                let labels = object["metadata"]["labels"].to_string();
                all.entry(namespace)
                    .or_default()
                    .insert(name, labels.into());
            }
        }
        Ok(all)
    }
}

fn selects(selector: &Value, labels: &Value) -> bool {
    let mut exact = selector["matchLabels"].as_object().into_iter().flatten();
    let holds = |expression: &Value| {
        let value = &labels[text(&expression["key"])];
        match text(&expression["operator"]) {
            "In" => items(&expression["values"]).contains(value),
            "NotIn" => !items(&expression["values"]).contains(value),
            "Exists" => !value.is_null(),
            _ => value.is_null(),
        }
    };
    exact.all(|(key, value)| labels[key] == *value)
        && items(&selector["matchExpressions"]).iter().all(holds)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_selector_matches_as_in_kubernetes() {
        let labels = json!({"app": "web"});
        let one = |key, operator, values: &[&str]| json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
        for (selector, matches) in [
            (json!({}), true),
            (json!({"matchLabels": {"app": "web"}}), true),
            (json!({"matchLabels": {"app": "web", "tier": ""}}), false),
            (one("app", "In", &["db", "web"]), true),
            (one("tier", "In", &["web"]), false),
            (one("tier", "NotIn", &["web"]), true),
            (one("app", "NotIn", &["web"]), false),
            (one("app", "Exists", &[]), true),
            (one("app", "DoesNotExist", &[]), false),
        ] {
            assert_eq!(selects(&selector, &labels), matches, "{selector}");
        }
    }
}
