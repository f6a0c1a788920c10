//! Gets one module of an InterpreterPlugin: as its source has it now, or as it was recorded.

use std::future::pending;

use anyhow::{Context, Result, anyhow};
use wasmada_cluster::api::{self, Cluster, Object};
use wasmada_cluster::watch::Watch;
use wasmada_engine::plugin::{Loader, Module, Source, Spec, source};

use crate::copies;
use crate::record::Pin;

pub(super) struct Puller {
    cluster: Cluster,
    loader: Loader,
    /// As the spec has it.
    reference: String,
    pub source: Source,
    pull_secret: Option<String>,
    /// The ConfigMap or the pull secret, once it has been needed.
    input: Option<Watch>,
}

impl Puller {
    pub(super) fn new(
        (cluster, loader): (&Cluster, &Loader),
        spec: &Spec,
        reference: &str,
        source: Source,
    ) -> Self {
        Self {
            cluster: cluster.clone(),
            loader: loader.clone(),
            reference: reference.into(),
            pull_secret: spec.pull_secret.clone(),
            input: None,
            source,
        }
    }

    /// Begins to follow the ConfigMap or the pull secret, if there is one.
    pub(super) fn watch(&mut self) {
        self.input = self.input.take().or_else(|| match &self.source {
            Source::ConfigMap {
                namespace, name, ..
            } => Some(Watch::one(self.cluster.core(namespace, "ConfigMap"), name)),
            Source::Oci(_) => Some(Watch::one(
                self.cluster.secrets(),
                self.pull_secret.as_ref()?,
            )),
            _ => None,
        });
    }

    /// Waits until that has changed.
    pub(super) async fn changed(&mut self) {
        match &mut self.input {
            Some(input) => input.changed().await,
            None => pending().await,
        }
    }

    /// The module as it is now, which must have the digest `sha256` if that is given.
    pub(super) async fn fetch(&mut self, sha256: Option<&str>) -> Result<Module> {
        self.fetch_from(&self.source.clone(), sha256).await
    }

    /// The module that was recorded. One that comes with the host is whatever this release has.
    pub(super) async fn recall(&mut self, object: &Object, pin: Option<&Pin>) -> Result<Module> {
        if source::is_shipped(&self.reference) {
            return self.fetch(None).await;
        }
        let Pin { sha256, pinned } = pin.context("its digest was not recorded")?;
        let mut module = match copies::read(&self.cluster, object, sha256).await {
            Some(module) => module,
            None => {
                let exact = pinned.as_deref().map(|pinned| Source::read(pinned, None));
                let exact = exact.transpose()?.unwrap_or_else(|| self.source.clone());
                self.fetch_from(&exact, Some(sha256)).await?
            }
        };
        source::verify(&module.digest, Some(sha256))
            .map_err(|_| anyhow!("{} has changed since", self.reference))?;
        module.pinned = pinned.clone();
        Ok(module)
    }

    async fn fetch_from(&mut self, source: &Source, sha256: Option<&str>) -> Result<Module> {
        self.watch();
        match (source, &mut self.input) {
            (
                Source::ConfigMap {
                    namespace,
                    name,
                    key,
                },
                Some(watch),
            ) => {
                let what = format!("the ConfigMap {namespace}/{name}");
                let map = (watch.only().await).with_context(|| format!("cannot read {what}"))?;
                let map = map.with_context(|| format!("{what} does not exist"))?;
                let bytes = api::bytes(&map, "binaryData", key).with_context(|| {
                    format!("{what} has no binaryData key {key}; make it with `kubectl create configmap --from-file`")
                })?;
                Ok(Module::new(bytes))
            }
            _ => {
                let login = self.login().await?;
                self.loader.download(source, sha256, login.as_deref()).await
            }
        }
    }

    /// The pull secret's `.dockerconfigjson`, if the source is a registry and there is one.
    pub(super) async fn login(&mut self) -> Result<Option<Vec<u8>>> {
        self.watch();
        let (Source::Oci(_), Some(watch)) = (&self.source, &mut self.input) else {
            return Ok(None);
        };
        let secret = watch.only().await.context("cannot read the pull secret")?;
        let secret = secret.context("the pull secret does not exist in the host's namespace")?;
        let login = api::bytes(&secret, "data", ".dockerconfigjson");
        login
            .context("the pull secret has no .dockerconfigjson")
            .map(Some)
    }
}
