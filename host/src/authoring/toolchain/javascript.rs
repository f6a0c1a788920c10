use std::path::Path;

use anyhow::{Context, Result};

use super::OUTPUT;
use super::tool::Tool;
use crate::authoring::flatten::flatten;
use crate::authoring::sdk;

const NODE: &str = "install Node.js 20 or later from https://nodejs.org";
const PACKAGES: &str = "run `npm install --save-dev componentize-qjs@0.5.0 esbuild@0.28.2`";
const ENTRY: &str = ".wasmada/entry.js";
const BUNDLE: &str = ".wasmada/bundle.js";

pub(super) fn compile(project: &Path) -> Result<()> {
    let source = (["plugin.ts", "plugin.js"].into_iter())
        .find(|name| project.join(name).is_file())
        .context("the project has neither plugin.js nor plugin.ts")?;
    Tool::new(project, "node", NODE)
        .args(["--version"])
        .output()?;
    let [bundler, compiler] =
        ["esbuild", "componentize-qjs"].map(|name| project.join("node_modules/.bin").join(name));
    if !bundler.exists() || !compiler.exists() {
        Tool::new(project, "npm", NODE)
            .args(["install", "--include=dev", "--no-audit", "--no-fund"])
            .run()?;
    }

    // The guest comes first, so that there is a console while the plugin's own code runs.
    let entry = format!("export * from \"wasmada/guest\";\nimport \"../{source}\";\n");
    sdk::write(&project.join(ENTRY), entry.as_bytes())?;
    Tool::new(project, bundler, PACKAGES)
        .args([ENTRY, "--bundle", "--format=esm", "--target=es2023"])
        .args(["--external:wasmada:*", "--log-level=warning"])
        .args([format!("--outfile={BUNDLE}")])
        .run()?;
    Tool::new(project, compiler, PACKAGES)
        .args([
            "--sync", "--world", "plugin", "--js", BUNDLE, "--output", OUTPUT,
        ])
        .args(["--wit", &format!("{}/wit", sdk::FOLDER)])
        .output()?;
    let module = project.join(OUTPUT);
    let flat = flatten(&std::fs::read(&module)?).context("cannot flatten the component")?;
    sdk::write(&module, &flat)
}
