//! The `generation` rule, which is the SDK's protocol for a field of any name.

use wasmada_sdk::prelude::*;

use crate::path::{Path, leading_keys};

/// What [`report`] adds to a member's status.
const ADDED: [&str; 2] = ["generation", "resourceTemplateGeneration"];

/// Refuses a rule that could not work beside the config's other `fields`.
pub fn check(path: &Path, rule: Field, fields: Field) -> Result<()> {
    if path.single().is_none() {
        return Err(rule.error("goes through a list, but the generation rule is for one field"));
    }
    for (text, field) in fields.entries()? {
        if ADDED.contains(&leading_keys(Path::written_at(field, text)?.steps())[0]) {
            return Err(field.error(
                "cannot have a rule, since the generation rule has members report under that name",
            ));
        }
    }
    Ok(())
}

/// The whole status, which the other rules need, and the generations of the member's copy.
pub fn report(object: &Json) -> Result<Json> {
    let fields = object.at("status").entries()?;
    status::report_with_generations(object, fields.map(|(key, _)| [key]))
}

/// The template's generation once every member has caught up, and until then the last, or 0.
pub fn observed(status: &Aggregation, path: &[&str]) -> Result<Option<Json>> {
    if status
        .members
        .iter()
        .all(|member| member.status == Json::Null)
    {
        return Ok(None);
    }
    let renamed = |member: &Member| {
        let mut report = object! { "observedGeneration" => member.at(path).int()? };
        for key in ADDED {
            report.set(key, member.at(key))?;
        }
        Ok(Member::new(&member.cluster, report))
    };
    let members: Vec<_> = status.members.iter().map(renamed).collect::<Result<_>>()?;
    let observed = match Aggregation::new(status.template, &members).caught_up()? {
        true => status.generation()?,
        false => status.template.at("status").at(path).int()?.unwrap_or(0),
    };
    Ok(Some(observed.into()))
}
