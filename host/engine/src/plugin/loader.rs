//! From a manifest to its modules, and from those to a plugin.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio::task::spawn_blocking;
use wasmada_core::manifest::is_object_name;
use wasmada_fetch::{Login, Remote};
use wasmada_sandbox::Sandbox;

use super::deferred::Setting;
use super::trust::Demands;
use super::{Keys, Manifest, Module, Plugin, Proof, Source, Spec, StandIn};
use super::{assembly, builtin, source, stand_in};
use crate::auto::{self, Derivation};

/// Turns manifests into plugins.
#[derive(Clone)]
pub struct Loader {
    sandbox: Arc<Sandbox>,
    remote: Arc<Remote>,
    catalog: Option<PathBuf>,
    required: Option<Keys>,
}

/// One of something for `spec.module`, and one for `spec.extends` if that names a module.
#[derive(Clone, Debug, Default)]
pub struct Parts<T> {
    pub own: T,
    pub base: Option<T>,
}

impl<T> Parts<T> {
    pub fn iter(&self) -> impl Iterator<Item = &T> {
        std::iter::once(&self.own).chain(&self.base)
    }
}

impl Loader {
    /// A loader that trusts the system's authorities, and caches no download.
    pub fn new(sandbox: Arc<Sandbox>) -> Self {
        Self {
            sandbox,
            remote: Arc::default(),
            catalog: None,
            required: None,
        }
    }

    pub fn with_remote(self, remote: Remote) -> Self {
        let remote = Arc::new(remote);
        Self { remote, ..self }
    }

    /// Has `catalog:NAME` stand for `NAME.wasm` in a folder, if that has such a file.
    pub fn with_catalog(self, catalog: Option<PathBuf>) -> Self {
        Self { catalog, ..self }
    }

    /// Has every remote module need a signature by one of some keys.
    pub fn requiring(self, required: Option<Keys>) -> Self {
        Self { required, ..self }
    }

    /// Where a manifest's modules are. `folder` is where the manifest is, if it is a file.
    pub fn locate(&self, spec: &Spec, folder: Option<&Path>) -> Result<Parts<Source>> {
        let own = self.source(&spec.module, folder);
        let base = spec.base().map(|base| self.source(base, folder));
        let sources = Parts {
            own: own.context("spec.module")?,
            base: base.transpose().context("spec.extends")?,
        };
        self.demands(spec).map(|_| sources)
    }

    fn demands(&self, spec: &Spec) -> Result<Demands> {
        Demands::of(spec, self.required.as_ref())
    }

    fn source(&self, reference: &str, folder: Option<&Path>) -> Result<Source> {
        let Some(name) = reference.strip_prefix(source::CATALOG) else {
            return Source::read(reference, folder);
        };
        ensure!(
            is_object_name(name),
            "{name:?} is not the name of a plugin of the catalog"
        );
        let file = (self.catalog.as_ref()).map(|folder| folder.join(format!("{name}.wasm")));
        match (StandIn::in_catalog(reference), file) {
            (None, Some(file)) => Ok(Source::File(file)),
            (_, Some(file)) if file.exists() => Ok(Source::File(file)),
            (Some(_), _) => Ok(Source::Catalog(reference.into())),
            (None, None) => bail!(
                "there is no {reference}, only {}",
                Vec::from_iter(stand_in::CATALOG.iter().map(|it| it.reference)).join(", ")
            ),
        }
    }

    /// Gets the module of a manifest that the host's own user gave it, and so with Docker's
    /// credentials. `folder` is where the manifest is, if it is a file.
    pub async fn fetch(&self, spec: &Spec, folder: Option<&Path>) -> Result<Module> {
        let source = self.source(&spec.module, folder).context("spec.module")?;
        self.obtain(&source, spec.pin(), Login::Docker).await
    }

    /// The same for the module that it extends, if any.
    pub async fn fetch_base(&self, spec: &Spec, folder: Option<&Path>) -> Result<Option<Module>> {
        let Some(reference) = spec.base() else {
            return Ok(None);
        };
        let source = self.source(reference, folder).context("spec.extends")?;
        let module = self.obtain(&source, None, Login::Docker).await;
        module.map(Some).context("spec.extends")
    }

    /// The same for both.
    pub async fn fetch_all(&self, spec: &Spec, folder: Option<&Path>) -> Result<Parts<Module>> {
        Ok(Parts {
            own: self.fetch(spec, folder).await?,
            base: self.fetch_base(spec, folder).await?,
        })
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
            Source::Builtin(name) => Ok(builtin::find(&name)?.module()),
            Source::Catalog(reference) => {
                let carried =
                    StandIn::in_catalog(&reference).context("it is not in the catalog")?;
                Ok(carried.module().clone())
            }
            Source::File(path) => {
                let what = format!("cannot read {}", path.display());
                spawn_blocking(move || Module::read(&path).context(what)).await?
            }
            Source::ConfigMap { .. } => bail!(
                "configmap:// works only in an InterpreterPlugin that is applied to a cluster; \
                 here, name a file, https:// or oci://"
            ),
        }
    }

    /// The signatures that a manifest's modules need: from `known` if it has them, and otherwise
    /// from their servers.
    pub async fn prove(
        &self,
        spec: &Spec,
        modules: &Parts<Module>,
        known: &[Proof],
        login: Login<'_>,
    ) -> Result<Vec<Proof>> {
        let (demands, mut proofs) = (self.demands(spec)?, Vec::new());
        for (reference, module) in spec.references().zip(modules.iter()) {
            proofs.extend(match demands.meet(reference, module, known) {
                Ok(proofs) => proofs,
                Err(_) => {
                    let source = Source::read(reference, None)?;
                    let found = self.remote.proofs(&source, module, login).await?;
                    demands.meet(reference, module, &found)?
                }
            });
        }
        Ok(proofs)
    }

    /// Verifies, compiles and configures a module that needs no other, as its manifest says.
    pub async fn load(&self, manifest: &Manifest, module: Module) -> Result<Arc<Plugin>> {
        let modules = Parts {
            own: module,
            base: None,
        };
        self.load_all(manifest, modules, None).await
    }

    /// The same with its base, and with what has been derived for `builtin:auto`. Where no CRDs
    /// were looked for, that has no rules.
    pub async fn load_all(
        &self,
        manifest: &Manifest,
        modules: Parts<Module>,
        derivation: Option<Derivation>,
    ) -> Result<Arc<Plugin>> {
        let proofs = self.prove(&manifest.spec, &modules, &[], Login::Docker);
        let proofs = proofs.await?;
        (self.load_proven(manifest, modules, &proofs, derivation)).await
    }

    /// The same, with the signatures at hand.
    pub async fn load_proven(
        &self,
        manifest: &Manifest,
        modules: Parts<Module>,
        proofs: &[Proof],
        derivation: Option<Derivation>,
    ) -> Result<Arc<Plugin>> {
        let spec = &manifest.spec;
        let demands = self.demands(spec)?;
        for (reference, module) in spec.references().zip(modules.iter()) {
            demands.meet(reference, module, proofs)?;
        }
        spec.validate()?;
        source::verify(&modules.own.digest, spec.pin())?;
        let setting = Setting {
            sandbox: self.sandbox.clone(),
            plugin: manifest.name.as_str().into(),
            limits: spec.limits()?,
        };
        let plugin = match spec.module == auto::MODULE {
            true => assembly::auto(spec, setting, modules.own, derivation).await,
            false => assembly::plugin(spec, setting, modules.own, modules.base, derivation).await,
        };
        plugin.map(Arc::new)
    }
}
