//! The webhook's certificate, which can be replaced while it serves.
//!
//! The server shows an [`Identity`], which is filled from [`Files`] or by the controller.

#![warn(unreachable_pub)]

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use arc_swap::ArcSwapOption;
use rustls::ServerConfig;
use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio_rustls::TlsAcceptor;
use wasmada_core::yaml;

const POLL: Duration = Duration::from_millis(500);

/// The one provider of cryptography, for the server and for every client.
#[allow(
    deprecated,
    reason = "rustls would have aws-lc, but kube and rcgen are built on ring"
)]
pub fn provider() -> CryptoProvider {
    rustls::crypto::ring::default_provider()
}

/// An authority of the host's own making.
pub fn authority_params() -> rcgen::CertificateParams {
    let mut params = rcgen::CertificateParams::default();
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, "wasmada CA");
    params.is_ca = rcgen::IsCa::Ca(rcgen::BasicConstraints::Constrained(0));
    params.key_usages = vec![rcgen::KeyUsagePurpose::KeyCertSign];
    params
}

/// The host's certificate, for these host names and addresses.
pub fn server_params(names: Vec<String>) -> Result<rcgen::CertificateParams> {
    let mut params = rcgen::CertificateParams::new(names)?;
    params
        .distinguished_name
        .push(rcgen::DnType::CommonName, "wasmada");
    params.extended_key_usages = vec![rcgen::ExtendedKeyUsagePurpose::ServerAuth];
    params.use_authority_key_identifier_extension = true;
    Ok(params)
}

/// The certificate that new connections are shown.
#[derive(Debug, Default)]
pub struct Identity {
    key: ArcSwapOption<CertifiedKey>,
    authority: ArcSwapOption<String>,
}

impl Identity {
    /// Takes a PEM chain and its key. If they do not belong together, nothing changes.
    pub fn set(&self, chain: &str, key: &str) -> Result<()> {
        let chain = CertificateDer::pem_slice_iter(chain.as_bytes()).collect::<Result<Vec<_>, _>>();
        let chain = chain.context("the certificate is not PEM")?;
        ensure!(
            !chain.is_empty(),
            "the certificate's file holds no PEM certificate"
        );
        let key = PrivateKeyDer::from_pem_slice(key.as_bytes())
            .context("the key's file holds no PEM key")?;
        let key = CertifiedKey::from_der(chain, key, &provider());
        self.key.store(Some(Arc::new(
            key.context("the key does not fit the certificate")?,
        )));
        Ok(())
    }

    /// Makes a certificate for these host names and addresses, under an authority that lasts as long as the process.
    pub fn make(&self, names: Vec<String>) -> Result<()> {
        let authority =
            rcgen::CertifiedIssuer::self_signed(authority_params(), rcgen::KeyPair::generate()?)?;
        let server = server_params(names)?;
        let key = rcgen::KeyPair::generate()?;
        self.set(
            &server.signed_by(&key, &authority)?.pem(),
            &key.serialize_pem(),
        )?;
        self.set_authority(authority.pem());
        Ok(())
    }

    /// Records, as PEM, the authority by which a certificate of the host's own making is trusted.
    pub fn set_authority(&self, pem: String) {
        self.authority.store(Some(Arc::new(pem)));
    }

    pub fn authority(&self) -> Option<String> {
        self.authority.load().as_deref().cloned()
    }

    pub fn is_set(&self) -> bool {
        self.key.load().is_some()
    }

    pub fn acceptor(self: Arc<Self>) -> Result<TlsAcceptor> {
        let mut config = ServerConfig::builder_with_provider(provider().into())
            .with_safe_default_protocol_versions()?
            .with_no_client_auth()
            .with_cert_resolver(self);
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Arc::new(config).into())
    }
}

impl ResolvesServerCert for Identity {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        self.key.load_full()
    }
}

/// A certificate and its key, in files that someone else keeps up to date.
pub struct Files {
    pub certificate: PathBuf,
    pub key: PathBuf,
}

impl Files {
    /// Loads the files, and returns the work of following them.
    pub fn load(self, identity: Arc<Identity>) -> Result<impl Future<Output = ()>> {
        let mut seen = self.read()?;
        identity
            .set(&seen.0, &seen.1)
            .with_context(|| format!("cannot serve {}", self.certificate.display()))?;
        Ok(async move {
            loop {
                tokio::time::sleep(POLL).await;
                // Between the writes of the two files they do not fit, and the old pair serves.
                let Some(now) = self.read().ok().filter(|now| *now != seen) else {
                    continue;
                };
                let file = &self.certificate;
                match identity.set(&now.0, &now.1) {
                    Ok(()) => tracing::info!(?file, "certificate reloaded"),
                    Err(error) => tracing::warn!(
                        ?file,
                        cause = format!("{error:#}"),
                        "keeping the last certificate"
                    ),
                }
                seen = now;
            }
        })
    }

    fn read(&self) -> Result<(String, String)> {
        let read = |path: &PathBuf| {
            let text =
                yaml::read_file(path).with_context(|| format!("cannot read {}", path.display()))?;
            anyhow::Ok(text.trim_start_matches('\u{feff}').to_owned())
        };
        Ok((read(&self.certificate)?, read(&self.key)?))
    }
}
