use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::tool::Tool;

const TARGET: &str = "wasm32-unknown-unknown";
const REMEDY: &str = "install Rust 1.95 or later from https://rustup.rs, \
                      then run `rustup target add wasm32-unknown-unknown`";

pub(super) fn compile(project: &Path) -> Result<PathBuf> {
    let library = Tool::new(project, "rustc", REMEDY)
        .args(["--print", "target-libdir", "--target", TARGET])
        .output()?;
    ensure!(
        Path::new(library.trim()).is_dir(),
        "Rust has no standard library for {TARGET}; run `rustup target add {TARGET}`"
    );
    let messages = Tool::new(project, "cargo", REMEDY)
        // The build keeps the author's lines of this, and strips the rest.
        .env("CARGO_PROFILE_RELEASE_DEBUG", "line-tables-only")
        .env("CARGO_PROFILE_RELEASE_STRIP", "none")
        .args(["build", "--lib", "--release", "--target", TARGET])
        .args(["--message-format", "json-render-diagnostics"])
        .output()?;
    // Only Cargo knows where its output is: a workspace or a setting can move it.
    let module = |line| {
        let message: Value = serde_json::from_str(line).ok()?;
        let mut files = message["filenames"]
            .as_array()?
            .iter()
            .filter_map(Value::as_str);
        files
            .find(|file| file.ends_with(".wasm"))
            .map(PathBuf::from)
    };
    (messages.lines().rev().find_map(module))
        .context(r#"Cargo made no module; Cargo.toml needs crate-type = ["cdylib"] under [lib]"#)
}
