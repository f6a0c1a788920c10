//! An Event for each change that a CRD makes to a plugin's derived rules. Its spec shows none.

use std::collections::BTreeMap;
use std::sync::Arc;

use anyhow::Result;
use kube::ResourceExt;
use wasmada_cluster::api::Cluster;
use wasmada_engine::plugin::Plugin;

use super::view::View;
use super::{status, writes};

/// How many kinds one Event names.
const SHOWN: usize = 5;

/// By UID, the version of each deriving plugin that has been told of.
#[derive(Default)]
pub(super) struct Derivations(BTreeMap<String, Arc<Plugin>>);

impl Derivations {
    pub(super) async fn tell(&mut self, cluster: &Cluster, view: &View) -> Result<()> {
        self.0.retain(|uid, _| view.progress.contains_key(uid));
        for subject in view.subjects() {
            let plugin = subject.version().map(|version| &version.plugin);
            let Some(plugin) = plugin.filter(|plugin| plugin.derivation().is_some()) else {
                continue;
            };
            let uid = subject.object.uid().unwrap_or_default();
            let earlier = self.0.get(&uid).filter(|it| !Arc::ptr_eq(it, plugin));
            let mut changes = earlier.map_or_else(Vec::new, |it| plugin.changes_since(it));
            if changes.len() > SHOWN {
                let more = changes.split_off(SHOWN).len();
                changes.push(format!("the rules of {more} more kinds changed too"));
            }
            if !changes.is_empty() {
                let event = status::event(
                    subject.object,
                    "Normal",
                    "RulesChanged",
                    &changes.join("\n"),
                );
                writes::record(cluster, event).await?;
            }
            self.0.insert(uid, plugin.clone());
        }
        Ok(())
    }
}
