//! Reads what Karmada holds. Every request here is a GET, and nothing here runs a plugin.
//!
//! The [`server`] lists in pages. Its [`bindings`] say where each template is placed and what
//! Karmada stored of it. A template with its binding, its Works and its members' objects is a
//! [`subject`]. The [`plugins`] and their [`rivals`] are whom Karmada may ask, and [`definitions`]
//! what they may derive rules from. [`schema`] knows what the server does to a status, the
//! [`inventory`] which dependencies exist, [`conflicts`] which would meet a member's own object,
//! [`grants`] which may cross namespaces, and [`secrets`] what must never be shown.

pub(crate) mod bindings;
pub(crate) mod conflicts;
pub(crate) mod definitions;
pub(crate) mod grants;
pub(crate) mod inventory;
pub(crate) mod paths;
pub(crate) mod plugins;
pub(crate) mod rivals;
pub(crate) mod schema;
pub(crate) mod secrets;
pub(crate) mod server;
pub(crate) mod subject;
mod sweep;

use serde_json::Value;

/// A value's text, which is empty if it is not text.
pub(crate) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// A value's items, which are none if it is not a list.
pub(crate) fn items(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}
