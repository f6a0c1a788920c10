//! Making values that fit a schema, and checking that one does.

use fastrand::Rng;
use serde_json::{Map, Value, json};

const TYPES: [&str; 4] = ["Ready", "Degraded", "Synced", "Progressing"];

/// A value that usually fits. Patterns are left to luck, and [`fault`] tells.
pub fn sample(name: &str, schema: &Value, rng: &mut Rng) -> Value {
    if let Some(choice) = schema["enum"]
        .as_array()
        .and_then(|values| rng.choice(values))
    {
        return choice.clone();
    }
    match schema["type"].as_str() {
        Some("boolean") => rng.bool().into(),
        Some("integer" | "number") => {
            let least = schema["minimum"].as_f64().unwrap_or(0.0) as i64;
            let most = schema["maximum"]
                .as_f64()
                .map_or(least + 5, |most| most as i64);
            rng.i64(least..=most).into()
        }
        Some("array") => {
            let least = schema["minItems"].as_u64().unwrap_or(0);
            let most = schema["maxItems"].as_u64().unwrap_or(3).min(3).max(least);
            let mut items = Vec::new();
            for _ in 0..rng.u64(least..=most) {
                let item = sample(name, &schema["items"], rng);
                if !items.iter().any(|known| clash(schema, known, &item)) {
                    items.push(item);
                }
            }
            items.into()
        }
        Some("object") => {
            let mut map = Map::new();
            for (key, field) in schema["properties"].as_object().into_iter().flatten() {
                if listed(schema, "required").any(|own| own == key)
                    || field.get("default").is_some()
                    || rng.u8(..5) > 0
                {
                    map.insert(key.clone(), sample(key, field, rng));
                }
            }
            for _ in 0..2 * usize::from(schema["additionalProperties"].is_object()) {
                map.insert(
                    format!("key{}", rng.u8(..3)),
                    sample(name, &schema["additionalProperties"], rng),
                );
            }
            map.into()
        }
        None if schema["x-kubernetes-int-or-string"] != true => json!({"any": rng.u8(..3)}),
        _ => text(name, schema, rng).into(),
    }
}

fn text(name: &str, schema: &Value, rng: &mut Rng) -> String {
    let choices = match name {
        _ if schema["format"] == "date-time" => {
            return format!("2026-01-0{}T00:00:00Z", rng.u8(1..9));
        }
        "type" => &TYPES[..],
        "status" => &["True", "False", "Unknown"],
        "phase" | "state" => &["Running", "Pending", "Failed", "Blue"],
        _ => &["one", "two", "three"],
    };
    let first = rng.choice(choices).unwrap().to_string();
    let others = [
        format!("{}Gi", rng.u8(1..4)),
        format!("{}s", rng.u8(1..4)),
        format!("a.io/b{}", rng.u8(..3)),
        "Abc".into(),
    ];
    let fits = |text: &String| fault(schema, &text.as_str().into()).is_none();
    [first.clone()]
        .into_iter()
        .chain(others)
        .find(fits)
        .unwrap_or(first)
}

fn listed<'a>(schema: &'a Value, keyword: &str) -> impl Iterator<Item = &'a str> + use<'a> {
    schema[keyword]
        .as_array()
        .into_iter()
        .flatten()
        .filter_map(Value::as_str)
}

fn clash(list: &Value, a: &Value, b: &Value) -> bool {
    match list["x-kubernetes-list-type"].as_str() {
        Some("set") => a == b,
        Some("map") => listed(list, "x-kubernetes-list-map-keys").all(|key| a[key] == b[key]),
        _ => false,
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    use std::cell::RefCell;
    use std::collections::HashMap;
    thread_local!(static KNOWN: RefCell<HashMap<String, Option<regex_lite::Regex>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        let regex = known
            .entry(pattern.into())
            .or_insert_with(|| regex_lite::Regex::new(pattern).ok());
        regex.as_ref().is_none_or(|regex| regex.is_match(text))
    })
}

/// The first way in which the API server would refuse or prune a value, its CEL rules aside.
pub fn fault(schema: &Value, value: &Value) -> Option<String> {
    let outside = |least: &str, most: &str, size: f64| {
        schema[least].as_f64().is_some_and(|least| size < least)
            || schema[most].as_f64().is_some_and(|most| size > most)
    };
    let type_ = schema["type"].as_str();
    let is = |wanted| type_.is_none_or(|own| own == wanted);
    let fits = match value {
        Value::Null => false,
        Value::Bool(_) => is("boolean"),
        Value::Number(number) => {
            (is("number") || is("integer") && number.is_i64())
                && !outside("minimum", "maximum", number.as_f64()?)
        }
        Value::String(text) => {
            is("string")
                && !outside("minLength", "maxLength", text.chars().count() as f64)
                && schema["pattern"]
                    .as_str()
                    .is_none_or(|pattern| matches(pattern, text))
                && (schema["format"] != "date-time"
                    || chrono::DateTime::parse_from_rfc3339(text).is_ok())
        }
        Value::Array(items) => {
            let repeats = |place: usize| {
                items[..place]
                    .iter()
                    .any(|known| clash(schema, known, &items[place]))
            };
            is("array")
                && !outside("minItems", "maxItems", items.len() as f64)
                && !(0..items.len()).any(repeats)
        }
        Value::Object(map) => {
            is("object") && !outside("minProperties", "maxProperties", map.len() as f64)
        }
    };
    if !fits
        || schema["enum"]
            .as_array()
            .is_some_and(|values| !values.contains(value))
    {
        return Some(format!(" does not fit: {:.60}", value.to_string()));
    }
    let fitting = |keyword: &str| {
        Some(
            schema[keyword]
                .as_array()?
                .iter()
                .filter(|choice| fault(choice, value).is_none())
                .count(),
        )
    };
    if fitting("oneOf").is_some_and(|count| count != 1) || fitting("anyOf") == Some(0) {
        return Some(" is none of its choices".into());
    }
    if let Some(items) = value.as_array() {
        return items
            .iter()
            .find_map(|item| fault(&schema["items"], item))
            .map(|why| format!("[*]{why}"));
    }
    let map = value.as_object()?;
    if let Some(key) = listed(schema, "required").find(|key| !map.contains_key(*key)) {
        return Some(format!(".{key} is missing"));
    }
    map.iter().find_map(|(key, value)| {
        let why = match schema["properties"]
            .get(key)
            .or(schema.get("additionalProperties"))
        {
            Some(field) => fault(field, value)?,
            None if type_.is_none() || schema["x-kubernetes-preserve-unknown-fields"] == true => {
                return None;
            }
            None => " would be pruned".into(),
        };
        Some(format!(".{key}{why}"))
    })
}
