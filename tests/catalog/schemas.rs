//! The catalog against its projects' own CRDs, which lie in the folder `PROJECT_CRDS`.
//! A real API server judges each aggregated status.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};
use wasmada_core::operation::Operation;
use wasmada_core::yaml;

use crate::statuses;
use crate::support::kubernetes::{Cluster, Servers};
use crate::support::{self, Host, calls};
use crate::{catalog, files, items, modules};

/// The members of a template at each step of its life. One is `s`ilent, `u`napplied or `n`ew,
/// which is without a status, or else has the `l`east status that is valid, or `a`ny.
const LIVES: [[&str; 8]; 5] = [
    ["s", "n", "l", "a", "s", "a", "u", ""],
    ["ss", "nn", "ll", "aa", "as", "ua", "su", ""],
    ["", "u", "un", "la", "aaa", "aa", "an", "n"],
    ["aa", "aa", "aa", "aaa", "aa", "ls", "l", "ss"],
    ["n", "a", "aa", "aa", "aa", "al", "aa", "nn"],
];

/// Each served version of each CRD, by its `apiVersion` and `kind`.
fn versions() -> BTreeMap<[String; 2], Value> {
    let mut found = BTreeMap::new();
    for file in files(&support::folder_from("PROJECT_CRDS").unwrap(), ".yaml") {
        for crd in yaml::documents(&yaml::read_file(&file).unwrap()) {
            let spec = crd.unwrap()["spec"].take();
            for version in items(&spec["versions"]) {
                let [group, name, kind] =
                    [&spec["group"], &version["name"], &spec["names"]["kind"]]
                        .map(|text| text.as_str().unwrap());
                if version["served"] == true {
                    found.insert([format!("{group}/{name}"), kind.into()], version.clone());
                }
            }
        }
    }
    found
}

#[crate::support::needs("PROJECT_CRDS")]
#[tokio::test]
async fn each_version_of_a_kind_is_served_and_its_schema_accepts_every_aggregated_status() {
    let versions = versions();
    let served = modules::served().await;
    let kind_of = |[api_version, kind]: &[String; 2]| {
        (
            api_version.split('/').next().map(String::from),
            kind.clone(),
        )
    };
    let kinds = BTreeSet::from_iter(served.iter().map(|row| kind_of(&row.target)));
    for target in versions.keys().filter(|one| kinds.contains(&kind_of(one))) {
        let is_served = served.iter().any(|row| row.target == *target);
        assert!(is_served, "{target:?} is not in the catalog");
    }

    let mut subjects = Vec::new();
    for row in &served {
        if row.hooks.contains(&Operation::AggregateStatus) {
            let version = versions.get(&row.target);
            let version = version.unwrap_or_else(|| panic!("PROJECT_CRDS lacks {:?}", row.target));
            let schema = &version["schema"]["openAPIV3Schema"]["properties"]["status"];
            subjects.push(Subject { row, schema });
        }
    }
    let mut servers = Servers::new("catalog");
    let (cluster, host) = (servers.add("plane"), Host::serve(catalog()).await);
    cluster.create(subjects.iter().map(Subject::definition));
    let plurals = Vec::from_iter(subjects.iter().map(Subject::resource));
    cluster.until_served(&plurals.join(","));

    let mut templates = Vec::new();
    for subject in &subjects {
        let blanks = (0..LIVES.len()).map(|life| subject.blank(life));
        templates.extend(blanks);
    }
    let mut rng = Rng::with_seed(1);
    templates = send(&cluster, &["create"], templates);
    for (step, _) in LIVES[0].iter().enumerate() {
        let (mut requests, mut patched) = (Vec::new(), Vec::new());
        for (index, template) in templates.iter().enumerate() {
            let subject = &subjects[index / LIVES.len()];
            let mut members = Vec::new();
            for (number, state) in LIVES[index % LIVES.len()][step].chars().enumerate() {
                members.push(subject.member(&host, number, state, &mut rng).await);
            }
            patched.push(subject.aggregated(&host, template, &members).await);
            requests.push((subject, members));
        }
        templates = send(&cluster, &["replace", "--subresource=status"], patched);

        // A field that the server drops would be sent to it again at every call.
        for ((subject, members), stored) in requests.iter().zip(&templates) {
            let mut again = subject.aggregated(&host, stored, members).await;
            if let Some(status) = again.get_mut("status") {
                subject.drop_karmadas_strays(status);
            }
            // The server adds its defaults, so only what is sent must be there.
            let mut both = stored.clone();
            json_patch::merge(&mut both, &again);
            assert_eq!(both, *stored, "{members:?}");
        }
    }
}

/// Gives the objects to kubectl at once, and returns them as the server stored them.
fn send(cluster: &Cluster, verb: &[&str], objects: Vec<Value>) -> Vec<Value> {
    // kubectl prints while it reads, so this much would block on its standard input.
    let file = cluster.kubeconfig.with_file_name("objects.json");
    fs::write(
        &file,
        String::from_iter(objects.iter().map(Value::to_string)),
    )
    .unwrap();
    let options = [
        "--validate=false",
        "--output=json",
        "--filename",
        file.to_str().unwrap(),
    ];
    let printed = cluster.attempt(&[verb, &options].concat(), "");
    let printed = printed.unwrap_or_else(|refusals| panic!("{refusals}"));
    let stored = serde_json::Deserializer::from_str(&printed).into_iter();
    let stored: Vec<Value> = stored.map(Result::unwrap).collect();
    assert_eq!(stored.len(), objects.len());
    stored
}

/// One version of a kind. On the server it has a group of its own, so that nothing converts it.
struct Subject<'a> {
    row: &'a modules::Row,
    /// That of its status.
    schema: &'a Value,
}

impl Subject<'_> {
    fn group(&self) -> String {
        self.row.target[0].replace('/', ".").replace("k8s.io", "io")
    }

    fn resource(&self) -> String {
        format!("{}s.{}", self.row.target[1].to_lowercase(), self.group())
    }

    fn definition(&self) -> Value {
        let kind = &self.row.target[1];
        let schema = json!({"type": "object", "properties": {"status": self.schema}});
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": self.resource()},
            "spec": {
                "group": self.group(),
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": kind.to_lowercase() + "s"},
                "versions": [{
                    "name": "v1", "served": true, "storage": true,
                    "schema": {"openAPIV3Schema": schema},
                    "subresources": {"status": {}},
                }],
            },
        })
    }

    fn blank(&self, life: usize) -> Value {
        let metadata = json!({"name": format!("life-{life}"), "namespace": "default"});
        json!({"apiVersion": self.group() + "/v1", "kind": self.row.target[1], "metadata": metadata})
    }

    /// The catalog keeps all that Karmada's scripts write, which includes these unknown fields.
    fn drop_karmadas_strays(&self, status: &mut Value) {
        match self.row.target.each_ref().map(String::as_str) {
            ["apps.kruise.io/v1alpha1", "UnitedDeployment"] => {
                let strays = json!({"availableReplicas": null, "unavailableReplicas": null});
                json_patch::merge(status, &strays);
            }
            [_, "TFJob"] => {
                if let Some(outcome) = status.pointer_mut("/conditions/0") {
                    json_patch::merge(outcome, &json!({"lastProbeTime": null}));
                }
            }
            _ => {}
        }
    }

    fn request(&self, operation: &str, mut object: Value) -> Value {
        object["apiVersion"] = self.row.target[0].clone().into();
        calls::request(operation, object)
    }

    async fn member(&self, host: &Host, number: usize, state: char, rng: &mut Rng) -> Value {
        let name = format!("member{number}");
        let mut copy = self.blank(0);
        copy["metadata"]["generation"] = 1.into();
        copy["metadata"]["annotations"]["resourcetemplate.karmada.io/generation"] = "1".into();
        match state {
            's' => return json!({"clusterName": name, "applied": true}),
            'u' => return json!({"clusterName": name, "appliedMessage": "no such kind"}),
            'n' => {}
            _ => copy["status"] = statuses::valid(self.schema, state == 'a', rng),
        }
        // Without the hook, Karmada reports the whole status.
        let mut report = copy["status"].clone();
        if self.row.hooks.contains(&Operation::InterpretStatus) {
            let request = self.request("InterpretStatus", copy);
            report = succeeded(host, &request).await["rawStatus"].take();
        }
        json!({"clusterName": name, "applied": true, "status": report})
    }

    async fn aggregated(&self, host: &Host, template: &Value, members: &[Value]) -> Value {
        let mut request = self.request("AggregateStatus", template.clone());
        request["aggregatedStatus"] = members.into();
        let mut patched = calls::patched(&request, &succeeded(host, &request).await);
        patched["apiVersion"] = template["apiVersion"].clone();
        patched
    }
}

async fn succeeded(host: &Host, request: &Value) -> Value {
    let response = host.call(request).await;
    assert_eq!(response["successful"], true, "{request}: {response}");
    response
}
