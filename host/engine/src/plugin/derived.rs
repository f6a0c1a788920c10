//! The guests of `builtin:auto`: one `builtin:rules` for each kind, loaded at the kind's first call.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use tokio::sync::OnceCell;
use wasmada_core::definition::Definition;
use wasmada_core::limits::Limits;
use wasmada_sandbox::{Guest, Sandbox};

use super::{Module, Route};
use crate::auto::{self, Derivation, Kind};

pub(super) struct Derived {
    pub derivation: Derivation,
    /// In the order of its kinds. A route's `offer` is an index here.
    guests: Vec<(Kind, OnceCell<Arc<Guest>>)>,
    sandbox: Arc<Sandbox>,
    module: Module,
    limits: Limits,
}

impl Derived {
    pub(super) fn new(
        definition: &Definition,
        derivation: Derivation,
        sandbox: Arc<Sandbox>,
        module: Module,
    ) -> Result<Self> {
        let (spec, name) = (&definition.manifest.spec, auto::MODULE);
        ensure!(
            spec.config.as_ref().is_none_or(|config| config.is_empty()),
            "spec.config: {name} takes none; to change a kind's rules, apply what \
             `wasmada derive` prints for it"
        );
        ensure!(
            definition.additions.base().is_none(),
            "spec.extends: {name} extends nothing, since it leaves alone what others interpret"
        );
        for operation in spec.operations.iter().flatten() {
            ensure!(
                auto::OPERATIONS.contains(operation),
                "spec.operations: {name} does not offer {operation}"
            );
        }
        let kinds = derivation.kinds().values();
        Ok(Self {
            guests: kinds.map(|kind| (kind.clone(), OnceCell::new())).collect(),
            limits: spec.limits()?,
            derivation,
            sandbox,
            module,
        })
    }

    pub(super) fn routes(&self) -> Vec<Route> {
        let mut routes = Vec::new();
        for (offer, (target, kind)) in (0..).zip(self.derivation.kinds()) {
            routes.extend(kind.operations.iter().map(|&operation| Route {
                target: target.clone(),
                operation,
                offer,
            }));
        }
        routes.sort();
        routes
    }

    pub(super) async fn guest(&self, name: &str, offer: u32) -> Result<&Arc<Guest>> {
        let (kind, guest) = &self.guests[offer as usize];
        let load = async || {
            let rules = kind.rules.as_ref().with_context(|| {
                let cause = kind.trouble.as_deref().unwrap_or_default();
                format!("its rules cannot be derived: {cause}")
            })?;
            let (wasm, config) = (self.module.bytes.clone(), rules.config().into());
            let guest = self.sandbox.load(name, wasm, config, self.limits).await;
            guest.context("its derived rules did not load")
        };
        guest.get_or_try_init(|| Box::pin(load())).await
    }
}
