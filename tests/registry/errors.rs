//! What a failed download tells its caller about asking again.

use std::time::Duration;

use serde_json::json;
use wasmada_engine::plugin::source::PinMismatch;
use wasmada_fetch::{Error, PullOptions};

use crate::fixtures::{Downloader, sha256};
use crate::support::web::{Answer, Web};

/// Whether a download's failure is permanent, its pause in seconds, and the requests that it took.
async fn failure(web: &Web, downloader: &Downloader, module: &str) -> (bool, Option<u64>, usize) {
    let before = web.asked().len();
    let error = downloader.get(module, None).await.err().unwrap();
    let error: &Error = error.downcast_ref().unwrap();
    let pause = error.retry_after().map(|pause| pause.as_secs());
    (error.is_permanent(), pause, web.asked().len() - before)
}

#[tokio::test]
async fn a_verdict_is_permanent_and_asked_for_once_while_an_outage_is_neither() {
    let web = Web::start(|_| Answer::Silence).await;
    let downloader = Downloader::trusting(&web.ca_file());
    for module in [web.url("a"), format!("oci://{}/a:1", web.address)] {
        for status in [400, 401, 403, 404, 410] {
            web.now_answers(move |_| Answer::status(status));
            assert_eq!(failure(&web, &downloader, &module).await, (true, None, 1));
        }
        for status in [408, 429, 502] {
            web.now_answers(move |_| Answer::status(status));
            assert_eq!(failure(&web, &downloader, &module).await, (false, None, 3));
        }
    }
}

#[tokio::test]
async fn a_wrong_or_oversized_artifact_is_permanent() {
    let web = Web::start(|_| Answer::Silence).await;
    let downloader = Downloader::trusting(&web.ca_file());
    let module = format!("oci://{}/a:1", web.address);
    for (media_type, size, status, requests) in [
        ("application/vnd.oci.image.layer.v1.tar", 3, 200, 1),
        ("application/wasm", 1 << 30, 200, 1),
        ("application/wasm", 3, 200, 2),
        ("application/wasm", 3, 403, 2),
    ] {
        let digest = format!("sha256:{}", sha256(b"one"));
        let layer = json!({"mediaType": media_type, "digest": digest, "size": size});
        web.now_answers(move |asked| match asked.target.contains("/manifests/") {
            true => Answer::ok(json!({"layers": [layer]}).to_string()),
            false => Answer::Whole(status, String::new(), "two".into()),
        });
        let found = failure(&web, &downloader, &module).await;
        assert_eq!(found, (true, None, requests));
    }
}

#[tokio::test]
async fn a_wrong_pin_is_permanent_and_still_known_as_that() {
    let web = Web::start(|_| Answer::ok("two")).await;
    let (downloader, pin) = (Downloader::trusting(&web.ca_file()), sha256(b"one"));
    let error = downloader
        .get(&web.url("a"), Some(&pin))
        .await
        .err()
        .unwrap();
    assert!(error.is::<PinMismatch>());
    assert!(error.downcast_ref().is_some_and(Error::is_permanent));
}

#[tokio::test]
async fn an_unknown_authority_is_permanent_and_a_timeout_is_not() {
    let web = Web::start(|_| Answer::Silence).await;
    let untrusting = Downloader::with(PullOptions::default());
    assert!(failure(&web, &untrusting, &web.url("a")).await.0);
    let impatient = Downloader::with(PullOptions {
        authorities: vec![web.ca_file()],
        timeout: Duration::from_millis(100),
        ..PullOptions::default()
    });
    assert!(!failure(&web, &impatient, &web.url("a")).await.0);
}

#[tokio::test]
async fn retry_after_is_read_as_seconds_or_by_the_servers_clock_and_is_bounded() {
    const NOW: &str = "\r\ndate: Sun, 06 Nov 1994 08:00:00 GMT";
    let web = Web::start(|_| Answer::Silence).await;
    let downloader = Downloader::trusting(&web.ca_file());
    let module = format!("oci://{}/a:1", web.address);
    for (header, clock, pause, requests) in [
        ("120", "", Some(120), 1),
        ("86400", "", Some(900), 1),
        ("99999999999999999999999", "", Some(900), 1),
        ("Sun, 06 Nov 1994 08:05:00 GMT", NOW, Some(300), 1),
        ("Sunday, 06-Nov-94 08:05:00 GMT", NOW, Some(300), 1),
        ("Fri, 31 Dec 9999 23:59:59 GMT", "", Some(900), 1),
        ("Sun, 06 Nov 1994 08:05:00 GMT", "", Some(0), 3),
        ("-5", "", None, 3),
        ("", "", None, 3),
    ] {
        web.now_answers(move |_| Answer::busy(429, &format!("{header}{clock}")));
        let found = failure(&web, &downloader, &module).await;
        assert_eq!(found, (false, pause, requests), "{header}");
    }
}
