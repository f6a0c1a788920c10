//! The host's account in a Karmada that has an API server of its own.
//!
//! There are two accounts there, each with a token in a Secret of the cluster that runs the pods.
//! The host's does the work and cannot prolong itself. The other can only make tokens for both.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::api::{ApiResource, GroupVersionKind, ListParams, Patch, PatchParams, PostParams};
use kube::{Client, ResourceExt};
use serde::Deserialize;
use serde_json::{Value, json};
use wasmada_cluster::api::{self, Api, Cluster, MANAGER, Object};

const RBAC: &str = "rbac.authorization.k8s.io";
/// All that is granted, with what gives a right before what it is given to.
const KINDS: [(&str, &str); 5] = [
    (RBAC, "ClusterRoleBinding"),
    (RBAC, "RoleBinding"),
    (RBAC, "ClusterRole"),
    (RBAC, "Role"),
    ("", "ServiceAccount"),
];
/// What the host may fill but not create. One is made if it is missing, and never changed or deleted.
const PLACES: [&str; 2] = ["Namespace", "Secret"];
/// Name the installation that an object was applied for.
const LABELS: [&str; 2] = ["wasmada.io/release-namespace", "wasmada.io/release-name"];

const DAY: Duration = Duration::from_secs(86_400);
/// The suffixes of each account and of its Secret, and how long its token lasts.
const TOKENS: [(&str, &str, Duration); 2] = [
    ("-renewal", "-renewal", DAY.saturating_mul(30)),
    ("", "-access", DAY),
];

/// One installation's access.
pub struct Access {
    pub karmada: Client,
    /// The cluster that runs the pods.
    pub home: Client,
    /// Of the accounts in Karmada, and of the Secrets at home.
    pub namespace: String,
    pub name: String,
}

impl Access {
    /// Makes the permissions exactly these, and gives out new tokens. `server` is a kubeconfig's
    /// `cluster`, as the pods are to reach it.
    pub async fn grant(&self, mut permissions: Vec<Value>, server: Value) -> Result<()> {
        permissions.extend(self.renewer());
        let mut wanted = BTreeSet::new();
        for mut object in permissions {
            let namespace = object["metadata"]["namespace"].as_str().map(String::from);
            if let Some(namespace) = &namespace {
                self.ensure_namespace(namespace).await?;
            }
            if let Some(kind) = PLACES.into_iter().find(|kind| object["kind"] == *kind) {
                let (api, name) = (
                    self.api(("", kind), namespace.as_deref()),
                    api::name_of(&object),
                );
                match api
                    .create(&PostParams::default(), &Object::deserialize(&object)?)
                    .await
                {
                    Err(error) if api::code(&error) != Some(409) => {
                        return Err(error).context(format!("cannot create the {kind} {name}"));
                    }
                    _ => continue,
                }
            }
            let kind = KINDS.into_iter().find(|(_, kind)| object["kind"] == *kind);
            let kind = kind.with_context(|| format!("a {} is no permission", object["kind"]))?;
            object["metadata"]["labels"][LABELS[0]] = json!(self.namespace);
            object["metadata"]["labels"][LABELS[1]] = json!(self.name);
            let applied = api::apply(&self.api(kind, namespace.as_deref()), &object).await;
            let what = || format!("cannot apply the {} {}", kind.1, api::name_of(&object));
            wanted.extend(applied.with_context(what)?.uid());
        }
        self.prune(&wanted).await?;

        let kubeconfig = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "karmada",
            "contexts": [{"name": "karmada", "context": {"cluster": "karmada", "user": "wasmada"}}],
            "clusters": [{"name": "karmada", "cluster": server}],
            // A client reads this file again every minute.
            "users": [{"name": "wasmada", "user": {"tokenFile": "token"}}],
        });
        for (account, secret, lifetime) in TOKENS {
            let token = self.token(account, lifetime).await?;
            let secret = json!({
                "apiVersion": "v1",
                "kind": "Secret",
                "metadata": {"name": self.name.clone() + secret, "labels": {"app.kubernetes.io/managed-by": MANAGER}},
                "data": {"kubeconfig": BASE64_STANDARD.encode(kubeconfig.to_string()), "token": token},
            });
            (api::apply(&self.secrets(), &secret).await)
                .context("cannot write a token's Secret")?;
        }
        Ok(())
    }

    /// Replaces both tokens. The old ones hold until they expire.
    pub async fn renew(&self) -> Result<()> {
        for (account, secret, lifetime) in TOKENS {
            let patch =
                Patch::Merge(json!({"data": {"token": self.token(account, lifetime).await?}}));
            let (name, manager) = (self.name.clone() + secret, PatchParams::apply(MANAGER));
            let written = self.secrets().patch(&name, &manager, &patch).await;
            written.with_context(|| format!("cannot write the Secret {name}"))?;
        }
        Ok(())
    }

    /// Deletes the accounts, which ends their tokens, and all that was made for them.
    pub async fn revoke(&self) -> Result<()> {
        self.prune(&BTreeSet::new()).await?;
        for (_, secret, _) in TOKENS {
            let deleted = api::delete(&self.secrets(), &(self.name.clone() + secret)).await;
            deleted.context("cannot delete a token's Secret")?;
        }
        Ok(())
    }

    fn renewer(&self) -> [Value; 3] {
        let accounts = TOKENS.map(|(account, ..)| self.name.clone() + account);
        let (name, version) = (&accounts[0], format!("{RBAC}/v1"));
        let metadata = json!({"name": name, "namespace": self.namespace});
        let rule = json!({"apiGroups": [""], "resources": ["serviceaccounts/token"], "resourceNames": accounts, "verbs": ["create"]});
        [
            json!({"apiVersion": "v1", "kind": "ServiceAccount", "metadata": metadata}),
            json!({"apiVersion": version, "kind": "Role", "metadata": metadata, "rules": [rule]}),
            json!({
                "apiVersion": version,
                "kind": "RoleBinding",
                "metadata": metadata,
                "roleRef": {"apiGroup": RBAC, "kind": "Role", "name": name},
                "subjects": [{"kind": "ServiceAccount", "name": name, "namespace": self.namespace}],
            }),
        ]
    }

    /// A namespace is never deleted again, since others may have come to use it.
    async fn ensure_namespace(&self, name: &str) -> Result<()> {
        let api = self.api(("", "Namespace"), None);
        let found = api.get_metadata_opt(name).await;
        if found
            .context("cannot reach Karmada's API server")?
            .is_none()
        {
            // Karmada would otherwise make one in every member.
            let labels = json!({"namespace.karmada.io/skip-auto-propagation": "true"});
            let mut namespace =
                json!({"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": name}});
            if name == self.namespace {
                namespace["metadata"]["labels"] = labels;
            }
            let created = api::apply(&api, &namespace).await;
            created.with_context(|| format!("cannot create the namespace {name}"))?;
        }
        Ok(())
    }

    /// Deletes what was applied for this installation, but for these UIDs.
    async fn prune(&self, wanted: &BTreeSet<String>) -> Result<()> {
        let own = format!(
            "{}={},{}={}",
            LABELS[0], self.namespace, LABELS[1], self.name
        );
        for kind in KINDS {
            let all = self
                .api(kind, None)
                .list_metadata(&ListParams::default().labels(&own))
                .await;
            for one in all.with_context(|| format!("cannot list each {}", kind.1))? {
                if !wanted.contains(&one.uid().unwrap_or_default()) {
                    let (api, name) = (
                        self.api(kind, one.metadata.namespace.as_deref()),
                        one.name_any(),
                    );
                    let deleted = api::delete(&api, &name).await;
                    deleted.with_context(|| format!("cannot delete the {} {name}", kind.1))?;
                }
            }
        }
        Ok(())
    }

    /// In base64.
    async fn token(&self, suffix: &str, lifetime: Duration) -> Result<String> {
        let (api, account) = (
            self.api(KINDS[4], Some(&self.namespace)),
            self.name.clone() + suffix,
        );
        let request = json!({
            "apiVersion": "authentication.k8s.io/v1",
            "kind": "TokenRequest",
            "spec": {"expirationSeconds": lifetime.as_secs()},
        });
        let manner = PostParams::default();
        let answer = api.create_subresource::<_, Value>("token", &account, &manner, &request);
        let answer = (answer.await).with_context(|| format!("cannot get a token for {account}"))?;
        let token = answer["status"]["token"].as_str().unwrap_or_default();
        ensure!(
            !token.is_empty(),
            "the API server gave no token for {account}"
        );
        Ok(BASE64_STANDARD.encode(token))
    }

    fn api(&self, (group, kind): (&str, &str), namespace: Option<&str>) -> Api {
        let kind = ApiResource::from_gvk(&GroupVersionKind::gvk(group, "v1", kind));
        Cluster::new(self.karmada.clone(), String::new()).within(namespace, &kind)
    }

    fn secrets(&self) -> Api {
        Cluster::new(self.home.clone(), self.namespace.clone()).secrets()
    }
}
