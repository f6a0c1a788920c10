//! The real cosign, with a key of its own. It uses no transparency log.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use tempfile::TempDir;

use super::registry::Registry;
use super::{run, tool_of};

pub struct Signer {
    /// The major version.
    version: u8,
    folder: TempDir,
}

impl Signer {
    pub fn new(version: u8) -> Self {
        let folder = TempDir::new().unwrap();
        let signer = Self { version, folder };
        signer.run(&["generate-key-pair"], None);
        signer
    }

    /// With an ECDSA key on a curve such as `P-521`.
    pub fn on_curve(version: u8, curve: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let signer = Self { version, folder };
        let mut openssl = Command::new("openssl");
        openssl.args("genpkey -algorithm EC -out own.pem -pkeyopt".split(' '));
        openssl.arg(format!("ec_paramgen_curve:{curve}"));
        run(openssl.current_dir(&signer.folder)).unwrap();
        signer.run(
            &[
                "import-key-pair",
                "--key=own.pem",
                "--output-key-prefix=cosign",
            ],
            None,
        );
        signer
    }

    pub fn key_file(&self) -> PathBuf {
        self.folder.path().join("cosign.pub")
    }

    /// The `spec.verify` that demands this key.
    pub fn verify(&self) -> Value {
        json!({"publicKeys": [fs::read_to_string(self.key_file()).unwrap()]})
    }

    /// `name` is `REPOSITORY@DIGEST`.
    pub fn sign(&self, registry: &Registry, name: &str) {
        self.with_key(
            &["sign", &format!("{}/{name}", registry.address)],
            Some(registry),
        );
    }

    /// Says something of an artifact, without signing it.
    pub fn attest(&self, registry: &Registry, name: &str) {
        fs::write(
            self.folder.path().join("finding.json"),
            r#"{"safe": false}"#,
        )
        .unwrap();
        let name = format!("{}/{name}", registry.address);
        self.with_key(
            &[
                "attest",
                "--predicate=finding.json",
                "--type=https://example.io/scan",
                &name,
            ],
            Some(registry),
        );
    }

    /// The file that goes beside a module. The flag is `--bundle` or `--output-signature`.
    pub fn sign_blob(&self, module: &[u8], flag: &str) -> Vec<u8> {
        fs::write(self.folder.path().join("module"), module).unwrap();
        self.with_key(&["sign-blob", flag, "signed", "module"], None);
        fs::read(self.folder.path().join("signed")).unwrap()
    }

    /// What cosign 2 used to write for `--output-signature`, when it hashed with SHA-256 on any
    /// curve. It needs a signer from [`on_curve`](Self::on_curve).
    pub fn sign_blob_with_sha256(&self, module: &[u8]) -> Vec<u8> {
        fs::write(self.folder.path().join("module"), module).unwrap();
        let mut openssl = Command::new("openssl");
        openssl.args("dgst -sha256 -sign own.pem -out signed module".split(' '));
        run(openssl.current_dir(&self.folder)).unwrap();
        let signature = fs::read(self.folder.path().join("signed")).unwrap();
        BASE64_STANDARD.encode(signature).into()
    }

    fn with_key(&self, args: &[&str], registry: Option<&Registry>) {
        let offline = [
            "--key=cosign.key",
            "--yes",
            "--tlog-upload=false",
            "--use-signing-config=false",
        ];
        self.run(&[args, &offline].concat(), registry);
    }

    fn run(&self, args: &[&str], registry: Option<&Registry>) {
        let mut cosign = tool_of("cosign", &format!("cosign{}", self.version));
        let home = self.folder.path();
        cosign
            .args(args)
            .current_dir(home)
            .env("HOME", home)
            .env("COSIGN_PASSWORD", "");
        if let Some(registry) = registry {
            cosign
                .env("DOCKER_CONFIG", registry.docker_folder())
                .env("SSL_CERT_FILE", registry.ca_file());
        }
        run(&mut cosign).unwrap();
    }
}
