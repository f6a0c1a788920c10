use std::sync::Arc;
use std::time::Duration;

use wasmada_core::call::Question;
use wasmada_values::Json;
use wasmtime::Store;
use wasmtime::component::{Instance, InstancePre};

use crate::abi::{Exports, Reply};
use crate::cache::Compiled;
use crate::context::{Context, Shared};
use crate::fault::Fault;
use crate::records::Offer;
use crate::runtime::Runtime;
use crate::schedule::Queue;

/// A configured component, ready for calls.
pub struct Guest {
    /// What `configure` returned.
    pub offers: Vec<Offer>,
    /// The interfaces that the component imports.
    pub imports: Vec<String>,
    /// Whatever its loader keeps with it.
    pub attachment: std::sync::OnceLock<Box<dyn std::any::Any + Send + Sync>>,
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) shared: Arc<Shared>,
    pub(crate) queue: Queue,
    pub(crate) timeout: Duration,
    pub(crate) time_to_configure: Duration,
    pub(crate) image: Image,
}

/// What each instance is made from.
pub(crate) struct Image {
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
        let (scheduler, queue) = (&self.runtime.scheduler, &self.queue);
        let _place = scheduler.admit(queue).await?;
        // Configuring anew has the time that it had when the guest loaded, and none of the call's.
        let configured = match self.is_snapshotted() {
            true => None,
            false => {
                let start = Box::pin(self.clone().start());
                Some(scheduler.run(queue, self.time_to_configure, start).await?)
            }
        };
        let guest = self.clone();
        let call = Box::pin(async move {
            let (mut store, instance) = match configured {
                Some(configured) => configured,
                None => guest.clone().start().await?,
            };
            let (exports, object) = (&guest.image.exports, object.text());
            let reply = exports.ask(&mut store, &instance, offer, &object, &question);
            reply.await.map_err(|error| store.data().fault(&error))
        });
        scheduler.run(queue, self.timeout, call).await
    }

    /// An instance that is ready for its question.
    async fn start(self: Arc<Self>) -> Result<(Store<Context>, Instance), Fault> {
        let mut store = Context::store(&self.runtime.engine, &self.shared);
        let image = &self.image;
        let started = async {
            let instance = image.template.instantiate_async(&mut store).await?;
            if let Some(config) = &image.config {
                (image.exports.configure(&mut store, &instance, config)).await?;
            }
            Ok(instance)
        };
        match started.await {
            Ok(instance) => Ok((store, instance)),
            Err(error) => Err(store.data().fault(&error)),
        }
    }
}
