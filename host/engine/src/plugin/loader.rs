//! From a definition to its modules, and from those to a plugin.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use tokio::task::spawn_blocking;
use wasmada_core::definition::Definition;
use wasmada_core::manifest::is_object_name;
use wasmada_fetch::{Login, Remote};
use wasmada_sandbox::Sandbox;

use super::derived::Derived;
use super::trust::{self, Demands};
use super::{
    Base, Extras, Keys, Manifest, Module, Plugin, Proof, Source, Spec, builtin, routes, source,
};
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
    /// A loader that trusts the system's authorities, caches no download, and has no catalog.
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

    /// Has `catalog:NAME` stand for `NAME.wasm` in a folder.
    pub fn with_catalog(self, catalog: Option<PathBuf>) -> Self {
        Self { catalog, ..self }
    }

    /// Has every remote module need a signature by one of some keys.
    pub fn requiring(self, required: Option<Keys>) -> Self {
        Self { required, ..self }
    }

    /// Where a definition's modules are. `folder` is where the manifest is, if it is a file.
    pub fn locate(&self, definition: &Definition, folder: Option<&Path>) -> Result<Parts<Source>> {
        let own = self.source(&definition.manifest.spec.module, folder);
        let base = (definition.additions.base()).map(|base| self.source(base, folder));
        let sources = Parts {
            own: own.context("spec.module")?,
            base: base.transpose().context("spec.extends")?,
        };
        self.demands(definition).map(|_| sources)
    }

    fn demands(&self, definition: &Definition) -> Result<Demands> {
        Demands::of(definition, self.required.as_ref())
    }

    fn source(&self, reference: &str, folder: Option<&Path>) -> Result<Source> {
        let Some(name) = reference.strip_prefix(source::CATALOG) else {
            return Source::read(reference, folder);
        };
        ensure!(
            is_object_name(name),
            "{name:?} is not the name of a plugin of the catalog"
        );
        let catalog = self.catalog.as_ref().with_context(|| {
            format!("{reference} needs a catalog; give the folder of {name}.wasm with --catalog")
        })?;
        Ok(Source::File(catalog.join(format!("{name}.wasm"))))
    }

    /// Gets the module of a manifest that the host's own user gave it, and so with Docker's
    /// credentials. `folder` is where the manifest is, if it is a file.
    pub async fn fetch(&self, spec: &Spec, folder: Option<&Path>) -> Result<Module> {
        let source = self.source(&spec.module, folder).context("spec.module")?;
        self.obtain(&source, spec.pin(), Login::Docker).await
    }

    /// The same for the module that it extends, if any.
    pub async fn fetch_base(
        &self,
        definition: &Definition,
        folder: Option<&Path>,
    ) -> Result<Option<Module>> {
        let Some(reference) = definition.additions.base() else {
            return Ok(None);
        };
        let source = self.source(reference, folder).context("spec.extends")?;
        let module = self.obtain(&source, None, Login::Docker).await;
        module.map(Some).context("spec.extends")
    }

    /// The same for both.
    pub async fn fetch_all(
        &self,
        definition: &Definition,
        folder: Option<&Path>,
    ) -> Result<Parts<Module>> {
        Ok(Parts {
            own: self.fetch(&definition.manifest.spec, folder).await?,
            base: self.fetch_base(definition, folder).await?,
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

    /// The signatures that a definition's modules need: from `known` if it has them, and otherwise
    /// from their servers.
    pub async fn prove(
        &self,
        definition: &Definition,
        modules: &Parts<Module>,
        known: &[Proof],
        login: Login<'_>,
    ) -> Result<Vec<Proof>> {
        let (demands, mut proofs) = (self.demands(definition)?, Vec::new());
        for (reference, module) in trust::references(definition).zip(modules.iter()) {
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

    /// Verifies, compiles and configures a module as its manifest says.
    pub async fn load(&self, manifest: &Manifest, module: Module) -> Result<Arc<Plugin>> {
        let modules = Parts {
            own: module,
            base: None,
        };
        self.load_definition(&manifest.clone().into(), modules)
            .await
    }

    /// The same, for a manifest with additions. Here `builtin:auto` is given no CRDs.
    pub async fn load_definition(
        &self,
        definition: &Definition,
        modules: Parts<Module>,
    ) -> Result<Arc<Plugin>> {
        let proofs = self.prove(definition, &modules, &[], Login::Docker).await?;
        self.load_proven(definition, modules, &proofs).await
    }

    /// The same, with the signatures at hand.
    pub async fn load_proven(
        &self,
        definition: &Definition,
        modules: Parts<Module>,
        proofs: &[Proof],
    ) -> Result<Arc<Plugin>> {
        let demands = self.demands(definition)?;
        for (reference, module) in trust::references(definition).zip(modules.iter()) {
            demands.meet(reference, module, proofs)?;
        }
        let (Manifest { name, spec }, additions) = (&definition.manifest, &definition.additions);
        if spec.module == auto::MODULE {
            let nothing = Derivation::default();
            return self.load_derived(definition, modules.own, nothing).await;
        }
        spec.validate()?;
        let (digest, size) = (modules.own.digest, modules.own.bytes.len());
        source::verify(&digest, spec.pin())?;
        let limits = spec.limits()?;
        let guest = self
            .sandbox
            .load(name, modules.own.bytes, spec.config_text(), limits)
            .await?;
        let offered = routes::offered(spec, &guest.offers)?;
        let base = match additions.base() {
            Some(reference) => {
                let module = modules.base.context("spec.extends: it was not fetched")?;
                let loaded = self.sandbox.load(name, module.bytes, "{}".into(), limits);
                let guest = (loaded.await).with_context(|| format!("spec.extends: {reference}"))?;
                let kinds = routes::kinds(&offered);
                Some(Base::new(reference, module.digest, guest, &kinds)?)
            }
            None => None,
        };
        let routes = routes::choose(spec, offered, |routes| {
            if let Some(base) = &base {
                base.complete(routes, spec);
            }
        })?;
        let extras = Extras {
            additions: additions.clone(),
            base,
            derived: None,
        };
        let attached = guest.attachment.set(Box::new(extras));
        ensure!(attached.is_ok(), "its guest belongs to another plugin");
        Ok(Arc::new(Plugin {
            name: name.as_str().into(),
            spec: spec.clone(),
            routes,
            digest,
            size,
            guest,
        }))
    }

    /// Loads `builtin:auto` with what has been derived for it.
    pub async fn load_derived(
        &self,
        definition: &Definition,
        module: Module,
        derivation: Derivation,
    ) -> Result<Arc<Plugin>> {
        let Manifest { name, spec } = &definition.manifest;
        spec.validate()?;
        source::verify(&module.digest, spec.pin())?;
        let derived = Derived::new(definition, derivation, self.sandbox.clone(), module.clone())?;
        // This guest gets no call. It shows that the limits do, and keeps the module compiled.
        let (size, config) = (module.bytes.len(), r#"{"health":"auto"}"#.into());
        let guest = (self
            .sandbox
            .load(name, module.bytes, config, spec.limits()?))
        .await?;
        let routes = derived.routes();
        let extras = Extras {
            additions: definition.additions.clone(),
            base: None,
            derived: Some(derived),
        };
        let attached = guest.attachment.set(Box::new(extras));
        ensure!(attached.is_ok(), "its guest belongs to another plugin");
        Ok(Arc::new(Plugin {
            name: name.as_str().into(),
            spec: spec.clone(),
            routes,
            digest: module.digest,
            size,
            guest,
        }))
    }
}
