//! Keeps a new replica out of service while it lacks a folder's plugin that Karmada calls for.
//!
//! Such a plugin has no status that could tell whether it has worked elsewhere. The webhook
//! configuration does: a pair is there only because some replica has served it.

use std::sync::Arc;

use wasmada_cluster::watch::Watch;
use wasmada_cluster::webhooks;
use wasmada_engine::routing::{Publisher, Readiness, Registry};

use super::progress::ORIGIN;

pub(super) async fn run(registry: Arc<Registry>, publisher: Publisher, mut webhooks: Watch) {
    let (mut tables, mut told) = (registry.changes(), None);
    registry.table_when(|table| !table.is_starting()).await;
    loop {
        // Where the configurations cannot be listed, this host has registered nothing.
        let registered = webhooks::registered(&webhooks.listed().await.unwrap_or_default());
        let table = registry.table();
        let served = table.pairs();
        let unserved = registered.difference(&served);
        let mut missed = unserved.filter_map(|pair| {
            let mut absent = table.absent().filter(|entry| entry.origin != ORIGIN);
            let entry = absent.find(|it| it.claims.may_touch(&pair.target, pair.operation))?;
            let name = &entry.name;
            Some(format!(
                "{pair} is registered, but plugin {name:?} has not loaded here"
            ))
        });
        let Some(why) = missed.next() else {
            return publisher.publish_as(Vec::new(), Readiness::Ready);
        };
        if told.replace(why.clone()).as_ref() != Some(&why) {
            publisher.publish_as(Vec::new(), Readiness::Unfit(why));
        }
        tokio::select! {
            _ = tables.changed() => {}
            () = webhooks.changed() => {}
        }
    }
}
