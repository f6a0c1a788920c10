//! The results that have a fixed shape, read as Go reads them into Karmada's types.

use wasmada_sdk::prelude::*;
use wasmada_sdk::{LabelSelector, NodeSelectorTerm, Toleration};

/// The fields that are read of a result or a pod template. Go finds each in any letter case.
#[rustfmt::skip]
const FIELDS: &[&str] = &[
    "affinity", "apiVersion", "azureFile", "cephfs", "cinder", "claimName", "configMap",
    "configMapKeyRef", "configMapRef", "containers", "csi", "effect", "env", "envFrom",
    "ephemeralContainers", "flexVolume", "hardNodeAffinity", "imagePullSecrets", "initContainers",
    "iscsi", "key", "kind", "labelSelector", "limits", "matchExpressions", "matchFields",
    "matchLabels", "name", "namespace", "nodeAffinity", "nodeClaim", "nodePublishSecretRef",
    "nodeSelector", "nodeSelectorTerms", "operator", "overhead", "persistentVolumeClaim",
    "priorityClassName", "projected", "rbd", "replicaRequirements", "replicas", "requests",
    "requiredDuringSchedulingIgnoredDuringExecution", "resourceRequest", "resources", "scaleIO",
    "secret", "secretKeyRef", "secretName", "secretRef", "serviceAccountName", "sources", "spec",
    "storageos", "tolerations", "tolerationSeconds", "value", "valueFrom", "values", "volumes",
];

const _: () = {
    let mut at = 1;
    while at < FIELDS.len() {
        assert!(
            FIELDS[at - 1].as_bytes()[0] <= FIELDS[at].as_bytes()[0],
            "field_named needs FIELDS in the order of their first letters"
        );
        at += 1;
    }
};

/// The fields whose keys are the user's own.
const MAPS: [&str; 6] = [
    "limits",
    "matchLabels",
    "nodeSelector",
    "overhead",
    "requests",
    "resourceRequest",
];

pub(super) fn field_named(key: &str) -> Option<&'static str> {
    let initial = key.bytes().next()?.to_ascii_lowercase();
    let first = FIELDS.partition_point(|field| field.as_bytes()[0] < initial);
    (FIELDS[first..].iter().copied())
        .take_while(|field| field.as_bytes()[0] == initial)
        .find(|field| field.eq_ignore_ascii_case(key))
}

pub(super) fn is_map(key: &str) -> bool {
    MAPS.iter().any(|field| field.eq_ignore_ascii_case(key))
}

pub fn dependency(reference: Field) -> Result<Dependency> {
    Ok(Dependency {
        api_version: name(reference.at("apiVersion"))?.unwrap_or_default(),
        kind: name(reference.at("kind"))?.unwrap_or_default(),
        // Empty, for the SDK would fill in a missing one, and Karmada's Lua does not.
        namespace: Some(name(reference.at("namespace"))?.unwrap_or_default()),
        name: name(reference.at("name"))?,
        label_selector: optional(reference.at("labelSelector"), LabelSelector::read)?,
    })
}

pub fn component(component: Field) -> Result<Component> {
    let replicas = Replicas {
        count: component.at("replicas").count()?.unwrap_or(0),
        requirements: optional(component.at("replicaRequirements"), requirements)?,
    };
    Ok(replicas.named(component.at("name").str()?.unwrap_or_default()))
}

pub fn requirements(needs: Field) -> Result<Requirements> {
    let claim = needs.at("nodeClaim");
    let amount =
        |(name, amount): (&str, Field)| Ok((name.into(), amount.quantity()?.unwrap_or_default()));
    let label = |(key, value): (&str, Field)| Ok((key.into(), name(value)?.unwrap_or_default()));
    let terms = |affinity: Field| {
        affinity
            .at("nodeSelectorTerms")
            .items()?
            .map(NodeSelectorTerm::read)
            .collect()
    };
    Ok(Requirements {
        resource_request: needs
            .at("resourceRequest")
            .entries()?
            .map(amount)
            .collect::<Result<_>>()?,
        node_selector: claim
            .at("nodeSelector")
            .entries()?
            .map(label)
            .collect::<Result<_>>()?,
        node_affinity: optional(claim.at("hardNodeAffinity"), terms)?,
        tolerations: claim
            .at("tolerations")
            .items()?
            .map(Toleration::read)
            .collect::<Result<_>>()?,
        namespace: name(needs.at("namespace"))?,
        priority_class_name: name(needs.at("priorityClassName"))?,
    })
}

fn name(field: Field) -> Result<Option<String>> {
    Ok(field.name()?.map(String::from))
}

fn optional<T>(field: Field, read: fn(Field) -> Result<T>) -> Result<Option<T>> {
    field.value()?.map(|_| read(field)).transpose()
}
