//! The ValidatingWebhookConfiguration that has the API server show us each InterpreterPlugin.

use anyhow::Result;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wasmada_cluster::api::{self, Cluster};
use wasmada_engine::admission::{PATH, TIMEOUT};
use wasmada_karmada::registration::{Address, NAME};

/// What the leader is to do about the configuration.
pub(crate) enum Admission {
    /// Keep it, with this address.
    On(Address),
    /// Remove the one that an earlier setting may have left.
    Off,
    Removed,
}

impl Admission {
    pub(crate) async fn tend(&mut self, cluster: &Cluster, ca_bundle: Option<&str>) -> Result<()> {
        match self {
            Self::On(address) => {
                let (api, wanted) = (cluster.validators(), configuration(address, ca_bundle)?);
                let live = api.get_opt(NAME).await?;
                if live.is_none_or(|live| live.data["webhooks"] != wanted["webhooks"]) {
                    api::apply(&api, &wanted).await?;
                    tracing::info!("registered the admission webhook");
                }
            }
            Self::Off => {
                remove(cluster).await?;
                *self = Self::Removed;
            }
            Self::Removed => {}
        }
        Ok(())
    }
}

/// A host that may not read the configuration has never made one.
pub(crate) async fn remove(cluster: &Cluster) -> kube::Result<()> {
    match cluster.validators().get(NAME).await {
        Ok(_) => api::delete(&cluster.validators(), NAME).await,
        Err(error) if matches!(api::code(&error), Some(403 | 404)) => Ok(()),
        Err(error) => Err(error),
    }
}

/// With the API server's defaults, so that what is stored equals it.
fn configuration(address: &Address, ca_bundle: Option<&str>) -> Result<Value> {
    let mut client = match address {
        // Beside the interpreter's path, under whatever prefix a proxy has given that.
        Address::Url(url) => json!({"url": url.join(&format!(".{PATH}"))?.as_str()}),
        Address::Service {
            namespace,
            name,
            port,
        } => json!({"service": {"namespace": namespace, "name": name, "port": port, "path": PATH}}),
    };
    if let Some(pem) = ca_bundle {
        client["caBundle"] = BASE64_STANDARD.encode(pem).into();
    }
    Ok(json!({
        "apiVersion": "admissionregistration.k8s.io/v1",
        "kind": "ValidatingWebhookConfiguration",
        "metadata": {"name": NAME, "labels": {"app.kubernetes.io/managed-by": "wasmada"}},
        "webhooks": [{
            "name": "plugins.wasmada.io",
            "clientConfig": client,
            "rules": [{
                "apiGroups": ["wasmada.io"],
                "apiVersions": ["v1alpha1"],
                "resources": ["interpreterplugins"],
                "operations": ["CREATE", "UPDATE"],
                "scope": "Cluster",
            }],
            // A plugin must be mendable while the host is down.
            "failurePolicy": "Ignore",
            "matchPolicy": "Equivalent",
            "namespaceSelector": {},
            "objectSelector": {},
            "sideEffects": "None",
            "timeoutSeconds": TIMEOUT.as_secs(),
            "admissionReviewVersions": ["v1"],
        }],
    }))
}
