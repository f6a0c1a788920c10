//! Whether a template has changed since a Work was made of it.
//!
//! Karmada goes on sending the old one while no policy claims the template, while its policy
//! waits for an override, and while a dependency's owner is not asked. A person may also have
//! edited the Work. Versions cannot tell, since each status that is written makes a new one.

use kube::ResourceExt;
use serde_json::{Value, json};

use super::{keys, text, touch};
use crate::api::Object;
use crate::decode;

const GENERATION: &str = "resourcetemplate.karmada.io/generation";
const UID: &str = "resourcetemplate.karmada.io/uid";

/// The labels and annotations that Karmada gives a Work's object, or takes from it.
const KARMADAS: [&str; 19] = [
    GENERATION,
    UID,
    "resourcetemplate.karmada.io/managed-annotations",
    "resourcetemplate.karmada.io/managed-labels",
    "resourcebinding.karmada.io/name",
    "resourcebinding.karmada.io/namespace",
    "resourcebinding.karmada.io/permanent-id",
    "clusterresourcebinding.karmada.io/name",
    "clusterresourcebinding.karmada.io/permanent-id",
    "work.karmada.io/conflict-resolution",
    "work.karmada.io/name",
    "work.karmada.io/namespace",
    "work.karmada.io/permanent-id",
    "karmada.io/managed",
    "deployment.kubernetes.io/revision",
    "deployment.kubernetes.io/revision-history",
    "kubernetes.io/service-account.uid",
    "volume.kubernetes.io/selected-node",
    // A Work may still have this from the first release's `reinterpret`.
    "wasmada.io/reinterpreted",
];

/// The fields that Karmada leaves out of a kind, by the ends of their keys.
fn pruned(manifest: &Value) -> &'static [&'static str] {
    match (text(&manifest["apiVersion"]), text(&manifest["kind"])) {
        ("batch/v1", "Job") => &["controller-uid", "job-name", "ttlSecondsAfterFinished"],
        ("v1", "Service") => &["clusterIP", "clusterIPs"],
        ("v1", "Secret") if manifest["type"] == "kubernetes.io/service-account-token" => &["data"],
        _ => &[],
    }
}

/// How a Work may be behind its template. `overriders` are those that apply to it.
pub(super) fn of(
    binding: &Object,
    template: &Object,
    work: &Object,
    overriders: &[&Value],
) -> Option<&'static str> {
    const CHANGED: &str = "Karmada holds back a change of the template";
    let (spec, manifest) = (
        &binding.data["spec"],
        &work.data["spec"]["workload"]["manifests"][0],
    );
    if !decode::is_whole(manifest) || !decode::is_whole(&template.data) {
        return Some("the template nests too deeply to be compared with the Work");
    }
    let noted = |key: &str| manifest["metadata"]["annotations"][key].as_str();
    let generation = template.metadata.generation.map(|it| it.to_string());
    let [is_same_object, is_same_generation] = [(UID, template.uid()), (GENERATION, generation)]
        .map(|(key, own)| Some(noted(key)? == own?));
    if is_same_object == Some(false)
        || is_same_generation == Some(false)
        || !has_same_metadata(template, manifest, overriders)
    {
        return Some(CHANGED);
    }
    let bound = text(&spec["resource"]["resourceVersion"]).trim_start_matches('0');
    let is_current =
        is_same_generation == Some(true) || template.resource_version().as_deref() == Some(bound);
    if !overriders.is_empty() {
        return (!is_current).then_some("overrides hide whether the template is what was sent");
    }
    let comparison = Comparison {
        pruned: pruned(manifest),
        has_shares: is_current && touch::is_workload(spec),
    };
    let mut fields = keys(&template.data, manifest).into_iter();
    let is_same = fields.all(|key| {
        ["apiVersion", "kind", "metadata", "status"].contains(&key)
            || comparison.same_field(key, &template.data, manifest)
    });
    (!is_same).then_some(CHANGED)
}

/// A change of these gives most kinds no new generation.
fn has_same_metadata(template: &Object, manifest: &Value, overriders: &[&Value]) -> bool {
    let overriders = json!(overriders).to_string().replace("~1", "/");
    let is_overridden = |field: &str, key: &str| {
        let ends = [format!("\"{key}\":"), format!("/metadata/{field}/{key}\"")];
        ends.iter().any(|end| overriders.contains(end))
    };
    let all = [
        ("labels", json!(template.labels())),
        ("annotations", json!(template.annotations())),
    ];
    all.iter().all(|(field, own)| {
        let sent = &manifest["metadata"][field];
        let mut all = keys(own, sent).into_iter();
        all.all(|key| own[key] == sent[key] || KARMADAS.contains(&key) || is_overridden(field, key))
    })
}

struct Comparison {
    pruned: &'static [&'static str],
    /// Numbers may differ, since ReviseReplica has given the member its share.
    has_shares: bool,
}

impl Comparison {
    fn same_field(&self, key: &str, own: &Value, sent: &Value) -> bool {
        sent[key].is_null() && self.pruned.iter().any(|end| key.ends_with(end))
            || self.same(&own[key], &sent[key])
    }

    fn same(&self, own: &Value, sent: &Value) -> bool {
        use Value::{Array, Null, Number, Object};
        match (own, sent) {
            (Number(_) | Null, Number(_)) if self.has_shares => true,
            (Object(_), Object(_)) => self.same_fields(own, sent),
            (Null, Object(_)) if self.has_shares => self.same_fields(own, sent),
            (Array(own), Array(sent)) => {
                own.len() == sent.len() && own.iter().zip(sent).all(|(a, b)| self.same(a, b))
            }
            _ => own == sent,
        }
    }

    fn same_fields(&self, own: &Value, sent: &Value) -> bool {
        (keys(own, sent).into_iter()).all(|key| self.same_field(key, own, sent))
    }
}
