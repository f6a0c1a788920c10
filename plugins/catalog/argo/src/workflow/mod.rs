use wasmada_sdk::prelude::*;

pub fn kind() -> Kind {
    Kind::new("argoproj.io/v1alpha1", "Workflow")
        .replicas(replicas)
        .revise(|workflow, count| workflow.set("spec.parallelism", count))
        .retain(retain)
        .dependencies(dependencies)
        .health(health)
}

/// Each step asks for its own resources, so all that they share is where they may run.
fn replicas(workflow: &Json) -> Result<Replicas> {
    let placement = Requirements::placement(workflow.at("spec"))?;
    Ok(Replicas {
        count: workflow.at("spec.parallelism").count_or(1)?,
        requirements: Some(placement).filter(|placement| *placement != Requirements::default()),
    })
}

/// The status is not a subresource, so an update without it would start the workflow again.
fn retain(workflow: &mut Json, observed: &Json) -> Result<()> {
    keep(workflow, observed, "spec.suspend")?;
    keep(workflow, observed, "status")
}

fn dependencies(workflow: &Json) -> Result<Vec<Dependency>> {
    let (spec, mut found) = (workflow.at("spec"), References::default());
    // Its volumes, pull secrets and account are written as a pod's are.
    found.pod(spec)?;
    found.account(spec.at("executor.serviceAccountName"))?;
    for claim in spec.at("volumeClaimTemplates").items()? {
        found.claim(claim.at("metadata.name"))?;
    }
    // Karmada looks for a volume's Secret here instead of in `secretName`.
    for volume in spec.at("volumes").items()? {
        found.secret(volume.at("secret.name"))?;
    }
    found.beside(workflow)
}

fn health(workflow: &Json) -> Result<bool> {
    let phase = workflow.at("status.phase").name()?;
    Ok(!matches!(phase, None | Some("Failed" | "Error")))
}
