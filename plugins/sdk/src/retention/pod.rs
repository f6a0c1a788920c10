//! Scheduling and admission write into a pod's spec, which cannot be changed afterwards.
//! So these fields follow the member even where it has no value.

use crate::{Field, Json, Result};

pub(super) fn retain(desired: &mut Json, member: Field) -> Result<()> {
    for path in ["spec.nodeName", "spec.serviceAccountName"] {
        mirror(desired, path, member.at(path).name()?.map(Json::from))?;
    }
    mirror(desired, "spec.volumes", list(member.at("spec.volumes"))?)?;

    for path in ["spec.containers", "spec.initContainers"] {
        for theirs in member.at(path).items()? {
            let name = theirs.at("name");
            let mut ours = desired.at(path).items()?;
            let position = ours.position(|ours| ours.at("name") == name);
            drop(ours);
            let container =
                position.and_then(|at| desired.get_mut(path)?.as_array_mut()?.get_mut(at));
            if let Some(container) = container {
                mirror(container, "volumeMounts", list(theirs.at("volumeMounts"))?)?;
            }
        }
    }
    Ok(())
}

/// A list that is not empty. Kubernetes leaves an empty one out.
fn list(field: Field) -> Result<Option<Json>> {
    Ok((field.items()?.len() > 0).then(|| field.into()))
}

fn mirror(desired: &mut Json, path: &str, value: Option<Json>) -> Result<()> {
    if desired.at(path).value()? == value.as_ref() {
        return Ok(());
    }
    match value {
        Some(value) => desired.set(path, value)?,
        None => _ = desired.remove(path),
    }
    Ok(())
}
