//! Says what an uninstall leaves in the members.

use std::collections::BTreeSet;

use anyhow::{Context, Result};
use kube::api::ListParams;
use serde_json::json;
use wasmada_cluster::api::{self, Cluster};
use wasmada_core::grant::DELIVERED;

use super::binding::Binding;
use super::report;

const LEFT: &str = "what it has delivered stays in its members, and is no longer updated, moved or \
                    withdrawn; to withdraw it, install the host again and delete the grant";

/// Says in the log and in each grant's status that nothing looks after the deliveries any more.
pub async fn abandon_deliveries(client: kube::Client) -> Result<()> {
    let cluster = Cluster::new(client, String::new());
    let grants = match api::list(&cluster.grants(None)).await {
        Err(error) if api::code(&error) == Some(404) => return Ok(()),
        grants => grants.context("cannot list the grants")?,
    };
    for grant in grants.values() {
        let message = format!("the host was unregistered, so {LEFT}");
        let status =
            json!({"conditions": [report::ready(grant, "False", "Unregistered", message)]});
        let api = cluster.grants(grant.metadata.namespace.as_deref());
        (api::merge_status(&api, grant, status).await).context("cannot write a grant's status")?;
    }
    let ours = cluster
        .bindings(None)
        .list(&ListParams::default().labels(DELIVERED))
        .await;
    let ours = match ours {
        Err(error) if api::code(&error) == Some(404) => return Ok(()),
        ours => ours.context("cannot list the deliveries")?,
    };
    for binding in ours
        .iter()
        .map(Binding::of)
        .filter(|it| !it.entries.is_empty())
    {
        let members = BTreeSet::from_iter(binding.entries.into_values().flatten());
        let (object, members) = (
            binding.template.as_reference(),
            Vec::from_iter(members).join(","),
        );
        tracing::warn!(%object, members, "the host is gone, so {LEFT}");
    }
    Ok(())
}
