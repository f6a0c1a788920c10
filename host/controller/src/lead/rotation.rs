//! Decides when the certificate in the Secret changes.

use std::future::pending;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::ResourceExt;
use serde_json::json;
use tokio::sync::watch;
use tokio::time::Instant;
use wasmada_cluster::api::{self, Cluster};
use wasmada_cluster::certificate::{CREATE, Keys, Other, SECRET};
use wasmada_core::yaml;
use wasmada_karmada::registration::Address;

use super::alarm::Alarm;

/// The longest that a step of a rotation is given to reach Karmada and every replica.
const SPREAD: Duration = Duration::from_secs(120);
/// How often a given bundle is read again.
const REREAD: Duration = Duration::from_secs(10);

/// The source of the `caBundle`.
pub(crate) enum Keeper {
    Given(Option<PathBuf>),
    Own(Box<Own>),
}

pub(crate) struct Own {
    cluster: Cluster,
    name: String,
    lifetime: Duration,
    /// The last sound contents of the Secret, which this replica is serving.
    serving: watch::Receiver<Option<Keys>>,
    /// Since when the Secret has had these keys, and Karmada their bundle.
    settled: Option<(Keys, Instant)>,
    /// The log has said that the Secret is gone.
    is_missed: bool,
}

impl Keeper {
    pub(crate) fn own(
        cluster: &Cluster,
        address: &Address,
        lifetime: Duration,
        serving: watch::Receiver<Option<Keys>>,
    ) -> Self {
        Self::Own(Box::new(Own {
            cluster: cluster.clone(),
            name: address.server_name(),
            lifetime,
            serving,
            settled: None,
            is_missed: false,
        }))
    }

    pub(crate) async fn changed(&mut self) {
        match self {
            Self::Given(_) => pending().await,
            Self::Own(own) => _ = own.serving.changed().await,
        }
    }

    /// Takes any step that is due, and returns what Karmada should trust.
    /// `trusted` is the `caBundle` in the webhook configuration, if that is `known` and has a hook.
    pub(super) async fn tend(
        &mut self,
        trusted: Option<&str>,
        known: bool,
        alarm: &mut Alarm,
    ) -> Result<Option<String>> {
        match self {
            Self::Given(None) => Ok(None),
            Self::Given(Some(file)) => {
                alarm.reached(Instant::now() + REREAD);
                let text = yaml::read_file(file)
                    .with_context(|| format!("cannot read {}", file.display()))?;
                certificates_in(&text)
                    .with_context(|| format!("{} holds no PEM certificate", file.display()))
                    .map(Some)
            }
            Self::Own(own) => {
                let has = |bundle: &str| {
                    known && trusted.is_none_or(|trusted| trusted == BASE64_STANDARD.encode(bundle))
                };
                Ok(Some(own.tend(has, alarm).await?.bundle()))
            }
        }
    }
}

impl Own {
    async fn tend(
        &mut self,
        karmada_has: impl Fn(&str) -> bool,
        alarm: &mut Alarm,
    ) -> Result<Keys> {
        let secret = self.cluster.secrets().get_opt(SECRET).await?;
        let stored = secret.as_ref().and_then(|secret| Keys::read(secret).ok());
        let (name, lifetime) = (&self.name.clone(), self.lifetime);
        let left = |keys: &Keys| {
            keys.expiry
                .duration_since(SystemTime::now())
                .unwrap_or_default()
        };

        let keys = match (stored.clone(), self.serving.borrow().clone()) {
            (Some(keys), _) | (None, Some(keys)) if left(&keys).is_zero() => {
                Keys::new(name, lifetime)?
            }
            (None, None) => Keys::new(name, lifetime)?,
            // It was deleted or spoilt. Karmada still trusts what is being served, so start from that.
            (None, Some(keys)) if keys.other == Other::None => keys.rotated(name, lifetime)?,
            (None, Some(keys)) => keys,
            (Some(keys), _) if !keys.is_for(name) => keys.also_for(name)?,
            (Some(keys), _) => {
                self.settled.take_if(|(settled, _)| *settled != keys);
                let due = match keys.other {
                    Other::None => Instant::now() + left(&keys).saturating_sub(lifetime / 3),
                    _ if !karmada_has(&keys.bundle()) => Instant::now() + SPREAD,
                    _ => {
                        self.settled
                            .get_or_insert_with(|| (keys.clone(), Instant::now()))
                            .1
                            + SPREAD.min(lifetime / 10)
                    }
                };
                if alarm.reached(due) {
                    keys.rotated(name, lifetime)?
                } else {
                    keys
                }
            }
        };
        if stored.as_ref() != Some(&keys) {
            let version = secret.as_ref().and_then(ResourceExt::resource_version);
            // Without labels, which are its creator's. Helm stops at one that another has set.
            let metadata = json!({"name": SECRET, "resourceVersion": version});
            let secret = json!({"apiVersion": "v1", "kind": "Secret", "metadata": metadata, "data": keys.data()});
            match api::apply(&self.cluster.secrets(), &secret).await {
                Err(error) if version.is_none() && api::code(&error) == Some(403) => {
                    return self.without_secret();
                }
                written => written?,
            };
            self.is_missed = false;
            tracing::info!(
                rotating = keys.other != Other::None,
                "wrote the certificate's Secret"
            );
        }
        Ok(keys)
    }

    /// The replicas that run have the last keys, so plugins can still be registered under those.
    fn without_secret(&mut self) -> Result<Keys> {
        let missing = || format!("the Secret {SECRET} is missing; {CREATE}");
        let keys = self.serving.borrow().clone().with_context(missing)?;
        if !std::mem::replace(&mut self.is_missed, true) {
            tracing::warn!(cause = missing(), "no new replica can get the certificate");
        }
        Ok(keys)
    }
}

/// Only the certificates of a PEM file, which may hold a key too.
fn certificates_in(pem: &str) -> Option<String> {
    const END: &str = "-----END CERTIFICATE-----";
    let parts = pem.split_inclusive(END).filter(|part| part.ends_with(END));
    let certificates = parts.filter_map(|part| {
        Some(part[part.rfind("-----BEGIN CERTIFICATE-----")?..].to_owned() + "\n")
    });
    Some(certificates.collect::<String>()).filter(|all| !all.is_empty())
}
