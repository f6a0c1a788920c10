//! CustomResourceDefinitions.

use std::collections::BTreeSet;

use serde_json::Value;
use wasmada_core::target::Target;

use crate::native;
use crate::tree::{Kinds, Reader};

pub const KIND: &str = "CustomResourceDefinition";

/// If a document is a CRD, the kind that it defines, in any version.
pub fn defined(document: &Value) -> Option<Target> {
    let api_version = document["apiVersion"].as_str()?;
    if document["kind"] != KIND || !api_version.starts_with("apiextensions.k8s.io/") {
        return None;
    }
    defined_by(&document["spec"])
}

/// The same, of a CRD's `spec`.
pub fn defined_by(spec: &Value) -> Option<Target> {
    let (group, kind) = (spec["group"].as_str()?, spec["names"]["kind"].as_str()?);
    Some(Target::new(format!("{group}/*"), kind))
}

/// Whether some version of a kind that is [`defined`] is wanted.
pub fn is_wanted(kind: &Target, wanted: &BTreeSet<Target>) -> bool {
    // Thousands may be wanted, so this steps from one version of the group to the next.
    let group = format!("{}/", kind.group_and_version().0);
    let first_from = |start: String| wanted.range(Target::new(start, "")..).next();
    let next = |it: &&Target| first_from(format!("{}\0", it.api_version));
    let versions = std::iter::successors(first_from(group.clone()), next);
    let mut versions = versions.take_while(|it| it.api_version.starts_with(&group));
    versions.any(|it| {
        let has = |name: &str| wanted.contains(&Target::new(&it.api_version, name));
        has(&kind.kind) || has("*")
    })
}

/// The schema of each version that a CRD's `spec` serves.
pub fn schemas(spec: &Value) -> Kinds {
    let versions = spec["versions"].as_array().into_iter().flatten();
    let prunes = spec["preserveUnknownFields"] != true;
    let served = versions.filter(|version| prunes && version["served"] != false);
    let schemas = served.filter_map(|version| {
        let api_version = format!("{}/{}", spec["group"].as_str()?, version["name"].as_str()?);
        let kind = Target::new(api_version, spec["names"]["kind"].as_str()?);
        let root = version["schema"].get("openAPIV3Schema")?;
        let mut reader = Reader::new(&Value::Null, Some(native::metadata()));
        Some((kind, reader.resource(root)))
    });
    schemas.collect()
}
