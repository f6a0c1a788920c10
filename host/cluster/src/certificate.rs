//! The contents of the certificate's Secret, and each step from one to the next.
//! Later releases must be able to read this format.
//!
//! | key | holds |
//! | --- | --- |
//! | `ca.crt` | The authority that signed `tls.crt`; during a rotation, then the next or the previous. |
//! | `ca.key` | The key of the first. |
//! | `next-ca.key` | The key of the second, while that is the next. |
//! | `tls.crt`, `tls.key` | What the replicas serve. |

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{CertificateParams, DnType, Issuer, KeyPair};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, ServerName};
use rustls::server::ParsedCertificate;
use serde_json::{Value, json};
use wasmada_tls::{self as tls, Identity};
use x509_parser::extensions::GeneralName;

use crate::api::{self, Object};

/// The name of the Secret.
pub const SECRET: &str = "wasmada-webhook-tls";
/// How a person makes it. Whoever may create a Secret can have it filled with any account's token.
pub const CREATE: &str = "create it empty in the host's namespace, with `kubectl create \
                                 secret generic wasmada-webhook-tls`, or run `helm upgrade`";

const END: &str = "-----END CERTIFICATE-----\n";
/// A certificate is valid from this long ago, for clocks that lag.
const SKEW: Duration = Duration::from_secs(3600);

#[derive(Clone, PartialEq)]
pub struct Keys {
    authority: Authority,
    pub other: Other,
    pub certificate: String,
    pub key: String,
    pub expiry: SystemTime,
}

#[derive(Clone, PartialEq)]
pub struct Authority {
    certificate: String,
    key: String,
}

/// The second authority that Karmada trusts during a rotation.
#[derive(Clone, PartialEq)]
pub enum Other {
    None,
    Next(Authority),
    Previous(String),
}

impl Keys {
    pub fn new(name: &str, lifetime: Duration) -> Result<Self> {
        Self::issue(Authority::new(lifetime)?, Other::None, vec![name.into()])
    }

    pub fn read(secret: &Object) -> Result<Self> {
        let text = |key| {
            anyhow::Ok(String::from_utf8(
                api::bytes(secret, "data", key).with_context(|| format!("it has no {key}"))?,
            )?)
        };
        let bundle = text("ca.crt")?;
        let mut bundle = bundle.split_inclusive(END).map(str::to_owned);
        let authority = Authority {
            certificate: bundle.next().context("its ca.crt is empty")?,
            key: text("ca.key")?,
        };
        let other = match (bundle.next(), text("next-ca.key")) {
            (Some(certificate), Ok(key)) => Other::Next(Authority { certificate, key }),
            (Some(certificate), Err(_)) => Other::Previous(certificate),
            (None, _) => Other::None,
        };
        let (certificate, key) = (text("tls.crt")?, text("tls.key")?);
        Identity::default().set(&certificate, &key)?;
        authority.issuer()?;
        Ok(Self {
            expiry: expiry(&certificate)?,
            authority,
            other,
            certificate,
            key,
        })
    }

    /// The Secret's `data`.
    pub fn data(&self) -> Value {
        let encoded = |text: &str| json!(BASE64_STANDARD.encode(text));
        let mut data = json!({
            "ca.crt": encoded(&self.bundle()),
            "ca.key": encoded(&self.authority.key),
            "tls.crt": encoded(&self.certificate),
            "tls.key": encoded(&self.key),
        });
        if let Other::Next(next) = &self.other {
            data["next-ca.key"] = encoded(&next.key);
        }
        data
    }

    /// What Karmada is to trust.
    pub fn bundle(&self) -> String {
        let other = match &self.other {
            Other::None => "",
            Other::Next(Authority { certificate, .. }) | Other::Previous(certificate) => {
                certificate
            }
        };
        self.authority.certificate.clone() + other
    }

    pub fn is_trusted_by(&self, bundle: &str) -> bool {
        bundle.contains(&self.authority.certificate)
    }

    pub fn is_for(&self, name: &str) -> bool {
        let matches = || {
            let certificate = CertificateDer::from_pem_slice(self.certificate.as_bytes())?;
            let name = ServerName::try_from(name)?;
            anyhow::Ok(rustls::client::verify_server_name(
                &ParsedCertificate::try_from(&certificate)?,
                &name,
            )?)
        };
        matches().is_ok()
    }

    /// For a new name too. Karmada goes on calling by the old until it hears of the new.
    pub fn also_for(self, name: &str) -> Result<Self> {
        let mut names = names(&self.certificate)?;
        names.push(name.into());
        Self::issue(self.authority, self.other, names)
    }

    /// The next step of a rotation: trust a new authority, serve under it, forget the old.
    pub fn rotated(self, name: &str, lifetime: Duration) -> Result<Self> {
        let other = match self.other {
            Other::None => Other::Next(Authority::new(lifetime)?),
            Other::Next(next) => {
                return Self::issue(
                    next,
                    Other::Previous(self.authority.certificate),
                    vec![name.into()],
                );
            }
            Other::Previous(_) => Other::None,
        };
        Ok(Self { other, ..self })
    }

    fn issue(authority: Authority, other: Other, mut names: Vec<String>) -> Result<Self> {
        // For a person who forwards a port.
        names.extend(["localhost".into(), "127.0.0.1".into()]);
        names.sort();
        names.dedup();
        let (expiry, key) = (expiry(&authority.certificate)?, KeyPair::generate()?);
        let certificate = valid_until(tls::server_params(names)?, expiry)
            .signed_by(&key, &authority.issuer()?)?;
        Ok(Self {
            certificate: certificate.pem(),
            key: key.serialize_pem(),
            authority,
            other,
            expiry,
        })
    }
}

impl Authority {
    fn new(lifetime: Duration) -> Result<Self> {
        let (now, key) = (SystemTime::now(), KeyPair::generate()?);
        let mut params = valid_until(tls::authority_params(), now + lifetime);
        // Some clients try only the first authority of a name.
        params.distinguished_name.push(
            DnType::CommonName,
            format!("wasmada CA {}", humantime::format_rfc3339_millis(now)),
        );
        Ok(Self {
            certificate: params.self_signed(&key)?.pem(),
            key: key.serialize_pem(),
        })
    }

    fn issuer(&self) -> Result<Issuer<'static, KeyPair>> {
        Ok(Issuer::from_ca_cert_pem(
            &self.certificate,
            KeyPair::from_pem(&self.key)?,
        )?)
    }
}

fn valid_until(mut params: CertificateParams, expiry: SystemTime) -> CertificateParams {
    (params.not_before, params.not_after) = ((SystemTime::now() - SKEW).into(), expiry.into());
    params
}

fn expiry(pem: &str) -> Result<SystemTime> {
    let (_, pem) = x509_parser::pem::parse_x509_pem(pem.as_bytes())?;
    Ok(pem.parse_x509()?.validity().not_after.to_datetime().into())
}

fn names(pem: &str) -> Result<Vec<String>> {
    let (_, pem) = x509_parser::pem::parse_x509_pem(pem.as_bytes())?;
    let certificate = pem.parse_x509()?;
    let listed = certificate
        .subject_alternative_name()?
        .context("it has no names")?;
    let name = |name: &GeneralName| match name {
        GeneralName::DNSName(name) => Some(name.to_string()),
        GeneralName::IPAddress(bytes) => {
            let short = <[u8; 4]>::try_from(*bytes).map(std::net::IpAddr::from);
            Some(
                short
                    .or_else(|_| <[u8; 16]>::try_from(*bytes).map(Into::into))
                    .ok()?
                    .to_string(),
            )
        }
        _ => None,
    };
    Ok(listed.value.general_names.iter().filter_map(name).collect())
}
