//! Keeps compiled code for later runs.
//!
//! The folder is only ever a shortcut. If it is damaged, full or read-only, the code is
//! compiled again. Whoever can write to it can run code as the host, so it is private.

use std::fs::{self, DirBuilder};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::sync::Once;

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};
use wasmada_core::eviction;
use wasmtime::Engine;
use wasmtime::component::Component;

const SUFFIX: &str = ".compiled";

type Key = [u8; 32];

pub(crate) struct Cache {
    engine: Engine,
    settings: u64,
    folder: Option<PathBuf>,
    size: u64,
    warned: Once,
}

impl Cache {
    pub(crate) fn new(engine: &Engine, folder: Option<PathBuf>, size: u64) -> Self {
        let mut settings = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut settings);
        Self {
            engine: engine.clone(),
            settings: settings.finish(),
            folder,
            size,
            warned: Once::new(),
        }
    }

    pub(crate) fn compile(&self, wasm: &[u8]) -> Result<Component> {
        let Some(folder) = &self.folder else {
            return Ok(Component::from_binary(&self.engine, wasm)?);
        };
        let key = &checksum(&self.settings.to_le_bytes(), wasm);
        let path = folder.join(hex::encode(key) + SUFFIX);
        match self.read(key, &path) {
            Ok(component) => return Ok(component),
            Err(error) if path.exists() => tracing::warn!(?path, "compiling again: {error:#}"),
            Err(_) => {}
        }
        let component = Component::from_binary(&self.engine, wasm)?;
        if let Err(error) = self.write(key, folder, &path, &component.serialize()?) {
            let warn = || tracing::warn!(?folder, "compiled code cannot be cached: {error}");
            self.warned.call_once(warn);
        }
        Ok(component)
    }

    fn read(&self, key: &Key, path: &Path) -> Result<Component> {
        ensure!(
            fs::metadata(path)?.len() <= self.size,
            "the cached file is too large"
        );
        let file = fs::read(path)?;
        let (sum, code) = file.split_at(file.len().min(size_of::<Key>()));
        ensure!(sum == checksum(key, code), "the cached file is damaged");
        eviction::touch(path);
        // SAFETY: the checksum shows these to be the bytes that `serialize` gave for this
        // key, and they are copied, so a later change to the file cannot reach them.
        #[expect(unsafe_code, reason = "loading machine code")]
        Ok(unsafe { Component::deserialize(&self.engine, code) }?)
    }

    fn write(&self, key: &Key, folder: &Path, path: &Path, code: &[u8]) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(folder)?;
        // With the suffix, a file that a crash leaves behind is evicted like any other.
        let mut file = tempfile::Builder::new()
            .suffix(SUFFIX)
            .tempfile_in(folder)?;
        file.write_all(&checksum(key, code))?;
        file.write_all(code)?;
        file.persist(path)?;
        eviction::evict(folder, SUFFIX, self.size)
    }
}

fn checksum(label: &[u8], bytes: &[u8]) -> Key {
    Sha256::new()
        .chain_update(label)
        .chain_update(bytes)
        .finalize()
        .into()
}
