//! A plugin: a [`Manifest`]'s module, loaded, with the routes that the two agree on.

pub mod builtin;
mod claims;
mod routes;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
pub use claims::Claims;
pub use routes::Route;
use tokio::task::spawn_blocking;
use wasmada_core::definition::Definition;
pub use wasmada_core::manifest::{self, Manifest, Spec};
pub use wasmada_fetch::source::{self, Module, Source};
use wasmada_fetch::{Login, Remote};
use wasmada_sandbox::{Guest, Sandbox};

/// A plugin that is ready for calls.
pub struct Plugin {
    pub name: Arc<str>,
    pub spec: Spec,
    /// The SHA-256 of the module, in hexadecimal.
    pub digest: String,
    /// The module's size in bytes.
    pub size: usize,
    pub routes: Vec<Route>,
    pub guest: Arc<Guest>,
}

/// Turns manifests into plugins.
#[derive(Clone)]
pub struct Loader {
    sandbox: Arc<Sandbox>,
    remote: Arc<Remote>,
}

impl Loader {
    /// A loader that trusts the system's authorities, and caches no download.
    pub fn new(sandbox: Arc<Sandbox>) -> Self {
        let remote = Arc::default();
        Self { sandbox, remote }
    }

    pub fn with_remote(self, remote: Remote) -> Self {
        let remote = Arc::new(remote);
        Self { remote, ..self }
    }

    /// Gets the module of a manifest that the host's own user gave it, and so with Docker's
    /// credentials. `folder` is where the manifest is, if it is a file.
    pub async fn fetch(&self, spec: &Spec, folder: Option<&Path>) -> Result<Module> {
        let source = Source::parse(&spec.module, folder)?;
        self.obtain(&source, spec.pin(), Login::Docker).await
    }

    /// Gets the module of a cluster's resource, with no credentials but its pull secret's.
    pub async fn download(
        &self,
        source: &Source,
        pin: Option<&str>,
        docker_config: Option<&[u8]>,
    ) -> Result<Module> {
        let login = docker_config.map_or(Login::Anonymous, Login::Secret);
        self.obtain(source, pin, login).await
    }

    async fn obtain(&self, source: &Source, pin: Option<&str>, login: Login<'_>) -> Result<Module> {
        match source.clone() {
            Source::Https(url) => self.remote.get(&url, pin).await,
            Source::Oci(reference) => self.remote.pull(&reference, pin, login).await,
            Source::Builtin(name) => {
                spawn_blocking(move || Ok(Module::new(builtin::find(&name)?.wasm))).await?
            }
            Source::File(path) => {
                let what = format!("cannot read {}", path.display());
                spawn_blocking(move || Module::read(&path).context(what)).await?
            }
            Source::ConfigMap { .. } => bail!(
                "spec.module: configmap:// works only in an InterpreterPlugin that is applied \
                 to a cluster; here, name a file, https:// or oci://"
            ),
        }
    }

    /// Verifies, compiles and configures a module as its manifest says.
    pub async fn load(&self, manifest: &Manifest, module: Module) -> Result<Arc<Plugin>> {
        self.load_definition(&manifest.clone().into(), module).await
    }

    /// The same, for a manifest with additions.
    pub async fn load_definition(
        &self,
        definition: &Definition,
        module: Module,
    ) -> Result<Arc<Plugin>> {
        let Manifest { name, spec } = &definition.manifest;
        spec.validate()?;
        let (digest, size) = (module.digest, module.bytes.len());
        source::verify(&digest, spec.pin())?;
        let limits = spec.limits()?;
        let guest = self
            .sandbox
            .load(name, module.bytes, spec.config_text(), limits)
            .await?;
        Ok(Arc::new(Plugin {
            name: name.as_str().into(),
            routes: routes::resolve(spec, &guest.offers)?,
            spec: spec.clone(),
            digest,
            size,
            guest,
        }))
    }
}
