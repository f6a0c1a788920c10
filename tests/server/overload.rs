//! More calls than can run at once.

use futures::StreamExt;
use futures::future::join_all;
use futures::stream::FuturesUnordered;
use serde_json::{Value, json};

use crate::fixtures::{Folder, about, about_kind, answered_by, puppet_host};
use crate::support::{Host, calls};

#[tokio::test]
async fn a_call_is_not_charged_for_the_calls_beside_it() {
    // One call takes about a tenth of the default limit.
    let (host, _folder) = puppet_host(json!({"limits": null})).await;
    let body = calls::body(&about("InterpretHealth", json!({"do": "work"})));
    let mut answered = 0;
    for response in join_all((0..16).map(|_| host.post(body.clone()))).await {
        if response.status() != 429 {
            let answer: Value = response.json().await.unwrap();
            assert_eq!(answer["response"]["healthy"], true, "{answer}");
            answered += 1;
        }
    }
    assert!(answered > 0);
}

#[tokio::test]
async fn slow_plugins_leave_instances_for_a_quick_one() {
    let folder = Folder::new();
    let kinds = Vec::from_iter((0..9).map(|index| format!("Slow{index}")));
    for kind in &kinds {
        let targets = json!([{"apiVersion": "*", "kind": kind}]);
        folder.puppet(&kind.to_lowercase(), json!({"targets": targets}));
    }
    let host = Host::serve(folder.puppet("quick", json!({}))).await;
    let sleep = |kind| calls::body(&about_kind(kind, "InterpretHealth", json!({"do": "sleep"})));
    let bodies = kinds.iter().flat_map(|kind| vec![sleep(kind); 16]);
    let mut sleeping = FuturesUnordered::from_iter(bodies.map(|body| host.post(body)));
    // With this many turned away, the rest may hold every instance that there is.
    for _ in 128..sleeping.len() {
        assert_eq!(sleeping.next().await.unwrap().status(), 429);
    }
    for _ in 0..10 {
        assert_eq!(answered_by(&host).await, "quick");
    }
}

#[tokio::test]
async fn configuring_anew_is_not_charged_to_the_call() {
    let spec = json!({"config": {"do": "print nap"}, "limits": {"timeout": "200ms"}});
    let (host, _folder) = puppet_host(spec).await;
    host.logged("no snapshot").await;
    assert_eq!(answered_by(&host).await, "puppet");
    let message = (host.failure(&about("InterpretHealth", json!({"do": "nap"})))).await;
    assert!(message.contains("time limit of 200ms"), "{message}");
}
