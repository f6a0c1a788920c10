//! Loads one InterpreterPlugin: again when it or its ConfigMap changes, and after a failure.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use kube::ResourceExt;
use tokio::sync::{Notify, watch};
use tokio::time::{Instant, sleep_until};

use super::api::{self, Cluster, Object};
use super::copies;
use super::resource::{LastGood, Status};
use super::watch::Watch;
use crate::plugin::source::{self, PinMismatch};
use crate::plugin::{Loader, Manifest, Module, Plugin, Source, Spec, builtin};
use crate::yaml;

/// What a replica has made of a plugin.
#[derive(Clone)]
pub(super) struct Progress {
    pub since: Instant,
    /// The latest generation that has loaded or failed.
    pub generation: Option<i64>,
    pub failure: Option<Failure>,
    pub serving: Option<Arc<Version>>,
}

/// A version that has loaded.
pub(super) struct Version {
    pub plugin: Arc<Plugin>,
    pub record: LastGood,
    /// The module, if it is to be kept in a ConfigMap.
    pub copy: Option<Module>,
    pub load_time: Duration,
}

#[derive(Clone, PartialEq)]
pub(super) struct Failure {
    pub reason: Reason,
    pub message: String,
}

/// The reasons of `Ready=False` that loading can give.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reason {
    InvalidSpec,
    FetchFailed,
    DigestMismatch,
    LoadFailed,
}

impl Reason {
    fn given(self) -> impl Fn(anyhow::Error) -> Failure {
        move |error| Failure {
            reason: if error.is::<PinMismatch>() {
                Self::DigestMismatch
            } else {
                self
            },
            message: api::explain(&error),
        }
    }

    /// The pause before another attempt. A load seldom fails by chance, and costs much more than a fetch.
    fn pause(self, failures: u32) -> Duration {
        let (first, longest) = if self == Self::FetchFailed {
            (1, 60)
        } else {
            (10, 600)
        };
        Duration::from_secs((first << failures.min(6)).min(longest))
    }
}

pub(super) struct Worker {
    cluster: Cluster,
    loader: Loader,
    progress: watch::Sender<Progress>,
    news: Arc<Notify>,
    /// The ConfigMap or the pull secret that the latest spec names.
    input: Option<Watch>,
}

impl Worker {
    pub fn new(
        cluster: Cluster,
        loader: Loader,
        news: Arc<Notify>,
    ) -> (Self, watch::Receiver<Progress>) {
        let (progress, receiver) = watch::channel(Progress {
            since: Instant::now(),
            generation: None,
            failure: None,
            serving: None,
        });
        (
            Self {
                cluster,
                loader,
                progress,
                news,
                input: None,
            },
            receiver,
        )
    }

    pub async fn run(mut self, mut objects: watch::Receiver<Arc<Object>>) {
        let (mut failures, mut attempted) = (0, None);
        loop {
            let object = objects.borrow_and_update().clone();
            let (generation, recorded) =
                (object.metadata.generation, Status::of(&object).last_good);
            if std::mem::replace(&mut attempted, generation) != generation {
                self.input = None;
            }
            let superseded = objects.wait_for(|next| next.metadata.generation != generation);
            let failure = tokio::select! {
                failure = self.attempt(&object, recorded.as_ref()) => failure,
                _ = async { superseded.await.map(drop) } => continue,
            };
            let retry = failure
                .as_ref()
                .map(|failure| Instant::now() + failure.reason.pause(failures));
            failures = if failure.is_some() { failures + 1 } else { 0 };

            // The leader's record counts too: it settles which digest a tag stands for.
            let differs = |next: &Arc<Object>| {
                next.metadata.generation != generation || Status::of(next).last_good != recorded
            };
            tokio::select! {
                _ = async { objects.wait_for(differs).await.map(drop) } => failures = 0,
                () = or_never(self.input.as_mut().map(Watch::changed)) => failures = 0,
                () = or_never(retry.map(sleep_until)) => {}
            }
        }
    }

    /// Loads the latest spec, or failing that the version that the leader has recorded as good.
    async fn attempt(&mut self, object: &Object, recorded: Option<&LastGood>) -> Option<Failure> {
        let (name, held) = (object.name_any(), self.progress.borrow().clone());
        let (mut serving, mut failure) = (held.serving.clone(), None);
        match self.latest(object, recorded).await {
            Ok(version) => serving = Some(version),
            Err(cause) => failure = Some(cause),
        }
        let missed = |recorded: &&LastGood| {
            serving.as_ref().is_none_or(|own| {
                own.record.generation <= recorded.generation && own.record != **recorded
            })
        };
        if let (Some(cause), Some(recorded)) = (&mut failure, recorded.filter(missed)) {
            match self.restore(object, recorded).await {
                Ok(version) => serving = Some(version),
                Err(why) if why.message != cause.message => {
                    cause.message +=
                        &format!("; and its last good version cannot be had: {}", why.message);
                }
                Err(_) => {}
            }
        }

        let record =
            |version: &Option<Arc<Version>>| version.as_ref().map(|version| version.record.clone());
        if let Some(now) =
            record(&serving).filter(|now| Some(now) != record(&held.serving).as_ref())
        {
            tracing::info!(
                plugin = name,
                generation = now.generation,
                digest = now.sha256,
                "loaded"
            );
        }
        if let Some(failure) = failure.as_ref().filter(|_| failure != held.failure) {
            tracing::error!(
                plugin = name,
                cause = failure.message,
                serving = serving.is_some(),
                "not loaded"
            );
        }
        let generation = object.metadata.generation;
        self.progress.send_replace(Progress {
            generation,
            failure: failure.clone(),
            serving,
            ..held
        });
        self.news.notify_one();
        failure
    }

    async fn latest(
        &mut self,
        object: &Object,
        recorded: Option<&LastGood>,
    ) -> Result<Arc<Version>, Failure> {
        let generation = object.metadata.generation.unwrap_or_default();
        let (spec, source) = read(&object.data["spec"]).map_err(Reason::InvalidSpec.given())?;
        self.input = self
            .input
            .take()
            .or_else(|| self.watch_input(&spec, &source));
        // A tag or a URL is resolved once for a generation, so that all replicas serve the same bytes.
        if source.is_remote() {
            let own = self
                .progress
                .borrow()
                .serving
                .as_ref()
                .map(|version| version.record.clone());
            let settled = recorded
                .into_iter()
                .chain(&own)
                .find(|record| record.generation == generation);
            if let Some(record) = settled {
                return self.restore(object, record).await;
            }
        }
        let started = Instant::now();
        let module = fetch(&self.loader, &source, spec.pin(), self.input.as_mut()).await;
        self.load(
            object,
            generation,
            spec,
            module.map_err(Reason::FetchFailed.given())?,
            started,
        )
        .await
    }

    async fn restore(&self, object: &Object, record: &LastGood) -> Result<Arc<Version>, Failure> {
        let held = self.progress.borrow().serving.clone();
        if let Some(version) = held.filter(|version| version.record == *record) {
            return Ok(version);
        }
        let started = Instant::now();
        let found = async {
            let (spec, source) = read(&record.spec.parse()?)?;
            // A built-in plugin is whatever this release has.
            let pin = Some(&*record.sha256).filter(|_| !matches!(source, Source::Builtin(_)));
            let mut module = match copies::read(&self.cluster, object, &record.sha256).await {
                Some(module) => module,
                None => {
                    let exact = record
                        .pinned
                        .as_deref()
                        .map_or(Ok(source), |pinned| Source::parse(pinned, None))?;
                    fetch(
                        &self.loader,
                        &exact,
                        pin,
                        self.watch_input(&spec, &exact).as_mut(),
                    )
                    .await?
                }
            };
            source::verify(&module.digest, pin)
                .map_err(|_| anyhow::anyhow!("{} has changed since", spec.module))?;
            module.pinned = record.pinned.clone();
            anyhow::Ok((spec, module))
        };
        let (spec, module) = found.await.map_err(Reason::FetchFailed.given())?;
        self.load(object, record.generation, spec, module, started)
            .await
    }

    async fn load(
        &self,
        object: &Object,
        generation: i64,
        spec: Spec,
        module: Module,
        started: Instant,
    ) -> Result<Arc<Version>, Failure> {
        let held = self
            .progress
            .borrow()
            .serving
            .as_ref()
            .map(|version| version.plugin.clone());
        let record = LastGood {
            generation,
            spec: serde_json::json!(spec).to_string(),
            sha256: module.digest.clone(),
            pinned: module.pinned.clone(),
        };
        let copy = copies::wanted(&spec, &module).then(|| module.clone());
        let plugin =
            match held.filter(|plugin| plugin.spec == spec && plugin.digest == module.digest) {
                Some(plugin) => plugin,
                None => {
                    let manifest = Manifest {
                        name: object.name_any(),
                        spec,
                    };
                    self.loader
                        .load(&manifest, module)
                        .await
                        .map_err(Reason::LoadFailed.given())?
                }
            };
        Ok(Arc::new(Version {
            plugin,
            record,
            copy,
            load_time: started.elapsed(),
        }))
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

fn read(spec: &serde_json::Value) -> Result<(Spec, Source)> {
    let spec: Spec = yaml::convert(spec).context("spec")?;
    spec.validate()?;
    let source = Source::parse(&spec.module, None)?;
    if let Source::Builtin(name) = &source {
        builtin::find(name).context("spec.module")?;
    }
    Ok((spec, source))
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
