//! Plugins from a cluster, and the host's registration in it.
//!
//! Every replica follows the InterpreterPlugins and the certificate, and serves (`follow`).
//! One, chosen by an election, also writes (`lead`).
//!
//! No call may fail while a plugin comes or goes, and replicas and Karmada each hear of a
//! change in their own time. So the leader registers a pair only a while after it has loaded
//! it, a replica that is behind makes the call wait, and a pair that is withdrawn is answered
//! until a while after it has left the configuration.

mod api;
mod certificate;
mod copies;
mod follow;
mod gauges;
mod lead;
pub mod resource;
mod watch;
mod webhooks;

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use wasmada_engine::supervision;

use self::api::Cluster;
pub use self::gauges::Gauges;
use self::lead::rotation::Keeper;
use self::lead::{Leader, election};
use self::watch::Watch;
use crate::plugin::Loader;
use crate::registration::{self, Address};
use crate::routing::Registry;
use crate::server::tls::Identity;

/// How long a call for an unknown pair waits, in case this replica is about to hear of its plugin.
pub const NEWS_LAG: Duration = Duration::from_secs(2);

/// How the controller is to behave.
pub struct Options {
    pub client: kube::Client,
    /// Where its own objects live.
    pub namespace: String,
    pub address: Address,
    pub trust: Trust,
    pub register_delay: Duration,
    pub unload_delay: Duration,
}

/// How Karmada comes to trust the host.
pub enum Trust {
    /// By a certificate that the controller makes, shares and rotates.
    Own {
        identity: Arc<Identity>,
        lifetime: Duration,
    },
    /// By the authorities in this file, or else by those of its system.
    Given(Option<PathBuf>),
}

/// Starts the controller. After `stop`, the task ends once the Lease has been handed back.
pub fn start(
    options: Options,
    loader: Loader,
    registry: Arc<Registry>,
    gauges: Gauges,
    stop: CancellationToken,
) -> JoinHandle<()> {
    let cluster = Cluster::new(options.client, options.namespace);
    let webhooks = Watch::all(cluster.webhooks());
    let plugins = follow::start(&cluster, loader, &registry, &webhooks, options.unload_delay);
    let trust = match options.trust {
        Trust::Given(file) => Keeper::Given(file),
        Trust::Own { identity, lifetime } => {
            let serving = follow::identity::follow(&cluster, identity, gauges.clone());
            Keeper::own(&cluster, &options.address, lifetime, serving)
        }
    };

    let (leading, election) = election::start(cluster.clone(), gauges.clone(), stop);
    let leader = Leader {
        customizations: Watch::all(cluster.customizations()),
        definition: Watch::one(cluster.definitions(), resource::DEFINITION),
        address: options.address,
        register_delay: options.register_delay,
        memory: Default::default(),
        cluster,
        registry,
        plugins,
        webhooks,
        trust,
        gauges,
    };
    supervision::spawn("leader", leader.run(leading));
    election
}

/// Removes the webhook configuration, so that the running replicas do not put it back.
pub async fn unregister(
    client: kube::Client,
    namespace: String,
    unload_delay: Duration,
) -> Result<()> {
    let cluster = Cluster::new(client, namespace);
    election::close(&cluster)
        .await
        .context("cannot take the Lease from the leader")?;
    let removal = api::delete(&cluster.webhooks(), registration::NAME).await;
    removal.context("cannot delete the webhook configuration")?;
    tracing::info!("unregistered");
    // The replicas are stopped when this returns, and Karmada must have noticed by then.
    tokio::time::sleep(unload_delay).await;
    Ok(())
}
