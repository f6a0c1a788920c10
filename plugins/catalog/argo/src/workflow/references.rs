//! What a workflow names. Templates nest, and artifacts, parameters and containers occur all
//! through them, so a reference is known by its key rather than by its path.

use wasmada_sdk::prelude::*;

use crate::API_VERSION;

/// Maps whose keys the user chooses, and a cache that the controller writes.
const OPAQUE: [&str; 8] = [
    "annotations",
    "labels",
    "labelsFrom",
    "matchLabels",
    "memoize",
    "nodeSelector",
    "plugin",
    "volumeClaimTemplates",
];

pub fn dependencies(workflow: &Json) -> Result<Vec<Dependency>> {
    let spec = workflow.at("spec");
    let mut search = Search {
        workflow,
        core: References::default(),
        others: Vec::new(),
    };
    search.below(spec)?;
    let Search {
        mut core, others, ..
    } = search;

    core.account(spec.at("executor.serviceAccountName"))?;
    for secret in spec.key("imagePullSecrets").items()? {
        core.secret(secret.key("name"))?;
    }
    for claim in spec.key("volumeClaimTemplates").items()? {
        core.claim(claim.at("metadata.name"))?;
    }
    // Karmada looks for a volume's Secret here instead of in `secretName`.
    for volume in spec.key("volumes").items()? {
        core.secret(volume.at("secret.name"))?;
    }
    let mut found = core.beside(workflow)?;
    found.extend(others);
    // Only the running workflow knows what such a name stands for.
    found.retain(|one| !one.name.as_ref().is_some_and(|name| name.contains("{{")));
    Ok(found)
}

struct Search<'a> {
    workflow: &'a Json,
    core: References<'a>,
    others: Vec<Dependency>,
}

impl<'a> Search<'a> {
    fn below(&mut self, field: Field<'a>) -> Result<()> {
        match field.get() {
            Some(Json::Array(_)) => field.items()?.try_for_each(|item| self.below(item)),
            Some(Json::Object(_)) if !self.is_foreign(field) => field
                .entries()?
                .try_for_each(|(key, value)| self.entry(key, value)),
            _ => Ok(()),
        }
    }

    /// A semaphore may be shared from another namespace, where no dependency can reach.
    fn is_foreign(&self, field: Field) -> bool {
        let namespace = field.key("namespace");
        namespace.exists() && namespace != "" && namespace != self.workflow.at("metadata.namespace")
    }

    fn entry(&mut self, key: &str, value: Field<'a>) -> Result<()> {
        match key {
            _ if OPAQUE.contains(&key) || !value.exists() => Ok(()),
            // Every namespace has its own, which must not be overwritten.
            "serviceAccountName" if value == "default" => Ok(()),
            "serviceAccountName" => self.core.account(value),
            "configMapKeyRef" | "configMapRef" | "krbConfigConfigMap" => {
                self.core.config_map(value.key("name"))
            }
            "secretKeyRef" | "secretRef" => self.core.secret(value.key("name")),
            _ if key.ends_with("Secret") => self.core.secret(value.key("name")),
            "volumes" => self.core.volumes(value),
            "templateRef" | "workflowTemplateRef" => self.template(value),
            "artifactRepositoryRef" => {
                let name = value
                    .key("configMap")
                    .name()?
                    .unwrap_or("artifact-repositories");
                let repositories = Dependency::named("v1", "ConfigMap", name);
                self.others.push(repositories.beside(self.workflow)?);
                Ok(())
            }
            _ => self.below(value),
        }
    }

    fn template(&mut self, reference: Field) -> Result<()> {
        if let Some(name) = reference.key("name").name()? {
            self.others
                .push(match reference.key("clusterScope").bool()? {
                    Some(true) => Dependency::named(API_VERSION, "ClusterWorkflowTemplate", name),
                    _ => Dependency::named(API_VERSION, "WorkflowTemplate", name)
                        .beside(self.workflow)?,
                });
        }
        Ok(())
    }
}
