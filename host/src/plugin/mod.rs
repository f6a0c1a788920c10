//! A plugin: a [`Manifest`]'s module, loaded, with the routes that the two agree on.

pub mod builtin;
mod claims;
pub mod manifest;
mod routes;
pub mod source;

use std::path::Path;
use std::sync::Arc;

use anyhow::{Result, ensure};

pub use claims::Claims;
pub use manifest::{Manifest, Spec};
pub use routes::Route;
pub use source::{Module, Source};

use crate::sandbox::{Guest, Sandbox};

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
}

impl Loader {
    pub fn new(sandbox: Arc<Sandbox>) -> Self {
        Self { sandbox }
    }

    /// Gets a manifest's module. `folder` is where the manifest is, if it is a file.
    pub async fn fetch(&self, spec: &Spec, folder: Option<&Path>) -> Result<Module> {
        Source::parse(&spec.module, folder)?.fetch().await
    }

    /// Verifies, compiles and configures a module as its manifest says.
    pub async fn load(&self, manifest: &Manifest, module: Module) -> Result<Arc<Plugin>> {
        let Manifest { name, spec } = manifest;
        spec.validate()?;
        let (digest, size) = (module.digest, module.bytes.len());
        if let Some(pin) = spec.pin() {
            ensure!(
                pin.eq_ignore_ascii_case(&digest),
                "the module's SHA-256 is {digest}, but spec.sha256 is {pin}"
            );
        }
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
