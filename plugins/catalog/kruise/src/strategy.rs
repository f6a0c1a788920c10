//! How many pods an `updateStrategy` leaves as they are.

use wasmada_sdk::prelude::*;
use wasmada_sdk::status::Rollout;

/// Those of a CloneSet, a StatefulSet or a SidecarSet with this many pods.
pub fn held(spec: Field, pods: i64) -> Result<i64> {
    held_by(spec, |percent| {
        match (pods.saturating_mul(percent).saturating_add(99)) / 100 {
            // Short of 100%, one pod of several is always updated.
            held if held == pods && pods > 1 && percent != 100 => pods - 1,
            held => held,
        }
    })
}

/// Those of a DaemonSet, which rounds a percentage down.
pub fn held_daemons(spec: Field, pods: i64) -> Result<i64> {
    held_by(spec, |percent| pods.saturating_mul(percent) / 100)
}

fn held_by(spec: Field, share: impl Fn(i64) -> i64) -> Result<i64> {
    let strategy = spec.key("updateStrategy");
    // A SidecarSet, and a CloneSet of v1alpha1, have these options in the strategy itself.
    let options = match strategy.key("rollingUpdate") {
        nested if nested.exists() => nested,
        _ => strategy,
    };
    // The status does not tell how many pods a selector leaves out.
    let mut terms = options.at("selector.matchExpressions").items()?;
    let selects = terms.next().is_some()
        || options
            .at("selector.matchLabels")
            .entries()?
            .next()
            .is_some();
    if selects || matches!(strategy.key("type").str()?, Some("OnDelete" | "NotUpdate")) {
        return Ok(Rollout::ALL);
    }
    let partition = options.key("partition");
    let text = partition.get().and_then(Json::as_str);
    match text.and_then(|text| text.strip_suffix('%')?.parse().ok()) {
        Some(percent) => Ok(share(percent)),
        None => partition.whole(),
    }
}
