//! A look at a folder that is cheap enough to repeat, and differs if any plugin may have.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// What changes when a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Stamp {
    identity: (u64, u64),
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// Of the file that a path leads to, if there is one.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        let facts = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            identity: (facts.dev(), facts.ino()),
            size: facts.len(),
            changed: (facts.ctime(), facts.ctime_nsec()),
        })
    }
}

/// A link that leads nowhere has no stamp.
type Stamps = BTreeMap<PathBuf, Option<Stamp>>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Listing {
    /// The modules and manifests in the folder.
    pub files: Stamps,
    /// The modules that manifests name, wherever they are.
    named: Stamps,
}

impl Listing {
    pub(crate) fn take<'a>(
        path: &Path,
        named: impl Iterator<Item = &'a PathBuf>,
    ) -> io::Result<Self> {
        let stamped = |path: &Path| (path.to_owned(), Stamp::of(path));
        let mut files = Stamps::new();
        if fs::metadata(path)?.is_dir() {
            for entry in fs::read_dir(path)? {
                let entry = entry?;
                // Editors, and the kubelet, keep their own files under names with a dot first.
                let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
                let path = entry.path();
                let known = ["wasm", "yaml", "yml", "json"]
                    .iter()
                    .any(|end| has_extension(&path, end));
                if known && !hidden && !path.is_dir() {
                    files.extend([stamped(&path)]);
                }
            }
        } else {
            files.extend([stamped(path)]);
        }
        let named = named.map(|path| stamped(path)).collect();
        Ok(Self { files, named })
    }

    /// This listing, with each file on which two later looks agree as they have it.
    pub(crate) fn updated(&self, first: &Self, second: &Self) -> Self {
        let merge = |part: fn(&Self) -> &Stamps| {
            let (old, first, second) = (part(self), part(first), part(second));
            let stamp = |path: &PathBuf| {
                let still = first.get(path) == second.get(path);
                Some((path.clone(), *if still { second } else { old }.get(path)?))
            };
            old.keys().chain(second.keys()).filter_map(stamp).collect()
        };
        Self {
            files: merge(|listing| &listing.files),
            named: merge(|listing| &listing.named),
        }
    }

    /// The stamp of a module as it was when it was last still.
    pub(crate) fn stamp(&self, module: &Path) -> Option<Stamp> {
        let listed = self.files.get(module).or(self.named.get(module));
        listed.map_or_else(|| Stamp::of(module), |stamp| *stamp)
    }
}

pub(super) fn is_module(path: &Path) -> bool {
    has_extension(path, "wasm")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
