//! Where a module comes from.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use sha2::{Digest, Sha256};

use super::builtin;

/// The largest module, from any source.
pub const MAX_MODULE: u64 = 128 << 20;

/// A module's bytes.
#[derive(Clone)]
pub struct Module {
    pub bytes: Bytes,
    /// Their SHA-256, in hexadecimal.
    pub digest: String,
}

impl Module {
    pub fn new(bytes: impl Into<Bytes>) -> Self {
        let bytes = bytes.into();
        let digest = hex::encode(Sha256::digest(&bytes));
        Self { bytes, digest }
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

/// A manifest's `spec.module`, understood.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Source {
    Builtin(String),
    File(PathBuf),
}

impl Source {
    /// Reads `spec.module`. `folder` is where the manifest is, if it is a file.
    pub fn parse(module: &str, folder: Option<&Path>) -> Result<Self> {
        if let Some(name) = module.strip_prefix("builtin:") {
            return Ok(Self::Builtin(name.into()));
        }
        if let Some((scheme, _)) = module.split_once("://") {
            bail!("spec.module: a module cannot come from {scheme}://");
        }
        let folder =
            folder.context("spec.module: a file path is allowed only in a plugin folder")?;
        Ok(Self::File(folder.join(module).components().collect()))
    }

    /// Gets the module.
    pub async fn fetch(self) -> Result<Module> {
        let read = move || match self {
            Self::Builtin(name) => Ok(Module::new(builtin::find(&name)?.wasm)),
            Self::File(path) => {
                Module::read(&path).with_context(|| format!("cannot read {}", path.display()))
            }
        };
        tokio::task::spawn_blocking(read).await?
    }
}
