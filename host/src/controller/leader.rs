//! All that the leader writes.
//!
//! Watches only say when to look. Each pass reads what it may change from the API server
//! itself, so no write is skipped because a cache looked right, and none is made at rest.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use kube::ResourceExt;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::api::{self, Cluster, Object, Objects};
use super::plugins::Plugins;
use super::resource::{self, Status};
use super::rotation::Keeper;
use super::status::{self, Facts};
use super::watch::Watch;
use super::worker::Progress;
use super::{Gauges, copies, shadows};
use crate::plugin::manifest;
use crate::registration::{self, Address, Endpoint, Pair};
use crate::routing::{Registry, Table};

/// Lets a burst of changes become one pass.
const GATHER: Duration = Duration::from_millis(50);
const RESYNC: Duration = Duration::from_secs(60);
const LONGEST_PASS: Duration = Duration::from_secs(60);
/// The most that a slow load adds to the delay before registering.
const LOAD_ALLOWANCE: Duration = Duration::from_secs(10);

pub(super) struct Leader {
    pub cluster: Cluster,
    pub registry: Arc<Registry>,
    pub plugins: Plugins,
    pub webhooks: Watch,
    pub customizations: Watch,
    pub definition: Watch,
    pub trust: Keeper,
    pub address: Address,
    pub register_delay: Duration,
    pub gauges: Gauges,
    /// When each pair that this replica serves may be registered.
    pub first_served: BTreeMap<Pair, Instant>,
}

/// The soonest that something will be due without any watch saying so.
pub(super) struct Alarm(Instant);

impl Alarm {
    /// Whether a time has come. If not, the next pass will be no later.
    pub fn reached(&mut self, time: Instant) -> bool {
        let reached = time <= Instant::now();
        if !reached {
            self.0 = self.0.min(time);
        }
        reached
    }
}

impl Leader {
    pub async fn run(mut self, mut leading: watch::Receiver<bool>) {
        while leading.wait_for(|leads| *leads).await.is_ok() {
            tokio::select! {
                biased;
                _ = async { leading.wait_for(|leads| !leads).await.map(drop) } => {}
                () = self.lead() => {}
            }
            self.gauges.registered.set(0);
            self.gauges.shadowed.clear();
        }
    }

    async fn lead(&mut self) {
        let (mut tables, mut failures, mut told) = (self.registry.changes(), 0, None);
        loop {
            let mut alarm = Alarm(Instant::now() + RESYNC);
            let pass = timeout(LONGEST_PASS, self.pass(&mut alarm)).await;
            if let Err(error) = pass.context("the API server does not answer").flatten() {
                let cause = api::explain(&error);
                self.gauges.errors.inc();
                if told.replace(cause.clone()).as_ref() != Some(&cause) {
                    tracing::warn!(
                        cause,
                        "cannot bring the API server up to date; trying again"
                    );
                }
                alarm.reached(Instant::now() + Duration::from_millis(250 << failures.min(5)));
                failures += 1;
            } else {
                (failures, told) = (0, None);
            }
            tokio::select! {
                _ = tables.changed() => {}
                _ = self.plugins.changed() => {}
                () = self.webhooks.changed() => {}
                () = self.customizations.changed() => {}
                () = self.definition.changed() => {}
                () = self.trust.changed() => {}
                () = sleep_until(alarm.0) => {}
            }
            sleep(GATHER).await;
        }
    }

    /// Does all that can be done, and fails with the first thing that could not.
    async fn pass(&mut self, alarm: &mut Alarm) -> Result<()> {
        let defined = self.define().await.context("cannot install the CRD");
        let mut webhooks = api::list(&self.cluster.webhooks())
            .await
            .context("cannot list Karmada's webhook configurations");
        let ours = webhooks
            .as_ref()
            .ok()
            .and_then(|all| all.get(registration::NAME));
        let trusted =
            ours.and_then(|ours| ours.data["webhooks"][0]["clientConfig"]["caBundle"].as_str());
        let ca_bundle = self
            .trust
            .tend(trusted, webhooks.is_ok(), alarm)
            .await
            .context("cannot keep the certificate");

        // In this order, since a version is in the table before it is in the progress.
        let progress = self.plugins.borrow_and_update().clone();
        let table = self.registry.table();
        let objects = api::list(&self.cluster.plugins())
            .await
            .context("cannot list the plugins");
        let (Ok(objects), true) = (&objects, table.is_ready()) else {
            return defined.and(ca_bundle).and(objects.map(drop));
        };

        let registered = async {
            let endpoint = Endpoint {
                address: self.address.clone(),
                ca_bundle: ca_bundle?,
            };
            let webhooks = webhooks
                .as_mut()
                .map_err(|error| anyhow::anyhow!(api::explain(error)))?;
            let pairs = self.due(&table, objects, &progress, webhooks, alarm);
            self.register(&pairs, &endpoint, webhooks)
                .await
                .context("cannot write the webhook configuration")
        };
        let registered = registered.await;
        let unwritten = registered.as_ref().err().map(api::explain);
        let webhooks = webhooks.unwrap_or_default();
        let facts = Facts {
            table: &table,
            registered: &shadows::registered(&webhooks),
            unwritten: unwritten.as_deref(),
            customizations: &self.customizations.objects().unwrap_or_default(),
            webhooks: &webhooks,
        };
        self.gauges.registered.set(facts.registered.len() as i64);
        let reported = self.report_all(objects, &progress, &facts, alarm).await;
        defined.and(registered).and(reported)
    }

    async fn define(&self) -> Result<()> {
        let (api, wanted) = (self.cluster.definitions(), resource::definition());
        let (key, ours) = resource::REVISION;
        let sound = api
            .get_opt(resource::DEFINITION)
            .await?
            .is_some_and(|live| {
                let theirs = live
                    .annotations()
                    .get(key)
                    .and_then(|text| text.parse().ok());
                theirs > Some(ours)
                    || theirs == Some(ours) && includes(&live.data["spec"], &wanted["spec"])
            });
        if !sound {
            api::apply(&api, &wanted).await?;
            tracing::info!("installed the CRD");
        }
        Ok(())
    }

    /// The pairs that should be registered now.
    fn due(
        &mut self,
        table: &Table,
        objects: &Objects,
        progress: &BTreeMap<String, Progress>,
        webhooks: &Objects,
        alarm: &mut Alarm,
    ) -> BTreeSet<Pair> {
        let version_of = |object: &Object| progress.get(&object.uid()?)?.serving.as_ref();
        let mut before = std::mem::take(&mut self.first_served);
        for row in table.rows() {
            // Another replica may take somewhat longer to load it.
            let version = objects
                .get(&*row.plugin.name)
                .and_then(|object| version_of(object));
            let allowance = version.map_or(Duration::ZERO, |version| {
                LOAD_ALLOWANCE.min(version.load_time / 2)
            });
            let pair = Pair::from(&row.route);
            let time = before
                .remove(&pair)
                .unwrap_or_else(|| Instant::now() + self.register_delay + allowance);
            self.first_served.entry(pair).or_insert(time);
        }
        let registered = shadows::registered(webhooks);
        let served = self.first_served.iter();
        let due = served.filter(|(pair, time)| registered.contains(pair) || alarm.reached(**time));
        // To unregister what only this replica cannot load would hand it to Karmada's defaults.
        let unloaded = objects
            .values()
            .filter(|object| version_of(object).is_none());
        let held = unloaded.flat_map(|object| Status::of(object).pairs().collect::<Vec<_>>());
        due.map(|(pair, _)| pair.clone()).chain(held).collect()
    }

    async fn register(
        &self,
        pairs: &BTreeSet<Pair>,
        endpoint: &Endpoint,
        webhooks: &mut Objects,
    ) -> Result<()> {
        let wanted = registration::configuration_of(pairs, endpoint);
        let hooks = |configuration: &Value| {
            configuration["webhooks"]
                .as_array()
                .cloned()
                .unwrap_or_default()
        };
        if webhooks
            .get(registration::NAME)
            .is_none_or(|live| hooks(&live.data) != hooks(&wanted))
        {
            let written = api::apply(&self.cluster.webhooks(), &wanted).await?;
            webhooks.insert(registration::NAME.into(), Arc::new(written));
            tracing::info!(pairs = pairs.len(), "registered");
        }
        Ok(())
    }

    async fn report_all(
        &self,
        objects: &Objects,
        progress: &BTreeMap<String, Progress>,
        facts: &Facts<'_>,
        alarm: &mut Alarm,
    ) -> Result<()> {
        let mut unused = copies::list(&self.cluster)
            .await
            .context("cannot list the copies of modules");
        let mut result = Ok(());
        self.gauges.shadowed.clear();
        for (name, object) in objects {
            let progress = object.uid().and_then(|uid| progress.get(&uid));
            let old = Status::of(object);
            let new = progress.and_then(|progress| {
                alarm.reached(progress.since + status::QUICK_LOAD);
                status::of(object, progress, facts)
            });
            let new = new.unwrap_or_else(|| old.clone());
            let shadowed = new
                .conditions
                .iter()
                .any(|one| one.type_ == "Shadowed" && one.status == "True");
            self.gauges
                .shadowed
                .get_or_create(&[("plugin", name.clone())])
                .set(shadowed.into());

            // A copy is there before the status names it, and until the status no longer does.
            if let Ok(unused) = &mut unused {
                let copy = progress.and_then(|progress| progress.serving.as_ref()?.copy.as_ref());
                if let Some(module) =
                    copy.filter(|module| !unused.remove(&copies::name(object, &module.digest)))
                {
                    let written = copies::write(&self.cluster, object, module).await;
                    result = result
                        .and(written.with_context(|| {
                            format!("cannot keep a copy of the module of {name}")
                        }));
                }
                old.last_good
                    .iter()
                    .for_each(|good| _ = unused.remove(&copies::name(object, &good.sha256)));
            }
            if new != old {
                let reported = self.report(object, &new).await;
                result = result
                    .and(reported.with_context(|| format!("cannot write the status of {name}")));
            }
        }
        for name in unused? {
            copies::delete(&self.cluster, &name)
                .await
                .context("cannot delete a copy of a module")?;
        }
        result
    }

    async fn report(&self, object: &Object, new: &Status) -> Result<()> {
        let metadata =
            json!({"name": object.name_any(), "resourceVersion": object.resource_version()});
        let patch = json!({"apiVersion": manifest::API_VERSION, "kind": manifest::KIND, "metadata": metadata, "status": new});
        match api::apply_status(&self.cluster.plugins(), &patch).await {
            // It has changed or gone since it was read, and the watch will say so.
            Err(error) if matches!(api::code(&error), Some(404 | 409)) => return Ok(()),
            result => result?,
        };
        // Kubernetes keeps the Events of a cluster-scoped object in this namespace.
        let events = self.cluster.core("default", "Event");
        for event in status::events(object, new) {
            events
                .create(&Default::default(), &serde_json::from_value(event)?)
                .await
                .context("cannot record an Event")?;
        }
        Ok(())
    }
}

/// Whether `live` is `wanted`, but for fields that the API server has added.
fn includes(live: &Value, wanted: &Value) -> bool {
    match (live, wanted) {
        (_, Value::Object(wanted)) => wanted
            .iter()
            .all(|(key, wanted)| includes(&live[key], wanted)),
        (Value::Array(live), Value::Array(wanted)) => {
            live.len() == wanted.len()
                && live
                    .iter()
                    .zip(wanted)
                    .all(|(live, wanted)| includes(live, wanted))
        }
        _ => live == wanted,
    }
}
