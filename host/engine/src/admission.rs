//! What to tell someone who is applying an InterpreterPlugin, before it is stored.
//!
//! Anyone who reaches the host can ask, so nothing is downloaded, and one plugin loads at a time.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use serde_json::Value;
use tokio::sync::{Semaphore, watch};
use tokio::time::timeout;
use wasmada_core::definition::Definition;

use crate::advice::{self, Surroundings, displaced};
use crate::plugin::{Loader, Source, builtin, source};
use crate::routing::Registry;
use crate::schema::{Known, Schemas};

/// How long the API server is told to wait.
pub const TIMEOUT: Duration = Duration::from_secs(10);
/// Leaves the time to say that there is no verdict.
const PATIENCE: Duration = Duration::from_secs(8);

/// Tries out specs, without serving them.
pub struct Examiner {
    loader: Loader,
    registry: Arc<Registry>,
    schemas: watch::Receiver<Known>,
    turns: Arc<Semaphore>,
}

impl Examiner {
    pub fn new(loader: Loader, registry: Arc<Registry>, schemas: &Schemas) -> Arc<Self> {
        let turns = Arc::new(Semaphore::new(1));
        Arc::new(Self {
            loader,
            registry,
            schemas: schemas.changes(),
            turns,
        })
    }

    /// The warnings about a spec, or why it is sure not to load.
    pub async fn examine(self: Arc<Self>, name: &str, spec: Value) -> Result<Vec<String>> {
        let definition = Definition::from_spec(name.into(), spec)?;
        let verdict = async {
            let turn = self.turns.clone().acquire_owned().await?;
            // A load cannot be called off, so it keeps its turn when nobody waits any longer.
            let trial = async move { (self.try_out(definition).await, turn).0 };
            tokio::spawn(trial).await?
        };
        let late = || Ok(vec!["it was not checked in time; see its status".into()]);
        timeout(PATIENCE, verdict).await.unwrap_or_else(|_| late())
    }

    async fn try_out(&self, mut definition: Definition) -> Result<Vec<String>> {
        let foreseen = displaced::foresee(&definition).into_iter();
        let mut warnings: Vec<_> = foreseen.map(|warning| warning.message).collect();
        let module = definition.manifest.spec.module.clone();
        let base = definition.additions.base().map(str::to_owned);
        for (field, reference) in [
            ("spec.module", Some(&module)),
            ("spec.extends", base.as_ref()),
        ] {
            if let Some(reference) = reference.filter(|it| !it.starts_with(source::CATALOG)) {
                let read = Source::read(reference, None);
                read.and_then(|it| builtin::check(&it)).context(field)?;
            }
        }
        if !source::is_shipped(&module) {
            return Ok(warnings);
        }
        let is_whole = base.as_deref().is_none_or(source::is_shipped);
        if !is_whole {
            // The config is the module's alone, but the operations may count on the base.
            definition.additions.extends = None;
            definition.manifest.spec.operations = None;
        }
        let modules = match self.loader.fetch_all(&definition, None).await {
            Ok(modules) => modules,
            // During an upgrade, another replica may have another catalog.
            Err(error) => {
                warnings.push(format!("{error:#}"));
                return Ok(warnings);
            }
        };
        let plugin = self.loader.load_definition(&definition, modules).await?;
        if is_whole {
            let (table, schemas) = (&self.registry.table(), &self.schemas.borrow().clone());
            let found = advice::warnings(&plugin, Surroundings { table, schemas });
            warnings = found.into_iter().map(|warning| warning.message).collect();
        }
        Ok(warnings)
    }
}
