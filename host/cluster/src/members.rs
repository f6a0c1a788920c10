//! The members in Pull mode, whose agents call the webhook from their own clusters.

use kube::ResourceExt;
use kube::core::ObjectMeta;
use serde_json::json;
use wasmada_core::operation::Operation;
use wasmada_karmada::registration::Address;

use crate::api::{Cluster, Object, Objects};
use crate::watch::Watch;

/// What an agent asks.
pub const ASKED: [Operation; 3] = [
    Operation::Retain,
    Operation::InterpretStatus,
    Operation::InterpretHealth,
];

/// Only a Service's name is certain to mean nothing in a member.
pub fn watch(cluster: &Cluster, address: &Address) -> Option<Watch> {
    let trim = |Object { metadata, data, .. }| Object {
        types: None,
        metadata: ObjectMeta {
            name: metadata.name,
            ..ObjectMeta::default()
        },
        data: json!({"spec": {"syncMode": data["spec"]["syncMode"]}}),
    };
    matches!(address, Address::Service { .. }).then(|| Watch::if_allowed(cluster.members(), trim))
}

pub fn pulling(all: &Objects) -> Vec<String> {
    let pulling = all
        .values()
        .filter(|it| it.data["spec"]["syncMode"] == "Pull");
    pulling.map(|member| member.name_any()).collect()
}

/// Why those cannot call, in words.
pub fn stranded(names: &[String]) -> String {
    const SHOWN: usize = 5;
    let more = names.len().checked_sub(SHOWN).filter(|more| *more > 0);
    format!(
        "the agents of the Pull members {}{} cannot reach a Service of another cluster",
        names[..names.len().min(SHOWN)].join(", "),
        more.map(|more| format!(" and {more} more"))
            .unwrap_or_default()
    )
}
