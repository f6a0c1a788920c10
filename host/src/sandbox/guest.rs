use std::sync::Arc;
use std::time::Duration;

use wasmada_values::Json;
use wasmtime::Store;
use wasmtime::component::InstancePre;

use super::abi::Exports;
use super::cache::Compiled;
use super::context::{Context, Shared};
use super::records::Offer;
use super::schedule::Queue;
use super::{Fault, Question, Reply, Sandbox};

/// A configured component, ready for calls.
pub struct Guest {
    /// What `configure` returned.
    pub offers: Vec<Offer>,
    /// The interfaces that the component imports.
    pub imports: Vec<String>,
    pub(super) sandbox: Arc<Sandbox>,
    pub(super) shared: Arc<Shared>,
    pub(super) queue: Queue,
    pub(super) timeout: Duration,
    pub(super) image: Image,
}

/// What each instance is made from.
pub(super) struct Image {
    pub template: InstancePre<Context>,
    pub exports: Exports,
    /// For a guest that could not be snapshotted, what to configure each instance with.
    pub config: Option<String>,
    pub _code: Compiled,
}

impl Guest {
    /// Whether calls start from a snapshot, rather than by configuring a new instance.
    pub fn is_snapshotted(&self) -> bool {
        self.image.config.is_none()
    }

    /// Asks one of the guest's offers a question, in a fresh instance.
    pub async fn call(
        self: &Arc<Self>,
        offer: u32,
        object: Json,
        question: Question,
    ) -> Result<Reply, Fault> {
        let guest = self.clone();
        let call = Box::pin(async move {
            let mut store = Context::store(&guest.sandbox.engine, &guest.shared);
            let reply = guest.ask(&mut store, offer, &object, &question).await;
            reply.map_err(|error| store.data().fault(&error))
        });
        self.sandbox
            .scheduler
            .run(&self.queue, self.timeout, call)
            .await
    }

    async fn ask(
        &self,
        store: &mut Store<Context>,
        offer: u32,
        object: &Json,
        question: &Question,
    ) -> wasmtime::Result<Reply> {
        let exports = &self.image.exports;
        let instance = self.image.template.instantiate_async(&mut *store).await?;
        if let Some(config) = &self.image.config {
            exports.configure(store, &instance, config).await?;
        }
        exports
            .ask(store, &instance, offer, &object.text(), question)
            .await
    }
}
