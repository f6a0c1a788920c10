//! Loads what answers in a control plane, as any plugin is loaded that a command is given.

use anyhow::Result;
use futures::future::join_all;
use serde_json::Value;
use wasmada_cluster::server::ControlPlane;
use wasmada_core::json::text;
use wasmada_core::operation::Operation;
use wasmada_core::target::Target;
use wasmada_core::yaml;
use wasmada_engine::interpreter::Interpreter;
use wasmada_engine::plugin::Loader;
use wasmada_engine::plugin::source::is_shipped;
use wasmada_engine::routing::{Entry, State};
use wasmada_karmada::{self as karmada, By};

use crate::inquiry::fleet::{Missing, OtherInterpreters, Plugins, engine};
use crate::live::configurations::{self, Configurations};
use crate::live::plugins::Installed;
use crate::load::{LoadOptions, Named};

const ORIGIN: &str = "the control plane";

pub struct Loading<'a> {
    pub server: &'a ControlPlane,
    pub options: &'a LoadOptions,
    pub loader: &'a Loader,
    /// Nothing is loaded that is for none of these kinds.
    pub kinds: Vec<Target>,
}

/// What stands in for Karmada's Go. It is loaded only if that knows one of the kinds.
pub async fn native(
    options: &LoadOptions,
    loader: &Loader,
    kinds: &[Target],
) -> Result<Interpreter> {
    let mut known = karmada::pairs().filter(|(.., by)| *by == By::Native);
    if !known.any(|(own, ..)| kinds.iter().any(|kind| kind.covers(&own))) {
        return Ok(engine(Vec::new()));
    }
    let named = options.name(&["builtin:kubernetes".into()]).await?;
    Ok(options.load(named, loader).await?.interpreter)
}

impl Loading<'_> {
    pub async fn others(&self) -> Result<OtherInterpreters> {
        let configurations = Configurations::read(self.server).await?;
        let scripts = configurations
            .customizations
            .iter()
            .filter(|one| self.concerns(&configurations::target_of(one)));
        let has_script = |one: &&Value| {
            Operation::ALL.iter().any(|operation| {
                !text(&one["spec"]["customizations"][operation.lua_key()]["luaScript"]).is_empty()
            })
        };
        Ok(OtherInterpreters {
            scripts: engine(self.entries(scripts.filter(has_script)).await?),
            native: native(self.options, self.loader, &self.kinds).await?,
            configurations,
        })
    }

    /// Each as the host has it: at its last good version, or failing the calls that it claims.
    pub async fn plugins(&self, installed: &[Installed]) -> Result<Plugins> {
        let mut wanted: Vec<_> = installed.iter().collect();
        wanted.retain(|one| one.targets().iter().any(|target| self.concerns(target)));
        let manifests = join_all(wanted.iter().map(|one| one.manifest(self.server))).await;
        let loaded = self.entries(manifests.iter().flatten()).await?;

        let mut plugins = Plugins::default();
        for one in wanted {
            let name = one.name.clone();
            let own = loaded.iter().find(|entry| entry.name == name);
            let serving = own.and_then(|entry| entry.serving.clone());
            let mut state = one
                .failure()
                .map_or(State::Loaded, |why| State::Failed(why.into()));
            if let Some(State::Failed(cause)) = own.map(|entry| &entry.state) {
                let (pairs, cause) = (one.serving(), cause.clone());
                if !pairs.is_empty() {
                    plugins.missing.push(Missing { name, pairs, cause });
                    continue;
                }
                state = State::Failed(cause);
            }
            let mut claims = one.claims();
            if let Some(plugin) = &serving {
                claims = claims.beyond(plugin);
                let is_builtin = is_shipped(&plugin.spec.module);
                if is_builtin && one.digest().is_some_and(|theirs| theirs != plugin.digest) {
                    plugins.skewed.insert(name.clone());
                }
                // The host keeps a kind's last good rules when its CRD can no longer be derived.
                if let Some(derivation) = plugin.derivation().filter(|_| plugin.is_auto()) {
                    let mut pairs = one.serving();
                    pairs.retain(|(kind, _)| !derivation.kinds().contains_key(kind));
                    let (name, cause) = (name.clone(), "its CRD cannot be derived".into());
                    plugins.missing.push(Missing { name, pairs, cause });
                }
            }
            plugins.entries.push(Entry {
                name,
                origin: ORIGIN.into(),
                state,
                serving,
                claims,
            });
        }
        Ok(plugins)
    }

    fn concerns(&self, target: &Target) -> bool {
        self.kinds
            .iter()
            .any(|kind| kind.intersection(target).is_some())
    }

    async fn entries(&self, documents: impl Iterator<Item = &Value>) -> Result<Vec<Entry>> {
        let texts: Vec<_> = documents
            .map(|one| (ORIGIN.into(), yaml::write(one)))
            .collect();
        if texts.is_empty() {
            return Ok(Vec::new());
        }
        let mut named = Named::default();
        named.add_texts(texts);
        named.have_served = true;
        named.find_modules_in(self.server);
        let loaded = self.options.load(named, self.loader).await?;
        Ok(loaded.interpreter.registry.table().entries().to_vec())
    }
}
