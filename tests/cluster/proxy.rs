//! The way to the API server.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};

use crate::release::*;
use crate::support::web::Proxy;
use crate::support::{self, Host, assert_fails, run};

const KUBECONFIG: &str = "/etc/wasmada/karmada/kubeconfig";

async fn proxy_for(release: &Release) -> Proxy {
    Proxy::to(&format!("127.0.0.1:{}", release.karmada.port)).await
}

fn with_proxy_url(kubeconfig: &[u8], proxy: &Proxy) -> String {
    let mut config: Value = serde_json::from_slice(kubeconfig).unwrap();
    config["clusters"][0]["cluster"]["proxy-url"] = proxy.url().into();
    config.to_string()
}

fn with_a_customization() -> Release {
    let release = Release::new();
    let lua = "function InterpretHealth(object) return true end";
    release.karmada.create([json!({
        "apiVersion": "config.karmada.io/v1alpha1",
        "kind": "ResourceInterpreterCustomization",
        "metadata": {"name": "widget"},
        "spec": {
            "target": {"apiVersion": "example.io/v1", "kind": "Widget"},
            "customizations": {"healthInterpretation": {"luaScript": lua}},
        },
    })]);
    release
}

fn behind<'a>(command: &'a mut Command, proxy: &str, exceptions: &str) -> &'a mut Command {
    (command.env("HTTPS_PROXY", proxy).env("https_proxy", proxy))
        .env("NO_PROXY", exceptions)
        .env("no_proxy", exceptions)
}

#[tokio::test(flavor = "multi_thread")]
async fn the_environments_proxy_neither_gets_the_hosts_api_traffic_nor_stops_its_start() {
    let mut release = Release::new();
    let proxy = proxy_for(&release).await;
    for (url, exceptions) in [
        (&*proxy.url(), ""),
        (&proxy.url(), "a.example,"),
        (
            &format!(" {}\n", proxy.url()),
            "a.example b.example,,10.0.0.0/99",
        ),
    ] {
        let mut command = release.command("Deployment", None);
        let mut host = Host::spawn(behind(&mut command, url, exceptions)).await;
        host.until_ready().await;
        assert_eq!(proxy.asked().len(), 0);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_command_takes_the_kubeconfigs_proxy_and_no_other() {
    let release = with_a_customization();
    let (named, ambient) = (proxy_for(&release).await, proxy_for(&release).await);
    let (plain, file) = (
        read(&release.karmada.kubeconfig),
        release.root().join("admin"),
    );
    let migrate = |exceptions| {
        let mut command = support::wasmada();
        command.args(["migrate", "--kubeconfig"]).arg(&file);
        let (out, _) = run(behind(&mut command, &ambient.url(), exceptions)).unwrap();
        assert!(out.contains("name: widget"), "{out}");
    };

    fs::write(&file, &plain).unwrap();
    migrate("");
    migrate("a.example,");
    fs::write(&file, with_proxy_url(&plain, &named)).unwrap();
    for exceptions in ["", "127.0.0.1", "a.example,"] {
        let before = named.asked().len();
        migrate(exceptions);
        assert!(named.asked().len() > before, "{exceptions:?}");
    }
    assert_eq!(ambient.asked().len(), 0);
}

#[test]
fn a_kubeconfigs_context_chooses_the_server_its_authority_and_its_name() {
    let release = with_a_customization();
    let mut config: Value = serde_json::from_slice(&read(&release.karmada.kubeconfig)).unwrap();
    let server = config["clusters"][0]["cluster"]["server"].clone();
    let cases = [
        (
            "file",
            json!({"server": server, "certificate-authority": "ca.crt"}),
            None,
        ),
        (
            "unchecked",
            json!({"server": server, "insecure-skip-tls-verify": true}),
            None,
        ),
        (
            "renamed",
            json!({"server": server, "certificate-authority": "ca.crt", "tls-server-name": "a.example"}),
            Some("a.example"),
        ),
        (
            "stranger",
            json!({"server": server, "certificate-authority": "proxy-ca.crt"}),
            Some("certificate"),
        ),
        (
            "lost",
            json!({"server": server, "certificate-authority": "lost.crt"}),
            Some("lost.crt"),
        ),
    ];
    let all = cases.iter();
    (config["clusters"], config["contexts"]) = (
        (all.clone()
            .map(|(name, cluster, _)| json!({"name": name, "cluster": cluster})))
        .collect(),
        (all.map(
            |(name, ..)| json!({"name": name, "context": {"cluster": name, "user": "admin"}}),
        ))
        .collect(),
    );
    let file = release.servers.folder.join("several");
    fs::write(&file, config.to_string()).unwrap();
    let migrate = |context| {
        let mut command = support::wasmada();
        run(command
            .args(["migrate", "--context", context, "--kubeconfig"])
            .arg(&file))
    };
    for (name, _, complaint) in &cases {
        match complaint {
            Some(complaint) => assert_fails(migrate(name), complaint),
            None => assert!(migrate(name).unwrap().0.contains("name: widget")),
        }
    }
    assert_fails(migrate("other"), r#"it has no context "other""#);
}

#[tokio::test(flavor = "multi_thread")]
async fn connections_that_are_silently_dropped_are_replaced() {
    let mut release = Release::new();
    let proxy = proxy_for(&release).await;
    let kubeconfig = read(release.root().join(&KUBECONFIG[1..]));
    release.mount(KUBECONFIG, with_proxy_url(&kubeconfig, &proxy));
    let mut command = release.command("Deployment", None);
    let mut host = Host::spawn(behind(&mut command, "", "")).await;
    host.until_ready().await;
    release.karmada.until_served("interpreterplugins");
    release.declare("widget", noop_spec("Widget"));
    release.until("widget", "Ready", "Serving");
    assert_ne!(proxy.asked().len(), 0);

    proxy.drop_silently();
    release.declare("gadget", noop_spec("Gadget"));
    release.until("gadget", "Ready", "Serving");
}
