//! A manifest as commented YAML.

use serde_json::{Map, Value, json};

use crate::Derived;
use crate::guesses::{Guess, Section};

/// YAML allows no longer key without a `?` before it.
const MAX_KEY: usize = 1000;

pub fn manifest(derived: &Derived, name: &str, more: &Map<String, Value>) -> String {
    let target = json!({"apiVersion": derived.api_version, "kind": derived.kind});
    let mut lines = vec![
        "# Guessed from the kind's schema. Check each rule before you apply it.".into(),
        "apiVersion: wasmada.io/v1alpha1\nkind: InterpreterPlugin".into(),
        format!("metadata:\n  name: {}", text(name)),
        format!(
            "spec:\n  module: builtin:rules\n  targets:\n    - {}",
            flow(&target)
        ),
    ];
    lines.extend(
        more.iter()
            .map(|(key, value)| format!("  {}: {}", text(key), flow(value))),
    );
    lines.push("  config:".into());
    let commented = |guess: &Guess| format!("{}  # {}", flow(&guess.rule), guess.why);
    for (key, section) in &derived.sections {
        match section {
            Section::One(guess) => lines.push(format!("    {key}: {}", commented(guess))),
            Section::List(guesses) if guesses.is_empty() => {
                lines.push(format!("    {key}: []  # the schema shows none"));
            }
            Section::List(guesses) => {
                lines.push(format!("    {key}:"));
                lines.extend(
                    guesses.iter().map(|guess| {
                        format!("      # {}\n      - {}", guess.why, flow(&guess.rule))
                    }),
                );
            }
            Section::Map(guesses) => {
                lines.push(format!("    {key}:"));
                lines.extend(guesses.iter().map(|(key, guess)| match text(key) {
                    key if key.len() > MAX_KEY => {
                        format!("      ? {key}\n      : {}", commented(guess))
                    }
                    key => format!("      {key}: {}", commented(guess)),
                }));
            }
        }
    }
    lines.join("\n") + "\n"
}

fn flow(value: &Value) -> String {
    match value {
        Value::String(string) => text(string),
        Value::Array(items) => format!("[{}]", Vec::from_iter(items.iter().map(flow)).join(", ")),
        Value::Object(map) => {
            let entries = map
                .iter()
                .map(|(key, value)| format!("{}: {}", text(key), flow(value)));
            format!("{{{}}}", Vec::from_iter(entries).join(", "))
        }
        other => other.to_string(),
    }
}

/// A string, bare only where every version of YAML reads it as that string.
fn text(string: &str) -> String {
    let special = [
        "y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity",
    ];
    let is_bare = string.starts_with(|first: char| first.is_ascii_alphabetic())
        && string
            .chars()
            .all(|next| next.is_ascii_alphanumeric() || "._-/".contains(next))
        && !special.iter().any(|word| word.eq_ignore_ascii_case(string));
    if is_bare {
        return string.into();
    }
    let escaped = string.chars().map(|next| match next {
        '"' | '\\' => format!("\\{next}"),
        ' '..='~' => next.into(),
        _ => format!("\\U{:08X}", u32::from(next)),
    });
    format!("\"{}\"", String::from_iter(escaped))
}
