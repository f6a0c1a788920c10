//! A guest that is compiled and configured only when it is first needed.

use std::sync::Arc;

use anyhow::Result;
use tokio::sync::OnceCell;
use wasmada_core::limits::Limits;
use wasmada_sandbox::{Guest, Sandbox};

use super::Module;

/// What all such guests of one plugin are loaded with.
#[derive(Clone)]
pub(super) struct Setting {
    pub sandbox: Arc<Sandbox>,
    pub plugin: Arc<str>,
    pub limits: Limits,
}

impl Setting {
    pub(super) async fn load(&self, module: &Module, config: String) -> Result<Arc<Guest>> {
        let wasm = module.bytes.clone();
        (self.sandbox.load(&self.plugin, wasm, config, self.limits)).await
    }

    /// For a base that the plugin's author did not choose the limits for.
    pub(super) fn with_default_limits_at_least(mut self) -> Self {
        let usual = Limits::default();
        self.limits.timeout = self.limits.timeout.max(usual.timeout);
        self.limits.memory = self.limits.memory.max(usual.memory);
        self
    }
}

#[derive(Default)]
pub(super) struct Deferred(OnceCell<Arc<Guest>>);

impl Deferred {
    /// After a failure, the next call tries again.
    pub(super) async fn get(
        &self,
        setting: &Setting,
        module: &Module,
        config: &str,
    ) -> Result<&Arc<Guest>> {
        let load = || Box::pin(setting.load(module, config.into()));
        self.0.get_or_try_init(load).await
    }
}
