//! The catalog beside Karmada's own scripts, which `builtin:lua` runs from `KARMADA_SRC`.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, SystemTime};

use fastrand::Rng;
use serde_json::{Value, json};
use wasmada::yaml;

use crate::mutation::mutate;
use crate::support::calls::{self, Call};
use crate::support::{self, Host};
use crate::{cases, catalog, files, modules};

const SCRIPTS: &str = "pkg/resourceinterpreter/default/thirdparty/resourcecustomizations";
const VARIANTS: usize = 3;

/// The customizations that Karmada ships, as text.
fn customizations() -> Option<Vec<String>> {
    let folder = support::folder_from("KARMADA_SRC")?.join(SCRIPTS);
    let files = files(&folder, "/customizations.yaml").into_iter();
    Some(
        files
            .map(|file| fs::read_to_string(file).unwrap())
            .collect(),
    )
}

fn spec(customization: &str) -> Value {
    yaml::documents(customization).remove(0).unwrap()["spec"].take()
}

fn target(of: &Value) -> [String; 2] {
    ["apiVersion", "kind"].map(|key| of[key].as_str().unwrap().into())
}

#[tokio::test]
async fn each_kind_that_karmada_ships_has_the_same_hooks() {
    let Some(customizations) = customizations() else {
        return;
    };
    let served = modules::served().await;
    for spec in customizations.iter().map(|text| spec(text)) {
        let scripts = spec["customizations"].as_object().unwrap().keys();
        let theirs = scripts.map(|script| match &**script {
            "statusAggregation" => "AggregateStatus",
            "retention" => "Retain",
            "dependencyInterpretation" => "InterpretDependency",
            "healthInterpretation" => "InterpretHealth",
            "statusReflection" => "InterpretStatus",
            "replicaResource" => "InterpretReplica",
            "componentResource" => "InterpretComponent",
            "replicaRevision" => "ReviseReplica",
            other => panic!("{other} is a script that Karmada did not have"),
        });
        let target = target(&spec["target"]);
        let ours = served
            .iter()
            .filter(|row| row.target == target)
            .flat_map(|row| &row.hooks);
        let ours: BTreeSet<_> = ours.map(|hook| hook.name()).collect();
        assert_eq!(ours, theirs.collect(), "{target:?}");
    }
}

#[tokio::test]
async fn varied_objects_get_the_answers_of_karmadas_scripts() {
    let Some(customizations) = customizations() else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    for (index, text) in customizations.iter().enumerate() {
        fs::write(folder.path().join(format!("{index}.yaml")), text).unwrap();
    }
    let (lua, ours) = (Host::serve(&folder).await, Host::serve(catalog()).await);
    let compare = async |request: &Value, any_time: bool| {
        let mut call = expecting(request, lua.call(request).await)?;
        if any_time {
            call.expect.values_mut().for_each(blur_the_present);
        }
        Some(call.judge(&ours.call(request).await))
    };

    let shipped: Vec<_> = customizations
        .iter()
        .map(|text| target(&spec(text)["target"]))
        .collect();
    let mut seeds = Vec::new();
    for case in cases::own() {
        if shipped.contains(&target(&case.request["object"])) {
            let verdict = compare(&case.request, !case.differs).await;
            assert_eq!(
                verdict != Some(Ok(())),
                case.differs,
                "{}: {verdict:?}",
                case.name
            );
            seeds.extend((!case.differs).then_some((case.name, case.request)));
        }
    }
    seeds.extend(
        cases::published()
            .into_iter()
            .flatten()
            .map(|call| (call.name, call.request)),
    );

    let (mut compared, mut wrong) = (0, Vec::new());
    for (index, (name, seed)) in seeds.iter().enumerate() {
        let mut rng = Rng::with_seed(index as u64);
        let mut request = seed.clone();
        for _ in 0..VARIANTS {
            mutate(&mut request, &mut rng);
            if script_is_wrong(&request) {
                continue;
            }
            let Some(verdict) = compare(&request, true).await else {
                continue;
            };
            compared += 1;
            wrong.extend(
                verdict
                    .err()
                    .map(|why| format!("{name}: {why}\n  {request}")),
            );
        }
    }
    assert!(
        wrong.is_empty(),
        "{} of {compared} differ:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
    assert!(
        compared > seeds.len() * VARIANTS * 3 / 4,
        "only {compared} were compared"
    );
}

/// The differences in `docs/catalog.md` that a mutation can reach without crashing the script.
fn script_is_wrong(request: &Value) -> bool {
    let members = request["aggregatedStatus"]
        .as_array()
        .map_or(&[][..], |all| all);
    let has_ended = |member: &Value| {
        let mut conditions = member["status"]["conditions"]
            .as_array()
            .into_iter()
            .flatten();
        conditions.any(|one| {
            one["status"] == "True" && (one["type"] == "Complete" || one["type"] == "Failed")
        })
    };
    let counted = |counter| request["object"]["status"][counter].as_i64() > Some(0);
    match request["kind"]["kind"].as_str().unwrap() {
        "BroadcastJob" => members
            .windows(2)
            .any(|pair| has_ended(&pair[0]) && !has_ended(&pair[1])),
        "HelmRelease" => {
            !members.is_empty()
                && ["failures", "installFailures", "upgradeFailures"]
                    .into_iter()
                    .any(counted)
        }
        _ => false,
    }
}

/// A call that expects a response, unless that is a failure.
fn expecting(request: &Value, response: Value) -> Option<Call> {
    if response["successful"] != true {
        return None;
    }
    let mut patched = calls::patched(request, &response);
    let answer = |key: &str| json!({key: response[key]});
    let expect = match request["operation"].as_str().unwrap() {
        "AggregateStatus" => json!({"status": patched["status"].take()}),
        "Retain" | "ReviseReplica" => json!({"object": patched}),
        "InterpretDependency" => answer("dependencies"),
        "InterpretHealth" => answer("healthy"),
        "InterpretStatus" => answer("rawStatus"),
        "InterpretComponent" => answer("components"),
        _ => {
            json!({"replicas": response["replicas"], "replicaRequirements": response["replicaRequirements"]})
        }
    };
    let expect = expect.as_object()?.clone();
    Some(Call {
        name: String::new(),
        request: request.clone(),
        expect,
    })
}

fn blur_the_present(value: &mut Value) {
    let is_now = |time: SystemTime| {
        time.elapsed()
            .is_ok_and(|age| age < Duration::from_secs(600))
    };
    match value {
        Value::Array(items) => items.iter_mut().for_each(blur_the_present),
        Value::Object(map) => map.values_mut().for_each(blur_the_present),
        Value::String(text) if humantime::parse_rfc3339(text).is_ok_and(is_now) => {
            *text = "{{TIME}}".into()
        }
        _ => {}
    }
}
