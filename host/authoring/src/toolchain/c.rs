use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::OUTPUT;
use super::tool::Tool;
use crate::sdk;

const REMEDY: &str = "it is the C compiler for WebAssembly: run `pipx install ziglang` or \
                      `pip install ziglang`, or get it from https://ziglang.org/download";

pub(super) fn compile(project: &Path) -> Result<()> {
    // The last two are its names when it comes from PyPI.
    let names: [&[&str]; 3] = [&["zig"], &["python-zig"], &["python3", "-m", "ziglang"]];
    let zig = |name: &[&str]| Tool::new(project, name[0], REMEDY).args(&name[1..]);
    let found = names
        .into_iter()
        .find(|name| zig(name).args(["version"]).works());
    zig(found.unwrap_or(names[0]))
        .args(["cc", "-target", "wasm32-wasi", "-mexec-model=reactor"])
        .args(["-O2", "-g", "-Wall", "-I", sdk::FOLDER, "-o", OUTPUT])
        .args(sources(project, ".")?)
        .args(sources(project, sdk::FOLDER)?)
        .run()
}

fn sources(project: &Path, folder: &str) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(project.join(folder))? {
        let name = entry?.file_name();
        let bytes = name.as_encoded_bytes();
        if bytes.ends_with(b".c") && !bytes.starts_with(b".") {
            files.push(Path::new(folder).join(name));
        }
    }
    files.sort();
    Ok(files)
}
