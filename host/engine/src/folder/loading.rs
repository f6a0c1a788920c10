//! One attempt to load a plugin of a folder.

use std::sync::Arc;

use anyhow::{Result, ensure};
use futures::future::BoxFuture;
use tracing::Instrument;

use super::deriving::{Memory, StampedFile};
use super::listing::Stamp;
use super::reading::{self, Key};
use crate::auto::{Derivation, Scope};
use crate::lifecycle::{Failure, Life, Reason};
use crate::plugin::{Loader, Manifest, Plugin};
use crate::schema::Schemas;
use crate::{spans, vetting};

/// With its module, its base, and the files of CRDs that it derives from.
pub(super) type Version = (Manifest, [Option<Stamp>; 2], Vec<StampedFile>);
pub(super) type Loaded = (Key, Version, Result<Arc<Plugin>, Failure>);

#[derive(Clone)]
pub(super) struct Loading {
    pub loader: Loader,
    pub derived: Memory,
    pub schemas: Schemas,
    /// Why the folder may have CRDs that cannot be seen.
    pub doubt: Option<String>,
}

impl Loading {
    pub(super) fn start(
        &self,
        key: &Key,
        version: &Version,
        life: &Life<Arc<Plugin>>,
    ) -> BoxFuture<'static, Loaded> {
        let (loading, serving) = (self.clone(), life.serving().cloned());
        let (key, version) = (key.clone(), version.clone());
        Box::pin(async move {
            let span = spans::load(&key.name, &key.file.to_string_lossy());
            let attempt = loading.attempt(&key, &version, serving.as_deref());
            let result = attempt.instrument(span.clone()).await;
            if let Err(failure) = &result {
                spans::fail(&span, &format!("{:?}", failure.reason));
            }
            (key, version, result)
        })
    }

    async fn attempt(
        &self,
        key: &Key,
        (manifest, _, crds): &Version,
        serving: Option<&Plugin>,
    ) -> Result<Arc<Plugin>, Failure> {
        let (loader, spec, folder) = (&self.loader, &manifest.spec, key.file.parent());
        let sources = loader.locate(spec, folder);
        sources.map_err(|error| Reason::InvalidSpec.because(error))?;
        let modules = loader.fetch_all(spec, folder).await;
        let modules = modules.map_err(|error| Reason::FetchFailed.because(error))?;
        let load = async {
            let derivation = match Scope::of(spec) {
                Some(scope) => Some(self.derive(&scope, crds.clone(), serving).await?),
                None => None,
            };
            loader.load_all(manifest, modules, derivation).await
        };
        let plugin = (load.await).map_err(|error| Reason::LoadFailed.because(error))?;
        if serving.is_none_or(|serving| serving.spec != *spec) {
            vetting::vet(&plugin, &self.schemas).await?;
        }
        Ok(plugin)
    }

    async fn derive(
        &self,
        scope: &Scope,
        files: Vec<StampedFile>,
        serving: Option<&Plugin>,
    ) -> Result<Derivation> {
        let text = |(file, stamp): &StampedFile| {
            let text = reading::read_text(file)?;
            ensure!(Stamp::of(file) == *stamp, "the file is being written");
            Ok(text)
        };
        let memory = self.derived.clone();
        let mut found = tokio::task::spawn_blocking(move || memory.derive(&files, text)).await?;
        let nothing = Derivation::default();
        let earlier = serving.and_then(Plugin::derivation).unwrap_or(&nothing);
        if let Some(doubt) = &self.doubt {
            found.push(Arc::new(earlier.missed_in(&found, doubt)));
        }
        Derivation::new(scope, &found, earlier)
    }
}
