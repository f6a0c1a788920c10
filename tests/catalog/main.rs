//! The compiled catalog, as a host serves it from `target/plugins`.

mod cases;
mod comparison;
mod conditions;
mod differences;
mod modules;
mod mutation;
mod schemas;
mod silence;
mod statuses;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value;
use wasmada_support as support;

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn members(request: &Value) -> &[Value] {
    items(&request["aggregatedStatus"])
}

fn catalog() -> PathBuf {
    support::built("plugins", "target/plugins")
}

/// The files below a folder whose name ends like this, in order.
fn files(folder: &Path, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        match entry.unwrap().path() {
            path if path.is_dir() => found.extend(files(&path, ending)),
            path if path.to_string_lossy().ends_with(ending) => found.push(path),
            _ => {}
        }
    }
    found.sort();
    found
}
