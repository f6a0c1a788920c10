use std::fs;

use serde_json::json;
use wasmada_fetch::{Login, PullOptions};

use crate::fixtures::{Downloader, assert_gives, sha256};
use crate::support::assert_fails;
use crate::support::registry::{PASSWORD, Registry, USER};

async fn private_module() -> (Registry, Downloader, String, String) {
    let registry = Registry::private().await;
    let digest = registry.push("team/a:1", b"one");
    let downloader = Downloader::trusting(&registry.ca_file());
    let tag = registry.reference("team/a:1");
    let pinned = registry.reference(&format!("team/a@{digest}"));
    (registry, downloader, tag, pinned)
}

#[tokio::test]
async fn a_tag_follows_the_registry_while_a_digest_or_a_pin_does_not() {
    let (registry, downloader, tag, pinned) = private_module().await;
    let (secret, pin) = (registry.docker_config(), sha256(b"one"));
    let login = Login::Secret(secret.as_bytes());
    let first = downloader.get_with(&secret, &tag).await.unwrap();
    assert_eq!(
        (&first.digest, first.pinned.as_ref()),
        (&pin, Some(&pinned))
    );

    registry.push("team/a:1", b"two");
    let held = downloader.get_as(login, &tag, Some(&pin)).await.unwrap();
    assert_eq!((held.digest, held.pinned), (first.digest, first.pinned));
    assert_gives(downloader.get_with(&secret, &tag).await, b"two");

    let cold = Downloader::trusting(&registry.ca_file());
    assert_fails(
        cold.get_as(login, &tag, Some(&pin)).await,
        "but spec.sha256 is",
    );
    assert_gives(
        cold.get_with(&secret, &pinned.replace('@', ":1@")).await,
        b"one",
    );
}

#[tokio::test]
async fn a_refusal_says_what_is_wrong_with_the_login() {
    let (registry, downloader, tag, _) = private_module().await;
    assert_fails(downloader.get(&tag, None).await, "needs spec.pullSecret");
    for (secret, text) in [
        (&*registry.docker_config_with("wrong"), "401 Unauthorized"),
        (
            r#"{"auths": {"other.example": {"auth": "YTpi"}}}"#,
            "has no entry for 127.0.0.1:",
        ),
        (r#"{"auths": {}, "credsStore": "any"}"#, "has no entry for"),
        ("", "not JSON with an `auths` map"),
    ] {
        assert_fails(downloader.get_with(secret, &tag).await, text);
    }
    let missing = registry.reference("team/a:2");
    let missing = downloader
        .get_with(&registry.docker_config(), &missing)
        .await;
    assert_fails(missing, "404 Not Found (\"manifest unknown\")");
}

#[tokio::test]
async fn a_pull_secret_reads_the_same_however_it_was_written() {
    let (registry, downloader, tag, _) = private_module().await;
    let key = format!("https://{}/", registry.address);
    let spelled_out = json!({"auths": {key: {"username": USER, "password": PASSWORD, "auth": ""}}});
    let secret = format!("\u{feff}{spelled_out:#}\n").replace('\n', "\r\n");
    assert_gives(downloader.get_with(&secret, &tag).await, b"one");
}

#[tokio::test]
async fn a_cached_private_module_goes_only_to_the_login_that_pulled_it() {
    let (mut registry, downloader, tag, pinned) = private_module().await;
    let (secret, wrong) = (
        registry.docker_config(),
        registry.docker_config_with("wrong"),
    );
    let pin = sha256(b"one");
    downloader.get_with(&secret, &tag).await.unwrap();
    for cause in ["401 Unauthorized", "the connection to"] {
        for login in [Login::Anonymous, Login::Secret(wrong.as_bytes())] {
            assert_fails(downloader.get_as(login, &pinned, Some(&pin)).await, cause);
        }
        registry.stop();
    }
    for module in [&tag, &pinned] {
        let cached = downloader.get_with(&secret, module).await.unwrap();
        assert_eq!(
            (&cached.digest, cached.pinned.as_ref()),
            (&pin, Some(&pinned))
        );
    }
}

#[tokio::test]
async fn a_revoked_login_loses_what_was_cached_for_it() {
    let (mut registry, downloader, tag, pinned) = private_module().await;
    let secret = registry.docker_config();
    downloader.get_with(&secret, &tag).await.unwrap();
    registry.stop();
    registry.admit("successor");
    registry.start().await;
    assert_fails(downloader.get_with(&secret, &tag).await, "401 Unauthorized");
    registry.stop();
    assert_fails(
        downloader.get_with(&secret, &pinned).await,
        "the connection to",
    );
}

#[tokio::test]
async fn a_layer_is_downloaded_once() {
    let (registry, downloader, tag, pinned) = private_module().await;
    let downloads = || registry.log().matches("\"GET /v2/team/a/blobs/").count();
    for module in [&tag, &pinned, &tag] {
        (downloader.get_with(&registry.docker_config(), module).await).unwrap();
    }
    assert_eq!(downloads(), 1);
}

#[tokio::test]
async fn what_does_not_match_its_digest_is_refused() {
    let (registry, downloader, tag, pinned) = private_module().await;
    let secret = registry.docker_config();
    fs::write(registry.blob_file(&sha256(b"one")), "two").unwrap();
    assert_fails(
        downloader.get_with(&secret, &tag).await,
        "sent a layer with the digest",
    );
    let manifest = registry.blob_file(pinned.split_once('@').unwrap().1);
    let swapped =
        (fs::read_to_string(&manifest).unwrap()).replace(&sha256(b"one"), &sha256(b"two"));
    fs::write(manifest, swapped).unwrap();
    assert_fails(
        downloader.get_with(&secret, &pinned).await,
        "sent a manifest with the digest",
    );
}

#[tokio::test]
async fn the_module_is_found_in_each_layout_that_oras_makes_and_never_guessed() {
    let (registry, folder) = (Registry::open().await, tempfile::tempdir().unwrap());
    let downloader = Downloader::with(PullOptions::default());
    for (name, text) in [
        ("a.wasm", "one"),
        ("b.wasm", "two"),
        ("plugin", "one"),
        ("README", "3"),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let pull = async |files: &[&str]| {
        registry.oras(folder.path(), "push", "a:latest", files);
        downloader.get(&registry.reference("a"), None).await
    };
    for files in [
        &["a.wasm"][..],
        &["plugin"],
        &["README", "a.wasm"],
        &["b.wasm", "plugin:application/wasm"],
        &[
            "README",
            "plugin:application/vnd.wasm.content.layer.v1+wasm",
        ],
    ] {
        assert_gives(pull(files).await, b"one");
    }
    for files in [["a.wasm", "b.wasm"], ["README", "plugin"]] {
        assert_fails(pull(&files).await, "exactly one Wasm layer");
    }
}

#[tokio::test]
async fn an_index_leads_to_its_entry_for_wasm() {
    let (registry, folder) = (Registry::open().await, tempfile::tempdir().unwrap());
    let entry = |architecture: &str| {
        let digest = registry.push("a:part", architecture.as_bytes());
        json!({
            "mediaType": "application/vnd.oci.image.manifest.v1+json",
            "size": registry.blob_file(&digest).metadata().unwrap().len(),
            "digest": digest,
            "platform": {"architecture": architecture, "os": "any"},
        })
    };
    let index = json!({
        "schemaVersion": 2,
        "mediaType": "application/vnd.oci.image.index.v1+json",
        "manifests": [entry("amd64"), entry("wasm")],
    });
    fs::write(folder.path().join("index.json"), index.to_string()).unwrap();
    registry.oras(folder.path(), "manifest push", "a:1", &["index.json"]);
    let downloader = Downloader::with(PullOptions::default());
    assert_gives(
        downloader.get(&registry.reference("a:1"), None).await,
        b"wasm",
    );
}

#[tokio::test]
async fn an_untrusted_certificate_on_loopback_is_no_reason_to_try_plain_http() {
    let (registry, _, tag, _) = private_module().await;
    let untrusting = Downloader::with(PullOptions::default());
    assert_fails(
        untrusting.get_with(&registry.docker_config(), &tag).await,
        "is not trusted",
    );
}
