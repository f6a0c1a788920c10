//! What cosign signs with a key, and whether that vouches for a module. Nothing here asks a server.

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::artifact::Artifact;
use crate::key::Key;
use crate::module::Module;

const STATEMENT: &str = "application/vnd.in-toto+json";
/// A statement with any other predicate is an attestation, which may well say that a module is bad.
const SIGNED: &str = "https://sigstore.dev/cosign/sign/v1";
const SIMPLY_SIGNED: &str = "cosign container image signature";

/// Public keys, of which any will do.
#[derive(Clone, Debug, Default)]
pub struct Keys(Vec<Key>);

/// A signature, with all that leads from it to a module. Caches and statuses store this form, and
/// nothing is believed of one but what [`Keys::accept`] works out again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Proof {
    /// In base64.
    signature: String,
    #[serde(flatten)]
    signed: Signed,
    /// From the one that the signature names, to the one that has the module.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    manifests: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "over", content = "payload", rename_all = "camelCase")]
pub(crate) enum Signed {
    /// The module's own bytes, by `cosign sign-blob`.
    Module,
    /// A document that names a manifest, by cosign 2.
    Claim(String),
    /// An in-toto statement that names one, in a DSSE envelope, by cosign 3.
    Statement(String),
}

/// A module lacks a signature that it must have.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unverified(pub String);

impl Keys {
    /// Reads one or more keys in PEM.
    pub fn parse(text: &str) -> Result<Self> {
        let keys: Result<Vec<_>, _> =
            SubjectPublicKeyInfoDer::pem_slice_iter(text.as_bytes()).collect();
        let keys = keys.context("it is not valid PEM")?;
        ensure!(
            !keys.is_empty(),
            "it has no PUBLIC KEY in PEM, as cosign.pub does"
        );
        keys.into_iter()
            .map(Key::new)
            .collect::<Result<_>>()
            .map(Self)
    }

    /// Whether a proof is by one of these, and for this very module.
    pub fn accept(&self, proof: &Proof, module: &Module) -> bool {
        let Ok(signature) = BASE64_STANDARD.decode(proof.signature.trim()) else {
            return false;
        };
        let is_over = |message: &[u8]| self.0.iter().any(|key| key.signed(message, &signature));
        match &proof.signed {
            Signed::Module => is_over(&module.bytes),
            Signed::Claim(payload) => {
                let claim = &payload.parse::<Value>().unwrap_or_default()["critical"];
                claim["type"] == SIMPLY_SIGNED
                    && proof
                        .root(module)
                        .is_some_and(|root| claim["image"]["docker-manifest-digest"] == root)
                    && is_over(payload.as_bytes())
            }
            Signed::Statement(payload) => {
                let statement = payload.parse::<Value>().unwrap_or_default();
                let mut subjects = statement["subject"].as_array().into_iter().flatten();
                let is_named = |root: String| {
                    subjects
                        .any(|it| it["digest"]["sha256"].as_str() == root.strip_prefix("sha256:"))
                };
                let envelope = format!(
                    "DSSEv1 {} {STATEMENT} {} {payload}",
                    STATEMENT.len(),
                    payload.len()
                );
                statement["predicateType"] == SIGNED
                    && proof.root(module).is_some_and(is_named)
                    && is_over(envelope.as_bytes())
            }
        }
    }
}

impl FromIterator<Keys> for Keys {
    fn from_iter<I: IntoIterator<Item = Keys>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|keys| keys.0).collect())
    }
}

impl Proof {
    pub(crate) fn new(signature: &str, signed: Signed, manifests: &[String]) -> Self {
        Self {
            signature: signature.into(),
            manifests: manifests.into(),
            signed,
        }
    }

    /// What a bundle has, Sigstore's or cosign 2's own. Its certificate and its log entries are not used.
    pub(crate) fn in_bundle(bundle: &[u8], manifests: &[String]) -> Vec<Self> {
        let bundle: Value = serde_json::from_slice(bundle).unwrap_or_default();
        let signature = bundle["messageSignature"]["signature"].as_str();
        if let Some(signature) = signature.or(bundle["base64Signature"].as_str()) {
            return vec![Self::new(signature, Signed::Module, &[])];
        }
        let envelope = &bundle["dsseEnvelope"];
        let payload = envelope["payload"]
            .as_str()
            .and_then(|it| BASE64_STANDARD.decode(it).ok());
        let payload = payload.and_then(|it| String::from_utf8(it).ok());
        let signatures = envelope["signatures"].as_array().into_iter().flatten();
        let proof = |one: &Value| {
            let signed = Signed::Statement(payload.clone()?);
            Some(Self::new(one["sig"].as_str()?, signed, manifests))
        };
        signatures.filter_map(proof).collect()
    }

    /// The digest of its first manifest, if that leads to the module.
    fn root(&self, module: &Module) -> Option<String> {
        let manifests = self.manifests.iter().map(|text| text.clone().into());
        let artifact = Artifact::of(manifests.collect()).ok()?;
        (artifact.layer.sha256().ok()? == module.digest).then_some(artifact.digest)
    }
}
