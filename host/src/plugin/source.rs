//! Where a module comes from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::manifest::is_object_name;
use crate::remote::{Reference, Url};

/// The largest module, from any source.
pub const MAX_MODULE: u64 = 128 << 20;

/// A module's bytes.
#[derive(Clone)]
pub struct Module {
    pub bytes: Bytes,
    /// Their SHA-256, in hexadecimal.
    pub digest: String,
    /// For a module from a registry, the `oci://…@sha256:…` that gives these bytes again.
    pub pinned: Option<String>,
}

impl Module {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let digest = hex::encode(Sha256::digest(&bytes));
        Self {
            bytes,
            digest,
            pinned: None,
        }
    }

    /// Reads a file, up to [`MAX_MODULE`].
    pub fn read(path: &Path) -> Result<Self> {
        let facts = path.metadata()?;
        ensure!(facts.is_file(), "it is not a file");
        ensure!(facts.len() <= MAX_MODULE, "the file is larger than 128 MiB");
        let mut bytes = Vec::with_capacity(facts.len() as usize);
        File::open(path)?.take(MAX_MODULE).read_to_end(&mut bytes)?;
        Ok(Self::new(bytes))
    }
}

/// A module is not the one that `spec.sha256` names.
#[derive(Debug, thiserror::Error)]
#[error("the module's SHA-256 is {digest}, but spec.sha256 is {pin}")]
pub struct PinMismatch {
    digest: String,
    pin: String,
}

/// Checks a module's digest against `spec.sha256`, if there is one.
pub fn verify(digest: &str, pin: Option<&str>) -> Result<(), PinMismatch> {
    match pin {
        Some(pin) if !pin.eq_ignore_ascii_case(digest) => Err(PinMismatch {
            digest: digest.into(),
            pin: pin.into(),
        }),
        _ => Ok(()),
    }
}

/// A manifest's `spec.module`, understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Builtin(String),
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
        if let Some(name) = module.strip_prefix("builtin:") {
            return Ok(Self::Builtin(name.into()));
        }
        let source = match module.split_once("://") {
            Some(("https", _)) => (module.parse().map(Self::Https)).context("the URL is not valid"),
            Some(("oci", rest)) => reference(rest).map(Self::Oci),
            Some(("configmap", rest)) => config_map(rest),
            Some((scheme, _)) => Err(anyhow!(
                "a module cannot come from {scheme}://; use https://, oci:// or configmap://"
            )),
            None => folder
                .map(|folder| Self::File(folder.join(module).components().collect()))
                .context("a file path is allowed only in a plugin folder"),
        };
        source.context("spec.module")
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
