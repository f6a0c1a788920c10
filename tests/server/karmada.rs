//! Calls that Karmada really made, and answers that its Lua really gave.

use std::fs;

use serde_json::Value;

use crate::fixtures::Folder;
use crate::support::{self, Host, calls, path};

#[tokio::test]
async fn the_wildcard_no_op_keeps_every_status() {
    let scenario = path("tests/data/scenarios/keep-status");
    Host::serve(&scenario)
        .await
        .passes(calls::read(scenario.join("calls.jsonl")))
        .await;
}

#[tokio::test]
async fn each_recorded_request_gets_a_well_formed_answer() {
    let host = Host::serve(path("tests/data/scenarios/keep-status")).await;
    let files: Vec<_> = fs::read_dir(path("tests/data/requests")).unwrap().collect();
    assert_eq!(files.len(), 25);
    for file in files {
        let body = fs::read(file.unwrap().path()).unwrap();
        let sent: Value = serde_json::from_slice(&body).unwrap();
        let answer: Value = host.post(body).await.json().await.unwrap();
        let (request, response) = (&sent["request"], &answer["response"]);
        assert_eq!(
            [&answer["apiVersion"], &answer["kind"]],
            [&sent["apiVersion"], &sent["kind"]]
        );
        assert_eq!(response["uid"], request["uid"]);
        let served = request["operation"] == "AggregateStatus";
        assert_eq!(response["successful"], served);
        assert_eq!(response["status"]["message"].is_string(), !served);
    }
}

#[tokio::test]
async fn a_module_copied_into_a_running_hosts_folder_answers_as_karmadas_lua_does() {
    let folder = Folder::new();
    let host = Host::serve(&folder).await;
    fs::copy(support::catalog("kruise"), folder.path("kruise.wasm")).unwrap();
    host.logged(r#""loaded""#).await;

    let published = support::shared("karmada/calls.jsonl")
        .map(calls::read)
        .unwrap_or_default();
    let all = calls::read(path("tests/data/workloads.jsonl"))
        .into_iter()
        .chain(published);
    host.passes(all.filter(|call| call.request["kind"]["kind"] == "CloneSet"))
        .await;
}
