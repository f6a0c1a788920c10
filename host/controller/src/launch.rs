//! Starts the controller, or takes it out of a cluster.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use wasmada_engine::interpreter::Interpreter;
use wasmada_engine::plugin::Loader;
use wasmada_engine::routing::Registry;
use wasmada_engine::schema::Schemas;
use wasmada_engine::supervision;
use wasmada_server::tls::Identity;

use crate::admission::{self, Admission};
use crate::api::{self, Cluster};
use crate::gauges::Gauges;
use crate::lead::delivery::Deliverer;
use crate::lead::rotation::Keeper;
use crate::lead::sweeper::Sweeper;
use crate::lead::{Leader, election, farewell};
use crate::registration::{self, Address};
use crate::watch::Watch;
use crate::{follow, members, notes, resource};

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

/// What the controller does besides serving and registering plugins.
#[derive(Default)]
#[non_exhaustive]
pub struct Features {
    /// Given where the API server finds the host, it registers the admission webhook.
    pub admission: Option<Address>,
    /// It installs the DependencyGrant CRD, and delivers what grants allow.
    pub grants: bool,
    /// It only follows, beside a caller of its own, and writes nothing.
    pub is_sidecar: bool,
    /// It keeps the copies of modules there, in place of its own namespace.
    pub copy_namespace: Option<String>,
}

/// Starts the controller. After `stop`, the task ends once the Lease has been handed back.
pub fn start(
    options: Options,
    loader: Loader,
    registry: Arc<Registry>,
    gauges: Gauges,
    stop: CancellationToken,
) -> JoinHandle<()> {
    let (schemas, features) = Default::default();
    options.start(loader, registry, &schemas, features, gauges, stop)
}

impl Options {
    /// As [`start`], with schemas that the controller shares with the rest of the host.
    pub fn start(
        self,
        loader: Loader,
        registry: Arc<Registry>,
        schemas: &Schemas,
        features: Features,
        gauges: Gauges,
        stop: CancellationToken,
    ) -> JoinHandle<()> {
        let mut cluster = Cluster::new(self.client, self.namespace);
        if let Some(namespace) = features.copy_namespace {
            cluster.copy_namespace = namespace;
        }
        let supply = follow::schemas::run(cluster.clone(), registry.clone(), schemas.add_source());
        supervision::spawn("schemas", supply);
        let webhooks = Watch::all(cluster.webhooks());
        let plugins = follow::start(
            &cluster,
            (loader, schemas.clone()),
            &registry,
            &webhooks,
            self.unload_delay,
        );
        let trust = match self.trust {
            Trust::Given(file) => Keeper::Given(file),
            Trust::Own { identity, lifetime } => {
                let serving = follow::identity::follow(&cluster, identity, gauges.clone());
                Keeper::own(&cluster, &self.address, lifetime, serving)
            }
        };

        let granting = features.grants.then(|| cluster.clone());
        let grants =
            follow::grants::run(granting, registry.clone(), registry.grants().add_source());
        supervision::spawn("grants", grants);
        if features.is_sidecar {
            return tokio::spawn(async move { stop.cancelled().await });
        }

        let (replica, objects) = (election::identity(), Watch::all(cluster.plugins()));
        let (leading, election) =
            election::start(cluster.clone(), replica.clone(), gauges.clone(), stop);
        let ledger = gauges.ledger.clone();
        let notes = notes::keep(
            cluster.clone(),
            replica,
            objects.clone(),
            plugins.clone(),
            ledger,
        );
        supervision::spawn("notes", notes);
        let customizations = Watch::all(cluster.customizations());
        let sweeper = Sweeper {
            cluster: cluster.clone(),
            plugins: objects,
            webhooks: webhooks.clone(),
            customizations: customizations.clone(),
            interpreter: Interpreter::new(registry.clone()),
        };
        supervision::spawn("sweeper", sweeper.run(leading.clone()));
        if features.grants {
            let deliverer = Deliverer {
                cluster: cluster.clone(),
                interpreter: Interpreter::new(registry.clone()),
                webhooks: webhooks.clone(),
                customizations: customizations.clone(),
                gauges: gauges.clone(),
            };
            supervision::spawn("deliverer", deliverer.run(leading.clone()));
        }
        let leader = Leader {
            customizations,
            members: members::watch(&cluster, &self.address),
            definition: Watch::one(cluster.definitions(), resource::DEFINITION),
            address: self.address,
            admission: features.admission.map_or(Admission::Off, Admission::On),
            register_delay: self.register_delay,
            schemas: schemas.changes(),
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
    let removal = admission::remove(&cluster).await;
    removal.context("cannot delete the admission webhook's configuration")?;
    // A status that stays wrong is no reason to stop an uninstall.
    if let Err(error) = farewell::unregistered(&cluster).await {
        tracing::warn!(
            cause = api::explain(&error),
            "cannot say so in every status"
        );
    }
    tracing::info!("unregistered");
    // The replicas are stopped when this returns, and Karmada must have noticed by then.
    tokio::time::sleep(unload_delay).await;
    Ok(())
}
