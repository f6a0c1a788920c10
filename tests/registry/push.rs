use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wasmada_core::yaml;
use wasmada_engine::plugin::Manifest;

use crate::fixtures::sha256;
use crate::support::registry::{PASSWORD, Registry, USER};
use crate::support::{self, Host, assert_fails, run};

/// A command of a user who has logged in to the registry.
pub fn logged_in(registry: &Registry, name: &str) -> Command {
    let mut command = support::wasmada();
    command.env("DOCKER_CONFIG", registry.docker_folder());
    command.args([name, "--module-ca"]).arg(registry.ca_file());
    command
}

fn push(registry: &Registry, file: &Path, name: &str) -> Command {
    let mut command = logged_in(registry, "push");
    command.arg(file).arg(registry.reference(name));
    command
}

#[tokio::test]
async fn oras_pulls_what_was_pushed_as_a_standard_wasm_artifact() {
    let (registry, folder) = (Registry::private().await, tempfile::tempdir().unwrap());
    let puppet = fs::read(support::puppet()).unwrap();
    let (printed, _) = run(&mut push(&registry, &support::puppet(), "team/my_puppet:1")).unwrap();
    let oras = |command| registry.oras(folder.path(), command, "team/my_puppet:1", &[]);

    oras("pull");
    assert!(fs::read(folder.path().join("puppet.wasm")).unwrap() == puppet);
    let [manifest, config] = ["manifest fetch", "manifest fetch-config"]
        .map(|command| serde_json::from_str::<Value>(&oras(command)).unwrap());
    assert_eq!(
        manifest["config"]["mediaType"],
        "application/vnd.wasm.config.v0+json"
    );
    assert_eq!(manifest["layers"][0]["mediaType"], "application/wasm");
    assert_eq!([&config["architecture"], &config["os"]], ["wasm", "wasip2"]);
    assert_eq!(
        config["layerDigests"],
        json!([format!("sha256:{}", sha256(&puppet))])
    );
    let exports = config["component"]["exports"].as_array().unwrap();
    assert!(!exports.is_empty());
    assert!(
        exports
            .iter()
            .all(|name| name.as_str().unwrap().starts_with("wasmada:"))
    );

    let digest = oras("resolve");
    assert!(
        printed.starts_with(&format!("# digest: {digest}")),
        "{printed}"
    );
    let pinned = registry.reference(&format!("team/my_puppet@{}", digest.trim()));
    assert!(
        printed.contains(&format!("  module: {pinned}\n")),
        "{printed}"
    );
    let mut expected = Manifest::bare("my-puppet", &pinned);
    expected.spec.sha256 = Some(sha256(&puppet));
    let document = yaml::documents(&printed).remove(0).unwrap();
    assert_eq!(Manifest::from_document(&document).unwrap(), expected);

    let (again, _) = run(&mut push(&registry, &support::puppet(), "team/my_puppet:2")).unwrap();
    assert_eq!(again, printed);
}

#[tokio::test]
async fn the_printed_manifest_serves_from_a_plain_registry_on_loopback() {
    let (registry, folder) = (Registry::open().await, tempfile::tempdir().unwrap());
    let mut command = support::wasmada();
    command
        .env("DOCKER_CONFIG", folder.path())
        .arg("push")
        .arg(support::puppet());
    let (printed, _) = run(command.arg(format!("{}/puppet", registry.address))).unwrap();
    fs::write(folder.path().join("puppet.yaml"), printed).unwrap();
    let loaded = Host::serve(&folder).await.logged(r#""loaded""#).await;
    assert!(loaded.contains(&sha256(&fs::read(support::puppet()).unwrap())));
}

#[tokio::test]
async fn what_is_not_a_plugin_is_not_pushed() {
    let (registry, file) = (
        Registry::open().await,
        tempfile::NamedTempFile::new().unwrap(),
    );
    let wat = |text| wat::parse_str(text).unwrap();
    for (bytes, cause) in [
        (b"text".to_vec(), "not WebAssembly"),
        (wat("(module)"), "a core WebAssembly module"),
        (wat("(component)"), "is not a plugin, so nothing was pushed"),
    ] {
        fs::write(&file, bytes).unwrap();
        assert_fails(run(&mut push(&registry, file.path(), "a:1")), cause);
    }
    let digest = format!("a@sha256:{}", sha256(b""));
    assert_fails(
        run(&mut push(&registry, &support::puppet(), &digest)),
        "name a tag",
    );
    assert!(!registry.log().contains("/v2/a/"));
}

#[tokio::test]
async fn a_plugin_that_needs_more_in_its_manifest_is_pushed_with_a_note() {
    let registry = Registry::open().await;
    for (builtin, note) in [("noop", "add spec.targets"), ("rules", "add spec.config")] {
        let file = support::path(&format!("host/builtin/{builtin}.wasm"));
        let (_, errors) = run(&mut push(&registry, &file, builtin)).unwrap();
        assert!(errors.contains(note), "{errors}");
    }
}

#[tokio::test]
async fn dockers_credential_helper_is_asked_and_a_missing_login_is_named() {
    let (registry, folder) = (Registry::private().await, tempfile::tempdir().unwrap());
    let mut command = push(&registry, &support::puppet(), "a:1");
    command
        .env("DOCKER_CONFIG", folder.path())
        .env("PATH", folder.path());
    assert_fails(
        run(&mut command),
        &format!("run `docker login {}`", registry.address),
    );

    let (helper, answer) = (
        folder.path().join("docker-credential-test"),
        json!({"Username": USER, "Secret": PASSWORD}),
    );
    fs::write(
        &helper,
        format!("#!/bin/sh\nread -r server\necho '{answer}'\n"),
    )
    .unwrap();
    fs::set_permissions(helper, fs::Permissions::from_mode(0o700)).unwrap();
    fs::write(
        folder.path().join("config.json"),
        r#"{"credsStore": "test"}"#,
    )
    .unwrap();
    run(&mut command).unwrap();
}

#[tokio::test]
async fn a_registry_off_loopback_gets_plain_http_only_when_it_is_named() {
    // As the proxy, the registry gets each request, whatever name that is for.
    let registry = Registry::open().await;
    let mut command = logged_in(&registry, "push");
    command.arg(support::puppet()).arg("lab.invalid/a:1");
    command.env_remove("NO_PROXY").env_remove("no_proxy");
    for variable in ["HTTP_PROXY", "HTTPS_PROXY"] {
        command.env(variable, format!("http://{}", registry.address));
    }
    assert_fails(run(&mut command), "the connection to lab.invalid failed");
    assert!(!registry.log().contains("/v2/a/"));
    run(command.arg("--plain-http-registry=lab.invalid")).unwrap();
}
