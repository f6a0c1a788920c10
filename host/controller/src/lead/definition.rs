//! Installs the CustomResourceDefinition, unless a later release has.

use anyhow::Result;
use kube::ResourceExt;
use serde_json::Value;

use crate::api::{self, Cluster};
use crate::resource;

pub(super) async fn install(cluster: &Cluster) -> Result<()> {
    let (api, wanted) = (cluster.definitions(), resource::definition());
    let (key, ours) = resource::REVISION;
    let live = api.get_opt(resource::DEFINITION).await?;
    let sound = live.is_some_and(|live| {
        let theirs = (live.annotations().get(key)).and_then(|text| text.parse().ok());
        theirs > Some(ours) || theirs == Some(ours) && includes(&live.data["spec"], &wanted["spec"])
    });
    if !sound {
        api::apply(&api, &wanted).await?;
        tracing::info!("installed the CRD");
    }
    Ok(())
}

/// Whether `live` is `wanted`, but for fields that the API server has added.
fn includes(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| includes(&live[key], wanted)),
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len()
                && live
                    .iter()
                    .zip(wanted)
                    .all(|(live, wanted)| includes(live, wanted))
        }
        _ => live == wanted,
    }
}
