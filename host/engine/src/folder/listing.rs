//! A look at a folder that is cheap enough to repeat, and differs if any plugin may have.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use wasmada_core::yaml;

/// How many files one glance checks. It bounds what a folder costs at rest.
const GLANCE: usize = 400;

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
        Some(Self::from(&facts))
    }

    fn of_folder(path: &Path) -> Option<Self> {
        fs::metadata(path).ok().as_ref().map(Self::from)
    }
}

impl From<&fs::Metadata> for Stamp {
    fn from(facts: &fs::Metadata) -> Self {
        Self {
            identity: (facts.dev(), facts.ino()),
            size: facts.len(),
            changed: (facts.ctime(), facts.ctime_nsec()),
        }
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
        let stamped = |path: PathBuf| {
            let stamp = Stamp::of(&path);
            (path, stamp)
        };
        let files = files(path)?.into_iter().map(stamped).collect();
        let named = named.cloned().map(stamped).collect();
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

/// Keeps an eye on a folder in which nothing is happening, at a cost that does not grow with it.
///
/// A file that is added, removed or replaced, and a mounted volume's swap, change the folder's own
/// stamp, which each glance checks. A write in place does not, so the files are checked in turns.
pub(super) struct Lookout {
    folder: Option<Stamp>,
    /// How many files this round has checked.
    checked: usize,
}

impl Lookout {
    /// To be made before the listing that it is to watch.
    pub(super) fn new(path: &Path) -> Self {
        Self {
            folder: Stamp::of_folder(path),
            checked: 0,
        }
    }

    /// Whether a glance shows that the listing may be out of date.
    pub(super) fn sees_change(&mut self, path: &Path, listing: &Listing) -> bool {
        let all = listing.files.iter().chain(&listing.named);
        let mut turn = all.skip(self.checked).take(GLANCE);
        if Stamp::of_folder(path) != self.folder
            || turn.any(|(file, stamp)| Stamp::of(file) != *stamp)
        {
            return true;
        }
        self.checked += GLANCE;
        if self.checked < listing.files.len() + listing.named.len() {
            return false;
        }
        self.checked = 0;
        // Some file systems give a folder no time of its own. A name that went has no stamp by now.
        !files(path).is_ok_and(|now| now.len() == listing.files.len())
    }
}

/// The modules and manifests in a folder. A file gives itself.
fn files(path: &Path) -> io::Result<Vec<PathBuf>> {
    if !fs::metadata(path)?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut files = Vec::new();
    for entry in fs::read_dir(path)? {
        let entry = entry?;
        // Editors, and the kubelet, keep their own files under names with a dot first.
        let hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let path = entry.path();
        let known = ["wasm", "yaml", "yml", "json"]
            .iter()
            .any(|end| has_extension(&path, end));
        let is_folder = || !entry.file_type().is_ok_and(|it| it.is_file()) && path.is_dir();
        if known && !hidden && !is_folder() && !yaml::is_kustomization(&path) {
            files.push(path);
        }
    }
    Ok(files)
}

pub(super) fn is_module(path: &Path) -> bool {
    has_extension(path, "wasm")
}

fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(extension))
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::symlink;

    use super::*;

    const ROUND: usize = 3;

    /// After how many glances a change is seen, in a mounted volume that takes three to check.
    fn glances(has_own_time: bool, change: impl Fn(&Path)) -> Option<usize> {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path();
        for version in ["..1", "..2"] {
            fs::create_dir(path.join(version)).unwrap();
            fs::write(path.join(version).join("z.yaml"), version).unwrap();
        }
        symlink("..1", path.join("..data")).unwrap();
        symlink("..2", path.join("..next")).unwrap();
        symlink("..data/z.yaml", path.join("z.yaml")).unwrap();
        for index in 1..ROUND * GLANCE {
            fs::write(path.join(format!("{index}.yaml")), "a").unwrap();
        }
        // The folder's time has a grain, and the change is to fall in a later one.
        std::thread::sleep(std::time::Duration::from_millis(20));
        let (mut lookout, listing) = (Lookout::new(path), Listing::take(path, [].iter()).unwrap());
        change(path);
        if !has_own_time {
            lookout = Lookout::new(path);
        }
        (1..=2 * ROUND).find(|_| lookout.sees_change(path, &listing))
    }

    #[test]
    fn a_change_of_names_is_seen_at_once_and_without_the_folders_time_within_a_round() {
        let changes: [fn(&Path) -> io::Result<()>; 3] = [
            |path| fs::rename(path.join("..next"), path.join("..data")),
            |path| fs::write(path.join("new.yaml"), "a"),
            |path| fs::remove_file(path.join("z.yaml")),
        ];
        for change in changes {
            assert_eq!(glances(true, |path| change(path).unwrap()), Some(1));
            assert_eq!(glances(false, |path| change(path).unwrap()), Some(ROUND));
        }
    }

    #[test]
    fn a_write_in_place_is_seen_within_a_round_and_no_change_never() {
        let write = |path: &Path| fs::write(path.join("z.yaml"), "longer").unwrap();
        assert_eq!(glances(true, write), Some(ROUND));
        assert_eq!(glances(true, |_| {}), None);
    }
}
