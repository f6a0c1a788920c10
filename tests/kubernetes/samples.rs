//! An object of each kind, and the states in which a member's copy may be.

use fastrand::Rng;
use serde::Deserialize;
use serde_json::{Value, json};
use wasmada_core::yaml;

use crate::support::{Host, calls, path};

#[derive(Deserialize)]
pub struct Sample {
    pub object: Value,
    /// A merge patch of what a member adds to its copy.
    #[serde(default)]
    added: serde_json::Map<String, Value>,
    #[serde(default)]
    pub states: serde_json::Map<String, Value>,
}

pub fn all() -> Vec<Sample> {
    let text = yaml::read_file(&path("tests/kubernetes/samples.yaml")).unwrap();
    let documents = yaml::documents(&text).into_iter();
    documents
        .map(|one| serde_json::from_value(one.unwrap()).unwrap())
        .collect()
}

pub fn of(kind: &str) -> Sample {
    all()
        .into_iter()
        .find(|one| one.object["kind"] == kind)
        .unwrap()
}

impl Sample {
    /// A member's copy of a template, in one of the states.
    pub fn copy(&self, template: &Value, state: &str) -> Value {
        let mut copy = template.clone();
        json_patch::merge(&mut copy, &self.added.clone().into());
        let stamp = template["metadata"]["generation"].as_i64().unwrap_or(0);
        copy["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] =
            stamp.to_string().into();
        copy["metadata"]["generation"] = 7.into();
        copy["status"] = self.states.get(state).cloned().unwrap_or_default();
        copy
    }

    /// Any state, or `silent` or `unapplied`.
    pub fn any_state(&self, rng: &mut Rng) -> &str {
        match rng.u8(..10) {
            0 => "silent",
            1 => "unapplied",
            _ => rng
                .choice(self.states.keys())
                .map_or("silent", String::as_str),
        }
    }

    /// The request that Karmada makes once the members, in these states, have reported.
    pub async fn aggregation(&self, host: &Host, template: &Value, states: &[&str]) -> Value {
        let mut request = calls::request("AggregateStatus", template.clone());
        let mut members = Vec::new();
        for (index, state) in states.iter().enumerate() {
            let name = format!("member{index}");
            members.push(match *state {
                "silent" => json!({"clusterName": name, "applied": true}),
                "unapplied" => json!({"clusterName": name, "appliedMessage": "quota exceeded"}),
                _ => {
                    let report = calls::request("InterpretStatus", self.copy(template, state));
                    let status = host.call(&report).await["rawStatus"].take();
                    assert!(status.is_object(), "{state} is not reported");
                    json!({"clusterName": name, "applied": true, "status": status})
                }
            });
        }
        if !members.is_empty() {
            request["aggregatedStatus"] = members.into();
        }
        request
    }
}
