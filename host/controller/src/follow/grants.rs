//! Publishes the API server's grants, while some plugin's answers are checked against them.

use std::sync::Arc;

use wasmada_cluster::api::Cluster;
use wasmada_engine::grants::{GrantSet, Publisher};
use wasmada_engine::routing::Registry;

use crate::grants::GrantWatch;

const OFF: &str = "the host runs with --dependency-grants=false; in the chart, set \
                   dependencyGrants.enabled";

/// Without a cluster, the feature is off.
pub(crate) async fn run(cluster: Option<Cluster>, registry: Arc<Registry>, publisher: Publisher) {
    let doubt = |why: &str| {
        publisher.publish(GrantSet {
            is_live: true,
            doubt: Some(why.into()),
            ..GrantSet::default()
        });
    };
    let Some(cluster) = cluster else {
        return doubt(OFF);
    };
    let (mut tables, mut grants) = (registry.changes(), registry.grants().changes());
    loop {
        doubt("they are about to be listed");
        registry.table_when(|table| table.delivers()).await;
        let mut source = GrantWatch::new(&cluster);
        while registry.table().delivers() {
            let known = grants.borrow_and_update().clone();
            publisher.publish(source.current(&known));
            tokio::select! {
                _ = tables.changed() => {}
                _ = grants.changed() => {}
                () = source.changed() => {}
            }
        }
    }
}
