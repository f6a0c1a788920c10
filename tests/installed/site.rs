//! The node, and a Karmada with two members beside it.

use std::fs;
use std::io::Write;

use serde_json::{Value, json};
use tokio::net::{TcpListener, TcpStream};

use crate::support::karmada::Plane;
use crate::support::kubernetes::{Cluster, until};
use crate::support::{self, tool_of};

pub const NAMESPACE: &str = "karmada-system";
/// The node's address, on a network that only it and its pods have.
const NODE: &str = "10.88.0.1";

pub struct Site {
    /// The node's cluster.
    pub home: Cluster,
    pub karmada: Cluster,
    pub plane: Plane,
    /// What the members last reported.
    ready: u64,
}

impl Site {
    pub fn start() -> Self {
        let [node, bin, source] = ["WASMADA_NODE", "KARMADA_BIN", "KARMADA_SRC"]
            .map(|it| support::folder_from(it).unwrap());
        let plane = Plane::start("installed", &bin, &source);
        let karmada = plane.karmada.in_namespace(NAMESPACE);
        let mut home = karmada.clone();
        (home.name, home.kubeconfig) = ("node", node.join("kubeconfig"));
        home.run(&["create", "namespace", NAMESPACE]);
        home.run(&[
            "label",
            "namespace",
            NAMESPACE,
            "pod-security.kubernetes.io/enforce=restricted",
        ]);
        let site = Self {
            home,
            karmada,
            plane,
            ready: 0,
        };
        site.expose(site.karmada.port);
        site.store_kubeconfig(
            "karmada-kubeconfig",
            &fs::read_to_string(&site.karmada.kubeconfig).unwrap(),
        );

        for cluster in site.plane.clusters() {
            cluster.define(
                "example.io/v1",
                "Widget",
                "Namespaced",
                json!({"subresources": {"status": {}}}),
            );
        }
        let spec = json!({"resourceSelectors": [{"apiVersion": "example.io/v1", "kind": "Widget"}], "placement": {}});
        let known = || {
            site.karmada
                .get("clusters")
                .to_string()
                .matches("widgets")
                .count()
        };
        until("Karmada knows of the members' new kind", known, |count| {
            *count == 2
        });
        site.plane.karmada.create([
            json!({"apiVersion": "policy.karmada.io/v1alpha1", "kind": "PropagationPolicy", "metadata": {"name": "all"}, "spec": spec}),
            json!({"apiVersion": "example.io/v1", "kind": "Widget", "metadata": {"name": "one"}}),
        ]);
        site
    }

    /// Lets pods reach a port of loopback, and returns the address for them.
    pub fn expose(&self, port: u16) -> String {
        let listener = std::net::TcpListener::bind((NODE, port)).unwrap();
        listener.set_nonblocking(true).unwrap();
        tokio::spawn(async move {
            let listener = TcpListener::from_std(listener).unwrap();
            while let Ok((mut pod, _)) = listener.accept().await {
                tokio::spawn(async move {
                    let mut server = TcpStream::connect(("127.0.0.1", port)).await?;
                    tokio::io::copy_bidirectional(&mut pod, &mut server).await
                });
            }
        });
        format!("{NODE}:{port}")
    }

    /// Makes a Secret of a kubeconfig for Karmada, with the address at which pods reach that.
    pub fn store_kubeconfig(&self, name: &str, kubeconfig: &str) {
        let mut kubeconfig: Value = kubeconfig.parse().unwrap();
        let cluster = &mut kubeconfig["clusters"][0]["cluster"];
        cluster["server"] = format!("https://{NODE}:{}", self.karmada.port).into();
        cluster["tls-server-name"] = "127.0.0.1".into();
        let data = json!({"kubeconfig": kubeconfig.to_string()});
        self.home.create([json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": name}, "stringData": data})]);
    }

    pub fn helm(&self, args: &[&str]) -> String {
        let mut helm = tool_of("kubernetes", "helm");
        helm.args(args)
            .args(["--namespace", NAMESPACE])
            .current_dir(support::path(""));
        support::run(helm.env("KUBECONFIG", &self.home.kubeconfig))
            .unwrap()
            .0
    }

    /// Installs or upgrades, and gives the Service the name that DNS would.
    pub fn install(&self, chart: &str, values: &Value) {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        write!(file, "{values}").unwrap();
        self.helm(&[
            "upgrade",
            "--install",
            "--wait",
            "wasmada",
            chart,
            "--values",
            file.path().to_str().unwrap(),
        ]);
        let address = self.home.get("service/wasmada")["spec"]["clusterIP"].take();
        let names = format!(
            "127.0.0.1 localhost\n{NODE} node\n{} wasmada.{NAMESPACE}.svc\n",
            address.as_str().unwrap()
        );
        if fs::read_to_string("/etc/hosts").unwrap() != names {
            fs::write("/etc/hosts", names).unwrap();
        }
    }

    pub fn serve(&mut self, plugin: &Value) {
        self.karmada.until_served("interpreterplugins");
        self.karmada.apply(&plugin.to_string());
        self.karmada.run(&[
            "wait",
            "interpreterplugin/widget",
            "--for=condition=Ready",
            "--timeout=180s",
        ]);
        self.is_asked();
    }

    /// Waits until Karmada has had the plugin sum up what the members newly report.
    pub fn is_asked(&mut self) {
        for member in &self.plane.members {
            member.receive("widget/one");
        }
        let report = || {
            self.ready += 1;
            for member in &self.plane.members {
                member.report("widget/one", json!({"ready": self.ready}));
            }
            std::thread::sleep(std::time::Duration::from_secs(2));
            self.plane.karmada.get("widget/one")["status"]["ready"] == 2 * self.ready
        };
        until("the template has the sum", report, |has| *has);
    }
}
