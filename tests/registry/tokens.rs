//! A stand-in for a hosted registry: a token service in front, and the blobs on another server.

use serde_json::json;
use wasmada_fetch::{PullOptions, Url};

use crate::fixtures::{Downloader, assert_gives, sha256};
use crate::support::web::{Answer, Asked, Web};
use crate::support::{self, assert_fails, run};

/// `a:b`
const BASIC: &str = "Basic YTpi";

fn manifest(module: &[u8]) -> Answer {
    let (digest, size) = (format!("sha256:{}", sha256(module)), module.len());
    let layer = json!({"mediaType": "application/wasm", "digest": digest, "size": size});
    Answer::ok(json!({"layers": [layer]}).to_string())
}

/// The `scope` parameters of a request for a token, in its query or its form.
fn scopes(asked: &Asked) -> Vec<String> {
    let query = (asked.target.split_once('?')).map_or(&*asked.body, |(_, query)| query);
    let url = Url::parse(&format!("form:?{query}")).unwrap();
    let scopes = url.query_pairs().filter(|(name, _)| name == "scope");
    scopes.map(|(_, scope)| scope.into()).collect()
}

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
        registry.now_answers(
            move |asked| match (&*asked.target, asked.authorization.as_deref()) {
                ("/token?scope=repository%3Ateam%2Fa%3Apull&service=x%2C+y", Some(BASIC)) => {
                    Answer::ok(r#"{"token": "pass"}"#)
                }
                ("/token", None) if asked.body.ends_with("&refresh_token=lasting") => {
                    Answer::ok(r#"{"access_token": "pass"}"#)
                }
                ("/v2/team/a/manifests/1", Some("Bearer pass")) => manifest(b"one"),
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
        let downloader = Downloader::with(PullOptions {
            authorities,
            ..PullOptions::default()
        });
        Self {
            registry,
            storage,
            downloader,
        }
    }

    /// Challenges with a scope, gives a token to anyone, and leaves the rest to `admitted`.
    fn names_scope(&self, scope: &str, mut admitted: impl FnMut(&str) -> Answer + Send + 'static) {
        let realm = self.registry.url("token");
        let challenge = format!("www-authenticate: Bearer realm=\"{realm}\",scope=\"{scope}\"\r\n");
        self.registry
            .now_answers(move |asked| match asked.authorization.as_deref() {
                _ if asked.target.starts_with("/token") => Answer::ok(r#"{"token": "pass"}"#),
                Some("Bearer pass") => admitted(&asked.target),
                _ => Answer::Whole(401, challenge.clone(), Vec::new()),
            });
    }

    fn last_scopes(&self) -> Vec<String> {
        let all = self.registry.asked();
        let last = all.iter().rfind(|asked| asked.target.starts_with("/token"));
        scopes(last.unwrap())
    }

    fn push(&self) -> anyhow::Result<(String, String)> {
        let (mut command, no_login) = (support::wasmada(), tempfile::tempdir().unwrap());
        command.env("DOCKER_CONFIG", no_login.path()).arg("push");
        for web in [&self.registry, &self.storage] {
            command.arg("--module-ca").arg(web.ca_file());
        }
        let place = format!("{}/team/a:1", self.registry.address);
        run(command.arg(support::puppet()).arg(place))
    }

    async fn pull(
        &self,
        tag: &str,
        entry: serde_json::Value,
    ) -> anyhow::Result<wasmada_engine::plugin::Module> {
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

#[tokio::test]
async fn a_token_is_asked_for_each_scope_that_the_challenge_names() {
    const OURS: &str = "repository:team/a:pull";
    const MIRROR: &str = "repository:mirror/team/a:pull";
    let hosted = Hosted::start().await;
    for (named, wanted) in [
        (OURS, &[OURS][..]),
        ("", &[OURS]),
        (MIRROR, &[MIRROR, OURS]),
        (&format!("{OURS} aws {MIRROR}"), &["aws", MIRROR, OURS]),
    ] {
        hosted.names_scope(named, |target| match target.contains("/manifests/") {
            true => manifest(b"one"),
            false => Answer::ok("one"),
        });
        assert_gives(hosted.pull("1", json!({"auth": "YTpi"})).await, b"one");
        assert_eq!(hosted.last_scopes(), wanted);
        let by_form = hosted.pull("1", json!({"identitytoken": "lasting"}));
        assert_gives(by_form.await, b"one");
        assert_eq!(hosted.last_scopes(), [wanted.join(" ")]);
    }
}

#[tokio::test]
async fn a_refused_blob_is_not_blamed_on_the_login_and_costs_it_no_cached_module() {
    let hosted = Hosted::start().await;
    let pull = async || hosted.pull("1", json!({"auth": "YTpi"})).await;
    assert_gives(pull().await, b"one");
    for (server, status) in [
        (&hosted.registry, 403),
        (&hosted.storage, 403),
        (&hosted.storage, 401),
    ] {
        let place = server.url("refused?signature=hunter2");
        hosted.storage.now_answers(move |_| Answer::status(status));
        hosted.names_scope("", move |target| match target {
            "/v2/team/a/manifests/1" => manifest(b"two"),
            _ if target.contains("/blobs/") => Answer::redirect(&place),
            _ => Answer::status(status),
        });
        let message = format!("{:#}", pull().await.err().unwrap());
        let cause = format!("{} answered {status}", server.address);
        assert!(
            message.contains(&cause) && message.contains("for a blob"),
            "{message}"
        );
        assert!(
            !message.contains("pull secret") && !message.contains("hunter2"),
            "{message}"
        );

        hosted.registry.now_answers(|_| Answer::status(503));
        assert_gives(pull().await, b"one");
    }
}

#[tokio::test]
async fn the_registrys_own_denial_of_a_manifest_or_of_a_token_is_about_the_login() {
    let hosted = Hosted::start().await;
    let pull = async || hosted.pull("1", json!({"auth": "YTpi"})).await;
    hosted.names_scope("", |_| Answer::status(403));
    assert_fails(pull().await, "403 Forbidden: check the pull secret");
    hosted.names_scope("", |target| match target.contains("/manifests/") {
        true => manifest(b"one"),
        false => Answer::status(401),
    });
    assert_fails(pull().await, "401 Unauthorized: check the pull secret");

    let elsewhere = hosted.storage.url("manifest");
    hosted.storage.now_answers(|_| Answer::status(403));
    hosted.names_scope("", move |_| Answer::redirect(&elsewhere));
    assert_fails(pull().await, "a login does not follow a redirect");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_push_keeps_its_scope_and_uploads_a_blob_that_the_storage_will_not_show() {
    let hosted = Hosted::start().await;
    let storage = hosted.storage.url("blob");
    hosted.storage.now_answers(|_| Answer::status(403));
    hosted.names_scope("repository:team/a:pull", move |target| match target {
        "/v2/team/a/blobs/uploads/" => Answer::Whole(202, "location: /up\r\n".into(), Vec::new()),
        _ if target.contains("/blobs/") => Answer::redirect(&storage),
        _ => Answer::status(201),
    });
    hosted.push().unwrap();
    assert_eq!(hosted.last_scopes(), ["repository:team/a:pull,push"]);
    let all = hosted.registry.asked();
    let uploads = all.iter().filter(|asked| asked.target.starts_with("/up?"));
    assert_eq!(uploads.count(), 2);

    hosted.names_scope("", |_| Answer::status(403));
    assert_fails(hosted.push(), "run `docker login");
}
