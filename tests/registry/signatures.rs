//! Modules that cosign 2 and 3 have signed, and some that they have not.

use std::fs;
use std::path::Path;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::fixtures::sha256;
use crate::support::cosign::Signer;
use crate::support::registry::{Certificates, Registry};
use crate::support::web::{Answer, Web};
use crate::support::{self, assert_fails};

/// It would be refused as no component, if it got as far as being compiled.
const JUNK: &[u8] = b"not a module";
const SECP256K1: &str = "-----BEGIN PUBLIC KEY-----
MFYwEAYHKoZIzj0CAQYFK4EEAAoDQgAE61r9Q+sGnW55eSWr/4DwLY50xVyA4nCT
He+K3/rB5SKKdBKQmT/DGet1MQWv+gKx/fdGTJTrclnvw6oXkErzyg==
-----END PUBLIC KEY-----";

fn module() -> Vec<u8> {
    fs::read(support::path("host/builtin/noop.wasm")).unwrap()
}

/// Loads plugins as a host would, with one cache.
struct Reader<'a> {
    folder: TempDir,
    ca: &'a Path,
    docker: &'a Path,
}

impl<'a> Reader<'a> {
    fn new(ca: &'a Path, docker: &'a Path) -> Self {
        let folder = TempDir::new().unwrap();
        Self { folder, ca, docker }
    }

    fn load(&self, mut spec: Value, required: Option<&Signer>) -> Result<()> {
        spec["targets"] = json!([{"apiVersion": "example.io/v1", "kind": "Widget"}]);
        let manifest = json!({"apiVersion": "wasmada.io/v1alpha1", "kind": "InterpreterPlugin", "metadata": {"name": "one"}, "spec": spec});
        let file = self.folder.path().join("plugin.json");
        fs::write(&file, manifest.to_string()).unwrap();
        let mut command = support::wasmada();
        command
            .arg("inspect")
            .arg(file)
            .arg("--module-ca")
            .arg(self.ca);
        command
            .env("DOCKER_CONFIG", self.docker)
            .env("WASMADA_CACHE_DIR", self.folder.path().join("cache"));
        if let Some(signer) = required {
            command.arg("--require-signature").arg(signer.key_file());
        }
        support::run(&mut command).map(drop)
    }

    fn verify(&self, module: &str, signer: &Signer) -> Result<()> {
        self.load(json!({"module": module, "verify": signer.verify()}), None)
    }
}

#[tokio::test]
async fn only_a_signature_by_the_key_and_of_these_bytes_counts_even_from_the_cache() {
    for version in [2, 3] {
        let mut registry = Registry::private().await;
        let (ca, docker) = (registry.ca_file(), registry.docker_folder().to_owned());
        let (reader, author, stranger) = (
            Reader::new(&ca, &docker),
            Signer::new(version),
            Signer::new(version),
        );
        let (good, bad) = (
            registry.push("plugin:1", &module()),
            registry.push("plugin:2", JUNK),
        );
        let [first, second] = ["plugin:1", "plugin:2"].map(|name| registry.reference(name));
        assert_fails(
            reader.verify(&first, &author),
            "is not signed, which spec.verify demands",
        );
        stranger.sign(&registry, &format!("plugin@{good}"));
        assert_fails(
            reader.verify(&first, &author),
            "has no signature by a key of spec.verify",
        );
        author.sign(&registry, &format!("plugin@{good}"));
        reader.verify(&first, &author).unwrap();

        // Whoever can push can put a true signature beside other bytes.
        let tag = |digest: &str| {
            format!(
                "{}{}",
                digest.replace(':', "-"),
                if version == 2 { ".sig" } else { "" }
            )
        };
        registry.oras(
            &docker,
            "tag",
            &format!("plugin:{}", tag(&good)),
            &[&tag(&bad)],
        );
        author.attest(&registry, &format!("plugin@{bad}"));
        assert_fails(reader.verify(&second, &author), "has no signature by a key");

        registry.stop();
        reader.verify(&first, &author).unwrap();
        assert_fails(
            reader.verify(&first, &Signer::new(version)),
            "has no signature by a key",
        );
        assert_fails(reader.verify(&second, &author), "has no signature by a key");
    }
}

#[tokio::test]
async fn a_key_on_p_521_verifies_its_own_signatures_and_no_others() {
    let registry = Registry::private().await;
    let ca = registry.ca_file();
    let reader = Reader::new(&ca, registry.docker_folder());
    for version in [2, 3] {
        let name = format!("plugin{version}");
        let (digest, reference) = (
            registry.push(&format!("{name}:1"), &module()),
            registry.reference(&format!("{name}:1")),
        );
        let [author, stranger] = [(); 2].map(|()| Signer::on_curve(version, "P-521"));
        author.sign(&registry, &format!("{name}@{digest}"));
        reader.verify(&reference, &author).unwrap();
        assert_fails(
            reader.verify(&reference, &stranger),
            "has no signature by a key",
        );
    }
}

#[tokio::test]
async fn another_referrers_damaged_or_missing_blob_hides_no_signature() {
    let (registry, author) = (Registry::private().await, Signer::new(3));
    let (ca, docker) = (registry.ca_file(), registry.docker_folder());
    let (digest, reference) = (
        registry.push("plugin:1", &module()),
        registry.reference("plugin:1"),
    );
    let bundle = "application/vnd.dev.sigstore.bundle.v0.3+json";
    fs::write(docker.join("scan.json"), "{ }").unwrap();
    let attached = ["--artifact-type", bundle, &format!("scan.json:{bundle}")];
    registry.oras(docker, "attach", "plugin:1", &attached);
    let blob = registry.blob_file(&sha256(b"{ }"));
    let damage = || fs::write(&blob, vec![0; 2 << 20]).unwrap();
    let verify = || Reader::new(&ca, docker).verify(&reference, &author);

    damage();
    assert_fails(verify(), "cannot get its signatures");
    fs::remove_file(&blob).unwrap();
    assert_fails(verify(), "is not signed");
    author.sign(&registry, &format!("plugin@{digest}"));
    verify().unwrap();
    damage();
    verify().unwrap();
}

#[tokio::test]
async fn a_signed_index_vouches_for_its_module() {
    let (registry, author) = (Registry::private().await, Signer::new(3));
    let (ca, docker) = (registry.ca_file(), registry.docker_folder());
    registry.push("plugin:1", &module());
    let entry = registry.oras(docker, "manifest fetch --descriptor", "plugin:1", &[]);
    let media_type = "application/vnd.oci.image.index.v1+json";
    let index =
        format!(r#"{{"schemaVersion":2,"mediaType":"{media_type}","manifests":[{entry}]}}"#);
    fs::write(docker.join("index.json"), index).unwrap();
    registry.oras(docker, "manifest push", "plugin:all", &["index.json"]);
    let index = registry.oras(docker, "resolve", "plugin:all", &[]);
    author.sign(&registry, &format!("plugin@{}", index.trim()));
    Reader::new(&ca, docker)
        .verify(&registry.reference("plugin:all"), &author)
        .unwrap();
}

#[tokio::test]
async fn the_hosts_keys_are_demanded_of_every_remote_module_besides_the_manifests() {
    let (registry, operator, author) = (Registry::private().await, Signer::new(3), Signer::new(2));
    let (ca, digest) = (registry.ca_file(), registry.push("plugin:1", &module()));
    let (reader, reference) = (
        Reader::new(&ca, registry.docker_folder()),
        registry.reference("plugin:1"),
    );
    author.sign(&registry, &format!("plugin@{digest}"));
    let specs = [
        json!({"module": reference}),
        json!({"module": reference, "verify": author.verify()}),
        json!({"module": "builtin:noop", "extends": reference}),
    ];
    for spec in specs.clone() {
        assert_fails(
            reader.load(spec, Some(&operator)),
            "no signature by a key of --require-signature",
        );
    }
    reader
        .load(json!({"module": "builtin:noop"}), Some(&operator))
        .unwrap();
    operator.sign(&registry, &format!("plugin@{digest}"));
    for spec in &specs[..2] {
        reader.load(spec.clone(), Some(&operator)).unwrap();
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_download_is_verified_by_the_file_beside_it() {
    let by = |author: Signer, flag, extension| {
        let signature = author.sign_blob(&module(), flag);
        (author, signature, extension)
    };
    let old = Signer::on_curve(2, "P-521");
    let with_sha256 = old.sign_blob_with_sha256(&module());
    for (author, signature, extension) in [
        by(Signer::new(2), "--output-signature", ".sig"),
        by(Signer::new(2), "--bundle", ".sigstore.json"),
        by(Signer::new(2), "--bundle", ".bundle"),
        by(Signer::new(3), "--bundle", ".sigstore.json"),
        by(Signer::on_curve(3, "P-384"), "--bundle", ".sigstore.json"),
        by(Signer::on_curve(3, "P-521"), "--bundle", ".sigstore.json"),
        (old, with_sha256, ".sig"),
    ] {
        let web = Web::start(move |asked| match &*asked.target {
            "/good.wasm" | "/bare.wasm" => Answer::ok(module()),
            "/bad.wasm" => Answer::ok(JUNK),
            other if other.ends_with(extension) && !other.starts_with("/bare") => {
                Answer::ok(signature.clone())
            }
            _ => Answer::status(404),
        })
        .await;
        let ca = web.ca_file();
        let reader = Reader::new(&ca, Path::new("absent"));
        reader.verify(&web.url("good.wasm"), &author).unwrap();
        let refusal = format!("sha256:{} has no signature", sha256(JUNK));
        assert_fails(reader.verify(&web.url("bad.wasm"), &author), &refusal);
        assert_fails(
            reader.verify(&web.url("bare.wasm"), &author),
            "is not signed",
        );
    }
}

#[test]
fn a_demand_that_could_not_be_met_is_refused_by_its_field() {
    let author = Signer::new(2);
    let certificates = Certificates::new();
    let folder = TempDir::new().unwrap();
    let ca = folder.path().join("ca.crt");
    fs::write(&ca, &certificates.ca).unwrap();
    let reader = Reader::new(&ca, Path::new("absent"));
    let file = support::path("host/builtin/noop.wasm");
    for (module, verify, named) in [
        (json!("builtin:noop"), json!(null), "spec.verify is empty"),
        (json!("builtin:noop"), json!({}), "publicKeys"),
        (
            json!("builtin:noop"),
            json!({"publicKeys": []}),
            "publicKeys is empty",
        ),
        (
            json!("builtin:noop"),
            json!({"publicKeys": [certificates.key]}),
            "publicKeys[0]: it has no PUBLIC KEY",
        ),
        (
            json!("builtin:noop"),
            json!({"publicKeys": [SECP256K1]}),
            "a key is not ECDSA on P-256",
        ),
        (
            json!(file),
            author.verify(),
            "only a module from oci:// or https://",
        ),
    ] {
        assert_fails(
            reader.load(json!({"module": module, "verify": verify}), None),
            named,
        );
    }
}
