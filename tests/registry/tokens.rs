//! A stand-in for a hosted registry: a token service in front, and the blobs on another server.

use serde_json::json;
use wasmada::remote::Options;

use crate::fixtures::{Downloader, assert_gives, sha256};
use crate::support::assert_fails;
use crate::support::web::{Answer, Web};

/// `a:b`
const BASIC: &str = "Basic YTpi";

struct Hosted {
    registry: Web,
    storage: Web,
    downloader: Downloader,
}

impl Hosted {
    async fn start() -> Self {
        let storage = Web::start(|asked| match &*asked.target {
            "/first" => Answer::redirect("/second"),
            _ => Answer::ok("one"),
        });
        let (storage, registry) = (storage.await, Web::start(|_| Answer::Silence).await);
        let (realm, blob) = (registry.url("token"), storage.url("first"));
        let digest = format!("sha256:{}", sha256(b"one"));
        let manifest =
            json!({"layers": [{"mediaType": "application/wasm", "digest": digest, "size": 3}]});
        registry.now_answers(
            move |asked| match (&*asked.target, asked.authorization.as_deref()) {
                ("/token?scope=repository%3Ateam%2Fa%3Apull&service=x%2C+y", Some(BASIC)) => {
                    Answer::ok(r#"{"token": "pass"}"#)
                }
                ("/token", None) if asked.body.ends_with("&refresh_token=lasting") => {
                    Answer::ok(r#"{"access_token": "pass"}"#)
                }
                ("/v2/team/a/manifests/1", Some("Bearer pass")) => Answer::ok(manifest.to_string()),
                ("/v2/team/a/manifests/huge", Some("Bearer pass")) => Answer::Endless,
                (_, Some("Bearer pass")) => Answer::redirect(&blob),
                _ => {
                    let challenge =
                        format!("www-authenticate: Bearer service=\"x, y\",realm=\"{realm}\"\r\n");
                    Answer::Whole(401, challenge, Vec::new())
                }
            },
        );
        let authorities = vec![registry.ca_file(), storage.ca_file()];
        let downloader = Downloader::with(Options {
            authorities,
            ..Options::default()
        });
        Self {
            registry,
            storage,
            downloader,
        }
    }

    async fn pull(
        &self,
        tag: &str,
        entry: serde_json::Value,
    ) -> anyhow::Result<wasmada::plugin::Module> {
        let address = &self.registry.address;
        let secret = json!({"auths": {address: entry}}).to_string();
        let module = format!("oci://{address}/team/a:{tag}");
        self.downloader.get_with(&secret, &module).await
    }
}

#[tokio::test]
async fn a_password_buys_a_token_that_no_other_server_sees() {
    let hosted = Hosted::start().await;
    assert_gives(hosted.pull("1", json!({"auth": "YTpi"})).await, b"one");
    let seen = hosted
        .storage
        .asked()
        .into_iter()
        .map(|asked| asked.authorization);
    assert_eq!(seen.collect::<Vec<_>>(), [None, None]);
}

#[tokio::test]
async fn an_identity_token_buys_one_too() {
    let hosted = Hosted::start().await;
    assert_gives(
        hosted.pull("1", json!({"identitytoken": "lasting"})).await,
        b"one",
    );
}

#[tokio::test]
async fn the_token_services_refusal_is_the_registrys() {
    let refused = Hosted::start()
        .await
        .pull("1", json!({"auth": "YTpj"}))
        .await;
    assert_fails(refused, "401 Unauthorized: check the pull secret");
}

#[tokio::test]
async fn a_manifest_is_bounded_in_size() {
    let endless = Hosted::start()
        .await
        .pull("huge", json!({"auth": "YTpi"}))
        .await;
    assert_fails(endless, "larger than 4 MiB");
}

#[tokio::test]
async fn a_password_is_not_sent_to_a_token_service_without_tls() {
    let hosted = Hosted::start().await;
    let challenge = format!(
        "www-authenticate: Bearer realm=\"http://{}/\"\r\n",
        hosted.storage.address
    );
    (hosted.registry).now_answers(move |_| Answer::Whole(401, challenge.clone(), Vec::new()));
    assert_fails(
        hosted.pull("1", json!({"auth": "YTpi"})).await,
        "which is not https://",
    );
}
