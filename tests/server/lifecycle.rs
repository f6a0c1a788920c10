//! Starting, certificates, and stopping.

use std::cell::Cell;

use futures::future::join_all;
use serde_json::json;

use crate::fixtures::{Folder, about, answered_by};
use crate::support::{self, Host, eventually};

#[tokio::test]
async fn a_given_certificate_is_reloaded_and_a_mismatched_pair_is_not() {
    let folder = Folder::new();
    let [first, second] =
        [(); 2].map(|()| rcgen::generate_simple_self_signed(["127.0.0.1".into()]).unwrap());
    folder
        .write("tls.crt", first.cert.pem())
        .write("tls.key", first.signing_key.serialize_pem());
    let (certificate, key) = (folder.path("tls.crt"), folder.path("tls.key"));
    let flags = [
        "--tls-cert",
        certificate.to_str().unwrap(),
        "--tls-key",
        key.to_str().unwrap(),
    ];
    let mut host = Host::serve_with(folder.puppet("p", json!({})), &flags).await;

    folder.write("tls.crt", second.cert.pem().replace('\n', "\r\n"));
    host.logged("the key does not fit the certificate").await;
    host.trust(&first.cert.pem());
    assert_eq!(answered_by(&host).await, "p");

    folder.write("tls.key", second.signing_key.serialize_pem());
    host.logged("certificate reloaded").await;
    host.trust(&second.cert.pem());
    assert_eq!(answered_by(&host).await, "p");
}

#[tokio::test]
async fn a_host_that_is_loading_is_alive_but_not_ready() {
    let folder = Folder::new();
    folder.puppet("slow", json!({"config": {"do": "sleep"}}));
    let mut command = Host::command();
    let host = Host::spawn(
        command
            .args(["--listen=127.0.0.1:0", "--plugins"])
            .arg(folder.as_ref()),
    )
    .await;
    assert_eq!(host.get("/healthz").await.0, 200);
    assert_eq!(host.get("/readyz").await, (503, "loading plugins\n".into()));
}

#[tokio::test]
async fn a_stop_lets_calls_finish() {
    let folder = Folder::new();
    let mut host = Host::serve_with(folder.puppet("p", json!({})), &["--shutdown-delay=2s"]).await;
    host.terminate();
    eventually("it is not ready", async || {
        (host.get("/readyz").await.0 == 503).then_some(())
    })
    .await;
    // This call begins during the delay and ends after it.
    tokio::time::sleep(std::time::Duration::from_millis(700)).await;
    assert_eq!(
        host.call(&about("InterpretHealth", json!({"do": "hoard"})))
            .await["healthy"],
        true
    );
    assert!(host.ended().await.success());
}

#[tokio::test]
async fn a_stop_loses_no_call_of_a_busy_connection() {
    for delay in ["--shutdown-delay=0s", "--shutdown-delay=1s"] {
        let folder = Folder::new();
        let mut host = Host::serve_with(folder.puppet("p", json!({})), &[delay]).await;
        let body = support::calls::body(&about("InterpretHealth", json!({})));
        let answers = Cell::new(0);
        let call_until_refused = async || {
            loop {
                match host.client.post(&host.url).body(body.clone()).send().await {
                    Ok(response) => _ = response.bytes().await.unwrap(),
                    Err(error) => return assert!(error.is_connect(), "{error:?}"),
                }
                if answers.replace(answers.get() + 1) == 200 {
                    host.terminate();
                }
            }
        };
        join_all((0..16).map(|_| call_until_refused())).await;
        assert!(host.ended().await.success());
    }
}

#[tokio::test]
async fn a_host_that_is_stopping_asks_for_connections_to_be_closed() {
    let folder = Folder::new();
    let host = Host::serve_with(folder.puppet("p", json!({})), &["--shutdown-delay=1h"]).await;
    let body = support::calls::body(&about("InterpretHealth", json!({})));
    assert_eq!(
        host.post(body.clone()).await.headers().get("connection"),
        None
    );
    host.terminate();
    let stopping = async || (host.get("/readyz").await.0 == 503).then_some(());
    eventually("it is stopping", stopping).await;
    assert_eq!(host.post(body).await.headers()["connection"], "close");
}

#[test]
fn a_folder_that_is_not_there_is_an_error() {
    let output = support::wasmada()
        .args(["serve", "--plugins", "no/such/folder"])
        .output()
        .unwrap();
    assert!(!output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("cannot read no/such/folder"));
}
