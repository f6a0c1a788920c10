//! The objects that may be delivered. Only their metadata is read, so no Secret's data comes here.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use anyhow::Result;
use futures::future::select_all;
use kube::core::ObjectMeta;
use wasmada_cluster::api::{Cluster, Metadata, MetadataApi, Object, Objects};
use wasmada_cluster::watch::Watch;
use wasmada_core::target::Target;

use super::resources::Resources;
use crate::lead::alarm::Alarm;

/// A kind, in a namespace.
pub(super) type Shelf = (Target, String);
/// The objects on each shelf, or why they are not known.
pub(super) type Shelves = BTreeMap<Shelf, Result<Arc<Objects>, String>>;

#[derive(Default)]
pub(super) struct Originals(BTreeMap<Shelf, Watch>);

impl Originals {
    /// Watches these shelves and no others.
    pub(super) async fn look(
        &mut self,
        cluster: &Cluster,
        wanted: BTreeSet<Shelf>,
        resources: &mut Resources,
        alarm: &mut Alarm,
    ) -> Result<Shelves> {
        self.0.retain(|shelf, _| wanted.contains(shelf));
        let mut shelves = Shelves::new();
        for shelf in wanted {
            let resource = resources.find(cluster, &shelf.0, alarm).await?;
            let objects = resource.and_then(|resource| {
                let api = MetadataApi::namespaced_with(cluster.client.clone(), &shelf.1, &resource);
                let watch = self.0.entry(shelf.clone());
                watch.or_insert_with(|| Watch::trimmed(api, trim)).so_far()
            });
            shelves.insert(shelf, objects);
        }
        Ok(shelves)
    }

    pub(super) async fn changed(&mut self) {
        if self.0.is_empty() {
            return std::future::pending().await;
        }
        select_all(self.0.values_mut().map(|watch| Box::pin(watch.changed()))).await;
    }
}

/// An annotation can hold a copy of the whole object.
fn trim(Metadata { metadata, .. }: Metadata) -> Object {
    Object {
        types: None,
        metadata: ObjectMeta {
            annotations: None,
            ..metadata
        },
        data: Default::default(),
    }
}
