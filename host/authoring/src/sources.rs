//! The files that an author saves, as against those that tools write.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::{DirEntry, WalkDir};

const GENERATED: [&str; 4] = ["node_modules", "target", "venv", "__pycache__"];

/// Each such file at or below a path, with the time when it was saved.
pub fn below(path: &Path) -> Vec<(PathBuf, SystemTime)> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || name.ends_with('~') || GENERATED.contains(&&*name))
    };
    let entries = WalkDir::new(path)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_own);
    let dated = entries.flatten().filter_map(|entry| {
        let facts = entry.path().metadata().ok().filter(|it| it.is_file())?;
        Some((entry.into_path(), facts.modified().ok()?))
    });
    dated.collect()
}
