//! Loads one InterpreterPlugin: again when it or a ConfigMap or CRD of its changes, and after a failure.

use std::future::pending;
use std::sync::Arc;

use anyhow::{Context, Result};
use kube::ResourceExt;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};
use tracing::{Instrument, Span};
use wasmada_cluster::api::{Cluster, Object};
use wasmada_core::status::{LastGood, Status};
use wasmada_engine::auto::{Derivation, Scope};
use wasmada_engine::lifecycle::{Failure, Reason};
use wasmada_engine::plugin::{
    Claims, Loader, Login, Manifest, Module, Parts, Proof, Source, Spec, builtin,
};
use wasmada_engine::schema::Schemas;
use wasmada_engine::{spans, vetting};

use super::definitions::{self, DerivationWatch};
use super::progress::{ORIGIN, Progress, Version};
use super::puller::Puller;
use crate::copies;
use crate::record::Record;

pub(super) struct Worker {
    cluster: Cluster,
    loader: Loader,
    schemas: Schemas,
    progress: watch::Sender<Progress>,
    news: Arc<Notify>,
    /// Of the modules that the latest spec names.
    pullers: Option<Parts<Puller>>,
    /// While it derives rules.
    definitions: Option<DerivationWatch>,
}

impl Worker {
    pub(crate) fn new(
        cluster: &Cluster,
        (loader, schemas): (&Loader, &Schemas),
        object: &Object,
        news: &Arc<Notify>,
    ) -> (Self, watch::Receiver<Progress>) {
        let (progress, receiver) = watch::channel(Progress::new(object));
        let worker = Self {
            cluster: cluster.clone(),
            loader: loader.clone(),
            schemas: schemas.clone(),
            progress,
            news: news.clone(),
            pullers: None,
            definitions: None,
        };
        (worker, receiver)
    }

    pub(crate) async fn run(mut self, mut objects: watch::Receiver<Arc<Object>>) {
        let (mut attempted, mut input_changed) = (None, false);
        loop {
            let object = objects.borrow_and_update().clone();
            let (generation, recorded) = (
                object.metadata.generation,
                Status::of(&object.data).last_good,
            );
            let is_new = std::mem::replace(&mut attempted, generation) != generation;
            if is_new {
                self.pullers = None;
            }
            if std::mem::take(&mut input_changed) || is_new {
                let claims = Claims::salvage(&object.data["spec"]);
                self.update(|progress| progress.life.declare(claims));
            }
            let mut schemas = self.schemas.changes();
            let span = spans::load(&object.name_any(), ORIGIN);
            let superseded = objects.wait_for(|next| next.metadata.generation != generation);
            tokio::select! {
                () = self.attempt(&object, recorded.as_ref()).instrument(span) => {}
                _ = async { superseded.await.map(drop) } => continue,
            };

            // The leader's record counts too: it settles which digest a tag stands for.
            let differs = |next: &Arc<Object>| {
                next.metadata.generation != generation
                    || Status::of(&next.data).last_good != recorded
            };
            let retry = self.progress.borrow().life.retry_at();
            let is_of_a_path =
                (self.progress.borrow().life.failure()).is_some_and(|it| it.is_of_a_path);
            tokio::select! {
                _ = async { objects.wait_for(differs).await.map(drop) } => {}
                () = or_never(self.pullers.as_mut().map(changed)) => input_changed = true,
                () = or_never(self.definitions.as_mut().map(DerivationWatch::changed)) => {}
                Ok(()) = schemas.changed(), if is_of_a_path => {}
                () = or_never(retry.map(sleep_until)) => {}
            }
        }
    }

    fn update(&self, change: impl FnOnce(&mut Progress)) {
        self.progress.send_modify(change);
        self.news.notify_one();
    }

    fn serving(&self) -> Option<Version> {
        self.progress.borrow().life.serving().cloned()
    }

    /// Loads the latest spec, or failing that the version that the leader has recorded as good.
    async fn attempt(&mut self, object: &Object, recorded: Option<&LastGood>) {
        let (mut latest, mut restored) = (self.latest(object, recorded).await, None);
        let own = self.serving();
        // A last good version that derives goes on following the CRDs.
        let is_behind = |own: Version, it| derives(&own) || !own.has_reached(it, object);
        let missed = recorded.filter(|it| own.is_none_or(|own| is_behind(own, it)));
        if latest.as_ref().is_ok_and(|latest| !derives(latest)) {
            self.definitions = None;
        }
        if let (Err(failure), Some(recorded)) = (&latest, missed) {
            match self.restore(object, recorded).await {
                Ok(version) => restored = Some(version),
                Err(other) => latest = Err(failure.clone().and_of_last_good(other)),
            }
        }
        self.update(|progress| {
            if let Some(version) = restored {
                progress.life.serve(version);
            }
            progress.life.finish(latest);
            progress.generation = object.metadata.generation;
            progress.recorded = recorded.cloned().map(Arc::new);
        });
        if let Some(failure) = self.progress.borrow().life.failure() {
            spans::fail(&Span::current(), &format!("{:?}", failure.reason));
        }
    }

    async fn latest(
        &mut self,
        object: &Object,
        recorded: Option<&LastGood>,
    ) -> Result<Version, Failure> {
        if !wasmada_cluster::decode::is_whole(&object.data["spec"]) {
            return Err(
                Reason::InvalidSpec.because(anyhow::anyhow!(wasmada_cluster::decode::TOO_DEEP))
            );
        }
        let generation = object.metadata.generation.unwrap_or_default();
        let (manifest, fresh) = (self.read(object, object.data["spec"].clone()))
            .map_err(|error| Reason::InvalidSpec.because(error))?;
        // A tag or a URL is resolved once for a generation, so that all replicas serve the same bytes.
        let own = self.serving().map(|version| version.record);
        let mut records = recorded.into_iter().chain(own.as_deref());
        let settled = records.find(|record| record.generation == generation);
        let has = |is: fn(&Source) -> bool| fresh.iter().any(|puller| is(&puller.source));
        let is_fixed = has(Source::is_remote) && !has(|it| matches!(it, Source::ConfigMap { .. }));

        let pullers = self.pullers.get_or_insert(fresh);
        pullers.own.watch();
        pullers.base.iter_mut().for_each(Puller::watch);
        if let Some(record) = settled.filter(|_| is_fixed) {
            return self.restore(object, record).await;
        }
        let started = Instant::now();
        let modules = gather(pullers, &manifest.spec, object, settled, Source::is_remote).await?;
        let proofs = prove(&self.loader, pullers, &manifest.spec, &modules, settled).await?;
        let version = self
            .load(object, generation, manifest, (modules, proofs), started)
            .await?;
        // A spec that has served stays, whatever becomes of its kinds' schemas.
        let own = self
            .serving()
            .is_some_and(|own| own.plugin.spec == version.plugin.spec);
        if !own && !recorded.is_some_and(|record| record.declares(&version.plugin.spec)) {
            vetting::vet(&version.plugin, &self.schemas).await?;
        }
        Ok(version)
    }

    async fn restore(&mut self, object: &Object, record: &LastGood) -> Result<Version, Failure> {
        if let Some(version) = self
            .serving()
            .filter(|it| *it.record == *record && !derives(it))
        {
            return Ok(version);
        }
        let started = Instant::now();
        let read =
            (record.declared()).and_then(|spec| self.read(object, definitions::without_kept(spec)));
        let (manifest, mut pullers) = read.map_err(|error| Reason::FetchFailed.because(error))?;
        let modules = gather(&mut pullers, &manifest.spec, object, Some(record), |_| true).await?;
        let proofs = prove(
            &self.loader,
            &mut pullers,
            &manifest.spec,
            &modules,
            Some(record),
        )
        .await?;
        self.load(
            object,
            record.generation,
            manifest,
            (modules, proofs),
            started,
        )
        .await
    }

    async fn load(
        &mut self,
        object: &Object,
        generation: i64,
        manifest: Manifest,
        (modules, proofs): (Parts<Module>, Vec<Proof>),
        started: Instant,
    ) -> Result<Version, Failure> {
        let mut record = LastGood::of(generation, &manifest.spec, &modules, &proofs);
        let mut derivation = None;
        if let Some(scope) = Scope::of(&manifest.spec) {
            let derived = self.derive(object, &scope).await?;
            definitions::keep(&mut record, derivation.insert(derived));
        }
        let copies = copies::wanted(&manifest.spec, &modules);
        let is_same = |held: &Version| {
            (&held.record.spec, &held.record.sha256) == (&record.spec, &record.sha256)
                && held.plugin.derivation() == derivation.as_ref()
        };
        let plugin = match self.serving().filter(is_same) {
            Some(held) => held.plugin,
            None => (self
                .loader
                .load_proven(&manifest, modules, &proofs, derivation)
                .await)
                .map_err(|error| Reason::LoadFailed.because(error))?,
        };
        Ok(Version {
            plugin,
            record: Arc::new(record),
            copies,
            load_time: started.elapsed(),
        })
    }

    async fn derive(&mut self, object: &Object, scope: &Scope) -> Result<Derivation, Failure> {
        let source =
            (self.definitions).get_or_insert_with(|| DerivationWatch::watch(&self.cluster));
        let found = source.find(scope).await;
        let found = found.map_err(|error| Reason::FetchFailed.because(error))?;
        let own = self
            .serving()
            .and_then(|it| it.plugin.derivation().cloned());
        let mut earlier = own.unwrap_or_default();
        definitions::recall(&mut earlier, object);
        Derivation::new(scope, &found, &earlier).map_err(|error| Reason::LoadFailed.because(error))
    }

    fn read(&self, object: &Object, spec: Value) -> Result<(Manifest, Parts<Puller>)> {
        let manifest = Manifest::from_spec(object.name_any(), &spec)?;
        let (spec, sources) = (&manifest.spec, self.loader.locate(&manifest.spec, None)?);
        builtin::check(&sources.own).context("spec.module")?;
        (sources.base.iter().try_for_each(builtin::check)).context("spec.extends")?;
        let puller = |(reference, source)| {
            Puller::new((&self.cluster, &self.loader), spec, reference, source)
        };
        let pullers = Parts {
            own: puller((&spec.module, sources.own)),
            base: spec.base().zip(sources.base).map(puller),
        };
        Ok((manifest, pullers))
    }
}

fn derives(version: &Version) -> bool {
    version.plugin.derivation().is_some()
}

/// Gets the modules: as in `record` those whose source `is_settled` by it, and the others anew.
async fn gather(
    pullers: &mut Parts<Puller>,
    spec: &Spec,
    object: &Object,
    record: Option<&LastGood>,
    is_settled: fn(&Source) -> bool,
) -> Result<Parts<Module>, Failure> {
    let pins = record.map(LastGood::pins);
    let modules = async {
        let own = match pins.as_ref().filter(|_| is_settled(&pullers.own.source)) {
            Some(pins) => pullers.own.recall(object, Some(&pins.own)).await?,
            None => pullers.own.fetch(spec.pin()).await?,
        };
        let Some(puller) = &mut pullers.base else {
            return Ok(Parts { own, base: None });
        };
        let base = match pins.as_ref().filter(|_| is_settled(&puller.source)) {
            Some(pins) => puller.recall(object, pins.base.as_ref()).await,
            None => puller.fetch(None).await,
        };
        let base = Some(base.context("spec.extends")?);
        Ok(Parts { own, base })
    };
    (modules.await).map_err(|error| Reason::FetchFailed.because(error))
}

/// The signatures that the modules need, which are those in `record` if they will do.
async fn prove(
    loader: &Loader,
    pullers: &mut Parts<Puller>,
    spec: &Spec,
    modules: &Parts<Module>,
    record: Option<&LastGood>,
) -> Result<Vec<Proof>, Failure> {
    let known = record.map(LastGood::proofs).unwrap_or_default();
    let proofs = async {
        let mut secret = pullers.own.login().await?;
        if let (None, Some(base)) = (&secret, &mut pullers.base) {
            secret = base.login().await?;
        }
        let login = secret.as_deref().map_or(Login::Anonymous, Login::Secret);
        loader.prove(spec, modules, &known, login).await
    };
    (proofs.await).map_err(|error| Reason::FetchFailed.because(error))
}

async fn changed(pullers: &mut Parts<Puller>) {
    tokio::select! {
        () = pullers.own.changed() => {}
        () = or_never(pullers.base.as_mut().map(Puller::changed)) => {}
    }
}

async fn or_never(event: Option<impl Future<Output = ()>>) {
    match event {
        Some(event) => event.await,
        None => pending().await,
    }
}
