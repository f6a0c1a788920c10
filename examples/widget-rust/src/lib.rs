//! The Widget plugin in Rust.

use wasmada_sdk::{prelude::*, retention};

wasmada_sdk::plugin!([Kind::new("example.io/v1", "Widget")
    .aggregate(|status| status.sum(["readyReplicas"]))
    .retain(|desired, observed| retention::take(desired, observed, "spec.paused"))
    .dependencies(dependencies)]);

fn dependencies(widget: &Json) -> Result<Vec<Dependency>> {
    let Some(name) = widget.at("spec.configMap").name()? else {
        return Ok(vec![]);
    };
    let config_map = Dependency::named("v1", "ConfigMap", name).beside(widget)?;
    Ok(vec![config_map])
}
