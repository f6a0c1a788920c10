//! Writes YAML in kubectl's layout.
//!
//! kubectl reads YAML 1.1 and most other tools read 1.2, so a string goes unquoted only if it is
//! a string in both. Text of several lines is always a literal block, never a folded one, so
//! that a script keeps its line numbers.

use serde_json::Value;

/// YAML allows no longer key without a `?` before it.
const MAX_SIMPLE_KEY: usize = 1000;

const NOT_STRINGS: [&str; 12] = [
    "y", "n", "yes", "no", "on", "off", "true", "false", "null", "nan", "inf", "infinity",
];
const UNITS: [&str; 10] = ["m", "k", "M", "G", "Ki", "Mi", "Gi", "Ti", "s", "ms"];

/// One document, without a `---`, with each map's keys in the order that they have.
pub fn write(value: &Value) -> String {
    let mut out = String::new();
    match value {
        Value::String(text) => out += &(inline(text) + "\n"),
        _ => node(value, 0, &mut out),
    }
    out
}

/// Writes a value from where the line stands, with its later lines at `indent`.
fn node(value: &Value, indent: usize, out: &mut String) {
    let margin = |index: usize| " ".repeat(if index == 0 { 0 } else { indent });
    match value {
        Value::Object(map) if !map.is_empty() => {
            for (index, (key, value)) in map.iter().enumerate() {
                *out += &margin(index);
                entry(key, value, indent, out);
            }
        }
        Value::Array(items) if !items.is_empty() => {
            for (index, item) in items.iter().enumerate() {
                out.extend([&margin(index), "- "]);
                node(item, indent + 2, out);
            }
        }
        Value::String(text) if suits_a_block(text) => block(text, indent, out),
        Value::String(text) => out.extend([&inline(text), "\n"]),
        other => out.extend([&other.to_string(), "\n"]),
    }
}

fn entry(key: &str, value: &Value, indent: usize, out: &mut String) {
    let key = inline(key);
    match key.len() > MAX_SIMPLE_KEY {
        true => out.extend(["? ", &key, "\n", &" ".repeat(indent), ":"]),
        false => out.extend([&key, ":"]),
    }
    let below = match value {
        Value::Object(map) if !map.is_empty() => Some(indent + 2),
        Value::Array(items) if !items.is_empty() => Some(indent),
        _ => None,
    };
    match below {
        Some(indent) => out.extend(["\n", &" ".repeat(indent)]),
        None => out.push(' '),
    }
    node(value, below.unwrap_or(indent + 2), out);
}

fn suits_a_block(text: &str) -> bool {
    text.contains('\n')
        && !text.trim().is_empty()
        && (text.chars()).all(|c| matches!(c, '\n' | '\t') || is_printable(c))
}

fn block(text: &str, indent: usize, out: &mut String) {
    let width = match text.starts_with([' ', '\t', '\n']) {
        true => "2",
        false => "",
    };
    let ending = match text.len() - text.trim_end_matches('\n').len() {
        0 => "-",
        1 => "",
        _ => "+",
    };
    out.extend(["|", width, ending, "\n"]);
    for line in text.lines() {
        let margin = " ".repeat(if line.is_empty() { 0 } else { indent });
        out.extend([&margin, line, "\n"]);
    }
}

fn inline(text: &str) -> String {
    if needs_no_quotes(text) {
        return text.to_owned();
    }
    let mut out = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => out.extend(['\\', c]),
            '\n' | '\r' | '\t' => out.extend(c.escape_default()),
            c if is_printable(c) => out.push(c),
            c => out += &format!("\\u{:04x}", c as u32),
        }
    }
    out + "\""
}

fn needs_no_quotes(text: &str) -> bool {
    let unit = text.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_word = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
        && (text.chars()).all(|c| c.is_ascii_alphanumeric() || " -_./:@=+,;()'".contains(c))
        && !text.ends_with([' ', ':'])
        && !text.contains(": ")
        && !NOT_STRINGS.contains(&text.to_ascii_lowercase().as_str());
    is_word || UNITS.contains(&unit)
}

/// Leaves out what YAML 1.1 forbids, or takes for the end of a line.
fn is_printable(c: char) -> bool {
    !c.is_control()
        && !matches!(
            c,
            '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
        )
}
