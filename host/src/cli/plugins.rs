//! Loads the plugins that a command is given, once, into the engine that the server uses.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use futures::future::join_all;
use wasmada_engine::advice::{self, Warning};
use wasmada_engine::auto::{Derivation, Scope};
use wasmada_engine::grants::{Owner, Supply};
use wasmada_engine::schema::{self, Known, Schemas};

use super::{input, screen};
use crate::authoring::Project;
use crate::cases::read;
use crate::folder::reading::{Declared, Key, Reading};
use crate::interpreter::{Call, Interpreter};
use crate::live::{self, definitions, server::ControlPlane};
use crate::plugin::{Claims, Loader, Manifest, Plugin, Source, source};
use crate::routing::{Entry, Registry, State};
use crate::sandbox::Question;
use crate::target::Target;

#[derive(clap::Args)]
#[command(next_help_heading = "Plugins")]
#[group(id = "plugin-flags")]
pub(super) struct Args {
    /// A module, a manifest, a Lua customization, a CRD to derive or check rules by, a grant, a folder of those,
    /// builtin:NAME, catalog:NAME, oci://…, https://…, or - for standard input; may be repeated
    #[arg(
        short = 'f',
        short_alias = 'p',
        long = "filename",
        visible_aliases = ["plugin", "plugins"],
        alias = "module",
        value_name = "PLUGIN",
        value_hint = clap::ValueHint::AnyPath
    )]
    pub places: Vec<String>,

    /// A file with the config of a module that is given without a manifest
    #[arg(long, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    config: Option<String>,

    /// The kind that such a module serves, as APIVERSION/KIND; may be repeated
    /// [default: the module's own, or else every kind]
    #[arg(long, value_name = "KIND", value_parser = target)]
    target: Vec<Target>,

    #[command(flatten)]
    pub options: Options,
}

/// How plugins are found and run, however they are named.
#[derive(clap::Args)]
#[command(next_help_heading = "Plugins")]
pub(super) struct Options {
    /// Also read the folders inside a folder of plugins
    #[arg(short = 'R', long)]
    recursive: bool,

    /// A time limit for each call, in place of each plugin's own
    #[arg(long, value_name = "TIME")]
    timeout: Option<String>,
}

/// Plugins that are named, and not yet loaded.
#[derive(Default)]
pub(super) struct Named {
    files: Vec<PathBuf>,
    texts: Vec<(PathBuf, String)>,
    /// The modules that come without a manifest.
    modules: Vec<Manifest>,
    /// Where the ConfigMap of a `configmap://` module is, and the CRDs of `builtin:auto`.
    server: Option<ControlPlane>,
    /// Whether a host has accepted them, so that their paths are not refused here.
    pub have_served: bool,
}

/// Plugins that have each loaded or failed to.
pub(super) struct Loaded {
    pub interpreter: Interpreter,
    schemas: Known,
    /// The projects that build their modules.
    projects: Vec<Project>,
}

/// Whether an argument can only be meant as a module.
pub(super) fn is_module(place: &str) -> bool {
    let path = Path::new(place);
    let has = |end: &&str| (path.extension()).is_some_and(|own| own.eq_ignore_ascii_case(end));
    let is_remote = place.contains("://") && !read::TEXT.iter().any(has);
    source::is_shipped(place) || is_remote || has(&"wasm") && !path.is_dir()
}

impl Args {
    /// Finds what the flags name.
    pub(crate) async fn name(&self) -> Result<Named> {
        let mut named = self.options.name(&self.places).await?;
        ensure!(
            !named.modules.is_empty() || self.config.is_none() && self.target.is_empty(),
            "--config and --target are for a module given by itself; a manifest has its own"
        );
        let config = match &self.config {
            Some(place) => {
                let config = input::document(place).await?.as_object().cloned();
                Some(config.with_context(|| format!("the config in {place} is not a map"))?)
            }
            None => None,
        };
        for manifest in &mut named.modules {
            manifest.spec.config = config.clone();
            manifest.spec.targets = Some(self.target.clone()).filter(|all| !all.is_empty());
        }
        Ok(named)
    }

    pub(crate) async fn load(&self, loader: &Loader) -> Result<Loaded> {
        ensure!(
            !self.places.is_empty(),
            "no plugin is given; name a module, a manifest or a folder with -f"
        );
        self.options.load(self.name().await?, loader).await
    }
}

impl Options {
    pub(crate) async fn name(&self, places: &[String]) -> Result<Named> {
        let mut named = Named::default();
        for place in places {
            if is_module(place) {
                if !source::is_shipped(place) && !place.contains("://") {
                    (Path::new(place).metadata())
                        .with_context(|| format!("cannot read {place}"))?;
                }
                named.modules.push(Manifest::bare(name_of(place), place));
            } else if Path::new(place).is_dir() {
                let extensions = [&read::TEXT[..], &["wasm"]].concat();
                let files = read::files(place.as_ref(), &extensions, self.recursive)?;
                ensure!(
                    !files.is_empty(),
                    "{place} holds no module or manifest; -R also reads the folders inside it"
                );
                named.files.extend(files);
            } else {
                named.texts.extend(input::texts(place, false).await?);
            }
        }
        Ok(named)
    }

    pub(crate) async fn load(&self, named: Named, loader: &Loader) -> Result<Loaded> {
        let mut reading = Reading::of(&named.files, &named.texts);
        let projects = named.projects_in(&reading);
        let declared = std::mem::take(&mut reading.plugins);
        let declared = declared.into_iter().map(|(key, one)| (key, one, false));
        let bare = named.modules.into_iter().map(|manifest| {
            let key = Key {
                file: manifest.spec.module.clone().into(),
                name: manifest.name.clone(),
            };
            let declaration = Declared {
                claims: Claims::of(&manifest.spec),
                manifest: Ok(manifest),
                module: None,
            };
            (key, declaration, true)
        });
        let (server, texts, reading) = (named.server.as_ref(), &named.texts, &reading);
        let loads = (declared.chain(bare)).map(|(key, one, bare)| async move {
            let scope = (one.manifest.as_ref().ok()).and_then(|it| Scope::of(&it.spec));
            let derived = match (scope, server) {
                (Some(scope), Some(server)) => Some(definitions::derive(server, &scope).await),
                (scope, _) => scope.map(|scope| reading.derive(&scope, texts)),
            };
            self.entry(key, one, bare, derived, loader, server).await
        });
        let mut entries = join_all(loads).await;
        let grants: Supply = reading.grants.values().cloned().collect();
        // In a control plane, a grant alone is a change.
        ensure!(
            !entries.is_empty() || server.is_some() && !grants.grants.is_empty(),
            "the given files declare no plugin"
        );
        let registry = Registry::new();
        registry.grants().add_source().publish(grants);
        let publisher = registry.add_source();
        publisher.publish(entries.clone(), true);
        let (schemas, wanted) = (Schemas::default(), schema::wanted(&registry.table()));
        let kinds = reading.schemas(&wanted, texts);
        schemas.add_source().publish(wanted.clone(), kinds);
        if !named.have_served {
            if let Some(server) = server {
                let kinds = live::paths::schemas(server, &wanted).await?;
                schemas.add_source().publish(wanted, kinds);
            }
            for entry in &mut entries {
                let vetted = (entry.serving.as_ref()).map(|it| advice::vet(it, &schemas.known()));
                if let Some(Err(refusal)) = vetted {
                    (entry.state, entry.serving) = (State::Failed(refusal.to_string()), None);
                }
            }
            publisher.publish(entries, true);
        }
        Ok(Loaded {
            schemas: schemas.known(),
            projects,
            interpreter: Interpreter::new(registry),
        })
    }

    async fn entry(
        &self,
        key: Key,
        declared: Declared,
        bare: bool,
        derived: Option<Result<Derivation>>,
        loader: &Loader,
        server: Option<&ControlPlane>,
    ) -> Entry {
        let load = async {
            let mut manifest = declared.manifest?;
            if let Some(timeout) = &self.timeout {
                manifest.spec.limits.get_or_insert_default().timeout = Some(timeout.clone());
            }
            if bare && derived.is_none() {
                return load_bare(manifest, loader).await;
            }
            let modules = live::plugins::modules(server, loader, &manifest.spec, key.file.parent());
            (loader.load_all(&manifest, modules.await?, derived.transpose()?)).await
        };
        let (state, serving) = match load.await {
            Ok(plugin) => (State::Loaded, Some(plugin)),
            Err(error) => (State::Failed(format!("{error:#}")), None),
        };
        Entry {
            origin: key.file.display().to_string(),
            name: key.name,
            state,
            serving,
            claims: declared.claims,
        }
    }
}

/// A module that names no kind of its own is tried on whatever it is given.
async fn load_bare(mut manifest: Manifest, loader: &Loader) -> Result<Arc<Plugin>> {
    let module = loader.fetch(&manifest.spec, Some(Path::new(""))).await?;
    let refusal = match loader.load(&manifest, module.clone()).await {
        Err(refusal) if manifest.spec.targets.is_none() => refusal,
        result => return result,
    };
    manifest.spec.targets = Some(vec![Target::any()]);
    let plugin = loader.load(&manifest, module).await.ok();
    let names_none = |plugin: &Arc<Plugin>| {
        let mut offers = plugin.guest.offers.iter();
        offers.all(|offer| offer.targets.is_empty())
    };
    plugin.filter(names_none).ok_or(refusal)
}

impl Named {
    /// The projects that build their modules, whether or not they have done so.
    pub(crate) fn projects(&self) -> Vec<Project> {
        self.projects_in(&Reading::of(&self.files, &self.texts))
    }

    fn projects_in(&self, reading: &Reading) -> Vec<Project> {
        let declared = reading
            .plugins
            .iter()
            .filter_map(|(key, one)| Some((one.manifest.as_ref().ok()?, key.file.parent())));
        let bare = self.modules.iter().map(|it| (it, Some(Path::new(""))));
        let files = declared.chain(bare).filter_map(|(manifest, folder)| {
            match Source::parse(&manifest.spec.module, folder) {
                Ok(Source::File(file)) => Some(file),
                _ => None,
            }
        });
        let files = BTreeSet::from_iter(files).into_iter();
        files.filter_map(|file| Project::of_module(&file)).collect()
    }

    /// Adds documents that were read already.
    pub(crate) fn add_texts(&mut self, texts: Vec<(PathBuf, String)>) {
        self.texts.extend(texts);
    }

    /// Has the plugins loaded as in this control plane, with its ConfigMaps and CRDs.
    pub(crate) fn find_modules_in(&mut self, server: &ControlPlane) {
        self.server = Some(server.clone());
    }
}

impl Loaded {
    /// Reports each plugin that did not load and each that lost a tie. Returns how many did not load.
    pub(crate) fn report_faults(&self) -> usize {
        let table = self.interpreter.registry.table();
        let mut failed = 0;
        for entry in table.entries() {
            if let State::Failed(cause) = &entry.state {
                let (name, origin) = (&entry.name, &entry.origin);
                screen::error(format!("plugin {name} ({origin}) did not load: {cause}"));
                failed += 1;
            }
        }
        for row in table.rows() {
            if let Some(winner) = &row.lost_to {
                let (name, route) = (&row.plugin.name, &row.route);
                screen::warning(format!(
                    "plugin {name} lost a tie for {} of {} to {winner}",
                    route.operation, route.target
                ));
            }
        }
        failed
    }

    /// Reports each module that is older than its source.
    pub(crate) fn report_stale(&self) {
        for project in self.projects.iter().filter(|it| it.output.exists()) {
            if let Some(source) = project.newer_source() {
                let (module, source) = (project.output.display(), source.display());
                screen::warning(format!(
                    "{module} is older than {source}; run `wasmada build`"
                ));
            }
        }
    }

    /// What is probably a mistake in one of them.
    pub(crate) fn warnings(&self, plugin: &Plugin) -> Vec<Warning> {
        advice::warnings(plugin, &self.schemas)
    }

    /// Reports that of them all.
    pub(crate) fn report_warnings(&self) {
        let table = self.interpreter.registry.table();
        for plugin in table.entries().iter().flat_map(|entry| &entry.serving) {
            report(plugin, self.warnings(plugin));
        }
    }

    /// Reports the rules that had nothing to work on in a call.
    pub(crate) fn report_unmatched(&self, call: &Call) {
        let table = self.interpreter.registry.table();
        let chain = table.chain(&call.kind, call.question.operation());
        for plugin in chain.unwrap_or_default().plugins() {
            report(plugin, advice::unmatched(plugin, call));
        }
    }

    /// Reports the dependencies that an answer lacks, since the host delivers them.
    pub(crate) async fn report_deliveries(&self, call: &Call) {
        let registry = &self.interpreter.registry;
        let (table, operation) = (registry.table(), call.question.operation());
        let delivers = table
            .chain(&call.kind, operation)
            .is_ok_and(|it| it.delivers());
        if !matches!(call.question, Question::InterpretDependency) || !delivers {
            return;
        }
        let (kind, namespace, grants) = (&call.kind, &*call.namespace, registry.grants().known());
        for reference in self.interpreter.crossings(call).await.unwrap_or_default() {
            if let Some(grant) = grants.allowing(Owner { kind, namespace }, &reference) {
                screen::note(format!(
                    "the host delivers {reference}, under the grant {}",
                    grant.name
                ));
            }
        }
    }

    /// Whether no plugin loaded at all.
    pub(crate) fn is_empty(&self) -> bool {
        self.interpreter.registry.table().rows().next().is_none()
    }
}

fn report(plugin: &Plugin, warnings: Vec<Warning>) {
    for warning in warnings {
        screen::warning(format!("plugin {}: {}", plugin.name, warning.message));
    }
}

/// `rollout`, of `./rollout.wasm`, `builtin:rollout` or `oci://registry/rollout:1.2`.
fn name_of(module: &str) -> &str {
    let path = module.strip_prefix("builtin:").unwrap_or(module);
    let path = path.strip_prefix(source::CATALOG).unwrap_or(path);
    let path = path.split(['?', '#']).next().unwrap_or(path);
    let last = path.rsplit('/').next().unwrap_or(path);
    let last = last.split([':', '@']).next().unwrap_or(last);
    last.strip_suffix(".wasm").unwrap_or(last)
}

fn target(text: &str) -> Result<Target> {
    let target = match text.rsplit_once(['/', ' ']) {
        Some((api_version, kind)) => Target::new(api_version, kind),
        None if text == "*" => Target::any(),
        None => bail!("a target is like apps/v1/Deployment, v1/Pod or *"),
    };
    target.validate()?;
    Ok(target)
}
