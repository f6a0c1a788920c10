use std::path::Path;

use anyhow::Result;

use super::OUTPUT;
use super::tool::Tool;

/// Returns the path of the project's Go module.
pub(super) fn compile(project: &Path) -> Result<String> {
    let go = || {
        Tool::new(
            project,
            "go",
            "install Go 1.24 or later from https://go.dev/dl",
        )
        .env("GOOS", "wasip1")
        .env("GOARCH", "wasm")
        .env("CGO_ENABLED", "0")
    };
    go().args(["build", "-buildmode=c-shared", "-ldflags=-s -w"])
        // The same source gives the same digest, on any machine and at any commit.
        .args(["-trimpath", "-buildvcs=false", "-o", OUTPUT, "."])
        .run()?;
    let module = go()
        .args(["list", "-buildvcs=false", "-f", "{{.Module.Path}}", "."])
        .output()?;
    Ok(module.trim().into())
}
