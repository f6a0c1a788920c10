//! How Karmada comes to trust the hosts, and goes on trusting them.

use std::collections::BTreeSet;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use crate::caller::Caller;
use crate::release::*;
use crate::support::kubernetes::until;
use crate::support::registry::Certificates;

fn client_config(release: &Release) -> Value {
    release.karmada.get(CONFIGURATION)["webhooks"][0]["clientConfig"].clone()
}

#[tokio::test(flavor = "multi_thread")]
async fn the_authority_and_the_certificate_are_rotated_with_no_failed_call() {
    let mut release = Release::with(json!({"extraArgs": ["--certificate-lifetime=36s"]}));
    let [leader, follower] = release.replicas().await;
    release.puppet("puppet", "one");
    let caller = Caller::start(&release, &[&leader, &follower]);
    caller.until_answered().await;
    let first = release.karmada.get(SECRET)["data"].take();

    // Both authorities, both in the other order, and the new one alone.
    caller.until_bundles(3).await;
    caller.until_answered().await;
    let now = release.karmada.get(SECRET)["data"].take();
    assert!(
        ["ca.key", "tls.key"]
            .iter()
            .all(|key| now[key] != first[key])
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn an_emptied_spoilt_or_deleted_secret_is_replaced_with_no_failed_call() {
    let mut release = Release::new();
    let [leader, follower] = release.replicas().await;
    release.puppet("puppet", "one");
    let caller = Caller::start(&release, &[&leader, &follower]);
    caller.until_answered().await;
    let data = || release.karmada.get(SECRET)["data"].clone();
    let keys = |data: &Value| BTreeSet::from_iter(data.as_object().unwrap().keys().cloned());
    assert_eq!(
        keys(&data()),
        ["ca.crt", "ca.key", "tls.crt", "tls.key"]
            .map(String::from)
            .into()
    );

    release.karmada.patch(SECRET, json!({"data": null}));
    let rotating = until("a rotation begins", data, |data| {
        data["next-ca.key"].is_string()
    });
    until(
        "Karmada is told",
        || client_config(&release),
        |config| config["caBundle"] == rotating["ca.crt"],
    );
    caller.until_answered().await;

    release
        .karmada
        .patch(SECRET, json!({"data": {"tls.key": "AAAA"}}));
    until("it is mended", data, |data| *data == rotating);
    caller.until_answered().await;

    // The host may not create it, but goes on registering under the keys that it has.
    release.karmada.run(&["delete", SECRET]);
    leader.logged("kubectl create secret generic").await;
    release.declare("widget", noop_spec("Widget"));
    release.until("widget", "Ready", "Serving");
    (release.karmada).run(&["create", "secret", "generic", "wasmada-webhook-tls"]);
    until("it is filled", data, |data| *data == rotating);
    caller.until_answered().await;
    release.pardon();
}

#[tokio::test(flavor = "multi_thread")]
async fn a_given_certificate_and_a_url_are_registered_and_no_secret_is_made() {
    let url = "https://127.0.0.1:1/interpret";
    let mut release = Release::with(json!({
        "webhook": {"tlsSecret": "issued", "url": url},
        "networkPolicy": {"urlFrom": [{"ipBlock": {"cidr": "127.0.0.0/8"}}]},
    }));
    let Certificates { ca, chain, key } = Certificates::new();
    for (name, pem) in [("ca.crt", &ca), ("tls.crt", &chain), ("tls.key", &key)] {
        release.mount(&format!("/etc/wasmada/tls/{name}"), pem);
    }
    let mut host = release.replica().await;
    release.puppet("puppet", "one");
    assert_eq!(
        client_config(&release),
        json!({"url": url, "caBundle": BASE64_STANDARD.encode(&ca)})
    );
    host.trust(&ca);
    assert_eq!(answered_by(&host).await, "one");
    assert!(release.karmada.get(SECRET).is_null());
}
