//! The DependencyGrants of a control plane.

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;
use wasmada_cluster::server::{ControlPlane, Query};
use wasmada_core::json::text;
use wasmada_core::manifest::API_VERSION;
use wasmada_core::selector::Labels;
use wasmada_core::target::Target;
use wasmada_engine::grants::{Grant, GrantSet, KIND};

/// Those of the control plane, and those that it would have with the `given` ones applied.
/// What cannot be read is a doubt, which matters only to a plugin that delivers.
pub async fn read(server: &ControlPlane, given: &[Grant]) -> [GrantSet; 2] {
    let now = list(server, given).await.unwrap_or_else(|error| GrantSet {
        doubt: Some(format!("{error:#}")),
        ..GrantSet::default()
    });
    let given = GrantSet {
        grants: given.into(),
        ..GrantSet::default()
    };
    [now.clone(), [now, given].into_iter().collect()]
}

async fn list(server: &ControlPlane, given: &[Grant]) -> Result<GrantSet> {
    let all = server.list(&Target::new(API_VERSION, KIND), None).await?;
    let stands = |one: &&Value| one["metadata"]["deletionTimestamp"].is_null();
    let standing = all.iter().flatten().filter(stands);
    let mut set = GrantSet {
        grants: standing.flat_map(Grant::from_document).collect(),
        is_live: true,
        ..GrantSet::default()
    };
    if (set.grants.iter().chain(given)).any(Grant::selects_namespaces) {
        let query = Query {
            only_metadata: true,
            ..Query::default()
        };
        let all = server.find(&Target::new("v1", "Namespace"), query).await?;
        for metadata in all.iter().flatten().map(|one| &one["metadata"]) {
            let labels = Labels::deserialize(&metadata["labels"]).unwrap_or_default();
            (set.namespaces).insert(text(&metadata["name"]).into(), labels);
        }
    }
    Ok(set)
}
