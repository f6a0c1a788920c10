use wasmada_sdk::prelude::*;

const RULES: &[&str] = &[
    "rulecount.validate",
    "rulecount.generate",
    "rulecount.mutate",
    "rulecount.verifyimages",
];

pub fn kind() -> Kind {
    Kind::new("kyverno.io/v1", "Policy")
        .also("kyverno.io/v1", "ClusterPolicy")
        .status(|policy| {
            status::summary(policy, &[&["ready", "autogen", "rulecount", "conditions"]])
        })
        .aggregate(aggregate)
        .health(health)
}

fn aggregate(status: &mut Aggregation) -> Result<()> {
    if status.members.is_empty() {
        return Ok(());
    }
    status.clear();
    status.put("ready", status.last("ready"))?;
    status.put("autogen", status.last("autogen"))?;
    status.put("conditions", status.distinct_conditions("conditions")?)?;
    status.tally(RULES)
}

/// Newer releases have only the condition.
fn health(policy: &Json) -> Result<bool> {
    match policy.at("status.ready").bool()? {
        Some(ready) => Ok(ready),
        None => status::ready_for(policy.at("status"), &["Succeeded"]),
    }
}
