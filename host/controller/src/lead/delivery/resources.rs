//! Where the API server has the objects of a kind.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::Result;
use kube::api::{ApiResource, GroupVersionKind};
use kube::discovery::{Scope, pinned_kind};
use tokio::time::Instant;
use wasmada_cluster::api::{self, Cluster};
use wasmada_core::target::Target;

use crate::lead::alarm::Alarm;

/// How soon a kind that was not found is looked for again.
const AGAIN: Duration = Duration::from_secs(5);

#[derive(Default)]
pub(super) struct Resources(BTreeMap<Target, Result<ApiResource, (Instant, String)>>);

impl Resources {
    /// The inner error is why a kind has no namespaced objects.
    pub(super) async fn find(
        &mut self,
        cluster: &Cluster,
        kind: &Target,
        alarm: &mut Alarm,
    ) -> Result<Result<ApiResource, String>> {
        self.0
            .retain(|_, found| !matches!(found, Err((due, _)) if *due <= Instant::now()));
        if !self.0.contains_key(kind) {
            let (group, version) = kind.group_and_version();
            let named = GroupVersionKind::gvk(group, version, &kind.kind);
            let found = match pinned_kind(&cluster.client, &named).await {
                Ok((resource, can)) if can.scope == Scope::Namespaced => Ok(resource),
                Ok(_) => Err("the kind has no namespace".into()),
                Err(kube::Error::Discovery(_)) => Err("there is no such kind".into()),
                Err(error) if api::code(&error).is_some() => Err(api::explain(&error.into())),
                Err(error) => return Err(error.into()),
            };
            let found = found.map_err(|why| (Instant::now() + AGAIN, why));
            self.0.insert(kind.clone(), found);
        }
        Ok(self.0[kind].clone().map_err(|(due, why)| {
            alarm.set(due);
            why
        }))
    }
}
