//! Serves the certificate in the Secret.

use std::sync::Arc;
use std::time::UNIX_EPOCH;

use tokio::sync::watch;
use wasmada_cluster::api::Cluster;
use wasmada_cluster::certificate::{Keys, SECRET};
use wasmada_cluster::watch::Watch;
use wasmada_task::supervision;
use wasmada_tls::Identity;

use crate::gauges::Gauges;

/// Tells the last sound contents of the Secret, which this replica is serving.
pub(crate) fn follow(
    cluster: &Cluster,
    identity: Arc<Identity>,
    gauges: Gauges,
) -> watch::Receiver<Option<Keys>> {
    let (sender, serving) = watch::channel(None);
    let secret = Watch::one(cluster.secrets(), SECRET);
    supervision::spawn("certificate", serve(secret, identity, sender, gauges));
    serving
}

async fn serve(
    mut secret: Watch,
    identity: Arc<Identity>,
    serving: watch::Sender<Option<Keys>>,
    gauges: Gauges,
) {
    loop {
        let found = secret
            .only()
            .await
            .ok()
            .flatten()
            // The chart makes it empty, for the leader to fill.
            .filter(|secret| !secret.data["data"].is_null())
            .map(|secret| Keys::read(&secret));
        let used = found.map(|keys| {
            keys.and_then(|keys| identity.set(&keys.certificate, &keys.key).map(|()| keys))
        });
        // The leader is told of a loss too, and is left the last keys to mend it with.
        serving.send_modify(|serving| match used {
            Some(Ok(keys)) => {
                identity.set_authority(keys.bundle());
                let expiry = keys.expiry.duration_since(UNIX_EPOCH).unwrap_or_default();
                gauges.expiry.set(expiry.as_secs() as i64);
                *serving = Some(keys);
            }
            Some(Err(error)) => tracing::warn!(
                cause = format!("{error:#}"),
                "the certificate's Secret is unusable"
            ),
            None => {}
        });
        secret.changed().await;
    }
}
