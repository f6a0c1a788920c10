//! A module's bytes, and their digest.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Result, ensure};
use bytes::Bytes;
use sha2::{Digest, Sha256};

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
