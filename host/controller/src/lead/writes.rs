//! Carries out what the [plan](super::plan) has decided, and notes in the view what came of it.

use std::sync::Arc;

use anyhow::{Context, Result};
use kube::ResourceExt;
use serde_json::{Value, json};
use wasmada_cluster::api::{self, Cluster, Object};
use wasmada_cluster::webhooks;
use wasmada_core::manifest;
use wasmada_core::operation::Operation;
use wasmada_core::status::Status;
use wasmada_engine::plugin::Claims;
use wasmada_karmada::registration;

use super::plan::Write;
use super::status;
use super::view::View;
use crate::copies;

pub(super) async fn perform(cluster: &Cluster, write: Write, view: &mut View) -> Result<()> {
    match write {
        Write::Copy(plugin, module) => {
            let name = plugin.name_any();
            if let Err(error) = copies::write(cluster, &plugin, &module).await {
                view.uncopied.insert(name.clone(), api::explain(&error));
                return Err(error.context(format!("cannot keep a copy of the module of {name}")));
            }
            view.copies.insert(copies::name(&plugin, &module.digest));
            Ok(())
        }
        Write::Status(plugin, status) => (report(cluster, &plugin, &status, view).await)
            .with_context(|| format!("cannot write the status of {}", plugin.name_any())),
        Write::Configuration(wanted) => (register(cluster, &wanted, view).await)
            .context("cannot write the webhook configuration")
            .inspect_err(|error| view.endpoint = Err(api::explain(error))),
        Write::DeleteCopy(name) => {
            (copies::delete(cluster, &name).await).context("cannot delete a copy of a module")
        }
    }
}

async fn register(cluster: &Cluster, wanted: &Value, view: &mut View) -> Result<()> {
    // Karmada up to v1.15 refuses the whole configuration for it, and has no other way to say so.
    const LATEST: Operation = Operation::InterpretComponent;
    match api::apply(&cluster.webhooks(), wanted).await {
        Ok(written) => {
            (view.webhooks).insert(registration::NAME.into(), Arc::new(written));
            let pairs = webhooks::registered(&view.webhooks).len();
            tracing::info!(pairs, "registered");
        }
        Err(kube::Error::Api(refusal))
            if refusal.code < 500
                && refusal.message.contains(LATEST.name())
                && view.unsupported.insert(LATEST) =>
        {
            tracing::warn!("this Karmada does not accept {LATEST}, so it is left out");
        }
        Err(error) => return Err(error.into()),
    }
    Ok(())
}

/// Writes a status, unless the plugin has changed or gone since it was read.
pub(super) async fn store(
    cluster: &Cluster,
    plugin: &Object,
    new: &Status,
) -> Result<Option<Object>> {
    let claimed = Claims::salvage(&plugin.data["spec"]).targets;
    let mut status = new.in_place_of(&plugin.data, &claimed);
    status["lease"] = format!("{}/{}", cluster.namespace, api::LEASE).into();
    let patch = json!({
        "apiVersion": manifest::API_VERSION,
        "kind": manifest::KIND,
        "metadata": {"name": plugin.name_any(), "resourceVersion": plugin.resource_version()},
        "status": status,
    });
    match api::apply_status(&cluster.plugins(), &patch).await {
        Err(error) if matches!(api::code(&error), Some(404 | 409)) => Ok(None),
        result => Ok(Some(result?)),
    }
}

async fn report(cluster: &Cluster, plugin: &Object, new: &Status, view: &mut View) -> Result<()> {
    // Otherwise the watch will tell of the change.
    let Some(written) = store(cluster, plugin, new).await? else {
        return Ok(());
    };
    view.plugins.insert(plugin.name_any(), Arc::new(written));
    for event in status::events(plugin, new) {
        record(cluster, event).await?;
    }
    Ok(())
}

pub(super) async fn record(cluster: &Cluster, event: Value) -> Result<()> {
    // Kubernetes keeps the Events of a cluster-scoped object in this namespace.
    let events = cluster.core("default", "Event");
    let created = events
        .create(&Default::default(), &serde_json::from_value(event)?)
        .await;
    created.map(drop).context("cannot record an Event")
}
