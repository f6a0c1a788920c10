use wasmada_sdk::prelude::*;

use crate::toolkit;

const REVISIONS: &[&str] = &["lastAppliedRevision", "lastAttemptedRevision"];
const SECRETS: &[&str] = &["decryption.secretRef", "kubeConfig.secretRef"];

pub fn v1() -> Kind {
    toolkit::kind("kustomize.toolkit.fluxcd.io/v1", "Kustomization")
        .dependencies(|object| toolkit::credentials(object, SECRETS)?.beside(object))
        .health(|object| status::ready_for(object.at("status"), &["ReconciliationSucceeded"]))
        .status(|object| toolkit::report(object, &[REVISIONS]))
        .aggregate(aggregate)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    toolkit::remember(status, REVISIONS)?;
    toolkit::conclude(status)
}
