//! `health`. The plugin judges an object by itself; a schema tells only whether to wait for news.

use serde_json::json;
use wasmada_rules_config::conventions::{Words, is_phase};

use crate::guesses::{Guess, Section};
use crate::schema::Schema;

pub fn derive(root: Schema, has_status_subresource: bool) -> Section {
    let status = root.property("status");
    let may_report = match status.exists() {
        true => status.is_open() || status.properties().any(tells_health),
        false if root.property("spec").exists() => root.is_open() && has_status_subresource,
        false => root.is_open() || !root.exists(),
    };
    Section::One(match may_report {
        true => Guess::new(
            "auto",
            "conditions, phases and counts; unhealthy until there is a status",
        ),
        false => Guess::new(
            json!({"auto": {"statusOptional": true}}),
            "the schema promises no word on health, so silence is healthy",
        ),
    })
}

fn tells_health((name, field): (&str, Schema)) -> bool {
    let name = Words::of(name);
    match field.type_() {
        "string" => is_phase(&name) && !name.has(&["last", "previous"]),
        "boolean" | "integer" => name.has(&["ready", "available", "healthy"]),
        _ => name.ends(&["conditions"]) || field.items().property("conditions").exists(),
    }
}
