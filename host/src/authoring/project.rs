use std::fs::Permissions;
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::{Language, component, sdk, toolchain};
use crate::plugin::{Definition, Loader, Manifest, Module, Parts, Plugin, Source, manifest};
use crate::yaml;

const MANIFEST: &str = "plugin.yaml";

/// A folder with the source of one module.
pub struct Project {
    folder: PathBuf,
    language: Language,
    /// What the module is checked against. There is at least one.
    definitions: Vec<Definition>,
    /// Where the module goes: the file that the manifest names, or else `NAME.wasm`.
    pub output: PathBuf,
}

impl Project {
    /// Looks at a folder. Its files tell the language, unless that is given.
    pub fn open(folder: &Path, language: Option<Language>) -> Result<Self> {
        let absolute = (folder.canonicalize())
            .with_context(|| format!("cannot open the project {}", folder.display()))?;
        let language = language.map_or_else(|| Language::of(&absolute), Ok)?;

        let file = folder.join(MANIFEST);
        let definitions = if file.exists() {
            read_manifests(&file).with_context(|| format!("cannot use {}", file.display()))?
        } else {
            let name = absolute.file_name().unwrap_or_default().to_string_lossy();
            vec![Manifest::bare(&name, &format!("./{name}.wasm")).into()]
        };
        let first = &definitions[0].manifest;
        let output = match Source::parse(&first.spec.module, Some(folder)) {
            Ok(Source::File(path)) => path,
            _ => folder.join(format!("{}.wasm", first.name)),
        };
        ensure!(
            output.extension().is_some_and(|end| end == "wasm"),
            "{}: spec.module must end in .wasm, since the build overwrites that file",
            file.display()
        );
        Ok(Self {
            folder: absolute,
            language,
            definitions,
            output,
        })
    }

    /// Runs the toolchain, which blocks the thread and prints to standard error.
    pub fn compile(&self) -> Result<Module> {
        sdk::install(&self.folder, self.language)?;
        let file = toolchain::run(&self.folder, self.language)?;
        let built =
            Module::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
        if wasmparser::Parser::is_component(&built.bytes) {
            return Ok(built);
        }
        let wasm = component::wrap(built.bytes.into()).context("cannot make the component")?;
        Ok(Module::new(wasm))
    }

    /// Loads the module as a server would, with each of the project's manifests.
    pub async fn check(&self, loader: &Loader, module: &Module) -> Result<Vec<Arc<Plugin>>> {
        let mut plugins = Vec::new();
        for mut definition in self.definitions.iter().cloned() {
            // A pin is of an earlier build.
            definition.manifest.spec.sha256 = None;
            let load = async {
                let base = loader.fetch_base(&definition, Some(&self.folder)).await?;
                let own = module.clone();
                loader
                    .load_definition(&definition, Parts { own, base })
                    .await
            };
            let name = &definition.manifest.name;
            let refusal = || format!("{name} compiled, but a host would not load it");
            plugins.push(load.await.with_context(refusal)?);
        }
        Ok(plugins)
    }

    /// Replaces the output in one step, since a host may be watching it.
    pub fn save(&self, module: &Module) -> Result<()> {
        let save = || {
            let output = std::path::absolute(&self.output)?;
            let folder = output.parent().unwrap_or(&output);
            std::fs::create_dir_all(folder)?;
            let mut file = tempfile::Builder::new()
                .permissions(Permissions::from_mode(0o666))
                .tempfile_in(folder)?;
            file.write_all(&module.bytes)?;
            file.persist(&output).map(drop).map_err(|fault| fault.error)
        };
        save().with_context(|| format!("cannot write {}", self.output.display()))
    }
}

fn read_manifests(file: &Path) -> Result<Vec<Definition>> {
    let documents = yaml::documents(&yaml::read_file(file)?).into_iter();
    let manifests = documents
        .map(|document| Definition::from_document(&document?))
        .collect::<Result<Vec<_>>>()?;
    ensure!(!manifests.is_empty(), "it holds no {}", manifest::KIND);
    Ok(manifests)
}
