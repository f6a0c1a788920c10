//! Whether the scheduler would choose other members, if it looked at a binding again.
//!
//! It looks again at each one that is not divided. Nothing makes it look when a member gains a
//! kind, so a binding may lack a member that it would get now.

use std::collections::BTreeSet;

use kube::ResourceExt;
use serde::Deserialize;
use serde_json::Value;
use wasmada_core::json::items;
use wasmada_core::selector::{Labels, Selector};

use super::{text, touch};
use crate::api::{Object, Objects};

/// The scheduler sees only the bindings that have one of these labels.
const CLAIMS: [&str; 3] = [
    "propagationpolicy.karmada.io/permanent-id",
    "clusterpropagationpolicy.karmada.io/permanent-id",
    "binding.karmada.io/managed-by",
];

/// What the scheduler may do. In doubt, it may.
pub(super) fn change(binding: &Object, members: &Objects) -> Option<String> {
    let (spec, placement) = (&binding.data["spec"], &binding.data["spec"]["placement"]);
    if !CLAIMS.iter().any(|key| binding.labels().contains_key(*key)) {
        return None;
    }
    if !touch::holds(binding, "Scheduled") {
        return Some("the scheduler has not placed it as its policy asks".into());
    }
    let strategy = &placement["replicaScheduling"];
    let is_divided = strategy.is_object() && strategy["replicaSchedulingType"] != "Duplicated";
    if is_divided && touch::is_workload(spec) {
        return None;
    }
    let observed = &binding.data["status"]["schedulerObservingAffinityName"];
    let mut terms = items(&placement["clusterAffinities"]).iter();
    let affinity = terms.find(|term| term["affinityName"] == *observed);
    let affinity = affinity.unwrap_or(&placement["clusterAffinity"]);
    let chosen = BTreeSet::from_iter(items(&spec["clusters"]).iter().map(|it| text(&it["name"])));
    // It prefers the members that it has chosen, so it keeps a set that is as large as may be.
    let is_full = matches!(items(&placement["spreadConstraints"]), [only]
        if only["spreadByField"] == "cluster" && only["maxGroups"] == chosen.len());
    members.iter().find_map(|(name, member)| {
        let fits = member.metadata.deletion_timestamp.is_none() && fits(member, affinity);
        match chosen.contains(&**name) {
            true => (!fits).then(|| format!("the scheduler would take it from {name}")),
            false => (fits && !is_full && admits(member, spec))
                .then(|| format!("the scheduler may send it to {name}")),
        }
    })
}

/// Whether a member has a binding's kind, and no taint that certainly keeps it away.
fn admits(member: &Object, spec: &Value) -> bool {
    let (resource, tolerations) = (&spec["resource"], &spec["placement"]["clusterTolerations"]);
    let is_tolerated = |taint: &Value| {
        let mut keys = items(tolerations).iter().map(|it| text(&it["key"]));
        taint["effect"] == "PreferNoSchedule" || keys.any(|it| it.is_empty() || taint["key"] == it)
    };
    let groups = items(&member.data["status"]["apiEnablements"]).iter();
    let groups = groups.filter(|it| it["groupVersion"] == resource["apiVersion"]);
    let mut kinds = groups.flat_map(|it| items(&it["resources"]));
    kinds.any(|it| it["kind"] == resource["kind"])
        && items(&member.data["spec"]["taints"])
            .iter()
            .all(is_tolerated)
}

/// Whether a member matches a ClusterAffinity. All match one that is absent.
pub(super) fn fits(member: &Object, affinity: &Value) -> bool {
    let (name, spec) = (Value::from(member.name_any()), &member.data["spec"]);
    let holds = |term: &Value| {
        let own = match text(&term["key"]) {
            "zone" => items(&spec["zones"]),
            key => std::slice::from_ref(&spec[key]),
        };
        // Karmada admits only In and NotIn.
        own.iter().any(|it| items(&term["values"]).contains(it)) == (term["operator"] == "In")
    };
    let names = items(&affinity["clusterNames"]);
    (names.is_empty() || names.contains(&name))
        && !items(&affinity["exclude"]).contains(&name)
        && selects(&affinity["labelSelector"], member.labels())
        && (items(&affinity["fieldSelector"]["matchExpressions"]).iter()).all(holds)
}

/// An absent selector selects everything.
pub(super) fn selects(selector: &Value, labels: &Labels) -> bool {
    selector.is_null() || Selector::deserialize(selector).is_ok_and(|it| it.selects(labels))
}
