//! Statuses that a schema accepts, in the words that the catalog's kinds act on.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::items;

/// Below this depth, only what is required is made.
const DEPTH: usize = 3;

/// A status with the required fields, and if `is_rich` with most of the others.
pub fn valid(schema: &Value, is_rich: bool, rng: &mut Rng) -> Value {
    value(schema, "", if is_rich { DEPTH } else { 0 }, rng)
}

fn value(schema: &Value, key: &str, depth: usize, rng: &mut Rng) -> Value {
    if let Some(allowed) = rng.choice(items(&schema["enum"])) {
        return allowed.clone();
    }
    let below = depth.saturating_sub(1);
    match schema["type"].as_str() {
        Some("object") if schema["additionalProperties"].is_object() && depth > 0 => {
            json!({"Worker": value(&schema["additionalProperties"], "", depth, rng)})
        }
        Some("object") => {
            let mut fields = json!({});
            for (key, field) in schema["properties"].as_object().into_iter().flatten() {
                // A server fills in a default, and every condition has a type and a status.
                let is_required = !field["default"].is_null()
                    || items(&schema["required"]).iter().any(|name| name == key)
                    || schema["properties"]["status"].is_object()
                        && (key == "type" || key == "status");
                if is_required || depth > 0 && rng.u8(..5) > 0 {
                    fields[key] = value(field, key, below, rng);
                }
            }
            fields
        }
        Some("array") => {
            let count = rng.usize(..=depth * 2);
            let mut list =
                Vec::from_iter((0..count).map(|_| value(&schema["items"], key, depth, rng)));
            list.sort_by_key(|item| item["type"].to_string());
            list.dedup_by_key(|item| item["type"].to_string());
            list.into()
        }
        Some("integer") => rng.u8(..3).into(),
        Some("boolean") => rng.bool().into(),
        Some("string") if schema["format"] == "date-time" => {
            format!("2026-03-01T08:0{}:00Z", rng.u8(..10)).into()
        }
        Some("string") => rng.choice(words(key)).copied().into(),
        _ if schema["x-kubernetes-int-or-string"] == true => "1500m".into(),
        _ => json!({}),
    }
}

fn words(key: &str) -> &'static [&'static str] {
    match key {
        "type" => &[
            "Ready",
            "Created",
            "Running",
            "Succeeded",
            "Complete",
            "Failed",
        ],
        "status" => &["True", "True", "False", "Unknown"],
        "state" => &["ready", "RUNNING", "COMPLETED", "FAILED", ""],
        "phase" => &["Healthy", "Degraded", "running", "completed"],
        "digest" => &["sha256:0a"],
        "observedGeneration" => &["1"],
        "runningDuration" => &["1m30s"],
        _ => &["Succeeded", "Running", "Complete"],
    }
}
