//! A Secret's values are never shown.
//!
//! A plugin may copy one anywhere: into another field, a message or a log line, whole or in part.
//! So of a Secret nothing is shown that a plugin wrote, but for the names of fields.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use wasmada_core::json::text;

/// Stands for what is not shown.
pub const HIDDEN: &str = "(hidden, since this is a Secret)";

/// Empties a Secret's values, and the annotations that hold one or a copy of the whole object.
pub fn blank(secret: &mut Value) {
    let mut values = Vec::new();
    for key in ["data", "stringData"] {
        for value in fields(secret.get_mut(key)) {
            let decoded = BASE64_STANDARD.decode(text(value)).unwrap_or_default();
            values.push(String::from_utf8_lossy(&decoded).trim().to_owned());
            values.push(text(value).to_owned());
            *value = "".into();
        }
    }
    values.retain(|value| !value.is_empty());
    for annotation in fields(secret.pointer_mut("/metadata/annotations")) {
        let own = text(annotation);
        if own.trim_start().starts_with('{') || values.iter().any(|value| own.contains(value)) {
            *annotation = "".into();
        }
    }
}

fn fields(map: Option<&mut Value>) -> impl Iterator<Item = &mut Value> {
    map.and_then(Value::as_object_mut)
        .into_iter()
        .flat_map(|map| map.values_mut())
}
