use std::path::Path;

use anyhow::Result;
use wasmada_engine::plugin::{Module, Source};
use wasmada_fetch::{Login, PullOptions, Remote};

/// The host's downloader, with a cache of its own.
pub struct Downloader {
    remote: Remote,
    pub cache: tempfile::TempDir,
}

impl Downloader {
    pub fn trusting(ca_file: &Path) -> Self {
        Self::with(PullOptions {
            authorities: vec![ca_file.into()],
            ..PullOptions::default()
        })
    }

    pub fn with(options: PullOptions) -> Self {
        _ = wasmada_tls::provider().install_default();
        let cache = tempfile::tempdir().unwrap();
        let cache_dir = Some(cache.path().into());
        let remote = Remote::new(PullOptions {
            cache_dir,
            ..options
        })
        .unwrap();
        Self { remote, cache }
    }

    pub async fn get(&self, module: &str, pin: Option<&str>) -> Result<Module> {
        self.get_as(Login::Anonymous, module, pin).await
    }

    pub async fn get_with(&self, secret: &str, module: &str) -> Result<Module> {
        (self.get_as(Login::Secret(secret.as_bytes()), module, None)).await
    }

    pub async fn get_as(
        &self,
        login: Login<'_>,
        module: &str,
        pin: Option<&str>,
    ) -> Result<Module> {
        match Source::parse(module, None)? {
            Source::Https(url) => self.remote.get(&url, pin).await,
            Source::Oci(reference) => self.remote.pull(&reference, pin, login).await,
            other => panic!("{other:?} is not remote"),
        }
    }
}

pub fn sha256(bytes: &[u8]) -> String {
    Module::new(bytes.to_vec()).digest
}

#[track_caller]
pub fn assert_gives(result: Result<Module>, bytes: &[u8]) {
    assert_eq!(result.unwrap().digest, sha256(bytes));
}
