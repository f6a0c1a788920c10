//! What a plugin's answer must satisfy before Karmada sees it.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use wasmada_core::request::MAX_BODY;
use wasmada_sandbox::records::{Component, Replicas};
use wasmada_values::{Json, Quantity};

/// The most that a ResourceBinding's schema allows.
const MAX_COMPONENT_NAME: usize = 32;

/// etcd's default limit on a request.
const MAX_STORED: usize = 3 << 19;

const IDENTITY: [&str; 4] = ["apiVersion", "kind", "metadata.name", "metadata.namespace"];

/// Reads a JSON map that a plugin returned as its `what`.
pub(super) fn map(what: &str, text: String) -> Result<Json> {
    ensure!(
        text.len() <= MAX_BODY,
        "the {what} that it returned is larger than 16 MiB"
    );
    match Json::parse(text).with_context(|| format!("the {what} that it returned is unreadable"))? {
        map @ Json::Object(_) => Ok(map),
        other => bail!(
            "the {what} that it returned is {}, not a map",
            other.type_name()
        ),
    }
}

/// The object with a new status, unless it has that status already.
pub(super) fn with_status(object: &Json, text: String) -> Result<Option<Json>> {
    let size = text.len();
    let status = map("status", text)?;
    ensure!(
        size <= MAX_STORED,
        "the status that it returned has {size} bytes, but etcd stores no object of over 1.5 MiB; \
         aggregate fewer fields, or bound the lists"
    );
    if object.at("status").get() == Some(&status) {
        return Ok(None);
    }
    let mut object = object.clone();
    object.set("status", status)?;
    Ok(Some(object))
}

/// A new version of an object, which must still be that object.
pub(super) fn successor(object: &Json, text: String) -> Result<Json> {
    let successor = map("object", text)?;
    // Comparing text is quicker than looking inside the metadata, most of which is managedFields.
    let same_metadata = object.at("metadata") == successor.at("metadata");
    for path in &IDENTITY[..if same_metadata { 2 } else { 4 }] {
        let (old, new) = (object.at(path), successor.at(path));
        ensure!(
            old == new && new.value().is_ok(),
            "it changed {path}, which no hook may"
        );
    }
    Ok(successor)
}

pub(super) fn replicas(replicas: &Replicas) -> Result<()> {
    ensure!(
        replicas.count >= 0,
        "it counted {} replicas, but a count cannot be negative",
        replicas.count
    );
    let mut names = HashSet::new();
    for (name, amount) in replicas
        .requirements
        .iter()
        .flat_map(|needs| &needs.resource_request)
    {
        let name = format!("{name:.253}");
        let amount: Quantity = amount
            .parse()
            .with_context(|| format!("its request for {name:?} is unreadable"))?;
        ensure!(amount.nanos() >= 0, "its request for {name:?} is negative");
        ensure!(names.insert(name.clone()), "it requested {name:?} twice");
    }
    Ok(())
}

pub(super) fn components(components: &[Component]) -> Result<()> {
    let mut names = HashSet::new();
    for Component {
        name,
        replicas: count,
    } in components
    {
        let shown = || format!("component {name:.253}");
        ensure!(!name.is_empty(), "it returned a component without a name");
        ensure!(
            name.chars().count() <= MAX_COMPONENT_NAME,
            "the name of {} is longer than the {MAX_COMPONENT_NAME} characters that Karmada allows",
            shown()
        );
        ensure!(names.insert(name), "it returned {} twice", shown());
        replicas(count).with_context(shown)?;
    }
    Ok(())
}
