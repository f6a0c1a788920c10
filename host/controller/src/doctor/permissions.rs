//! Whether the host's account may do what its plugins need.

use anyhow::Result;
use futures::future::try_join_all;
use k8s_openapi::api::authorization::v1::SubjectAccessReview;
use serde_json::json;
use wasmada_core::manifest::CrossNamespace;

use super::{Note, Patient, fault, fine, warning};
use crate::resource::reinterprets;

/// Each is `VERB,… GROUP/RESOURCE[/SUBRESOURCE] [NAME]`. A `:` before it means the host's namespace.
const ALWAYS: [&str; 10] = [
    "get,list,watch apiextensions.k8s.io/customresourcedefinitions",
    "create,patch apiextensions.k8s.io/customresourcedefinitions interpreterplugins.wasmada.io",
    "list,watch wasmada.io/interpreterplugins",
    "patch wasmada.io/interpreterplugins/status",
    "list,watch config.karmada.io/resourceinterpretercustomizations",
    "list,watch config.karmada.io/resourceinterpreterwebhookconfigurations",
    "create,patch,delete config.karmada.io/resourceinterpreterwebhookconfigurations wasmada",
    "list,watch cluster.karmada.io/clusters",
    ":create,get,update coordination.k8s.io/leases wasmada",
    ":get,list,create,patch,delete /configmaps",
];
const TO_REINTERPRET: [&str; 2] = [
    "list,patch work.karmada.io/works",
    "list,patch work.karmada.io/resourcebindings",
];
const TO_DELIVER: [&str; 2] = [
    "list,watch wasmada.io/dependencygrants",
    "list,watch,create,patch,delete work.karmada.io/resourcebindings",
];

pub(super) async fn check(patient: &Patient, account: &str) -> Result<Vec<Note>> {
    let mut groups = vec!["system:authenticated".to_owned()];
    if let Some((namespace, name)) =
        (account.strip_prefix("system:serviceaccount:")).and_then(|it| it.split_once(':'))
    {
        let found = patient.cluster.core(namespace, "ServiceAccount");
        if found.get_metadata_opt(name).await?.is_none() {
            let remedy = "install the host, or name the user that it acts as with --account";
            return Ok(vec![warning(format!("there is no {account}"), remedy)]);
        }
        groups.extend([
            "system:serviceaccounts".into(),
            format!("system:serviceaccounts:{namespace}"),
        ]);
    }
    let plugins = || patient.plugins.values();
    let reinterprets = plugins().any(|it| reinterprets(it));
    let delivers = plugins().any(|it| {
        it.data["spec"]["crossNamespaceDependencies"] == serde_json::json!(CrossNamespace::Grant)
    });
    let mut notes = Vec::new();
    for (is_needed, rules, remedy) in [
        (
            true,
            &ALWAYS[..],
            "run `helm upgrade`, or apply the chart's rbac.yaml to Karmada again",
        ),
        (
            reinterprets,
            &TO_REINTERPRET,
            "set the chart's rbac.reinterpret, which `reinterpret: OnChange` needs",
        ),
        (
            delivers,
            &TO_DELIVER,
            "set the chart's dependencyGrants, which `Grant` needs",
        ),
    ] {
        let rules = rules.iter().filter(|_| is_needed);
        let lacking =
            try_join_all(rules.map(|rule| lacking(patient, (account, &groups), rule))).await?;
        let lacking = Vec::from_iter(lacking.into_iter().flatten()).join("; ");
        notes.extend(
            (!lacking.is_empty()).then(|| fault(format!("{account} may not {lacking}"), remedy)),
        );
    }
    if notes.is_empty() {
        notes.push(fine(format!("{account} may do what the host needs")));
    }
    Ok(notes)
}

/// The part of a rule that is not allowed.
async fn lacking(
    patient: &Patient,
    (user, groups): (&str, &[String]),
    rule: &str,
) -> Result<Option<String>> {
    let namespace = rule.starts_with(':').then_some(&patient.cluster.namespace);
    let mut words = rule.trim_start_matches(':').split(' ');
    let [verbs, path, name] = [(); 3].map(|()| words.next().unwrap_or_default());
    let mut parts = path.split('/');
    let [group, resource, subresource] = [(); 3].map(|()| parts.next().unwrap_or_default());
    let (api, mut refused) = (
        kube::Api::<SubjectAccessReview>::all(patient.cluster.client.clone()),
        Vec::new(),
    );
    for verb in verbs.split(',') {
        let attributes = json!({"verb": verb, "group": group, "resource": resource, "subresource": subresource, "name": name, "namespace": namespace});
        let review =
            json!({"spec": {"user": user, "groups": groups, "resourceAttributes": attributes}});
        let review = api
            .create(&Default::default(), &serde_json::from_value(review)?)
            .await?;
        refused.extend((!review.status.is_some_and(|status| status.allowed)).then_some(verb));
    }
    let resource = path.split_once('/').unwrap_or_default().1;
    Ok((!refused.is_empty()).then(|| format!("{} {resource}", refused.join(", "))))
}
