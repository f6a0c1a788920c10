//! Plugins from a folder, reloaded as it changes.
//!
//! The folder is polled, through any symlinks. That sees a copy, a rename and a mounted
//! volume's swap alike, and works on file systems that send no events. A change is acted
//! on once two looks in a row agree, so that a file is not read while it is being written.

mod contents;
mod crds;
pub mod declarations;
mod deriving;
mod listing;
pub mod reading;

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use futures::future::BoxFuture;
use futures::stream::{FuturesUnordered, StreamExt};
use tokio::time::{MissedTickBehavior, interval};
use tracing::Instrument;
use wasmada_core::definition::Definition;
use wasmada_core::target::Target;

use self::contents::Contents;
use self::deriving::{Memory, Source};
use self::listing::Stamp;
use self::reading::{Declared, Key};
use crate::auto::{Derivation, Scope};
use crate::grants::{self, Supply};
use crate::lifecycle::{Failure, Life, Reason};
use crate::plugin::{Claims, Loader, Plugin};
use crate::routing::{Publisher, Readiness, Registry};
use crate::schema::{self, Schemas};
use crate::spans;

const POLL: Duration = Duration::from_millis(200);

/// A folder of plugins, or a single module or manifest file.
pub struct Folder {
    contents: Contents,
    loader: Loader,
    derived: Memory,
    registry: Arc<Registry>,
    publisher: Publisher,
    grants: grants::Publisher,
    /// Each file's, as it was when it could last be read.
    granted: BTreeMap<PathBuf, Supply>,
    /// Where the schemas of its CRDs go.
    schemas: Option<schema::Publisher>,
    /// The kinds whose schemas were last published, unless a file has changed since.
    supplied: Option<BTreeSet<Target>>,
    plugins: BTreeMap<Key, Tracked>,
    /// The files that have not been understood since the start, and so could declare anything.
    unknown: Vec<PathBuf>,
    loads: FuturesUnordered<BoxFuture<'static, Loaded>>,
    /// Whether a load has ended that routing has not been told of.
    unpublished: bool,
}

struct Tracked {
    life: Life<Arc<Plugin>>,
    /// What was last declared, unless that was no manifest.
    version: Option<Version>,
    /// It is no longer declared, and serves only until whatever replaces it has loaded.
    leaving: bool,
}

/// With its module, its base, and the files of CRDs that it derives from.
type Version = (Definition, [Option<Stamp>; 2], Vec<Source>);
type Loaded = (Key, Version, Result<Arc<Plugin>, Failure>);

impl Folder {
    /// Reads the folder and begins to load it. Fails if it cannot be listed.
    pub fn open(path: &Path, loader: &Loader, registry: &Arc<Registry>) -> Result<Self> {
        Self::open_with(path, loader, registry, &Memory::default())
    }

    /// The same for several, so that `builtin:auto` in any of them has the CRDs of all.
    pub fn open_all(
        paths: &[PathBuf],
        loader: &Loader,
        registry: &Arc<Registry>,
    ) -> Result<Vec<Self>> {
        let derived = Memory::default();
        let each = paths
            .iter()
            .map(|path| Self::open_with(path, loader, registry, &derived));
        let mut folders = each.collect::<Result<Vec<_>>>()?;
        folders.iter_mut().for_each(Self::follow_crds);
        Ok(folders)
    }

    fn open_with(
        path: &Path,
        loader: &Loader,
        registry: &Arc<Registry>,
        derived: &Memory,
    ) -> Result<Self> {
        let contents = Contents::open(path);
        let mut folder = Self {
            contents: contents.with_context(|| format!("cannot read {}", path.display()))?,
            loader: loader.clone(),
            derived: derived.clone(),
            registry: registry.clone(),
            publisher: registry.add_source(),
            grants: registry.grants().add_source(),
            granted: BTreeMap::new(),
            schemas: None,
            supplied: None,
            plugins: BTreeMap::new(),
            unknown: Vec::new(),
            loads: FuturesUnordered::new(),
            unpublished: false,
        };
        folder.reconcile(true);
        Ok(folder)
    }

    /// While it is watched, its CRDs give the schemas that any source's plugins need.
    pub fn supplying(mut self, schemas: &Schemas) -> Self {
        self.schemas = Some(schemas.add_source());
        self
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
        let mut listed = true;
        loop {
            tokio::select! {
                Some(loaded) = self.loads.next() => self.finish(loaded),
                _ = polls.tick() => {
                    let polled = tokio::task::block_in_place(|| self.poll());
                    // A folder that has gone away is more likely a fault than a wish to serve nothing.
                    if let (Err(error), true) = (&polled, listed) {
                        let folder = self.contents.path();
                        tracing::error!(?folder, %error, "cannot list; keeping its plugins");
                    }
                    listed = polled.is_ok();
                    if self.unpublished {
                        self.publish();
                    }
                    tokio::task::block_in_place(|| self.supply());
                }
            }
        }
    }

    fn poll(&mut self) -> io::Result<()> {
        let mut stale = self.contents.look()?;
        for (key, tracked) in self.plugins.iter_mut().filter(|(_, it)| !it.leaving) {
            match (tracked.life.take_retry(), &tracked.version) {
                (true, Some(version)) => {
                    let earlier = (&self.derived, tracked.life.serving());
                    self.loads.push(load(&self.loader, key, version, earlier));
                }
                (true, None) => stale = true,
                (false, _) => {}
            }
        }
        if stale {
            self.reconcile(false);
            self.supplied = None;
        }
        self.follow_crds();
        Ok(())
    }

    /// Derives anew where another folder's CRDs have changed, or the manifest cannot be read.
    fn follow_crds(&mut self) {
        for (key, tracked) in self.plugins.iter_mut().filter(|(_, it)| !it.leaving) {
            if let Some(version) = &mut tracked.version
                && let Some(scope) = Scope::of(&version.0.manifest.spec)
                && let files = self.derived.sources(&scope)
                && files != version.2
            {
                version.2 = files;
                tracked.life.declare(Claims::of(&version.0.manifest.spec));
                let earlier = (&self.derived, tracked.life.serving());
                self.loads.push(load(&self.loader, key, version, earlier));
            }
        }
    }

    fn supply(&mut self) {
        let Some(schemas) = &self.schemas else { return };
        let wanted = schema::wanted(&self.registry.table());
        if self.supplied.as_ref() != Some(&wanted) {
            schemas.publish(wanted.clone(), self.contents.schemas(&wanted));
            self.supplied = Some(wanted);
        }
    }

    fn reconcile(&mut self, first: bool) {
        let mut found = self.contents.read();
        // Later, what such a file declared before is known, and goes on.
        self.unknown = match first || !self.unknown.is_empty() {
            true => found.opaque().cloned().collect(),
            false => Vec::new(),
        };
        found.withhold_modules(|key| self.plugins.get(key).is_some_and(|it| it.version.is_some()));
        for (key, tracked) in &mut self.plugins {
            // What a file declared before is not withdrawn by a version that cannot be read.
            let held = found.doubtful.contains(&key.file) && !key.is_of_a_file();
            tracked.leaving = !held && !found.plugins.contains_key(key);
        }
        self.granted.retain(|file, _| found.doubtful.contains(file));
        for (file, supply) in std::mem::take(&mut found.grants) {
            self.granted.entry(file).or_insert(supply);
        }
        self.grants.publish(Supply {
            doubt: self.ignorance(),
            ..self.granted.values().cloned().collect()
        });
        let crds = found.crd_files(|file| self.contents.stamp(file));
        self.derived.list(self.contents.path(), crds);
        for (key, declared) in found.plugins {
            let base = found.bases.remove(&key);
            self.declare(key, declared, base);
        }
        self.publish();
    }

    fn declare(&mut self, key: Key, declared: Declared, base: Option<PathBuf>) {
        let moved = self.take_moved(&key);
        let tracked = self.plugins.entry(key.clone()).or_insert_with(|| {
            let life = Life::new(key.name.clone(), key.file.display().to_string());
            Tracked {
                life: life.inheriting(moved),
                version: None,
                leaving: false,
            }
        });
        let definition = match declared.definition {
            Ok(definition) => definition,
            Err(error) => {
                // Only a file that the system would not give may be better without a change.
                let reason = match error.is::<io::Error>() {
                    true => Reason::FetchFailed,
                    false => Reason::InvalidSpec,
                };
                tracked.version = None;
                tracked
                    .life
                    .declare(match self.unknown.contains(&key.file) {
                        true => Claims::everything(),
                        false => declared.claims,
                    });
                return tracked.life.finish(Err(reason.because(error)));
            }
        };
        let stamps = [declared.module, base].map(|path| self.contents.stamp(&path?));
        let crds = Scope::of(&definition.manifest.spec).map(|it| self.derived.sources(&it));
        let version = (definition, stamps, crds.unwrap_or_default());
        if tracked.version.as_ref() != Some(&version) {
            tracked.life.declare(declared.claims);
            let earlier = (&self.derived, tracked.life.serving());
            self.loads.push(load(&self.loader, &key, &version, earlier));
            tracked.version = Some(version);
        }
    }

    /// The last good version of a plugin that has moved here from another file.
    fn take_moved(&mut self, key: &Key) -> Option<Arc<Plugin>> {
        if self.plugins.contains_key(key) {
            return None;
        }
        let mut left = self.plugins.iter_mut();
        let (_, old) = left.find(|(old, tracked)| tracked.leaving && old.name == key.name)?;
        old.life.withdraw()
    }

    fn finish(&mut self, (key, version, result): Loaded) {
        let tracked = self.plugins.get_mut(&key);
        if let Some(tracked) = tracked.filter(|tracked| tracked.version == Some(version)) {
            tracked.life.finish(result);
        }
        // Publishing takes time for every plugin, so of many loads all but the last wait for a poll.
        self.unpublished = true;
        if self.loads.is_empty() {
            self.publish();
        }
    }

    fn ignorance(&self) -> Option<String> {
        let file = self.unknown.first()?;
        Some(format!("cannot tell what {file:?} declares"))
    }

    fn publish(&mut self) {
        self.unpublished = false;
        let mut wanted = self.plugins.values().filter(|tracked| !tracked.leaving);
        let settled = wanted.all(|tracked| !tracked.life.is_loading());
        self.plugins.retain(|key, tracked| {
            let serving = tracked.life.serving().is_some();
            let gone = tracked.leaving && (settled || !serving);
            if gone && serving {
                tracing::info!(plugin = key.name, file = %key.file.display(), "removed");
            }
            !gone
        });
        let readiness = match self.ignorance() {
            _ if !settled => Readiness::Loading,
            Some(cause) => Readiness::Unfit(cause),
            None => Readiness::Ready,
        };
        let entries = self.plugins.values().map(|tracked| tracked.life.entry());
        self.publisher.publish_as(entries.collect(), readiness);
    }
}

fn load(
    loader: &Loader,
    key: &Key,
    version: &Version,
    (memory, serving): (&Memory, Option<&Arc<Plugin>>),
) -> BoxFuture<'static, Loaded> {
    let (memory, serving) = (memory.clone(), serving.cloned());
    let (loader, key, version) = (loader.clone(), key.clone(), version.clone());
    Box::pin(async move {
        let (definition, folder) = (&version.0, key.file.parent());
        let result = async {
            let sources = loader.locate(definition, folder);
            sources.map_err(|error| Reason::InvalidSpec.because(error))?;
            let modules = loader.fetch_all(definition, folder).await;
            let modules = modules.map_err(|error| Reason::FetchFailed.because(error))?;
            let plugin = match Scope::of(&definition.manifest.spec) {
                Some(scope) => match derive(scope, version.2.clone(), memory, serving).await {
                    Ok(derived) => loader.load_derived(definition, modules.own, derived).await,
                    Err(error) => Err(error),
                },
                None => loader.load_definition(definition, modules).await,
            };
            plugin.map_err(|error| Reason::LoadFailed.because(error))
        };
        let span = spans::load(&key.name, &key.file.to_string_lossy());
        let result = result.instrument(span.clone()).await;
        if let Err(failure) = &result {
            spans::fail(&span, &format!("{:?}", failure.reason));
        }
        (key, version, result)
    })
}

async fn derive(
    scope: Scope,
    files: Vec<Source>,
    memory: Memory,
    serving: Option<Arc<Plugin>>,
) -> Result<Derivation> {
    let text = |(file, stamp): &Source| {
        let text = reading::read_text(file)?;
        ensure!(Stamp::of(file) == *stamp, "the file is being written");
        Ok(text)
    };
    let found = tokio::task::spawn_blocking(move || memory.derive(&files, text)).await?;
    let earlier = serving.as_ref().and_then(|plugin| plugin.derivation());
    Derivation::new(&scope, &found, earlier.unwrap_or(&Derivation::default()))
}
