//! Derives rules from the CRDs in files, on every core, and once for each version of a file.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};
use std::thread;

use anyhow::Result;
use wasmada_core::target::Target;
use wasmada_core::yaml;
use wasmada_schema::crd;

use super::crds;
use super::listing::Stamp;
use crate::auto::{Found, Scope};

/// Each holds the tree of a whole CRD, which may take tens of megabytes.
const MAX_THREADS: usize = 4;

/// A file, as it was when it last stood still.
pub(super) type StampedFile = (PathBuf, Option<Stamp>);

/// Each file with the kinds that its CRDs define, unless it may have others.
pub(super) type Listed = BTreeMap<PathBuf, (Option<Stamp>, Option<Vec<Target>>)>;

/// The files of some folders, and what each gave when it was last read. Its clones share that.
#[derive(Clone, Default)]
pub(super) struct Memory {
    listed: Arc<Mutex<BTreeMap<PathBuf, Listed>>>,
    edition: Arc<AtomicUsize>,
    read: Arc<Mutex<BTreeMap<PathBuf, Read>>>,
    /// Held while deriving, so that a later version finds what an earlier one has done.
    turn: Arc<Mutex<()>>,
}

type Read = (Option<Stamp>, Arc<Found>);

impl Memory {
    /// What each file gives. It blocks.
    pub(super) fn derive(
        &self,
        files: &[StampedFile],
        text: impl Fn(&StampedFile) -> Result<String> + Sync,
    ) -> Vec<Arc<Found>> {
        let _turn = self.turn.lock();
        let one =
            |source @ (file, stamp): &StampedFile| match self.with(|all| all.get(file).cloned()) {
                Some((read, found)) if stamp.is_some() && read == *stamp => found,
                before => {
                    let before = before.map(|(_, found)| found).unwrap_or_default();
                    let text = text(source);
                    // A file that could not be read may be better without a change.
                    let stamp = stamp.filter(|_| text.is_ok());
                    let found = Arc::new(read(file, text, &before));
                    self.with(|all| all.insert(file.clone(), (stamp, found.clone())));
                    found
                }
            };
        let (next, all) = (AtomicUsize::new(0), vec![OnceLock::new(); files.len()]);
        let work = || {
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            for index in turns.take_while(|index| *index < files.len()) {
                all[index].get_or_init(|| one(&files[index]));
            }
        };
        let cores = thread::available_parallelism().map_or(1, usize::from);
        thread::scope(|scope| {
            for _ in 0..cores.min(MAX_THREADS) {
                scope.spawn(work);
            }
        });
        all.into_iter().filter_map(OnceLock::into_inner).collect()
    }

    /// Replaces a folder's files that have CRDs, and forgets what the others gave.
    pub(super) fn list(&self, folder: &Path, files: Listed) {
        let mut listed = self.listed.lock().expect("no holder panics");
        let gone = listed.insert(folder.to_owned(), files).unwrap_or_default();
        self.edition.fetch_add(1, Relaxed);
        let is_listed = |file: &PathBuf| listed.values().any(|files| files.contains_key(file));
        for file in gone.keys().filter(|file| !is_listed(file)) {
            self.with(|all| all.remove(file));
        }
    }

    /// Differs whenever the [`sources`](Self::sources) may.
    pub(super) fn edition(&self) -> usize {
        self.edition.load(Relaxed)
    }

    /// The files of all folders that have a CRD in a scope, or may.
    pub(super) fn sources(&self, scope: &Scope) -> Vec<StampedFile> {
        let listed = self.listed.lock().expect("no holder panics");
        let files = listed.values().flatten().filter(|(_, (_, kinds))| {
            (kinds.as_ref()).is_none_or(|kinds| kinds.iter().any(|kind| scope.meets(kind)))
        });
        (files.map(|(file, (stamp, _))| (file.clone(), *stamp))).collect()
    }

    fn with<T>(&self, action: impl FnOnce(&mut BTreeMap<PathBuf, Read>) -> T) -> T {
        action(&mut self.read.lock().expect("no holder panics"))
    }
}

/// What a file had `before` is not withdrawn by a version that cannot be read.
fn read(file: &Path, text: Result<String>, before: &Found) -> Found {
    let explain = |error: &anyhow::Error| format!("{}: {error:#}", file.display());
    let (mut found, mut doubt) = (Found::default(), text.as_ref().err().map(explain));
    let mut reader = yaml::Reader::default();
    for (lines_before, part) in yaml::parts(text.as_deref().unwrap_or_default()) {
        for document in reader.documents(lines_before, part) {
            match document {
                Ok(document) => match crd::defined(&document) {
                    Some(kind) => found.add(kind, &document),
                    None if document["kind"].as_str().is_none_or(|it| it == crd::KIND) => {
                        doubt = Some(format!("{}: a document is incomplete", file.display()));
                    }
                    None => {}
                },
                Err(error) => match crds::skim(part) {
                    Some(kind) => found.fail(kind, explain(&error)),
                    None => doubt = Some(explain(&error)),
                },
            }
        }
    }
    if let Some(cause) = doubt {
        for kind in before.kinds() {
            if !found.kinds().any(|own| own.covers(kind)) {
                found.fail(kind.clone(), cause.clone());
            }
        }
    }
    found
}
