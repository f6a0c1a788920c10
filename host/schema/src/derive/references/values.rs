//! Telling a Secret's name from a secret's value. Karmada copies a dependency's name into an
//! annotation of the binding, so text that could be either is taken for a value.

use super::place::{Place, SUFFIXES};

/// What is said only of the object.
#[rustfmt::skip]
const OF_OBJECT: &[&str] = &[
    "secret name", "secrets name", "secret names", "kubernetes secret", "kubernetes secrets",
    "k8s secret", "secret object", "secret resource", "existing secret", "same namespace",
    "this namespace", "secret where", "secret containing", "secrets containing", "secret holding",
    "secret storing", "secret contains", "secret that contains", "secret which contains",
    "secret that holds", "secret which holds", "secret that stores", "secret that defines",
    "secret with the", "secret with a", "secret of type", "secret is expected", "secret must have",
    "secret should have", "secret should contain", "secret must contain key", "must contain keys",
    "secret must contain a", "secret must contain the", "must contain two fields", "in the secret",
    "secret key name", "secret reference", "local object", "named according",
];

/// What is said of a value.
#[rustfmt::skip]
const OF_VALUE: &[&str] = &[
    "value", "values", "shared", "plain text", "plaintext", "clear text", "cleartext", "base64",
    "hex", "literal", "inline", "characters", "bytes", "random", "to sign", "is signed",
    "are signed", "client secret", "passphrase",
];

/// Words before `secret` that say what a Secret holds, and that no value is called by.
#[rustfmt::skip]
const CONTENTS: &[&str] = &[
    "bundle", "ca", "cacert", "cas", "cert", "certificate", "certificates", "certs", "config",
    "configuration", "connection", "credential", "credentials", "creds", "crl", "env",
    "environment", "existing", "k8s", "keystore", "kubeconfig", "kubernetes", "licence", "license",
    "password", "pull", "push", "registry", "ssh", "ssl", "store", "tls", "truststore", "vars",
];

/// Words before `secrets` in a list of values.
#[rustfmt::skip]
const USES: &[&str] = &[
    "access", "api", "app", "application", "client", "consumer", "cookie", "encryption", "hmac",
    "jwt", "key", "oauth", "session", "shared", "signing", "token", "webhook",
];

/// Whether text like `tlsSecret` is a Secret's name, where `clientSecret` is the secret itself.
pub(super) fn names_a_secret(place: Place) -> bool {
    let prose = place.schema.prose(4);
    if prose.says(OF_OBJECT) {
        return true;
    }
    // A name may be one letter long.
    let is_long = place.schema.0["minLength"].as_u64() > Some(3);
    let is_named_so = match (place.name.iter().rev().nth(1), place.schema.type_()) {
        (Some(word), "array") => !USES.contains(&word),
        (Some(word), _) => CONTENTS.contains(&word),
        (None, "array") => true,
        (None, _) => {
            let parent = place.parent_name;
            parent.ends(&["ref", "from", "tls", "ssl", "ca", "cert", "certificate"])
        }
    };
    (is_named_so || prose.says(&["configuration"])) && !is_long && !prose.says(OF_VALUE)
}

/// Whether a description offers the choice of a name or the value itself.
pub(super) fn may_be_either(place: Place) -> bool {
    #[rustfmt::skip]
    let either = [
        "either be a plain", "either a plain", "either plain", "or a plain", "or plain",
        "or the plain", "plain text or", "plaintext or", "value or the name", "value or a reference",
        "or the value itself", "or a literal", "literal or", "itself or",
    ];
    !place.name.ends(SUFFIXES) && place.schema.prose(3).says(&either)
}
