//! Takes out of an object whatever may be a password, before it is written to a file.
//!
//! A password can be in any field of a custom resource, in a URL, an argument or a message. So text
//! is kept only in the fields that Kubernetes' conventions give a harmless meaning: names, kinds,
//! states, amounts and times. Any other becomes a stand-in.

use std::collections::HashMap;

use serde_json::{Map, Value};
use wasmada_values::Quantity;

/// The last word of a key whose text is kept.
const PLAIN: [&str; 33] = [
    "name",
    "names",
    "namespace",
    "namespaces",
    "kind",
    "group",
    "version",
    "uid",
    "generation",
    "revision",
    "type",
    "status",
    "state",
    "phase",
    "reason",
    "health",
    "policy",
    "strategy",
    "mode",
    "modes",
    "class",
    "operator",
    "effect",
    "operation",
    "manager",
    "subresource",
    "finalizers",
    "protocol",
    "image",
    "ip",
    "hostname",
    "time",
    "timestamp",
];
/// The maps whose values are all kept.
const LABELS: [&str; 4] = ["labels", "matchLabels", "selector", "nodeSelector"];
/// The maps whose keys a user chooses, and which so say nothing of their values.
const FREE: [&str; 4] = ["annotations", "data", "stringData", "binaryData"];
/// The last word of a key at or below which amounts are kept.
const AMOUNTS: [&str; 14] = [
    "resources",
    "requests",
    "limits",
    "capacity",
    "overhead",
    "cpu",
    "cores",
    "memory",
    "storage",
    "size",
    "replicas",
    "surge",
    "unavailable",
    "available",
];
/// The last word of a key whose value is never kept, even as a number or a label.
const SECRET: [&str; 9] = [
    "password",
    "passwd",
    "pass",
    "pwd",
    "passphrase",
    "passcode",
    "pin",
    "token",
    "secret",
];

/// Gives equal texts the same stand-in, so that they still compare as they did.
#[derive(Default)]
pub(super) struct Redaction(HashMap<String, String>);

/// Where a value is.
#[derive(Clone, Copy, Default)]
struct Place<'a> {
    key: &'a str,
    /// The key of the map that has it.
    parent: &'a str,
    is_amount: bool,
    /// It is the `key` or the `values` of a reference, a selector's term or a toleration.
    is_term: bool,
}

impl Redaction {
    pub(super) fn apply(&mut self, value: &mut Value) {
        self.visit(value, Place::default());
    }

    fn visit(&mut self, value: &mut Value, place: Place) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(|it| self.visit(it, place)),
            Value::Object(map) => self.visit_fields(map, place),
            Value::String(text) if !text.is_empty() && !place.keeps(text) => {
                let next = format!("hidden-{}", self.0.len() + 1);
                *text = self.0.entry(text.clone()).or_insert(next).clone();
            }
            Value::Number(_) if ends_in(place.key, &SECRET) || ends_in(place.parent, &["env"]) => {
                *value = 0.into()
            }
            _ => {}
        }
    }

    fn visit_fields(&mut self, map: &mut Map<String, Value>, place: Place) {
        // In `managedFields`, such a key holds an item of a set.
        map.retain(|key, _| !key.starts_with("v:"));
        let is_term = ends_in(place.key, &["ref"])
            || ["operator", "effect"]
                .iter()
                .any(|it| map.contains_key(*it));
        for (key, value) in map {
            let place = Place {
                key,
                parent: place.key,
                is_amount: place.is_amount || ends_in(key, &AMOUNTS),
                is_term: is_term && ["key", "values"].contains(&&**key),
            };
            self.visit(value, place);
        }
    }
}

impl Place<'_> {
    fn keeps(self, text: &str) -> bool {
        // No name has these, and a URL with a login, a document or a command has.
        let is_word = !text.contains(['=', '{', '"', ' ', '\n']) && !text.contains("://");
        if !is_word || ends_in(self.key, &SECRET) {
            return false;
        }
        if FREE.contains(&self.parent) {
            return self.parent == "annotations" && self.key.contains("karmada.io/");
        }
        self.is_term
            || LABELS.contains(&self.parent)
            || ends_in(self.key, &PLAIN)
            || self.is_amount && text.trim_end_matches('%').parse::<Quantity>().is_ok()
    }
}

/// Whether the last word of a key is one of these, in `camelCase` or with separators.
fn ends_in(key: &str, words: &[&str]) -> bool {
    let last = key.rsplit(['_', '-', '.', '/']).next().unwrap_or_default();
    let bytes = last.as_bytes();
    let begins = |at: &usize| bytes[at - 1].is_ascii_lowercase() && bytes[*at].is_ascii_uppercase();
    let last = &last[(1..bytes.len()).rfind(begins).unwrap_or_default()..];
    words.iter().any(|word| word.eq_ignore_ascii_case(last))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn redacted(mut value: Value) -> Value {
        Redaction::default().apply(&mut value);
        value
    }

    #[test]
    fn a_password_is_left_out_wherever_it_is() {
        for spec in [
            json!({"env": [{"name": "ANY", "value": "sesame"}]}),
            json!({"extraEnv": [{"name": "ANY", "value": 90210}]}),
            json!({"env": {"DB_PASSWORD": "sesame", "OTHER": "sesame"}}),
            json!({"args": ["--login", "sesame"], "pw": "sesame", "tls": {"key": "sesame"}}),
            json!({"login": {"name": "root", "key": "sesame"}}),
            json!({"hostName": "postgres://root:sesame@db", "status": "bad password sesame"}),
            json!({"data": {"name": "sesame"}, "labels": {"adminPassword": "sesame"}}),
            json!({"annotations": {"a/name": "sesame", "a.karmada.io/b": "{\"c\":\"sesame\"}"}}),
            json!({"fieldsV1": {"f:args": {"v:\"sesame\"": {}}}}),
            json!({"pin": 90210, "code": "90210", "storage": {"access_token": "90210"}}),
        ] {
            let text = redacted(json!({"spec": spec})).to_string();
            assert!(
                !text.contains("sesame") && !text.contains("90210"),
                "{text}"
            );
        }
    }

    #[test]
    fn what_interpreters_read_by_convention_stays() {
        let object = json!({
            "apiVersion": "apps/v1",
            "kind": "Deployment",
            "metadata": {"name": "web", "labels": {"app": "web"}, "annotations": {"resourcetemplate.karmada.io/generation": "3"}},
            "spec": {
                "replicas": 2,
                "paused": true,
                "maxSurge": "25%",
                "secretName": "tls",
                "env": [{"name": "A", "valueFrom": {"secretKeyRef": {"name": "db", "key": "password"}}}],
                "resources": {"requests": {"cpu": "100m", "example.io/gpu": "1"}},
                "tolerations": [{"key": "gpu", "operator": "Exists"}],
            },
            "status": {"conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": "2026-01-01T00:00:00Z"}]},
        });
        assert_eq!(redacted(object.clone()), object);
    }

    #[test]
    fn texts_are_equal_afterwards_only_if_they_were() {
        assert_eq!(
            redacted(json!({"a": "one", "b": "two", "c": "one"})),
            json!({"a": "hidden-1", "b": "hidden-2", "c": "hidden-1"})
        );
    }
}
