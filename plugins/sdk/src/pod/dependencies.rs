use crate::answers::namespace_of;
use crate::{Dependency, Field, Json, Result};

/// The kinds of volume that may name a Secret in `secretRef`.
const VOLUMES_WITH_SECRET_REF: [&str; 7] = [
    "cephfs",
    "cinder",
    "flexVolume",
    "iscsi",
    "rbd",
    "scaleIO",
    "storageos",
];

/// The ConfigMaps, Secrets, ServiceAccount and claims that a pod template names,
/// each once, in the namespace of `owner`.
pub fn dependencies(owner: &Json, template: Field) -> Result<Vec<Dependency>> {
    spec_dependencies(namespace_of(owner)?, template.at("spec"))
}

/// The same for a pod's spec.
pub fn spec_dependencies(namespace: &str, spec: Field) -> Result<Vec<Dependency>> {
    let (mut config_maps, mut secrets, mut claims) = (vec![], vec![], vec![]);

    for list in ["initContainers", "containers", "ephemeralContainers"] {
        for container in spec.at(list).items()? {
            for source in container.at("envFrom").items()? {
                config_maps.extend(source.at("configMapRef.name").name()?);
                secrets.extend(source.at("secretRef.name").name()?);
            }
            for variable in container.at("env").items()? {
                config_maps.extend(variable.at("valueFrom.configMapKeyRef.name").name()?);
                secrets.extend(variable.at("valueFrom.secretKeyRef.name").name()?);
            }
        }
    }
    for secret in spec.at("imagePullSecrets").items()? {
        secrets.extend(secret.at("name").name()?);
    }
    for volume in spec.at("volumes").items()? {
        for (kind, source) in volume.entries()? {
            match kind {
                "configMap" => config_maps.extend(source.at("name").name()?),
                "persistentVolumeClaim" => claims.extend(source.at("claimName").name()?),
                "secret" | "azureFile" => secrets.extend(source.at("secretName").name()?),
                "csi" => secrets.extend(source.at("nodePublishSecretRef.name").name()?),
                "projected" => {
                    for part in source.at("sources").items()? {
                        config_maps.extend(part.at("configMap.name").name()?);
                        secrets.extend(part.at("secret.name").name()?);
                    }
                }
                _ if VOLUMES_WITH_SECRET_REF.contains(&kind) => {
                    secrets.extend(source.at("secretRef.name").name()?);
                }
                _ => {}
            }
        }
    }
    // Every namespace has its own `default` account, which must not be overwritten.
    let account = spec.at("serviceAccountName").name()?;
    let accounts = Vec::from_iter(account.filter(|name| *name != "default"));

    let mut found = Vec::new();
    for (kind, mut names) in [
        ("ConfigMap", config_maps),
        ("Secret", secrets),
        ("ServiceAccount", accounts),
        ("PersistentVolumeClaim", claims),
    ] {
        names.sort_unstable();
        names.dedup();
        let reference = |name| Dependency::named("v1", kind, name).in_namespace(namespace);
        found.extend(names.into_iter().map(reference));
    }
    Ok(found)
}
