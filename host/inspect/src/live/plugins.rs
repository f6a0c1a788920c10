//! The InterpreterPlugins of a control plane, each at the version that the host serves.

use std::path::Path;

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wasmada_cluster::server::{ControlPlane, Query};
use wasmada_core::json::{items, text};
use wasmada_core::manifest::{API_VERSION, CrossNamespace, KIND};
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_engine::auto;
use wasmada_engine::plugin::source::is_shipped;
use wasmada_engine::plugin::{Claims, Loader, Module, Parts, Source, Spec};

pub struct Installed {
    pub name: String,
    object: Value,
}

impl Installed {
    /// There are none where no host has run yet.
    pub async fn all(server: &ControlPlane) -> Result<Vec<Self>> {
        let all = server.list(&Target::new(API_VERSION, KIND), None).await?;
        let one = |object: Value| Self {
            name: text(&object["metadata"]["name"]).into(),
            object,
        };
        Ok(all.into_iter().flatten().map(one).collect())
    }

    /// The SHA-256 of the module that the host serves.
    pub fn digest(&self) -> Option<&str> {
        self.object["status"]["lastGood"]["sha256"].as_str()
    }

    /// What its latest spec is meant to do.
    pub fn claims(&self) -> Claims {
        Claims::salvage(&self.object["spec"])
    }

    /// Whether its latest spec may have dependencies in other namespaces delivered.
    pub fn delivers(&self) -> bool {
        let spec = &self.object["spec"];
        spec["crossNamespaceDependencies"] == json!(CrossNamespace::Grant)
            || spec["module"] == auto::MODULE
            || spec["extends"] == auto::MODULE
    }

    /// The pairs that its status lists.
    pub fn serving(&self) -> Vec<(Target, Operation)> {
        let mut pairs = Vec::new();
        for served in items(&self.object["status"]["serving"]) {
            let target = Target::of(served);
            let operations = items(&served["operations"])
                .iter()
                .flat_map(|one| text(one).parse());
            pairs.extend(operations.map(|operation| (target.clone(), operation)));
        }
        pairs
    }

    /// The kinds that it serves or is meant to.
    pub fn targets(&self) -> Vec<Target> {
        let served = self.serving().into_iter().map(|(target, _)| target);
        let all: Vec<_> = served.chain(self.claims().targets).collect();
        if all.is_empty() {
            vec![Target::any()]
        } else {
            all
        }
    }

    /// Why the host could not load its latest spec.
    pub fn failure(&self) -> Option<&str> {
        let conditions = items(&self.object["status"]["conditions"]);
        let ready = conditions.iter().find(|one| one["type"] == "Ready")?;
        let has_failed = [
            "InvalidSpec",
            "FetchFailed",
            "DigestMismatch",
            "VerificationFailed",
            "LoadFailed",
        ]
        .contains(&text(&ready["reason"]));
        (self.is_observed() && has_failed).then(|| text(&ready["message"]))
    }

    fn is_observed(&self) -> bool {
        self.object["status"]["observedGeneration"] == self.object["metadata"]["generation"]
    }

    /// A manifest that gives the very module that the host serves, or is about to. There is none
    /// if no version has ever loaded.
    pub async fn manifest(&self, server: &ControlPlane) -> Option<Value> {
        let good = &self.object["status"]["lastGood"];
        let recorded = text(&good["spec"])
            .parse::<Value>()
            .ok()
            .filter(Value::is_object);
        let is_latest = good["generation"] == self.object["metadata"]["generation"];
        let spec = match recorded.filter(|_| is_latest || self.failure().is_some()) {
            None if self.failure().is_some() => return None,
            None => self.object["spec"].clone(),
            Some(mut spec) => {
                // The host has verified the bytes that are pinned here.
                for key in ["keptRules", "signatures", "verify"] {
                    spec.as_object_mut()?.shift_remove(key);
                }
                let base = spec.as_object_mut()?.shift_remove("pinnedBase");
                if !is_shipped(text(&spec["module"])) {
                    spec["sha256"] = good["sha256"].clone();
                    self.pin(server, &mut spec["module"], good).await;
                }
                if let Some(base) = base {
                    self.pin(server, &mut spec["extends"], &base).await;
                }
                spec
            }
        };
        Some(
            json!({"apiVersion": API_VERSION, "kind": KIND, "metadata": {"name": self.name}, "spec": spec}),
        )
    }

    /// Makes a reference give the module that was recorded, though its tag has moved since.
    async fn pin(&self, server: &ControlPlane, reference: &mut Value, record: &Value) {
        let copy = self.copy(server, text(&record["sha256"])).await;
        if let Some(exact) = copy.as_deref().or(record["pinned"].as_str()) {
            *reference = exact.into();
        }
    }

    /// The copy that the leader keeps of its module, which outlasts the source.
    async fn copy(&self, server: &ControlPlane, sha256: &str) -> Option<String> {
        let uid = text(&self.object["metadata"]["uid"]);
        let name = format!("wasmada-{uid}-{sha256:.16}");
        let fields = format!("metadata.name={name}");
        let query = Query {
            fields: Some(&fields),
            only_metadata: true,
            ..Query::default()
        };
        let found = server.find(&config_maps(), query).await.ok()??;
        let namespace = text(&found.first()?["metadata"]["namespace"]);
        Some(format!("configmap://{namespace}/{name}/module.wasm"))
    }
}

/// Gets a manifest's modules, which may be in a control plane's ConfigMaps.
pub async fn modules(
    server: Option<&ControlPlane>,
    loader: &Loader,
    spec: &Spec,
    folder: Option<&Path>,
) -> Result<Parts<Module>> {
    Ok(Parts {
        own: match stored_module(server, &spec.module).await? {
            Some(module) => module,
            None => loader.fetch(spec, folder).await?,
        },
        base: match stored_module(server, spec.base().unwrap_or_default()).await? {
            Some(module) => Some(module),
            None => loader.fetch_base(spec, folder).await?,
        },
    })
}

/// The module that a reference names, if that is in a ConfigMap and there is a server to ask.
async fn stored_module(server: Option<&ControlPlane>, reference: &str) -> Result<Option<Module>> {
    let (
        Some(server),
        Ok(Source::ConfigMap {
            namespace,
            name,
            key,
        }),
    ) = (server, Source::parse(reference, None))
    else {
        return Ok(None);
    };
    let what = format!("the ConfigMap {namespace}/{name}");
    let map = server.get(&config_maps(), &namespace, &name).await?;
    let map = map.with_context(|| format!("{what} does not exist"))?;
    let encoded = map["binaryData"][&key].as_str();
    let encoded = encoded.with_context(|| format!("{what} has no binaryData key {key}"))?;
    Ok(Some(Module::new(BASE64_STANDARD.decode(encoded)?)))
}

fn config_maps() -> Target {
    Target::new("v1", "ConfigMap")
}
