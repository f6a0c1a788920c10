//! One public key, of any type that cosign signs with.

use anyhow::{Result, anyhow, ensure};
use p521::ecdsa::signature::hazmat::PrehashVerifier;
use p521::ecdsa::{Signature, VerifyingKey};
use p521::pkcs8::DecodePublicKey;
use rustls::pki_types::SubjectPublicKeyInfoDer;
use sha2::{Digest, Sha256, Sha512};
use webpki::{ALL_VERIFICATION_ALGS, RawPublicKeyEntity};

#[derive(Clone, Debug)]
pub(crate) enum Key {
    /// Of a type that ring knows, which P-521 is not.
    Common(SubjectPublicKeyInfoDer<'static>),
    P521(Box<VerifyingKey>),
}

impl Key {
    /// Refuses a key that could never verify anything.
    pub(crate) fn new(der: SubjectPublicKeyInfoDer<'static>) -> Result<Self> {
        if let Ok(key) = VerifyingKey::from_public_key_der(&der) {
            return Ok(Self::P521(key.into()));
        }
        let key = RawPublicKeyEntity::try_from(&der).map_err(|_| anyhow!("a key is damaged"))?;
        // Only an algorithm that suits the key gets as far as looking at the signature.
        let mut tries =
            (ALL_VERIFICATION_ALGS.iter()).map(|it| key.verify_signature(*it, &[], &[]));
        ensure!(
            tries.any(|it| it == Err(webpki::Error::InvalidSignatureForPublicKey)),
            "a key is not ECDSA on P-256, P-384 or P-521, RSA or Ed25519"
        );
        Ok(Self::Common(der))
    }

    /// Whether a signature is this key's, over a message.
    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        match self {
            Self::Common(der) => RawPublicKeyEntity::try_from(der).is_ok_and(|key| {
                let mut all = ALL_VERIFICATION_ALGS.iter();
                all.any(|it| key.verify_signature(*it, message, signature).is_ok())
            }),
            // Older versions of cosign hash with SHA-256 whatever the curve.
            Self::P521(key) => Signature::from_der(signature).is_ok_and(|signature| {
                let is_over = |hash: &[u8]| key.verify_prehash(hash, &signature).is_ok();
                is_over(&Sha512::digest(message)) || is_over(&Sha256::digest(message))
            }),
        }
    }
}
