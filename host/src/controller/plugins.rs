//! Keeps a [`Worker`] for each InterpreterPlugin, and publishes what they have loaded.

use std::collections::BTreeMap;
use std::sync::Arc;

use kube::ResourceExt;
use tokio::sync::{Notify, watch};
use tokio_util::task::AbortOnDropHandle;

use super::api::{Cluster, Object};
use super::resource::Status;
use super::watch::Watch;
use super::worker::{Progress, Worker};
use crate::plugin::{Claims, Loader};
use crate::routing::{Entry, Publisher, State};

/// The `origin` of a cluster's plugins.
pub(super) const ORIGIN: &str = "cluster";

/// What this replica has made of each plugin, by UID. It changes whenever an object does, too.
pub(super) type Plugins = watch::Receiver<BTreeMap<String, Progress>>;

struct Followed {
    object: watch::Sender<Arc<Object>>,
    progress: watch::Receiver<Progress>,
    _task: AbortOnDropHandle<()>,
}

pub(super) fn follow(cluster: &Cluster, loader: Loader, publisher: Publisher) -> Plugins {
    let (cluster, (all, plugins)) = (cluster.clone(), watch::channel(BTreeMap::new()));
    tokio::spawn(async move {
        let (mut watch, news) = (Watch::all(cluster.plugins()), Arc::new(Notify::new()));
        let mut followed = BTreeMap::<String, Followed>::new();
        loop {
            tokio::select! {
                () = watch.changed() => {}
                () = news.notified() => {}
            }
            let Some(objects) = watch.objects() else {
                continue;
            };
            let mut before = std::mem::take(&mut followed);
            for object in objects.values() {
                let uid = object.uid().unwrap_or_default();
                let one = before.remove(&uid).unwrap_or_else(|| {
                    let (sender, receiver) = watch::channel(object.clone());
                    let (worker, progress) =
                        Worker::new(cluster.clone(), loader.clone(), news.clone());
                    let _task = AbortOnDropHandle::new(tokio::spawn(worker.run(receiver)));
                    Followed {
                        object: sender,
                        progress,
                        _task,
                    }
                });
                one.object.send_if_modified(|held| {
                    !Arc::ptr_eq(&std::mem::replace(held, object.clone()), object)
                });
                followed.insert(uid, one);
            }
            for gone in before.values() {
                tracing::info!(plugin = gone.object.borrow().name_any(), "removed");
            }

            // Both come from one reading, so the leader sees no version that the table lacks.
            let now: BTreeMap<_, _> = followed
                .iter()
                .map(|(uid, one)| (uid.clone(), one.progress.borrow().clone()))
                .collect();
            let entries: Vec<_> = followed
                .iter()
                .map(|(uid, one)| entry(&one.object.borrow(), &now[uid]))
                .collect();
            let settled = entries.iter().all(|entry| entry.state != State::Loading);
            publisher.publish(entries, settled);
            all.send_replace(now);
        }
    });
    plugins
}

fn entry(object: &Object, progress: &Progress) -> Entry {
    let state = match &progress.failure {
        _ if progress.generation != object.metadata.generation => State::Loading,
        Some(failure) => State::Failed(failure.message.clone()),
        None => State::Loaded,
    };
    // Another replica may be serving it, in which case this one must not answer without it.
    let mut claims = Claims::salvage(&object.data["spec"]);
    if progress.serving.is_none() {
        for pair in Status::of(object).pairs() {
            claims
                .operations
                .extend(Some(pair.operation).filter(|operation| operation.composes()));
            claims.targets.push(pair.target);
        }
    }
    Entry {
        name: object.name_any(),
        origin: ORIGIN.into(),
        serving: progress
            .serving
            .as_ref()
            .map(|version| version.plugin.clone()),
        state,
        claims,
    }
}
