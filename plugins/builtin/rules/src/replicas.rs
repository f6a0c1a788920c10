//! `replicas`: where an object has its count, and the pod that it counts.

use wasmada_sdk::prelude::*;

use crate::config;
use crate::path::Path;

pub fn offer(kind: Kind, rule: Field) -> Result<Kind> {
    config::only_keys(rule, &["path", "podTemplate"])?;
    rule.require("path")?;
    let path = Path::read_single(rule, "path")?.unwrap_or_default();
    let template = Path::read_single(rule, "podTemplate")?;
    let revised = path.clone();
    Ok(kind
        .replicas(move |object| replicas(object, &path, template.as_deref()))
        .revise(move |object, count| revise(object, &revised, count)))
}

fn replicas(object: &Json, path: &[String], template: Option<&[String]>) -> Result<Replicas> {
    let object = Field::new(object);
    let template = match template {
        Some(keys) => pod_template(object.at(keys))?,
        None => Field::new(&Json::Null),
    };
    Replicas::read(object.require(path)?, template)
}

fn revise(object: &mut Json, path: &[String], count: i32) -> Result<()> {
    match object.at(path).int()? == Some(count.into()) {
        true => Ok(()),
        false => object.set(path, count),
    }
}

/// Fails on a pod's spec, which as a template would seem to need nothing and to name nothing.
pub fn pod_template(template: Field<'_>) -> Result<Field<'_>> {
    if template.key("containers").value()?.is_some() && !template.key("spec").exists() {
        return Err(
            template.error("is a pod's spec, but podTemplate must lead to the map above one")
        );
    }
    Ok(template)
}
