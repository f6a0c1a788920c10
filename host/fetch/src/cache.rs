//! The modules that servers gave, kept for when they are away.
//!
//! A module is stored under its digest, and checked against it when read. Knowing a digest is
//! no right to the module, so a receipt records which place gave it, to whom, and as what.
//! The folder is only ever a fallback: whatever is wrong with it is a miss.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use wasmada_core::eviction;

use crate::module::{self, Module};
use crate::signature::Proof;

#[derive(Clone, Default)]
pub(crate) struct Cache {
    folder: Option<PathBuf>,
    size: u64,
}

/// Names a receipt.
#[derive(Clone)]
pub(crate) struct Key {
    /// What all receipts of one place and login begin with.
    prefix: String,
    file: String,
}

impl Key {
    pub(crate) fn new(place: &str, login: &str, version: &str) -> Self {
        let hash = |text: &str| hex::encode(Sha256::digest(text));
        let prefix = hash(&format!("{place} {login}"));
        let file = format!("{prefix}-{}.json", hash(version));
        Self { prefix, file }
    }
}

#[derive(Serialize, Deserialize)]
struct Receipt {
    digest: String,
    pinned: Option<String>,
}

impl Cache {
    pub(crate) fn new(folder: Option<PathBuf>, size: u64) -> Self {
        Self { folder, size }
    }

    /// The module with a digest, for one who has just been shown that digest by a registry.
    pub(crate) async fn module(&self, digest: &str) -> Option<Module> {
        let digest = digest.to_owned();
        self.with_folder(move |folder| read(folder, &digest)).await
    }

    /// What was last remembered under a key, unless it is not what `pin` wants.
    pub(crate) async fn recall(&self, key: &Key, pin: Option<&str>) -> Option<Module> {
        let (file, pin) = (key.file.clone(), pin.map(str::to_owned));
        self.with_folder(move |folder| {
            let receipt = fs::read(folder.join(file)).ok()?;
            let Receipt { digest, pinned } = serde_json::from_slice(&receipt).ok()?;
            module::verify(&digest, pin.as_deref()).ok()?;
            let module = read(folder, &digest)?;
            Some(Module { pinned, ..module })
        })
        .await
    }

    pub(crate) async fn remember(&self, key: &Key, module: &Module) {
        let (key, module, size) = (key.clone(), module.clone(), self.size);
        self.with_folder(move |folder| {
            let stored =
                store(folder, &key, module).and_then(|()| eviction::evict(folder, "", size));
            let warn = |error| tracing::warn!(?folder, "a module cannot be cached: {error}");
            stored.map_err(warn).ok()
        })
        .await;
    }

    /// The signatures that were last found of a module.
    pub(crate) async fn proofs(&self, module: &Module) -> Option<Vec<Proof>> {
        let file = proofs_of(module);
        let read =
            move |folder: &Path| serde_json::from_slice(&fs::read(folder.join(file)).ok()?).ok();
        self.with_folder(read).await
    }

    pub(crate) async fn remember_proofs(&self, module: &Module, proofs: &[Proof]) {
        let (file, text) = (proofs_of(module), serde_json::to_vec(proofs));
        self.with_folder(move |folder| write(folder, folder.join(file), &text.ok()?).ok())
            .await;
    }

    pub(crate) async fn forget(&self, key: &Key) {
        self.remove(key.file.clone()).await;
    }

    /// Forgets every version that the key's place gave to its login.
    pub(crate) async fn forget_all_beside(&self, key: &Key) {
        self.remove(key.prefix.clone()).await;
    }

    async fn remove(&self, prefix: String) {
        self.with_folder(move |folder| {
            for entry in fs::read_dir(folder).ok()?.flatten() {
                if entry.file_name().to_string_lossy().starts_with(&prefix) {
                    _ = fs::remove_file(entry.path());
                }
            }
            Some(())
        })
        .await;
    }

    async fn with_folder<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Path) -> Option<T> + Send + 'static,
    ) -> Option<T> {
        let folder = self.folder.clone()?;
        let work = tokio::task::spawn_blocking(move || work(&folder));
        work.await.ok()?
    }
}

fn path_of(folder: &Path, digest: &str) -> PathBuf {
    folder.join(format!("{digest}.wasm"))
}

fn proofs_of(module: &Module) -> String {
    let place = module.pinned.as_deref().unwrap_or_default();
    Key::new(place, "signatures", &module.digest).file
}

fn write(folder: &Path, path: PathBuf, bytes: &[u8]) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    Ok(file.persist(path).map(drop)?)
}

fn read(folder: &Path, digest: &str) -> Option<Module> {
    let path = path_of(folder, digest);
    let module = Module::read(&path).ok()?;
    if module.digest != digest {
        return None;
    }
    eviction::touch(&path);
    Some(module)
}

fn store(folder: &Path, key: &Key, module: Module) -> io::Result<()> {
    (DirBuilder::new().recursive(true).mode(0o700)).create(folder)?;
    if read(folder, &module.digest).is_none() {
        write(folder, path_of(folder, &module.digest), &module.bytes)?;
    }
    let Module { digest, pinned, .. } = module;
    let receipt = serde_json::to_vec(&Receipt { digest, pinned })?;
    write(folder, folder.join(&key.file), &receipt)
}
