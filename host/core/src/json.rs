//! Lenient reading of objects that others wrote.

use serde_json::Value;

/// A value's text, which is empty if it is not text.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A value's items, which are none if it is not a list.
pub fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
