//! A look at a folder that is cheap enough to repeat, and differs if any plugin may have.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// What changes when a file is written or replaced.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stamp {
    identity: (u64, u64),
    size: u64,
    changed: (i64, i64),
}

impl Stamp {
    /// Of the file that a path leads to, if there is one.
    pub fn of(path: &Path) -> Option<Self> {
        let facts = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            identity: (facts.dev(), facts.ino()),
            size: facts.len(),
            changed: (facts.ctime(), facts.ctime_nsec()),
        })
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Listing {
    /// The modules and manifests. A link that leads nowhere has no stamp.
    pub files: BTreeMap<PathBuf, Option<Stamp>>,
    named_modules: Vec<Option<Stamp>>,
}

impl Listing {
    pub fn take(path: &Path, named_modules: &[PathBuf]) -> io::Result<Self> {
        let mut files = BTreeMap::new();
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
                    files.insert(path.clone(), Stamp::of(&path));
                }
            }
        } else {
            files.insert(path.to_owned(), Stamp::of(path));
        }
        let named_modules = named_modules.iter().map(|path| Stamp::of(path)).collect();
        Ok(Self {
            files,
            named_modules,
        })
    }
}

pub(super) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}
