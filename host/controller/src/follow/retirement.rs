//! Lets go of withdrawn routes, once Karmada can be taken to have stopped calling for them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, sleep};
use wasmada_cluster::watch::Watch;
use wasmada_cluster::webhooks;
use wasmada_core::pair::Pair;
use wasmada_engine::routing::Registry;

const LOOK: Duration = Duration::from_millis(250);

pub(super) async fn run(registry: Arc<Registry>, webhooks: Watch, delay: Duration) {
    // For each withdrawn pair, since when it has been out of the configuration.
    let mut unregistered = BTreeMap::<Pair, Instant>::new();
    loop {
        let table = registry
            .table_when(|table| table.withdrawn().next().is_some())
            .await;
        let withdrawn: BTreeSet<_> = table
            .withdrawn()
            .map(|row| Pair::from(&row.route))
            .collect();
        drop(table);
        let registered = webhooks
            .objects()
            .map_or_else(|| withdrawn.clone(), |all| webhooks::registered(&all));
        let since = |pair: &Pair| {
            (
                pair.clone(),
                unregistered.get(pair).copied().unwrap_or_else(Instant::now),
            )
        };
        unregistered = withdrawn.difference(&registered).map(since).collect();

        let due: BTreeMap<_, _> = unregistered
            .extract_if(.., |_, since| since.elapsed() >= delay)
            .collect();
        if !due.is_empty() {
            registry.release(|route| due.contains_key(&Pair::from(route)));
        }
        sleep(LOOK).await;
    }
}
