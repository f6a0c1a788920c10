//! Loads one InterpreterPlugin: again when it or its ConfigMap changes, and after a failure.

use std::future::pending;
use std::sync::Arc;

use anyhow::{Context, Result, anyhow};
use kube::ResourceExt;
use serde_json::Value;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};
use tracing::Instrument;
use wasmada_core::definition::Definition;
use wasmada_engine::lifecycle::{Failure, Reason};
use wasmada_engine::plugin::{Claims, Loader, Module, Source, Spec, builtin, source};
use wasmada_engine::spans;

use super::progress::{ORIGIN, Progress, Version};
use crate::api::{self, Cluster, Object};
use crate::copies;
use crate::resource::{LastGood, Status};
use crate::watch::Watch;

pub(super) struct Worker {
    cluster: Cluster,
    loader: Loader,
    progress: watch::Sender<Progress>,
    news: Arc<Notify>,
    /// The ConfigMap or the pull secret that the latest spec names.
    input: Option<Watch>,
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
            input: None,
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
                self.input = None;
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
                () = or_never(self.input.as_mut().map(Watch::changed)) => input_changed = true,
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
        let (definition, source) = read(object, object.data["spec"].clone())
            .map_err(|error| Reason::InvalidSpec.because(error))?;
        let spec = &definition.manifest.spec;
        if self.input.is_none() {
            self.input = self.watch_input(spec, &source);
        }
        // A tag or a URL is resolved once for a generation, so that all replicas serve the same bytes.
        if source.is_remote() {
            let own = self.serving().map(|version| version.record);
            let mut records = recorded.into_iter().chain(own.as_deref());
            if let Some(record) = records.find(|record| record.generation == generation) {
                return self.restore(object, record).await;
            }
        }
        let started = Instant::now();
        let module = fetch(&self.loader, &source, spec.pin(), self.input.as_mut()).await;
        let module = module.map_err(|error| Reason::FetchFailed.because(error))?;
        self.load(generation, definition, module, started).await
    }

    async fn restore(&self, object: &Object, record: &LastGood) -> Result<Version, Failure> {
        if let Some(version) = self.serving().filter(|version| *version.record == *record) {
            return Ok(version);
        }
        let started = Instant::now();
        let found = async {
            let (definition, source) = read(object, record.spec.parse()?)?;
            let spec = &definition.manifest.spec;
            // A built-in plugin is whatever this release has.
            let pin = Some(&*record.sha256).filter(|_| !matches!(source, Source::Builtin(_)));
            let mut module = match copies::read(&self.cluster, object, &record.sha256).await {
                Some(module) => module,
                None => {
                    let pinned = record.pinned.as_deref();
                    let exact = pinned.map_or(Ok(source), |pinned| Source::parse(pinned, None))?;
                    let mut input = self.watch_input(spec, &exact);
                    fetch(&self.loader, &exact, pin, input.as_mut()).await?
                }
            };
            source::verify(&module.digest, pin)
                .map_err(|_| anyhow!("{} has changed since", spec.module))?;
            module.pinned = record.pinned.clone();
            anyhow::Ok((definition, module))
        };
        let (definition, module) =
            (found.await).map_err(|error| Reason::FetchFailed.because(error))?;
        self.load(record.generation, definition, module, started)
            .await
    }

    async fn load(
        &self,
        generation: i64,
        definition: Definition,
        module: Module,
        started: Instant,
    ) -> Result<Version, Failure> {
        let record = Arc::new(LastGood {
            generation,
            spec: definition.spec().to_string(),
            sha256: module.digest.clone(),
            pinned: module.pinned.clone(),
        });
        let copy = copies::wanted(&definition.manifest.spec, &module).then(|| module.clone());
        let is_same = |held: &Version| {
            (&held.record.spec, &held.record.sha256) == (&record.spec, &record.sha256)
        };
        let plugin = match self.serving().filter(is_same) {
            Some(held) => held.plugin,
            None => {
                let plugin = self.loader.load_definition(&definition, module).await;
                plugin.map_err(|error| Reason::LoadFailed.because(error))?
            }
        };
        Ok(Version {
            plugin,
            record,
            copy,
            load_time: started.elapsed(),
        })
    }

    fn watch_input(&self, spec: &Spec, source: &Source) -> Option<Watch> {
        match source {
            Source::ConfigMap {
                namespace, name, ..
            } => Some(Watch::one(self.cluster.core(namespace, "ConfigMap"), name)),
            Source::Oci(_) => Some(Watch::one(
                self.cluster.secrets(),
                spec.pull_secret.as_ref()?,
            )),
            _ => None,
        }
    }
}

fn read(object: &Object, spec: Value) -> Result<(Definition, Source)> {
    let definition = Definition::from_spec(object.name_any(), spec)?;
    let source = Source::parse(&definition.manifest.spec.module, None)?;
    if let Source::Builtin(name) = &source {
        builtin::find(name).context("spec.module")?;
    }
    Ok((definition, source))
}

async fn fetch(
    loader: &Loader,
    source: &Source,
    pin: Option<&str>,
    input: Option<&mut Watch>,
) -> Result<Module> {
    match (source, input) {
        (
            Source::ConfigMap {
                namespace,
                name,
                key,
            },
            Some(watch),
        ) => {
            let what = format!("the ConfigMap {namespace}/{name}");
            let map = watch
                .only()
                .await
                .with_context(|| format!("cannot read {what}"))?;
            let map = map.with_context(|| format!("{what} does not exist"))?;
            let bytes = api::bytes(&map, "binaryData", key).with_context(|| {
                format!("{what} has no binaryData key {key}; make it with `kubectl create configmap --from-file`")
            })?;
            Ok(Module::new(bytes))
        }
        (_, Some(watch)) => {
            let secret = watch.only().await.context("cannot read the pull secret")?;
            let secret =
                secret.context("the pull secret does not exist in the host's namespace")?;
            let login = api::bytes(&secret, "data", ".dockerconfigjson");
            let login = login.context("the pull secret has no .dockerconfigjson")?;
            loader.download(source, pin, Some(&login)).await
        }
        (_, None) => loader.download(source, pin, None).await,
    }
}

async fn or_never(event: Option<impl Future<Output = ()>>) {
    match event {
        Some(event) => event.await,
        None => pending().await,
    }
}
