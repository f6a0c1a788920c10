//! Who we are to a registry.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail};
use base64::prelude::{BASE64_STANDARD_NO_PAD, Engine};
use docker_credential::{CredentialRetrievalError, DockerCredential};
use oci_spec::distribution::Reference;
use serde::Deserialize;
use tokio::task::spawn_blocking;
use tokio::time::timeout;

use crate::error::Failure;

/// The name under which Docker keeps the login of Docker Hub.
const DOCKER_HUB: &str = "https://index.docker.io/v1/";
/// A helper may ask the user to unlock a keychain.
const HELPER_TIME: Duration = Duration::from_secs(60);

/// Where to look for a registry's credentials.
#[derive(Clone, Copy)]
pub enum Login<'a> {
    Anonymous,
    /// The `.dockerconfigjson` of a pull secret.
    Secret(&'a [u8]),
    /// What `docker login` stored for this user, in its file or with a credential helper.
    Docker,
}

pub(crate) struct Credentials {
    pub secret: Option<DockerCredential>,
    /// Differs between any two that may be allowed different modules.
    pub identity: String,
    /// What to do if the registry turns these away.
    pub advice: String,
}

impl Login<'_> {
    pub(crate) async fn credentials(self, reference: &Reference) -> Result<Credentials> {
        let registry = reference.registry();
        let (secret, advice) = match self {
            Self::Anonymous => (None, "a private module needs spec.pullSecret".into()),
            Self::Secret(config) => match from_secret(config, reference)? {
                None => (None, format!("the pull secret has no entry for {registry}")),
                secret => (
                    secret,
                    "check the pull secret, and the repository's name".into(),
                ),
            },
            Self::Docker => return from_docker(registry).await,
        };
        Ok(Credentials::new(secret, advice))
    }
}

impl Credentials {
    fn new(secret: Option<DockerCredential>, advice: String) -> Self {
        let identity = match &secret {
            None => "anonymous".into(),
            Some(DockerCredential::IdentityToken(token)) => format!("token {token}"),
            Some(DockerCredential::UsernamePassword(user, password)) => {
                format!("user {user}:{password}")
            }
        };
        Self {
            secret,
            identity,
            advice,
        }
    }
}

/// A login that is missing or broken is no error yet, since the module may be public.
async fn from_docker(registry: &str) -> Result<Credentials> {
    use CredentialRetrievalError::*;
    let server = String::from(if registry == "docker.io" {
        DOCKER_HUB
    } else {
        registry
    });
    let found = spawn_blocking(move || docker_credential::get_credential(&server));
    let found = timeout(HELPER_TIME, found).await;
    let silent = |_| Failure::Away("Docker's credential helper does not answer".into());
    let found = found.map_err(silent)??;
    let (state, has_login) = match &found {
        Ok(_) => ("was refused".into(), true),
        // What a helper printed may be secret.
        Err(HelperFailure { helper, .. }) => (format!("was not given by {helper}"), true),
        Err(NoCredentialConfigured | ConfigNotFound) => ("is missing".into(), false),
        Err(ConfigReadError) => (
            "is missing, or its config.json is not plain JSON".into(),
            false,
        ),
        Err(error) => (format!("cannot be read ({error})"), false),
    };
    let advice = format!("Docker's login {state}; run `docker login {registry}`");
    let mut credentials = Credentials::new(found.ok(), advice);
    if has_login {
        // It is always the same user's, while a helper may mint a new token each time, or
        // share in the registry's outage.
        credentials.identity = "docker".into();
    }
    Ok(credentials)
}

/// Only `auths` is read: whoever wrote a Secret does not get to name a helper program to run.
#[derive(Deserialize)]
struct Config {
    auths: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
struct Entry {
    auth: Option<String>,
    username: Option<String>,
    password: Option<String>,
    identitytoken: Option<String>,
}

fn from_secret(config: &[u8], reference: &Reference) -> Result<Option<DockerCredential>> {
    let config = config.strip_prefix("\u{feff}".as_bytes()).unwrap_or(config);
    // The parser's own message may quote a password.
    let config: Config = serde_json::from_slice(config).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        anyhow!("the pull secret is not JSON with an `auths` map (line {line}, column {column})")
    })?;
    let entries = config.auths.into_iter();
    let matching = entries.filter_map(|(key, entry)| Some((fit(&key, reference)?, key, entry)));
    let Some((_, key, entry)) = matching.max_by_key(|(fit, ..)| *fit) else {
        return Ok(None);
    };
    let secret = entry.secret();
    (secret.map(Some)).with_context(|| format!("the pull secret's entry for {key:?} is unusable"))
}

/// How closely a key of `auths` fits, if it does. As for the kubelet, a key may have a
/// scheme, a `*` for a label of the host, and a path that narrows it to some repositories.
fn fit(key: &str, reference: &Reference) -> Option<(usize, bool)> {
    let key = key.split_once("://").map_or(key, |(_, rest)| rest);
    let (host, path) = key.split_once('/').unwrap_or((key, ""));
    let host = match host {
        "index.docker.io" | "registry-1.docker.io" => "docker.io",
        host => host,
    };
    let (wanted, own) = (host.split('.'), reference.registry().split('.'));
    let same_host = wanted.clone().count() == own.clone().count()
        && (wanted.zip(own)).all(|(wanted, own)| wanted == "*" || wanted.eq_ignore_ascii_case(own));
    let path = match path.trim_end_matches('/') {
        "v1" | "v2" => "",
        path => path,
    };
    let below = reference.repository().strip_prefix(path)?;
    let same_path = path.is_empty() || below.is_empty() || below.starts_with('/');
    (same_host && same_path).then_some((path.len(), !host.contains('*')))
}

impl Entry {
    fn secret(self) -> Result<DockerCredential> {
        let given = |field: Option<String>| field.filter(|text| !text.is_empty());
        if let Some(token) = given(self.identitytoken) {
            return Ok(DockerCredential::IdentityToken(token));
        }
        let (user, password) = match (given(self.auth), self.username.zip(self.password)) {
            (Some(auth), _) => decode(&auth).context("`auth` is not USER:PASSWORD in base64")?,
            (None, Some(pair)) => pair,
            (None, None) => bail!("it has neither `auth` nor `username` and `password`"),
        };
        Ok(DockerCredential::UsernamePassword(user, password))
    }
}

fn decode(auth: &str) -> Option<(String, String)> {
    let auth = auth.replace(['\r', '\n', '='], "");
    let text = String::from_utf8(BASE64_STANDARD_NO_PAD.decode(auth).ok()?).ok()?;
    let (user, password) = text.split_once(':')?;
    Some((user.into(), password.into()))
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn user_for(keys: &[&str], reference: &str) -> Option<String> {
        let entry = |key: &&str| (key.to_string(), json!({"username": key, "password": "p"}));
        let config = json!({"auths": keys.iter().map(entry).collect::<Value>()}).to_string();
        match from_secret(config.as_bytes(), &reference.parse().unwrap()).unwrap()? {
            DockerCredential::UsernamePassword(user, _) => Some(user),
            DockerCredential::IdentityToken(_) => unreachable!(),
        }
    }

    #[test]
    fn the_closest_entry_of_a_pull_secret_is_used() {
        let keys = [
            "*.example",
            "https://r.example/v2/",
            "r.example/team",
            DOCKER_HUB,
        ];
        for (reference, wanted) in [
            ("r.example/team/a:1", Some(keys[2])),
            ("r.example/teams/a:1", Some(keys[1])),
            ("s.example/team/a:1", Some(keys[0])),
            ("docker.io/team/a:1", Some(keys[3])),
            ("r.example:5000/team/a:1", None),
            ("r.example.net/team/a:1", None),
        ] {
            assert_eq!(user_for(&keys, reference).as_deref(), wanted, "{reference}");
        }
    }

    #[test]
    fn a_malformed_pull_secret_is_not_quoted() {
        let config = br#"{"auths": {"r.example": "hunter2"}}"#;
        let error = from_secret(config, &"r.example/a".parse().unwrap()).unwrap_err();
        let message = format!("{error:#}");
        assert!(message.contains("`auths`") && !message.contains("hunter2"));
    }
}
