//! A real OCI registry on loopback.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Child;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use tempfile::TempDir;

use super::{eventually, tool_of};

pub const USER: &str = "author";
pub const PASSWORD: &str = "open:sesame";
/// That password, by bcrypt at its lowest cost.
const HASH: &str = "$2b$04$sU4G4decofCYpULXf41wku3KqddBzL4bnroWNUcgIZFyC6dyAMqLG";

/// A running `docker-registry`, which is killed when this is dropped.
pub struct Registry {
    /// `127.0.0.1:PORT`
    pub address: String,
    private: bool,
    folder: TempDir,
    process: Option<Child>,
}

impl Registry {
    /// One with TLS under [its own CA](Self::ca_file), that admits only [`USER`].
    pub async fn private() -> Self {
        Self::new(true).await
    }

    /// One that speaks plain HTTP to anyone.
    pub async fn open() -> Self {
        Self::new(false).await
    }

    async fn new(private: bool) -> Self {
        let mut registry = Self {
            address: "127.0.0.1:0".into(),
            private,
            folder: TempDir::new().unwrap(),
            process: None,
        };
        let Certificates { ca, chain, key } = Certificates::new();
        for (name, text) in [("ca.crt", ca), ("tls.crt", chain), ("tls.key", key)] {
            fs::write(registry.file(name), text).unwrap();
        }
        registry.admit(USER);
        registry.start().await;
        fs::write(registry.file("config.json"), registry.docker_config()).unwrap();
        registry
    }

    /// Starts it again after [`stop`](Self::stop), at the same address.
    pub async fn start(&mut self) {
        let mut config = json!({
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": self.file("data")}},
            "http": {"addr": self.address},
        });
        if self.private {
            config["http"]["tls"] =
                json!({"certificate": self.file("tls.crt"), "key": self.file("tls.key")});
            config["auth"] = json!({"htpasswd": {"realm": "test", "path": self.file("htpasswd")}});
        }
        fs::write(self.file("registry.json"), config.to_string()).unwrap();
        let log = File::create(self.file("log")).unwrap();
        let mut command = tool_of("registry", "docker-registry");
        command.arg("serve").arg(self.file("registry.json"));
        command.stdout(log.try_clone().unwrap()).stderr(log);
        self.process = Some(command.spawn().unwrap());
        let address = eventually("the registry listens", async || {
            let ended = self.process.as_mut().unwrap().try_wait().unwrap();
            let log = self.log();
            assert_eq!(ended, None, "the registry has ended: {log}");
            let (_, rest) = log.split_once("listening on ")?;
            Some(rest.split_once([',', '"'])?.0.to_owned())
        });
        self.address = address.await;
    }

    /// An outage. What was pushed is kept.
    pub fn stop(&mut self) {
        if let Some(mut process) = self.process.take() {
            _ = process.kill();
            _ = process.wait();
        }
    }

    /// From its next start, admits this user, with [`PASSWORD`], and no other.
    pub fn admit(&self, user: &str) {
        fs::write(self.file("htpasswd"), format!("{user}:{HASH}\n")).unwrap();
    }

    /// `oci://ADDRESS/NAME`
    pub fn reference(&self, name: &str) -> String {
        format!("oci://{}/{name}", self.address)
    }

    /// For `--module-ca` or `SSL_CERT_FILE`.
    pub fn ca_file(&self) -> PathBuf {
        self.file("ca.crt")
    }

    /// The `.dockerconfigjson` of a pull secret that it admits.
    pub fn docker_config(&self) -> String {
        self.docker_config_with(PASSWORD)
    }

    pub fn docker_config_with(&self, password: &str) -> String {
        let auth = BASE64_STANDARD.encode(format!("{USER}:{password}"));
        json!({"auths": {&self.address: {"auth": auth}}}).to_string()
    }

    /// A `DOCKER_CONFIG` folder that is logged in.
    pub fn docker_folder(&self) -> &Path {
        self.folder.path()
    }

    /// Pushes a module as `REPOSITORY:TAG` with `oras`, and returns the manifest's `sha256:…`.
    pub fn push(&self, name: &str, module: &[u8]) -> String {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("plugin.wasm"), module).unwrap();
        self.oras(
            folder.path(),
            "push",
            name,
            &["plugin.wasm:application/wasm"],
        );
        self.oras(folder.path(), "resolve", name, &[]).trim().into()
    }

    /// Runs `oras COMMAND ADDRESS/NAME ARGS` in a folder, and returns what it prints.
    pub fn oras(&self, folder: &Path, command: &str, name: &str, args: &[&str]) -> String {
        let mut oras = tool_of("registry", "oras");
        oras.current_dir(folder)
            .env("DOCKER_CONFIG", self.docker_folder())
            .args(command.split(' '))
            .arg(format!("{}/{name}", self.address))
            .args(args);
        match self.private {
            true => oras.arg("--ca-file").arg(self.ca_file()),
            false => oras.arg("--plain-http"),
        };
        let output = oras.output().unwrap();
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "oras {command}: {errors}");
        String::from_utf8(output.stdout).unwrap()
    }

    /// Where it keeps the blob or manifest with a digest.
    pub fn blob_file(&self, digest: &str) -> PathBuf {
        let sum = digest.trim_start_matches("sha256:");
        let blobs = self.file("data/docker/registry/v2/blobs/sha256");
        blobs.join(&sum[..2]).join(sum).join("data")
    }

    /// Its log since it last started, with a line for each request.
    pub fn log(&self) -> String {
        fs::read_to_string(self.file("log")).unwrap()
    }

    fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }
}

impl Drop for Registry {
    fn drop(&mut self) {
        self.stop();
    }
}

/// A new CA and, under it, a certificate for loopback. All are PEM.
pub struct Certificates {
    pub ca: String,
    pub chain: String,
    pub key: String,
}

impl Certificates {
    #[expect(clippy::new_without_default, reason = "each call makes new keys")]
    pub fn new() -> Self {
        let mut ca = rcgen::CertificateParams::default();
        (ca.distinguished_name).push(rcgen::DnType::CommonName, "test CA");
        ca.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Unconstrained);
        let key = || rcgen::KeyPair::generate().unwrap();
        let (ca, key) = (
            rcgen::CertifiedIssuer::self_signed(ca, key()).unwrap(),
            key(),
        );
        let server = rcgen::CertificateParams::new(["127.0.0.1".into(), "localhost".into()]);
        Self {
            chain: server.unwrap().signed_by(&key, &ca).unwrap().pem(),
            ca: ca.pem(),
            key: key.serialize_pem(),
        }
    }
}
