//! Replicas that can each lose the source of a module that is too large to be copied.

use std::ffi::OsStr;
use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::release::*;
use crate::support::web::{Answer, Web};
use crate::support::{self, Host, calls, eventually};

pub struct Fleet {
    pub replicas: Vec<Host>,
    pub release: Release,
    web: Web,
}

impl Fleet {
    /// Two replicas that are ready, of which the first leads.
    pub async fn new() -> Self {
        // A custom section of 1 MiB, whose size is in LEB128, with the name `x`.
        let mut module = [puppet_module(), vec![0, 0x80, 0x80, 0x40, 1, b'x']].concat();
        module.resize(module.len() + (1 << 20) - 2, 0);
        let mut fleet = Self {
            web: Web::start(move |_| Answer::ok(module.clone())).await,
            release: Release::new(),
            replicas: Vec::new(),
        };
        for index in 0..2 {
            fleet.connect(index, true);
            let mut host = fleet.start(index).await;
            host.until_ready().await;
            fleet.replicas.push(host);
        }
        fleet.release.karmada.until_served("interpreterplugins");
        assert!(leads(&fleet.replicas[0]).await);
        fleet
    }

    fn file(&self, index: usize, name: &str) -> PathBuf {
        self.release.root().join(format!("{index}-{name}"))
    }

    /// A replica that is not connected trusts some other authority than the web server's.
    pub fn connect(&self, index: usize, connected: bool) {
        let other = self.release.servers.folder.join("ca.crt");
        let authority = if connected { self.web.ca_file() } else { other };
        fs::copy(authority, self.file(index, "next.crt")).unwrap();
        fs::rename(self.file(index, "next.crt"), self.file(index, "ca.crt")).unwrap();
    }

    /// As a new pod, it has downloaded nothing. It keeps its compiled code, to save time.
    async fn start(&mut self, index: usize) -> Host {
        let (chart, cache) = (
            self.release.command("Deployment", None),
            self.file(index, "cache"),
        );
        _ = fs::remove_dir_all(cache.join("modules"));
        let is_kept = |arg: &&OsStr| {
            let flag = arg.to_str().unwrap().split('=').next();
            !matches!(flag, Some("--cache-dir" | "--shutdown-delay"))
        };
        let mut command = support::wasmada();
        command.args(chart.get_args().filter(is_kept));
        command.arg("--cache-dir").arg(cache);
        command.arg("--module-ca").arg(self.file(index, "ca.crt"));
        let mut host = Host::spawn(&mut command).await;
        let authority = async || Some(host.get("/ca.crt").await).filter(|it| it.0 == 200);
        let (_, authority) = eventually("it has its certificate", authority).await;
        host.trust(&authority);
        host
    }

    /// Replaces a replica. Unless it is killed, it hands the Lease back first.
    pub async fn restart(&mut self, index: usize, killed: bool) {
        let mut old = self.replicas.remove(index);
        if !killed {
            old.terminate();
            old.ended().await;
        }
        drop(old);
        let new = self.start(index).await;
        self.replicas.insert(index, new);
    }

    /// The spec of a puppet that has a URL of its own and signs its answers with `tag`.
    pub fn spec(&self, tag: &str, kinds: &[&str]) -> Value {
        let mut spec = puppet_spec(&self.web.url(&format!("{tag}.wasm")), tag);
        let target = |kind| json!({"apiVersion": "example.io/v1", "kind": kind});
        spec["targets"] = kinds.iter().map(target).collect();
        spec
    }
}

pub fn request(kind: &str, operation: &str) -> Value {
    let object = json!({"apiVersion": "example.io/v1", "kind": kind, "metadata": {"name": "one"}, "spec": {}});
    calls::request(operation, object)
}
