//! Holds a cache's folder to a size, least recently used first out.

use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::SystemTime;

/// The least room that a file takes.
const BLOCK: u64 = 4096;

/// Marks a file as recently used, where that is allowed.
pub fn touch(file: &Path) {
    _ = File::open(file).and_then(|file| file.set_modified(SystemTime::now()));
}

/// Of the files whose names end in `suffix`, removes those that do not fit in `room` bytes.
pub fn evict(folder: &Path, suffix: &str, mut room: u64) -> io::Result<()> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)?.flatten() {
        let is_ours = entry.file_name().to_string_lossy().ends_with(suffix);
        if let (true, Ok(facts)) = (is_ours, entry.metadata()) {
            files.push((facts.modified()?, facts.len().max(BLOCK), entry.path()));
        }
    }
    files.sort();
    while let Some((_, size, path)) = files.pop() {
        match room.checked_sub(size) {
            Some(left) => room = left,
            None => _ = fs::remove_file(path),
        }
    }
    Ok(())
}
