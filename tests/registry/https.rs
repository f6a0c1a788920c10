use std::fs;
use std::time::{Duration, Instant};

use wasmada_engine::plugin::Source;
use wasmada_fetch::{PullOptions, Remote};

use crate::fixtures::{Downloader, assert_gives, sha256};
use crate::support::assert_fails;
use crate::support::web::{Answer, Web};

async fn serving(body: &'static str) -> (Web, Downloader, String) {
    let web = Web::start(move |_| Answer::ok(body)).await;
    let (downloader, url) = (Downloader::trusting(&web.ca_file()), web.url("a.wasm"));
    (web, downloader, url)
}

#[tokio::test]
async fn a_module_must_match_its_pin() {
    let (_web, downloader, url) = serving("one").await;
    let wrong = downloader.get(&url, Some(&sha256(b"two"))).await;
    assert_fails(
        wrong,
        &format!("the module's SHA-256 is {}", sha256(b"one")),
    );
    let pin = sha256(b"one").to_uppercase();
    assert_gives(downloader.get(&url, Some(&pin)).await, b"one");
}

#[tokio::test]
async fn a_pinned_module_is_downloaded_once_and_an_unpinned_one_each_time() {
    let (web, downloader, url) = serving("one").await;
    let pin = sha256(b"one");
    assert_gives(downloader.get(&url, Some(&pin)).await, b"one");
    web.now_answers(|_| Answer::ok("two"));
    assert_gives(downloader.get(&url, Some(&pin)).await, b"one");
    assert_eq!(web.asked().len(), 1);
    assert_gives(downloader.get(&url, None).await, b"two");
}

#[tokio::test]
async fn an_unknown_authority_is_refused_with_the_way_out() {
    let (web, _, url) = serving("one").await;
    let untrusting = Downloader::with(PullOptions::default());
    assert_fails(untrusting.get(&url, None).await, "--module-ca");
    assert!(web.asked().is_empty());
}

#[tokio::test]
async fn a_file_of_authorities_reads_the_same_however_it_was_saved() {
    let (web, _, url) = serving("one").await;
    let (file, pem) = (web.ca_file(), fs::read_to_string(web.ca_file()).unwrap());
    for saved in [
        format!("\u{feff}{}", pem.replace('\n', "\r\n")),
        format!("# Ours\n\n{pem}{}", pem.trim()),
    ] {
        fs::write(&file, saved).unwrap();
        assert_gives(Downloader::trusting(&file).get(&url, None).await, b"one");
    }
    fs::write(&file, "no certificate").unwrap();
    let options = PullOptions {
        authorities: vec![file],
        ..PullOptions::default()
    };
    assert_fails(Remote::new(options), "ca.crt: it holds no PEM certificate");
}

#[tokio::test]
async fn a_passing_fault_is_retried_and_a_verdict_is_not() {
    let (web, downloader, url) = serving("").await;
    let mut answers = vec![Answer::ok("one"), Answer::Cut(100), Answer::status(503)];
    web.now_answers(move |_| answers.pop().unwrap_or(Answer::status(404)));
    assert_gives(downloader.get(&url, None).await, b"one");
    assert_fails(downloader.get(&url, None).await, "answered 404 Not Found");
    assert_eq!(web.asked().len(), 4);
}

#[tokio::test]
async fn a_server_that_asks_for_a_pause_is_left_alone_for_that_long() {
    let (web, downloader, url) = serving("").await;
    let mut first = None;
    web.now_answers(
        move |_| match first.get_or_insert_with(Instant::now).elapsed() {
            pause if pause < Duration::from_secs(2) => Answer::busy(429, "2"),
            _ => Answer::ok("one"),
        },
    );
    assert_gives(downloader.get(&url, None).await, b"one");
    assert_eq!(web.asked().len(), 2);
}

#[tokio::test]
async fn a_pause_that_does_not_fit_in_the_download_ends_it_at_once() {
    let (web, downloader, url) = serving("one").await;
    let cold = Downloader::trusting(&web.ca_file());
    downloader.get(&url, None).await.unwrap();
    web.now_answers(|_| Answer::busy(503, "120"));
    assert_fails(cold.get(&url, None).await, "it asks for a pause of 2m");
    assert_gives(downloader.get(&url, None).await, b"one");
    assert_eq!(web.asked().len(), 3);
}

#[tokio::test]
async fn the_cache_covers_an_outage_but_not_a_withdrawn_module() {
    let (web, downloader, url) = serving("one").await;
    downloader.get(&url, None).await.unwrap();
    for (status, covered) in [(503, true), (429, true), (404, false), (503, false)] {
        web.now_answers(move |_| Answer::status(status));
        assert_eq!(
            downloader.get(&url, None).await.is_ok(),
            covered,
            "{status}"
        );
    }
}

#[tokio::test]
async fn a_damaged_cache_is_a_miss_and_is_mended() {
    let (web, downloader, url) = serving("one").await;
    let pin = sha256(b"one");
    downloader.get(&url, Some(&pin)).await.unwrap();
    fs::write(downloader.cache.path().join(format!("{pin}.wasm")), "two").unwrap();
    for _ in 0..2 {
        assert_gives(downloader.get(&url, Some(&pin)).await, b"one");
    }
    assert_eq!(web.asked().len(), 2);
}

#[tokio::test]
async fn the_cache_is_held_to_its_size() {
    let web = Web::start(|asked| Answer::ok(asked.target.repeat(20_000))).await;
    let authorities = vec![web.ca_file()];
    let downloader = Downloader::with(PullOptions {
        authorities,
        cache_size: 100_000,
        ..PullOptions::default()
    });
    for name in ["a", "b", "c", "d"] {
        downloader.get(&web.url(name), None).await.unwrap();
    }
    let files = fs::read_dir(&downloader.cache).unwrap();
    let size: u64 = files
        .map(|file| file.unwrap().metadata().unwrap().len())
        .sum();
    assert!(size <= 100_000, "{size}");
    web.now_answers(|_| Answer::status(503));
    downloader.get(&web.url("d"), None).await.unwrap();
}

#[tokio::test]
async fn a_download_is_bounded_in_size_whether_or_not_that_is_declared() {
    let (web, downloader, url) = serving("").await;
    for answer in [|| Answer::Cut(1 << 40), || Answer::Endless] {
        web.now_answers(move |_| answer());
        assert_fails(downloader.get(&url, None).await, "larger than 128 MiB");
    }
    assert_eq!(web.asked().len(), 2);
}

#[tokio::test]
async fn a_download_is_bounded_in_time() {
    let web = Web::start(|_| Answer::Silence).await;
    let (authorities, timeout) = (vec![web.ca_file()], Duration::from_millis(300));
    let downloader = Downloader::with(PullOptions {
        authorities,
        timeout,
        ..PullOptions::default()
    });
    assert_fails(downloader.get(&web.url("a"), None).await, "more than 300ms");
}

#[tokio::test]
async fn redirects_are_followed_but_not_to_plain_http_nor_for_ever() {
    let (web, downloader, _) = serving("").await;
    let plain = format!("http://{}/end", web.address);
    web.now_answers(move |asked| match &*asked.target {
        "/moved" => Answer::redirect("/end"),
        "/plain" => Answer::redirect(&plain),
        "/loop" => Answer::redirect("/loop"),
        _ => Answer::ok("one"),
    });
    let get = async |path| downloader.get(&web.url(path), None).await;
    assert_gives(get("moved").await, b"one");
    assert_fails(get("plain").await, "which is not https://");
    assert_fails(get("loop").await, "redirected more than 10 times");
}

#[tokio::test]
async fn the_secret_parts_of_a_url_stay_out_of_messages() {
    let (web, downloader, _) = serving("").await;
    let url = format!(
        "https://me:hunter2@{}/a.wasm?signature=hunter2",
        web.address
    );
    for answer in [|| Answer::status(403), || Answer::Cut(100)] {
        web.now_answers(move |_| answer());
        let message = format!("{:#}", downloader.get(&url, None).await.err().unwrap());
        assert!(
            message.contains("/a.wasm") && !message.contains("hunter2"),
            "{message}"
        );
    }
}

#[test]
fn a_malformed_source_is_refused_with_the_right_form() {
    for (module, text) in [
        ("http://r.example/a.wasm", "use https://"),
        ("https://", "the URL is not valid"),
        ("oci://r.example/Upper:1", "lower-case"),
        ("oci://r.example/a@sha256:abc", "@sha256:DIGEST"),
        ("oci://plugins/a:1", "names no registry"),
        ("oci://a:1", "names no registry"),
        ("configmap://ns/name", "NAMESPACE/NAME/KEY"),
        ("configmap://ns/../key", "NAMESPACE/NAME/KEY"),
        ("./a.wasm", "only in a plugin folder"),
    ] {
        assert_fails(Source::parse(module, None), text);
    }
}
