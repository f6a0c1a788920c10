//! The host's table of what Karmada's own InterpretStatus keeps, against Karmada.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use serde_json::{Value, json};

use crate::fixtures::yaml;
use crate::support::peer::Peer;
use crate::support::{self, calls};

/// The fields for each kind, by `APIVERSION KIND`.
type Kept = BTreeMap<String, BTreeSet<String>>;

/// The rows for Kubernetes' own kinds, and the others.
fn table() -> (Kept, Kept) {
    let text = fs::read_to_string(support::path("host/engine/src/advice/reported.txt")).unwrap();
    let rows = text.lines().map(|line| line.split_once(": ").unwrap());
    rows.map(|(kind, fields)| (kind.to_owned(), fields.split(' ').map(Into::into).collect()))
        .partition(|(kind, _)| !kind.contains('.'))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    (text.split(|c: char| !c.is_alphanumeric())).filter(|word| !word.is_empty())
}

#[test]
fn the_table_has_what_karmadas_go_copies() {
    let Some(source) = support::folder_from("KARMADA_SRC") else {
        return;
    };
    let file = source.join("pkg/resourceinterpreter/default/native/reflectstatus.go");
    let mut copied = Kept::new();
    for function in fs::read_to_string(file)
        .unwrap()
        .split("\nfunc reflect")
        .skip(1)
    {
        // As in `Replicas: deploymentStatus.Replicas,`.
        let fields = function.lines().filter_map(|line| {
            let (field, value) = line.trim().split_once(':')?;
            (value.ends_with(&format!(".{field},")))
                .then(|| field[..1].to_lowercase() + &field[1..])
        });
        let kind = function.split_once("Status(").unwrap().0;
        copied.insert(kind.into(), fields.collect());
    }
    copied.retain(|_, fields| !fields.is_empty());
    let ours = table().0.into_iter();
    let ours = ours.map(|(kind, fields)| (kind.split_once(' ').unwrap().1.to_owned(), fields));
    assert_eq!(Kept::from_iter(ours), copied);
}

#[test]
fn the_table_has_what_karmadas_lua_reports() {
    let (Some(source), Some(mut peer)) = (support::folder_from("KARMADA_SRC"), Peer::start())
    else {
        return;
    };
    let bundled = source.join("pkg/resourceinterpreter/default/thirdparty/resourcecustomizations");
    let mut files = wasmada::cases::read::files(&bundled, &["yaml"], true).unwrap();
    files.retain(|file| file.ends_with("customizations.yaml"));
    let mut reported = Kept::new();
    for file in files {
        let spec = yaml(&fs::read_to_string(file).unwrap())["spec"].take();
        let (scripts, mut object) = (&spec["customizations"], spec["target"].clone());
        let Some(script) = scripts["statusReflection"]["luaScript"].as_str() else {
            continue;
        };
        // A field for each word of the script, with a value that it can copy or go through.
        let field = |word| (word, json!([{"active": 1}]));
        object["status"] = Value::from_iter(words(script).map(field));
        object["metadata"] = json!({"name": "one"});
        let text = |key| object[key].as_str().unwrap();
        let kind = format!("{} {}", text("apiVersion"), text("kind"));
        let answer = peer.ask(scripts, &calls::request("InterpretStatus", object));
        let status = answer.expect(&kind).expect.into_values().next().unwrap();
        reported.insert(kind, status.as_object().unwrap().keys().cloned().collect());
    }
    assert_eq!(table().1, reported);
}
