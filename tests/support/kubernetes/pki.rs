//! The control plane's keys, as `NAME.crt` and `NAME.key` in one folder.

use std::fs;
use std::path::Path;

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};

/// The name under which Karmada's API server reaches the aggregated one.
const AGGREGATED: &str = "karmada-aggregated-apiserver.karmada-system.svc";

/// Writes the files, and returns the authority as a `caBundle`.
pub fn write(folder: &Path) -> String {
    let save = |file: &str, pem: String| fs::write(folder.join(file), pem).unwrap();
    let named = |name: &str, hosts: &[&str]| {
        let hosts: Vec<_> = hosts.iter().map(ToString::to_string).collect();
        let mut params = CertificateParams::new(hosts).unwrap();
        params.distinguished_name.push(DnType::CommonName, name);
        params
    };
    // Requests that one API server forwards to another have an authority of their own.
    let [ca, proxy_ca] = ["ca", "proxy-ca"].map(|name| {
        let mut params = named(name, &[]);
        params.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        let issuer = CertifiedIssuer::self_signed(params, KeyPair::generate().unwrap()).unwrap();
        save(&format!("{name}.crt"), issuer.pem());
        issuer
    });
    let mut admin = named("admin", &[]);
    admin
        .distinguished_name
        .push(DnType::OrganizationName, "system:masters");
    for (name, params, issuer) in [
        ("tls", named("server", &["127.0.0.1", AGGREGATED]), &ca),
        ("admin", admin, &ca),
        ("proxy", named("proxy", &[]), &proxy_ca),
    ] {
        let key = KeyPair::generate().unwrap();
        save(
            &format!("{name}.crt"),
            params.signed_by(&key, issuer).unwrap().pem(),
        );
        save(&format!("{name}.key"), key.serialize_pem());
    }
    let accounts = KeyPair::generate().unwrap();
    save("accounts.key", accounts.serialize_pem());
    save("accounts.pub", accounts.public_key_pem());
    BASE64_STANDARD.encode(ca.pem())
}
