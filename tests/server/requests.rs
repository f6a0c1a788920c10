//! Requests that are wrong, too large or too slow.

use futures::future::join_all;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

use crate::fixtures::{Folder, about, answered_by, puppet_host};
use crate::support::{Host, calls};

const LIMIT: usize = 16 << 20;

/// A sound request, with this JSON somewhere in its object.
fn filled(json: &str) -> String {
    calls::body(&about("Retain", json!({}))).replacen(
        r#""spec":{}"#,
        &format!(r#""spec":{{"fill":{json}}}"#),
        1,
    )
}

fn of_size(size: usize) -> String {
    filled(&format!("{:?}", "x".repeat(size - filled("\"\"").len())))
}

async fn outcome(host: &Host, body: impl Into<reqwest::Body>) -> (u16, String) {
    let response = host.post(body).await;
    (response.status().as_u16(), response.text().await.unwrap())
}

#[tokio::test]
async fn a_body_that_cannot_be_answered_is_refused_with_the_cause() {
    let (host, _folder) = puppet_host(json!({})).await;
    let nested = |depth| filled(&("[".repeat(depth) + &"]".repeat(depth)));
    for (body, status, cause) in [
        (Vec::new(), 400, "the JSON ends too early"),
        (b"{\"a\": \xff}".to_vec(), 400, "it is not UTF-8"),
        (b"{} {}".to_vec(), 400, "malformed at byte 3"),
        (b"[]".to_vec(), 400, "is a list, not a map"),
        (
            br#"{"request": {}}"#.to_vec(),
            400,
            "request.uid is missing",
        ),
        (nested(1_000_000).into(), 400, "nests deeper than 256"),
        (nested(250).into(), 200, r#""successful":true"#),
        (
            filled(&format!("{:?}", vec![0; 1_000_001])).into(),
            400,
            "over 1000000 items",
        ),
        (of_size(LIMIT + 1).into(), 413, "larger than 16 MiB"),
    ] {
        let (code, text) = outcome(&host, body).await;
        assert!(code == status && text.contains(cause), "{code} {text}");
    }
    let get = host.client.get(&host.url).send().await.unwrap();
    assert_eq!(
        (get.status().as_u16(), &get.headers()["allow"]),
        (405, &"POST".parse().unwrap())
    );
    assert_eq!(
        host.client
            .post(host.url.clone() + "/x")
            .send()
            .await
            .unwrap()
            .status(),
        404
    );
}

#[tokio::test]
async fn a_body_of_the_stated_size_is_answered_under_the_default_memory_limit() {
    let (host, _folder) = puppet_host(json!({"config": {"tag": "t"}})).await;
    let (code, text) = outcome(&host, of_size(LIMIT)).await;
    assert!(
        code == 200 && text.contains(r#""successful":true"#),
        "{code} {text}"
    );
}

#[tokio::test]
async fn a_request_with_a_uid_is_told_what_else_is_wrong() {
    let (host, _folder) = puppet_host(json!({})).await;
    for (operation, change, cause) in [
        (
            "InterpretHealth",
            json!({"operation": "Prune"}),
            "the operation Prune is not one of",
        ),
        (
            "InterpretHealth",
            json!({"object": null}),
            "request.object is missing",
        ),
        (
            "InterpretHealth",
            json!({"object": "secret"}),
            "request.object is a string, not a map",
        ),
        (
            "InterpretHealth",
            json!({"kind": {"kind": null}}),
            "request.kind.kind is missing",
        ),
        (
            "Retain",
            json!({"observedObject": null}),
            "request.observedObject is missing",
        ),
        (
            "ReviseReplica",
            json!({"replicas": -1}),
            "request.replicas is not a count",
        ),
        (
            "AggregateStatus",
            json!({"aggregatedStatus": vec![json!({}); 50_001]}),
            "has over 50000 members",
        ),
        (
            "AggregateStatus",
            json!({"aggregatedStatus": [1]}),
            "aggregatedStatus[0] is a number, not a map",
        ),
    ] {
        let mut request = about(operation, json!({}));
        json_patch::merge(&mut request, &change);
        let message = host.failure(&request).await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn an_object_without_metadata_is_answered() {
    let (host, _folder) = puppet_host(json!({})).await;
    let request = calls::request(
        "Retain",
        json!({"apiVersion": "example.io/v1", "kind": "Puppet"}),
    );
    assert_eq!(
        calls::patched(&request, &host.call(&request).await)["spec"],
        json!({"trail": "puppet"})
    );
}

#[tokio::test]
async fn an_objects_contents_are_never_logged() {
    let (host, _folder) = puppet_host(json!({})).await;
    host.post(filled(r#""hunter2" oops"#)).await;
    let message = host
        .failure(&about("InterpretReplica", json!({"replicas": "hunter2"})))
        .await;
    host.logged(&message).await;
    assert_eq!(host.lines_with("hunter2"), [""; 0]);
}

/// Sends bytes, and returns all that comes back until the host hangs up.
async fn raw(host: &Host, bytes: &[u8]) -> String {
    let address = host.url.split('/').nth(2).unwrap();
    let mut stream = TcpStream::connect(address).await.unwrap();
    let mut reply = Vec::new();
    _ = stream.write_all(bytes).await;
    _ = stream.read_to_end(&mut reply).await;
    String::from_utf8_lossy(&reply).into()
}

fn head(length: usize) -> String {
    format!("POST /interpret HTTP/1.1\r\nHost: h\r\nContent-Length: {length}\r\n\r\n")
}

#[tokio::test]
async fn stalled_clients_are_cut_off_and_hold_little_while_others_are_served() {
    let folder = Folder::new();
    let mut command = Host::command();
    command
        .args(["--plain-http", "--listen=127.0.0.1:0", "--plugins"])
        .arg(folder.puppet("p", json!({})).as_ref());
    let mut host = Host::spawn(&mut command).await;
    host.until_ready().await;

    let nearly_all = head(LIMIT) + &" ".repeat(15 << 20);
    let endless = format!(
        "POST /interpret HTTP/1.1\r\nHost: h\r\nConnection: close\r\nTransfer-Encoding: chunked\r\n\r\n1100000\r\n{}",
        " ".repeat(17 << 20)
    );
    assert!(
        raw(&host, endless.as_bytes())
            .await
            .starts_with("HTTP/1.1 413")
    );
    let promise = head(LIMIT);
    let (silent, headless, promising, large, served) = tokio::join!(
        raw(&host, b""),
        raw(&host, b"POST /interpret HTTP/1.1\r\nHo"),
        join_all((0..100).map(|_| raw(&host, promise.as_bytes()))),
        join_all((0..40).map(|_| raw(&host, nearly_all.as_bytes()))),
        join_all((0..20).map(|_| answered_by(&host))),
    );
    assert_eq!([silent, headless], ["", ""]);
    assert!(
        promising
            .iter()
            .all(|reply| reply.starts_with("HTTP/1.1 408"))
    );
    assert!(large.iter().any(|reply| reply.starts_with("HTTP/1.1 429")));
    assert_eq!(served, vec![Value::from("p"); 20]);
    // Together the clients sent 600 MiB.
    let peak = host.memory("VmHWM");
    assert!(peak < 500 << 20, "the host held {peak} bytes");
}
