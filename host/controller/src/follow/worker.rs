//! Loads one InterpreterPlugin: again when it or a ConfigMap of its changes, and after a failure.

use std::future::pending;
use std::sync::Arc;

use anyhow::{Context, Result};
use kube::ResourceExt;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};
use tracing::Instrument;
use wasmada_engine::lifecycle::{Failure, Reason};
use wasmada_engine::plugin::{Claims, Definition, Loader, Module, Parts, Source, builtin};
use wasmada_engine::spans;

use super::progress::{ORIGIN, Progress, Version};
use super::supply::Supply;
use crate::api::{Cluster, Object};
use crate::copies;
use crate::resource::{LastGood, Status};

pub(super) struct Worker {
    cluster: Cluster,
    loader: Loader,
    progress: watch::Sender<Progress>,
    news: Arc<Notify>,
    /// Of the modules that the latest spec names.
    supplies: Option<Parts<Supply>>,
}

impl Worker {
    pub(crate) fn new(
        cluster: &Cluster,
        loader: &Loader,
        object: &Object,
        news: &Arc<Notify>,
    ) -> (Self, watch::Receiver<Progress>) {
        let (progress, receiver) = watch::channel(Progress::new(object));
        let worker = Self {
            cluster: cluster.clone(),
            loader: loader.clone(),
            progress,
            news: news.clone(),
            supplies: None,
        };
        (worker, receiver)
    }

    pub(crate) async fn run(mut self, mut objects: watch::Receiver<Arc<Object>>) {
        let (mut attempted, mut input_changed) = (None, false);
        loop {
            let object = objects.borrow_and_update().clone();
            let (generation, recorded) =
                (object.metadata.generation, Status::of(&object).last_good);
            let is_new = std::mem::replace(&mut attempted, generation) != generation;
            if is_new {
                self.supplies = None;
            }
            if std::mem::take(&mut input_changed) || is_new {
                let claims = Claims::salvage(&object.data["spec"]);
                self.update(|progress| progress.life.declare(claims));
            }
            let span = spans::load(&object.name_any(), ORIGIN);
            let superseded = objects.wait_for(|next| next.metadata.generation != generation);
            tokio::select! {
                () = self.attempt(&object, recorded.as_ref()).instrument(span) => {}
                _ = async { superseded.await.map(drop) } => continue,
            };

            // The leader's record counts too: it settles which digest a tag stands for.
            let differs = |next: &Arc<Object>| {
                next.metadata.generation != generation || Status::of(next).last_good != recorded
            };
            let retry = self.progress.borrow().life.retry_at();
            tokio::select! {
                _ = async { objects.wait_for(differs).await.map(drop) } => {}
                () = or_never(self.supplies.as_mut().map(changed)) => input_changed = true,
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
        let missed = recorded.filter(|it| own.is_none_or(|own| !own.has_reached(it, object)));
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
    }

    async fn latest(
        &mut self,
        object: &Object,
        recorded: Option<&LastGood>,
    ) -> Result<Version, Failure> {
        let generation = object.metadata.generation.unwrap_or_default();
        let (definition, fresh) = (self.read(object, object.data["spec"].clone()))
            .map_err(|error| Reason::InvalidSpec.because(error))?;
        // A tag or a URL is resolved once for a generation, so that all replicas serve the same bytes.
        let own = self.serving().map(|version| version.record);
        let mut records = recorded.into_iter().chain(own.as_deref());
        let settled = records.find(|record| record.generation == generation);
        let has = |is: fn(&Source) -> bool| fresh.iter().any(|supply| is(&supply.source));
        let is_fixed = has(Source::is_remote) && !has(|it| matches!(it, Source::ConfigMap { .. }));

        let supplies = self.supplies.get_or_insert(fresh);
        supplies.own.watch();
        supplies.base.iter_mut().for_each(Supply::watch);
        if let Some(record) = settled.filter(|_| is_fixed) {
            return self.restore(object, record).await;
        }
        let started = Instant::now();
        let modules = gather(supplies, &definition, object, settled, Source::is_remote).await?;
        self.load(generation, definition, modules, started).await
    }

    async fn restore(&self, object: &Object, record: &LastGood) -> Result<Version, Failure> {
        if let Some(version) = self.serving().filter(|version| *version.record == *record) {
            return Ok(version);
        }
        let started = Instant::now();
        let read = record.declared().and_then(|spec| self.read(object, spec));
        let (definition, mut supplies) =
            read.map_err(|error| Reason::FetchFailed.because(error))?;
        let modules = gather(&mut supplies, &definition, object, Some(record), |_| true).await?;
        self.load(record.generation, definition, modules, started)
            .await
    }

    async fn load(
        &self,
        generation: i64,
        definition: Definition,
        modules: Parts<Module>,
        started: Instant,
    ) -> Result<Version, Failure> {
        let record = Arc::new(LastGood::of(generation, &definition, &modules));
        let copies = copies::wanted(&definition, &modules);
        let is_same = |held: &Version| {
            (&held.record.spec, &held.record.sha256) == (&record.spec, &record.sha256)
        };
        let plugin = match self.serving().filter(is_same) {
            Some(held) => held.plugin,
            None => {
                let plugin = self.loader.load_definition(&definition, modules).await;
                plugin.map_err(|error| Reason::LoadFailed.because(error))?
            }
        };
        Ok(Version {
            plugin,
            record,
            copies,
            load_time: started.elapsed(),
        })
    }

    fn read(&self, object: &Object, spec: Value) -> Result<(Definition, Parts<Supply>)> {
        let definition = Definition::from_spec(object.name_any(), spec)?;
        let (spec, sources) = (
            &definition.manifest.spec,
            self.loader.locate(&definition, None)?,
        );
        builtin::check(&sources.own).context("spec.module")?;
        (sources.base.iter().try_for_each(builtin::check)).context("spec.extends")?;
        let supply = |(reference, source)| {
            Supply::new((&self.cluster, &self.loader), spec, reference, source)
        };
        let supplies = Parts {
            own: supply((&spec.module, sources.own)),
            base: definition.additions.base().zip(sources.base).map(supply),
        };
        Ok((definition, supplies))
    }
}

/// Gets the modules: as in `record` those whose source `is_settled` by it, and the others anew.
async fn gather(
    supplies: &mut Parts<Supply>,
    definition: &Definition,
    object: &Object,
    record: Option<&LastGood>,
    is_settled: fn(&Source) -> bool,
) -> Result<Parts<Module>, Failure> {
    let pins = record.map(LastGood::pins);
    let modules = async {
        let own = match pins.as_ref().filter(|_| is_settled(&supplies.own.source)) {
            Some(pins) => supplies.own.recall(object, Some(&pins.own)).await?,
            None => supplies.own.fetch(definition.manifest.spec.pin()).await?,
        };
        let Some(supply) = &mut supplies.base else {
            return Ok(Parts { own, base: None });
        };
        let base = match pins.as_ref().filter(|_| is_settled(&supply.source)) {
            Some(pins) => supply.recall(object, pins.base.as_ref()).await,
            None => supply.fetch(None).await,
        };
        let base = Some(base.context("spec.extends")?);
        Ok(Parts { own, base })
    };
    (modules.await).map_err(|error| Reason::FetchFailed.because(error))
}

async fn changed(supplies: &mut Parts<Supply>) {
    tokio::select! {
        () = supplies.own.changed() => {}
        () = or_never(supplies.base.as_mut().map(Supply::changed)) => {}
    }
}

async fn or_never(event: Option<impl Future<Output = ()>>) {
    match event {
        Some(event) => event.await,
        None => pending().await,
    }
}
