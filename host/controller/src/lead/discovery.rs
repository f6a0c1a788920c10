//! When the leader reads the API server's kinds, of which no watch tells.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::{Instant, timeout};
use wasmada_cluster::api::Cluster;
use wasmada_cluster::kinds::Kinds;
use wasmada_core::target::Target;

use super::alarm::Alarm;
use super::findings::unmatched_targets;
use super::view::View;

const REFRESH: Duration = Duration::from_secs(300);
/// While a target matches nothing, its CRD may be about to come.
const EAGER: Duration = Duration::from_secs(15);
/// Registering waits for this, so it is short.
const PATIENCE: Duration = Duration::from_secs(3);

#[derive(Default)]
pub(super) struct Discovery {
    /// When they were last asked for.
    asked: Option<Instant>,
    kinds: Option<Arc<Kinds>>,
    unmatched: BTreeSet<Target>,
}

impl Discovery {
    /// A target is never reported by an older reading than itself.
    pub(super) async fn kinds(
        &mut self,
        cluster: &Cluster,
        view: &View,
        alarm: &mut Alarm,
    ) -> Option<Arc<Kinds>> {
        let has_new = !self.unmatched_in(view).is_subset(&self.unmatched);
        if has_new || self.due().is_none_or(|due| due <= Instant::now()) {
            let read = timeout(PATIENCE, Kinds::read(&cluster.client)).await;
            self.kinds = read.ok().and_then(Result::ok).map(Arc::new);
            self.asked = Some(Instant::now());
        }
        self.unmatched = self.unmatched_in(view);
        alarm.reached(self.due()?);
        self.kinds.clone()
    }

    fn due(&self) -> Option<Instant> {
        let is_settled = self.kinds.is_some() && self.unmatched.is_empty();
        Some(self.asked? + if is_settled { REFRESH } else { EAGER })
    }

    fn unmatched_in(&self, view: &View) -> BTreeSet<Target> {
        let each = (self.kinds.iter())
            .flat_map(|kinds| view.subjects().flat_map(|it| unmatched_targets(&it, kinds)));
        each.collect()
    }
}
