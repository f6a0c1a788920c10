//! The `generation` rule, which is the SDK's protocol for a field of any name.

use wasmada_rules_config::aggregate::{Combine, GENERATIONS, Rule};
use wasmada_sdk::prelude::*;

/// The keys of the members' reports that are not from their statuses. Karmada's own
/// InterpretStatus adds them too, for some kinds.
pub fn added<E>(rules: &[Rule<E>], members: &[Member]) -> Vec<&'static str> {
    let translates = |rule: &Rule<E>| matches!(rule.combine, Combine::Generation { .. });
    let stamped = |member: &Member| member.at("resourceTemplateGeneration").exists();
    match rules.iter().any(translates) || members.iter().any(stamped) {
        true => GENERATIONS.into(),
        false => Vec::new(),
    }
}

/// The template's generation once every member has caught up, and until then the last, or 0.
pub fn observed(status: &Aggregation, path: &[&str]) -> Result<Json> {
    let renamed = |member: &Member| {
        let mut report = object! { "observedGeneration" => member.at(path).int()? };
        for key in GENERATIONS {
            report.set(key, member.at(key))?;
        }
        Ok(Member::new(&member.cluster, report))
    };
    let members: Vec<_> = status.members.iter().map(renamed).collect::<Result<_>>()?;
    let observed = match Aggregation::new(status.template, &members).caught_up()? {
        true => status.generation()?,
        false => status.template.at("status").at(path).int()?.unwrap_or(0),
    };
    Ok(observed.into())
}
