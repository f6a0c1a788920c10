//! Where a module comes from.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use oci_spec::distribution::Reference;
use reqwest::Url;
use wasmada_core::manifest::is_object_name;

pub use crate::module::{MAX_MODULE, Module, PinMismatch, verify};

/// What comes before the name of a plugin in the host's catalog.
pub const CATALOG: &str = "catalog:";

/// Whether a reference is to a module that comes with the host, and changes with its release.
pub fn is_shipped(reference: &str) -> bool {
    reference.starts_with("builtin:") || reference.starts_with(CATALOG)
}

/// A manifest's `spec.module`, understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Builtin(String),
    /// A whole reference to a module of the catalog that the binary carries.
    Catalog(String),
    File(PathBuf),
    Https(Url),
    Oci(Reference),
    ConfigMap {
        namespace: String,
        name: String,
        key: String,
    },
}

impl Source {
    /// Reads `spec.module`. `folder` is where the manifest is, if it is a file.
    pub fn parse(module: &str, folder: Option<&Path>) -> Result<Self> {
        Self::read(module, folder).context("spec.module")
    }

    /// Reads a reference in any field. Only a loader knows where its catalog is.
    pub fn read(module: &str, folder: Option<&Path>) -> Result<Self> {
        ensure!(!module.starts_with(CATALOG), "there is no catalog here");
        if let Some(name) = module.strip_prefix("builtin:") {
            return Ok(Self::Builtin(name.into()));
        }
        match module.split_once("://") {
            Some(("https", _)) => (module.parse().map(Self::Https)).context("the URL is not valid"),
            Some(("oci", rest)) => reference(rest).map(Self::Oci),
            Some(("configmap", rest)) => config_map(rest),
            Some((scheme, _)) => Err(anyhow!(
                "a module cannot come from {scheme}://; use https://, oci:// or configmap://"
            )),
            None => folder
                .map(|folder| Self::File(folder.join(module).components().collect()))
                .context("a file path is allowed only in a plugin folder"),
        }
    }

    /// Whether it is on a server, which may answer differently when it is asked again.
    pub fn is_remote(&self) -> bool {
        matches!(self, Self::Https(_) | Self::Oci(_))
    }
}

/// Reads what follows `oci://`.
pub fn reference(text: &str) -> Result<Reference> {
    const FORM: &str = "oci://REGISTRY/REPOSITORY[:TAG][@sha256:DIGEST]";
    let reference: Reference = (text.parse())
        .with_context(|| format!("the reference is not {FORM}, with a lower-case repository"))?;
    // Docker would look on Docker Hub, where anyone may own the name of a host that was meant.
    let first = text.split_once('/').map_or("", |(first, _)| first);
    ensure!(
        first.contains(['.', ':']) || first == "localhost",
        "{text:?} names no registry; write {FORM}, with a dot or a port in REGISTRY"
    );
    let is_sha256 = |digest: &str| digest.starts_with("sha256:");
    ensure!(
        reference.digest().is_none_or(is_sha256),
        "a reference's digest must be a sha256"
    );
    Ok(reference)
}

fn config_map(text: &str) -> Result<Source> {
    let is_key = |key: &str| {
        let allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._".contains(&byte);
        !key.is_empty() && key.bytes().all(allowed)
    };
    match text.split('/').collect::<Vec<_>>()[..] {
        [namespace, name, key]
            if is_object_name(namespace) && is_object_name(name) && is_key(key) =>
        {
            Ok(Source::ConfigMap {
                namespace: namespace.into(),
                name: name.into(),
                key: key.into(),
            })
        }
        _ => bail!("{text:?} is not the NAMESPACE/NAME/KEY of a ConfigMap"),
    }
}
