//! Plugins from a folder, reloaded as it changes.
//!
//! The folder is polled, through any symlinks. That sees a copy, a rename and a mounted
//! volume's swap alike, and works on file systems that send no events. A change is acted
//! on once two looks in a row agree, so that a file is not read while it is being written.

pub mod declarations;
mod listing;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use tokio::time::{Instant, MissedTickBehavior, interval};

use self::declarations::{Declaration, Declarations, Key};
use self::listing::{Listing, Stamp};
use crate::plugin::{Loader, Manifest, Plugin, Source};
use crate::routing::{Entry, Publisher, Registry, State};

const POLL: Duration = Duration::from_millis(200);
/// The pause after a failed download doubles from the first of these to the second.
const RETRY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(60));

/// A folder of plugins, or a single module or manifest file.
pub struct Folder {
    path: PathBuf,
    loader: Loader,
    publisher: Publisher,
    plugins: BTreeMap<Key, Tracked>,
    /// The module files that manifests name, which may lie outside the folder.
    modules: Vec<PathBuf>,
    /// The files as they were when last read.
    read: Listing,
    loads: FuturesUnordered<BoxFuture<'static, Loaded>>,
}

struct Tracked {
    entry: Entry,
    /// What was last attempted, so that it is not attempted again.
    version: Option<Version>,
    /// It is no longer declared, and serves only until whatever replaces it has loaded.
    leaving: bool,
    /// When to attempt that version again after all, because its download failed.
    retry_at: Option<Instant>,
    /// The pause after its next failed download.
    pause: Duration,
}

type Version = (Manifest, Option<Stamp>);

struct Loaded {
    key: Key,
    version: Version,
    result: Result<Arc<Plugin>>,
    download_failed: bool,
}

impl Folder {
    /// Reads the folder and begins to load it. Fails if it cannot be listed.
    pub fn open(path: &Path, loader: &Loader, registry: &Arc<Registry>) -> Result<Self> {
        let listing = Listing::take(path, &[]);
        let listing = listing.with_context(|| format!("cannot read {}", path.display()))?;
        let mut folder = Self {
            path: path.to_owned(),
            loader: loader.clone(),
            publisher: registry.add_source(),
            plugins: BTreeMap::new(),
            modules: Vec::new(),
            read: Listing::default(),
            loads: FuturesUnordered::new(),
        };
        folder.reconcile(listing);
        Ok(folder)
    }

    /// Waits until each plugin has loaded or failed.
    pub async fn settle(&mut self) {
        while let Some(loaded) = self.loads.next().await {
            self.finish(loaded);
        }
    }

    /// Follows the folder for ever.
    pub async fn watch(mut self) {
        let mut polls = interval(POLL);
        polls.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut previous = None;
        loop {
            tokio::select! {
                Some(loaded) = self.loads.next() => self.finish(loaded),
                _ = polls.tick() => {
                    previous = tokio::task::block_in_place(|| self.poll(previous.take()));
                    self.retry_downloads();
                }
            }
        }
    }

    fn poll(&mut self, previous: Option<Option<Listing>>) -> Option<Option<Listing>> {
        match Listing::take(&self.path, &self.modules) {
            Ok(listing) => {
                if listing != self.read && previous.flatten().as_ref() == Some(&listing) {
                    self.reconcile(listing.clone());
                }
                Some(Some(listing))
            }
            // A folder that has gone away is more likely a fault than a wish to serve nothing.
            Err(error) => {
                if previous != Some(None) {
                    tracing::error!(folder = ?self.path, %error, "cannot list; keeping its plugins");
                }
                Some(None)
            }
        }
    }

    fn reconcile(&mut self, listing: Listing) {
        let found = Declarations::read(&listing);
        for (key, tracked) in &mut self.plugins {
            // What a file declared before is not withdrawn by a version that cannot be read.
            let held = found.doubtful.contains(&key.file) && tracked.entry.serving.is_some();
            tracked.leaving = !held && !found.plugins.contains_key(key);
        }
        for (key, declaration) in found.plugins {
            self.declare(key, declaration);
        }
        self.modules = found.modules;
        self.read = listing;
        self.publish();
    }

    fn declare(&mut self, key: Key, declaration: Declaration) {
        let origin = key.file.display().to_string();
        let moved = self.take_moved(&key);
        let tracked = self.plugins.entry(key.clone()).or_insert_with(|| Tracked {
            entry: Entry {
                name: key.name.clone(),
                origin,
                state: State::Loading,
                serving: moved,
                claims: declaration.claims.clone(),
            },
            version: None,
            leaving: false,
            retry_at: None,
            pause: RETRY.0,
        });
        tracked.entry.claims = declaration.claims;
        let version = match declaration.manifest {
            Ok(manifest) => (manifest, declaration.module.as_deref().and_then(Stamp::of)),
            Err(error) => {
                tracked.version = None;
                return tracked.fail(&error);
            }
        };
        if tracked.version.as_ref() == Some(&version) {
            return;
        }
        tracked.version = Some(version.clone());
        tracked.entry.state = State::Loading;
        (tracked.retry_at, tracked.pause) = (None, RETRY.0);
        self.loads.push(load(self.loader.clone(), key, version));
    }

    /// A plugin stays failed while it is tried again, so that no call waits for it.
    fn retry_downloads(&mut self) {
        for (key, tracked) in &mut self.plugins {
            let due = tracked.retry_at.take_if(|time| *time <= Instant::now());
            if let (Some(_), Some(version), false) = (due, &tracked.version, tracked.leaving) {
                let load = load(self.loader.clone(), key.clone(), version.clone());
                self.loads.push(load);
            }
        }
    }

    /// The last good version of a plugin that has moved here from another file.
    fn take_moved(&mut self, key: &Key) -> Option<Arc<Plugin>> {
        if self.plugins.contains_key(key) {
            return None;
        }
        let mut left = self.plugins.iter_mut();
        let (_, old) = left.find(|(old, tracked)| tracked.leaving && old.name == key.name)?;
        old.entry.serving.take()
    }

    fn finish(&mut self, loaded: Loaded) {
        let Loaded {
            key,
            version,
            result,
            download_failed,
        } = loaded;
        let tracked = self.plugins.get_mut(&key);
        if let Some(tracked) = tracked.filter(|tracked| tracked.version == Some(version)) {
            tracked.retry_at = download_failed.then(|| Instant::now() + tracked.pause);
            tracked.pause = RETRY.1.min(tracked.pause * 2);
            match result {
                Ok(plugin) => {
                    let (origin, digest) = (&tracked.entry.origin, &plugin.digest);
                    tracing::info!(plugin = key.name, file = origin, digest, "loaded");
                    tracked.entry.state = State::Loaded;
                    tracked.entry.serving = Some(plugin);
                }
                Err(error) => tracked.fail(&error),
            }
        }
        self.publish();
    }

    fn publish(&mut self) {
        let mut wanted = self.plugins.values().filter(|tracked| !tracked.leaving);
        let settled = wanted.all(|tracked| tracked.entry.state != State::Loading);
        self.plugins.retain(|key, tracked| {
            let serving = tracked.entry.serving.is_some();
            let gone = tracked.leaving && (settled || !serving);
            if gone && serving {
                tracing::info!(plugin = key.name, file = tracked.entry.origin, "removed");
            }
            !gone
        });
        let entries = self.plugins.values().map(|tracked| tracked.entry.clone());
        self.publisher.publish(entries.collect(), settled);
    }
}

fn load(loader: Loader, key: Key, version: Version) -> BoxFuture<'static, Loaded> {
    Box::pin(async move {
        let (manifest, folder) = (&version.0, key.file.parent());
        let module = loader.fetch(&manifest.spec, folder).await;
        let source = Source::parse(&manifest.spec.module, folder);
        let download_failed = module.is_err() && source.is_ok_and(|source| source.is_remote());
        let result = async { loader.load(manifest, module?).await }.await;
        Loaded {
            key,
            version,
            result,
            download_failed,
        }
    })
}

impl Tracked {
    fn fail(&mut self, error: &anyhow::Error) {
        let (entry, cause) = (&mut self.entry, format!("{error:#}"));
        let failed = State::Failed(cause.clone());
        if std::mem::replace(&mut entry.state, failed.clone()) != failed {
            let (plugin, file) = (&entry.name, &entry.origin);
            match entry.serving {
                Some(_) => tracing::error!(
                    plugin,
                    file,
                    cause,
                    "not loaded; its last good version serves"
                ),
                None => tracing::error!(plugin, file, cause, "not loaded"),
            }
        }
    }
}
