use std::path::Path;

use anyhow::{Context, Result};

use super::OUTPUT;
use super::tool::Tool;
use crate::flatten::flatten;
use crate::sdk;

const NODE: &str = "install Node.js 20 or later from https://nodejs.org";
const START_AGAIN: &str = "remove node_modules and build again";
/// What a build needs. The last is for TypeScript alone.
const PACKAGES: [&str; 4] = [
    "acorn@8.19.2",
    "componentize-qjs@0.5.0",
    "esbuild@0.28.2",
    "typescript@7.1.2",
];
const ENTRY: &str = ".wasmada/entry.js";
const BUNDLE: &str = ".wasmada/bundle.js";

pub(super) fn compile(project: &Path) -> Result<()> {
    let source = (["plugin.ts", "plugin.js"].into_iter())
        .find(|name| project.join(name).is_file())
        .context("the project has neither plugin.js nor plugin.ts")?;
    let node = || Tool::new(project, "node", NODE);
    node().args(["--version"]).output()?;
    let is_typed = source.ends_with(".ts");
    install(
        project,
        &PACKAGES[..PACKAGES.len() - usize::from(!is_typed)],
    )?;
    let installed = |name| {
        Tool::new(
            project,
            project.join("node_modules/.bin").join(name),
            START_AGAIN,
        )
    };

    if is_typed {
        let settings: &[&str] = match project.join("tsconfig.json").exists() {
            true => &["--project", "."],
            false => &["--target", "es2023", "--module", "preserve", source],
        };
        installed("tsc").args(["--noEmit"]).args(settings).run()?;
    }
    // The guest comes first, so that there is a console while the plugin's own code runs.
    let entry = format!("export * from \"wasmada/guest\";\nimport \"../{source}\";\n");
    sdk::write(&project.join(ENTRY), entry.as_bytes())?;
    let bundler = format!("{}/node/bundle.js", sdk::FOLDER);
    node().args([&bundler, ENTRY, BUNDLE]).run()?;
    installed("componentize-qjs")
        .args([
            "--sync", "--world", "sdk", "--js", BUNDLE, "--output", OUTPUT,
        ])
        .args(["--wit", &format!("{}/wit/library", sdk::FOLDER)])
        .output()?;
    let module = project.join(OUTPUT);
    let flat = flatten(&std::fs::read(&module)?).context("cannot flatten the component")?;
    sdk::write(&module, &flat)
}

/// Installs the project's packages if one of ours is missing, and then those that it does not list.
fn install(project: &Path, packages: &[&str]) -> Result<()> {
    let missing = || {
        let name = |package: &str| package.split('@').next().unwrap_or_default().to_owned();
        let lacks = |package: &&&str| !project.join("node_modules").join(name(package)).exists();
        Vec::from_iter(packages.iter().filter(lacks))
    };
    let npm = || {
        Tool::new(project, "npm", NODE).args([
            "install",
            "--include=dev",
            "--no-audit",
            "--no-fund",
        ])
    };
    if !missing().is_empty() {
        npm().run()?;
    }
    match &missing()[..] {
        [] => Ok(()),
        unlisted => npm().args(["--no-save"]).args(unlisted).run(),
    }
}
