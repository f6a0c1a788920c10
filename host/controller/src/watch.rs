//! A copy of some objects that keeps itself current, and keeps what it has while the API server is away.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use futures::StreamExt;
use kube::ResourceExt;
use kube::runtime::watcher::{self, Config, Event};
use tokio::sync::watch::{Receiver, Sender, channel};
use wasmada_engine::retry::Pace;
use wasmada_engine::supervision;

use crate::api::{self, Api, Object, Objects};

const RETRY: Pace = Pace::new(Duration::from_millis(100), Duration::from_secs(2));
/// The API server is asked to end each request after this. kube gives up on one that outlasts
/// it by 5 s, which is how a connection that was silently dropped is noticed.
const REQUEST_SECONDS: u32 = 10;

/// The watch ends with the last clone of this.
#[derive(Clone)]
pub(crate) struct Watch(Receiver<View>);

#[derive(Default)]
struct View {
    /// None until they have been listed once.
    objects: Option<Arc<Objects>>,
    /// Why they have not been.
    error: Option<String>,
}

impl Watch {
    pub(crate) fn all(api: Api) -> Self {
        Self::start(api, Config::default())
    }

    /// By name, which a role with `resourceNames` allows.
    pub(crate) fn one(api: Api, name: &str) -> Self {
        Self::start(
            api,
            Config::default().fields(&format!("metadata.name={name}")),
        )
    }

    fn start(api: Api, config: Config) -> Self {
        let (sender, receiver) = channel(View::default());
        supervision::spawn("watch", async move {
            tokio::select! {
                () = sender.closed() => {}
                () = follow(api, config.timeout(REQUEST_SECONDS), &sender) => {}
            }
        });
        Self(receiver)
    }

    pub(crate) fn objects(&self) -> Option<Arc<Objects>> {
        self.0.borrow().objects.clone()
    }

    /// The objects, after the first attempt to list them.
    pub(crate) async fn listed(&mut self) -> Result<Arc<Objects>> {
        let tried = |view: &View| view.objects.is_some() || view.error.is_some();
        let view = self.0.wait_for(tried).await?;
        (view.objects.clone()).ok_or_else(|| anyhow!(view.error.clone().unwrap_or_default()))
    }

    /// The same, of a watch by name.
    pub(crate) async fn only(&mut self) -> Result<Option<Arc<Object>>> {
        Ok(self.listed().await?.values().next().cloned())
    }

    /// Waits for a change that this clone has not been told of.
    pub(crate) async fn changed(&mut self) {
        self.0
            .changed()
            .await
            .expect("the watch outlives its readers");
    }
}

async fn follow(api: Api, config: Config, view: &Sender<View>) {
    let what = api
        .resource_url()
        .rsplit('/')
        .next()
        .unwrap_or_default()
        .to_owned();
    let mut events = pin!(watcher::watcher(api, config));
    let (mut listed, mut failures, mut told) = (Objects::new(), 0, None);
    let change = |change: &dyn Fn(&mut Objects)| {
        view.send_modify(|view| change(Arc::make_mut(view.objects.get_or_insert_default())));
    };
    while let Some(event) = events.next().await {
        match event {
            Ok(Event::Init) => listed.clear(),
            Ok(Event::InitApply(object)) => _ = listed.insert(object.name_any(), Arc::new(object)),
            Ok(Event::InitDone) => {
                let objects = Some(Arc::new(std::mem::take(&mut listed)));
                view.send_replace(View {
                    objects,
                    error: None,
                });
                (failures, told) = (0, None);
            }
            Ok(Event::Apply(object)) => {
                let object = Arc::new(object);
                change(&|objects| _ = objects.insert(object.name_any(), object.clone()));
            }
            Ok(Event::Delete(object)) => change(&|objects| _ = objects.remove(&object.name_any())),
            Err(error) => {
                let cause = match error {
                    watcher::Error::InitialListFailed(error)
                    | watcher::Error::WatchStartFailed(error)
                    | watcher::Error::WatchFailed(error) => api::explain(&error.into()),
                    other => other.to_string(),
                };
                if told.replace(cause.clone()).as_ref() != Some(&cause) {
                    tracing::warn!(resource = what, cause, "cannot watch; trying again");
                    view.send_if_modified(|view| {
                        view.error = Some(cause);
                        view.objects.is_none()
                    });
                }
                tokio::time::sleep(RETRY.after(failures)).await;
                failures += 1;
            }
        }
    }
}
