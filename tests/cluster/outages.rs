//! The loss of the leader, and of the API server.

use serde_json::json;

use crate::caller::Caller;
use crate::release::*;
use crate::support::{Host, eventually};

async fn until_reachable(host: &Host, reachable: f64) {
    let look = async || {
        (host.metric("wasmada_apiserver_reachable").await == Some(reachable)).then_some(())
    };
    eventually("the host notices the API server", look).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn when_the_leader_is_killed_the_other_serves_on_and_then_writes() {
    let mut release = Release::new();
    let [leader, follower] = release.replicas().await;
    release.puppet("puppet", "one");
    let caller = Caller::start(&release, &[&follower]);
    caller.until_answered().await;
    assert_eq!(follower.lines_with(r#""registered""#), [""; 0]);

    drop(leader);
    release.declare("widget", noop_spec("Widget"));
    release.until("widget", "Ready", "Serving");
    release.until_registered(&[PUPPET_PAIR, "example.io/v1 Widget AggregateStatus"]);
    assert!(leads(&follower).await);
    caller.until_answered().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_rolling_update_fails_no_call() {
    let mut release = Release::new();
    let [mut first, mut second] = release.replicas().await;
    release.puppet("puppet", "one");
    let caller = Caller::start(&release, &[&first, &second]);
    let third = release.replica().await;
    caller.route_to(&[&second, &third]).await;
    first.terminate();
    let fourth = release.replica().await;
    caller.route_to(&[&third, &fourth]).await;
    second.terminate();
    assert!(first.ended().await.success() && second.ended().await.success());

    release.puppet("puppet", "two");
    until_answered_by(&fourth, json!("two")).await;
    caller.until_answered().await;
}

#[tokio::test(flavor = "multi_thread")]
async fn without_the_api_server_replicas_serve_what_they_have_and_catch_up_afterwards() {
    let mut release = Release::new();
    let [first, second] = release.replicas().await;
    release.puppet("puppet", "before");
    let caller = Caller::start(&release, &[&first, &second]);
    caller.until_answered().await;

    release.servers.halt(&release.karmada);
    let mut late = release.spawn().await;
    for host in [&first, &second] {
        until_reachable(host, 0.0).await;
        eventually("nobody leads", async || (!leads(host).await).then_some(())).await;
        assert_eq!(host.get("/readyz").await.0, 200);
    }
    caller.until_answered().await;
    assert_eq!(late.get("/readyz").await.0, 503);

    release.servers.resume(&release.karmada);
    release.puppet("puppet", "after");
    late.until_ready().await;
    for host in [&first, &second, &late] {
        until_answered_by(host, json!("after")).await;
        until_reachable(host, 1.0).await;
    }
    caller.until_answered().await;
    // An API server forbids everything until it has read its roles.
    release.pardon();
}
