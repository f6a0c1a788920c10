//! The API server's CRDs, as a source of rules for one `builtin:auto`.
//!
//! They are watched by name. One is read when its spec has changed, and only its rules are kept.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use futures::{StreamExt, stream};
use serde_json::{Map, Value};
use wasmada_cluster::api::{self, Api, Cluster, Object};
use wasmada_cluster::decode;
use wasmada_cluster::watch::Watch;
use wasmada_core::crd::DEFINITION;
use wasmada_core::status::{LastGood, Status};
use wasmada_core::target::Target;
use wasmada_engine::auto::{Derivation, Found, Rules, Scope};
use wasmada_schema::crd;

/// Lets a burst of changes become one version.
const GATHER: Duration = Duration::from_millis(100);
const READS_AT_ONCE: usize = 4;
/// In the JSON text of a [`LastGood`]'s spec, the rules that no replica could derive again.
const KEPT: &str = "keptRules";
/// The bytes of them that a status has room for.
const MAX_KEPT: usize = 256 << 10;

pub(super) struct DerivationWatch {
    api: Api,
    names: Watch,
    /// By name, each with its entry among the names when it was read.
    read: BTreeMap<String, (Arc<Object>, Arc<Found>)>,
}

impl DerivationWatch {
    pub(super) fn watch(cluster: &Cluster) -> Self {
        Self {
            api: cluster.definitions(),
            names: Watch::names_if_allowed(cluster.definition_names()),
            read: BTreeMap::new(),
        }
    }

    pub(super) async fn changed(&mut self) {
        self.names.changed().await;
        tokio::time::sleep(GATHER).await;
    }

    /// What all CRDs in a scope give. Some of them would pass for all, so it is all or none.
    pub(super) async fn find(&mut self, scope: &Scope) -> Result<Vec<Arc<Found>>> {
        let names = self.names.listed().await.context("cannot list the CRDs")?;
        // Where there is an InterpreterPlugin, there is this one.
        ensure!(
            names.contains_key(DEFINITION),
            "cannot list the CRDs; the host needs get, list and watch on customresourcedefinitions"
        );
        let is_wanted = |name: &str| {
            let (_, group) = name.split_once('.').unwrap_or_default();
            scope.meets(&Target::new(format!("{group}/*"), "*"))
        };
        (self.read).retain(|name, (entry, _)| is_wanted(name) && names.get(name) == Some(entry));
        let mut reads = Vec::new();
        for (name, entry) in names.iter().filter(|(name, _)| is_wanted(name)) {
            if !self.read.contains_key(name) {
                reads.push(read(self.api.clone(), name.clone(), entry.clone()));
            }
        }
        let mut reads = stream::iter(reads).buffer_unordered(READS_AT_ONCE);
        while let Some(result) = reads.next().await {
            let (name, entry, found) = result?;
            self.read.insert(name, (entry, Arc::new(found)));
        }
        Ok(self.read.values().map(|(_, it)| it.clone()).collect())
    }
}

async fn read(api: Api, name: String, entry: Arc<Object>) -> Result<(String, Arc<Object>, Found)> {
    let definition = api.get_opt(&name).await.map_err(|error| {
        let cause = api::explain(&error.into());
        anyhow!("cannot read the CRD {name}: {cause}")
    })?;
    let derive = move || {
        let (mut found, data) = (Found::default(), definition.map(|it| it.data));
        let data = data.unwrap_or_default();
        if let Some(kind) = crd::defined_by(&data["spec"]) {
            match decode::is_whole(&data["spec"]) {
                true => found.add(kind, &data),
                false => found.fail(kind, decode::TOO_DEEP.into()),
            }
        }
        found
    };
    Ok((name, entry, tokio::task::spawn_blocking(derive).await?))
}

/// Adds to a record the rules whose CRDs can no longer be derived, as far as there is room.
pub(super) fn keep(record: &mut LastGood, derivation: &Derivation) {
    let (mut kept, mut size) = (Map::new(), 0);
    for (target, kind) in derivation.kinds() {
        if let Some(rules) = kind.rules.as_ref().filter(|_| kind.trouble.is_some())
            && size + rules.config().len() <= MAX_KEPT
            && let Ok(config) = rules.config().parse()
        {
            size += rules.config().len();
            kept.insert(target.to_string(), config);
        }
    }
    if let (false, Ok(mut spec)) = (kept.is_empty(), record.spec.parse::<Value>()) {
        spec[KEPT] = kept.into();
        record.spec = spec.to_string();
    }
}

/// A recorded spec as it was declared.
pub(super) fn without_kept(mut spec: Value) -> Value {
    if let Some(fields) = spec.as_object_mut() {
        fields.shift_remove(KEPT);
    }
    spec
}

/// Adds the kinds that a plugin's status lists, with the rules that it keeps.
pub(super) fn recall(derivation: &mut Derivation, object: &Object) {
    let status = Status::of(&object.data);
    let spec = status
        .last_good
        .and_then(|it| it.spec.parse::<Value>().ok());
    let kept = &spec.unwrap_or_default()[KEPT];
    for served in status.serving {
        let target = Target::new(served.api_version, served.kind);
        let rules = kept.get(target.to_string()).map(Rules::new);
        derivation.recall(target, served.operations, rules);
    }
}
